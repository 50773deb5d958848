"""Follows each feed: a slow pass makes groups of its catalogue, and a fast pass judges their books."""
