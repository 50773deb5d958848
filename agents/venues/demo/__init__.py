"""A simulated exchange that needs no network: a pure function of a seed and the time."""

from agents.venues.demo.feed import DemoFeed

__all__ = ["DemoFeed"]
