"""A simulated exchange that needs no network: a pure function of a seed and the time.

It speaks the JSON of Polymarket's APIs, so the same parsers and readers read it. Its opportunities are
planted. While a group is out of line its books hold still, so that a card keeps its profit while it is read.
"""

from agents.venues.demo.feed import DemoFeed

__all__ = ["DemoFeed"]
