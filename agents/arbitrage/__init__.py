"""Finding baskets that win whatever happens: a screen, a solver and an exact verifier."""
