"""From the queue to the venue: approvals, orders, fills, repair and redemption."""
