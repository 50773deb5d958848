"""The ledger and the positions, what is reported from them, and their checks against the venue."""
