"""The real venue. Import its modules one by one: some load libraries that take seconds."""
