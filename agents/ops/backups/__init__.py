"""Copies of the database: taking them, keeping a few, and putting one back."""
