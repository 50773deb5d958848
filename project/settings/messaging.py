"""Tasks and pushes. Redis may lose anything, as the sweeps find all due work in the database."""

from project.environment import env, home
from project.home import read_if_present
from project.redis_clients import broker_tls, broker_url, channel_layers

REDIS_URL = env.url("REDIS_URL", ("redis", "rediss")) or read_if_present(home.redis_url_file) or None
REDIS_IS_STAND_IN = read_if_present(home.stand_in_file) == REDIS_URL

CHANNEL_LAYERS = channel_layers(REDIS_URL)

CELERY_BROKER_URL = broker_url(REDIS_URL)
CELERY_BROKER_USE_SSL = broker_tls(REDIS_URL)
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_PUBLISH_RETRY_POLICY = {"max_retries": 1, "interval_start": 0}
CELERY_BROKER_TRANSPORT_OPTIONS = {
    # A click must not hang while Redis is away.
    "max_retries": 0,
    "socket_connect_timeout": 1,
    "socket_timeout": 5,
    # Redelivery would only repeat what the sweeps do, and it needs Lua, which fakeredis lacks.
    "ack_emulation": False,
}

CELERY_ACCEPT_CONTENT = ["json"]
CELERY_TASK_SERIALIZER = "json"
CELERY_TASK_IGNORE_RESULT = True
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False

CELERY_TASK_DEFAULT_QUEUE = "cycles"
CELERY_TASK_ROUTES = {
    "agents.tasks.run_trade": {"queue": "orders"},
    "agents.tasks.run_wallet": {"queue": "orders"},
    "agents.tasks.sweep_orders": {"queue": "orders"},
    # Whatever waits on an outside service goes here, so that it can never delay a trade.
    "agents.tasks.send_alerts": {"queue": "slow"},
    "agents.tasks.sweep_slow": {"queue": "slow"},
    "agents.tasks.run_slow_review": {"queue": "models"},
    "agents.tasks.review_ahead": {"queue": "models"},
    "agents.tasks.run_investigation": {"queue": "models"},
    "agents.tasks.sweep_investigations": {"queue": "models"},
    "agents.tasks.search_candidates": {"queue": "models"},
}

# A sweep that had to wait is dropped: the next one does the same work.
CELERY_BEAT_SCHEDULE = {
    "sweep": {"task": "agents.tasks.sweep", "schedule": 1, "options": {"expires": 3}},
    "sweep_slow": {"task": "agents.tasks.sweep_slow", "schedule": 2, "options": {"expires": 5}},
    "sweep_orders": {"task": "agents.tasks.sweep_orders", "schedule": 1, "options": {"expires": 3}},
    "investigations": {"task": "agents.tasks.sweep_investigations", "schedule": 5, "options": {"expires": 5}},
    "reviews": {"task": "agents.tasks.review_ahead", "schedule": 30, "options": {"expires": 30}},
    "candidates": {"task": "agents.tasks.search_candidates", "schedule": 30, "options": {"expires": 30}},
    "alerts": {"task": "agents.tasks.send_alerts", "schedule": 2, "options": {"expires": 5}},
}
# Schedules live on the agents' rows, so beat has nothing to remember.
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
