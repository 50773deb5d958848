"""What to propose: quotes, cycles, closes and rolls; and hiring the agents that do it."""
