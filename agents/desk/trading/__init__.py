"""From an opportunity to an approved trade: cycles, quotes, the queue and people's decisions."""
