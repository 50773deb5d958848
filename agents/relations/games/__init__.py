"""A game as its possible scores, and each market on it as a set of them."""
