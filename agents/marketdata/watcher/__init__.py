"""Follows each feed: a slow pass over its catalogue, and a fast pass over its books."""
