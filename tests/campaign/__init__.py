"""The real desk and the real broker against the local exchange, with everything going wrong by seed."""
