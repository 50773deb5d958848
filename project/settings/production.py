"""With DUTCHBOOK_PRODUCTION, nothing starts until these settings are safe, and pages need HTTPS."""

from project.environment import env, home
from project.production import require_safe
from project.settings.operations import PRODUCTION
from project.settings.security import DUTCHBOOK_URL, SECRET_KEY

if PRODUCTION:
    require_safe(home, address=DUTCHBOOK_URL, secret_key=SECRET_KEY, redis_url=env.text("REDIS_URL"))

    SECURE_SSL_REDIRECT = True
    # Monitors ask each web server directly, not through the proxy.
    SECURE_REDIRECT_EXEMPT = [r"^healthz$", r"^metrics$"]
    SECURE_HSTS_SECONDS = 365 * 24 * 60 * 60
    SECURE_HSTS_INCLUDE_SUBDOMAINS = True
    # The browsers' preload list binds a whole domain for years, which is its owner's decision.
    SILENCED_SYSTEM_CHECKS = ["security.W021"]
