from datetime import timedelta
from urllib.parse import urlsplit

from project.environment import env, home
from project.home import read_if_present
from project.launcher.ports import DEFAULT_PORT, LOOPBACK, address, in_url

SECRET_KEY = env.text("DUTCHBOOK_SECRET_KEY") or read_if_present(home.secret_key_file)
DEBUG = False

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS: list[str] = []

DUTCHBOOK_URL = env.origin("DUTCHBOOK_URL")
if DUTCHBOOK_URL:
    ALLOWED_HOSTS.append(in_url(urlsplit(DUTCHBOOK_URL).hostname or ""))
    CSRF_TRUSTED_ORIGINS.append(DUTCHBOOK_URL)
    if DUTCHBOOK_URL.startswith("https:"):
        SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
        SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")

# Where links in invitations and alerts point.
DESK_URL = (
    DUTCHBOOK_URL or read_if_present(home.lock_file).partition(" ")[2] or address(LOOPBACK, DEFAULT_PORT)
)

# Browsers share localhost's cookies between ports, so the usual name would collide with other Django sites.
SESSION_COOKIE_NAME = "dutchbook_session"

LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "/"
LOGOUT_REDIRECT_URL = "login"

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.UserAttributeSimilarityValidator"},
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
    {"NAME": "django.contrib.auth.password_validation.NumericPasswordValidator"},
]

AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]

# By name and address together, so that a stranger's guesses do not lock the owner out.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = True
AXES_LOCKOUT_TEMPLATE = "registration/locked_out.html"
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
AXES_VERBOSE = False

OTP_TOTP_ISSUER = "Dutchbook"
