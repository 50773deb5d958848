"""A stand-in for Polymarket on loopback. Start with `server.Exchange`, or the `exchange` fixture.

Each module here that defines `install(exchange)` is found at start-up, and adds its own routes and state.
"""
