"""Counts are grouped as amounts are. Django's own Chinese format has no separator."""

THOUSAND_SEPARATOR = ","
NUMBER_GROUPING = 3
