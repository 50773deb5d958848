"""Logical relations between markets, read from their rules, and the groups that they form."""
