"""Markets, order books and fees, and how they are read from the venue's JSON."""
