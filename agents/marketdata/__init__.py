"""The watcher, and the markets, relations and opportunities that it stores."""
