"""The real venue. Import its modules one by one: some load libraries that take seconds.

Sockets go first to groups that are out of line and then to the busiest, and every book is also read in
rotation, which shows up a socket that has lost a frame or gone quiet. A book's age counts from the request,
since a quiet book's own timestamp can be hours old. A crawl that fails delists nothing, and an event whose
rank by volume rises during one can be missed until the next.

Orders are followed by asking, about once a second. The user stream, batches and heartbeats are not used.
"""
