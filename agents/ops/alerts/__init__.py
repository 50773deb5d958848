"""Telling people what needs them: on the desk's channels, and on each person's own."""
