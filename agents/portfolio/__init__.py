"""The ledger, positions, valuation, reconciliation and statements."""
