"""The long-lived part of the orders worker, which acts on a window or an approval the moment that it comes.

It sends a basket's planned legs, and leaves settlement and repair to the trade's graph.
"""
