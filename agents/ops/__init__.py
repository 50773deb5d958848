"""Keeping a desk running: health, alerts, backups, pruning and the audit."""
