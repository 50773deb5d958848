"""Starts, watches and stops the processes of a desk on one machine."""
