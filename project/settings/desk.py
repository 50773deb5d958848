from project.environment import env, home

DUTCHBOOK_HOME = home.path

POLY_KILL_SWITCH = env.flag("POLY_KILL_SWITCH", False)

# To the venue and back. A paper order waits this long, and a second batch of legs is priced as this late.
DUTCHBOOK_ROUND_TRIP_MS = env.whole_number("DUTCHBOOK_ROUND_TRIP_MS", 100)

# Defaults for new agents. None leaves the choice to the agent's feed and funds.
POLY_MANUAL_APPROVAL = env.flag("POLY_MANUAL_APPROVAL", True)
POLY_POLL_INTERVAL_MS = env.whole_number("POLY_POLL_INTERVAL_MS", minimum=1)
POLY_CONTINUOUS_POLLING = env.flag("POLY_CONTINUOUS_POLLING", True)
POLY_MAX_ITERATIONS = env.whole_number("POLY_MAX_ITERATIONS", 0)
POLY_SYNC_POSITIONS = env.flag("POLY_SYNC_POSITIONS", True)
POLY_AUTO_REDEEM = env.flag("POLY_AUTO_REDEEM")
