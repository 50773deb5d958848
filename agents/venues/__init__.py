"""Where prices come from (a Feed) and where orders go (a Broker)."""
