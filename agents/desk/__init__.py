"""Every write. A click, an API call, an admin action and a command all end in a function here."""
