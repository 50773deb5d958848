from urllib.parse import urlsplit

from project.environment import env, home
from project.home import read_if_present

SECRET_KEY = env.text("DUTCHBOOK_SECRET_KEY") or read_if_present(home.secret_key_file)
DEBUG = False

ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
CSRF_TRUSTED_ORIGINS: list[str] = []

DUTCHBOOK_URL = env.url("DUTCHBOOK_URL", ("https", "http"))
if DUTCHBOOK_URL:
    _public = urlsplit(DUTCHBOOK_URL)
    ALLOWED_HOSTS.append(_public.hostname or "")
    CSRF_TRUSTED_ORIGINS.append(f"{_public.scheme}://{_public.netloc}")
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = _public.scheme == "https"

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
