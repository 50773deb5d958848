"""Hiring and firing agents, and asking their graphs to run."""
