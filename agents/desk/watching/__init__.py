"""What the watcher learns of a feed: its markets, its relations and their trust, and its opportunities."""
