"""The review panel: finds the market whose fine print is the odd one out."""
