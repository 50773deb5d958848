"""People, roles, tokens and the second factor."""
