"""Tables and numbers as spreadsheets save them and people type them."""

from agents.spreadsheets.formulas import as_text

__all__ = ["as_text"]
