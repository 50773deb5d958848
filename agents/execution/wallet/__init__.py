"""Real money: going live, the wallet's funds and approvals, and the work that needs its key."""
