"""The local exchange at the real venue's size, in a process of its own that takes little CPU."""
