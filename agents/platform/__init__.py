"""What every other package needs: the clock, locks, leases, the event log and task dispatch."""
