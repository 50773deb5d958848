"""Keeping a desk running: health, alerts, scheduled duties and pruning."""
