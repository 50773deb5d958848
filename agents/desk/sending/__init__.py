"""From an approved trade to its end: re-pricing, orders, fills, repair and redemption."""
