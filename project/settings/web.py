from pathlib import Path

_package = Path(__file__).resolve().parent.parent
# The wheel carries templates/ and static/ inside this package. In a checkout they lie beside it.
_assets = _package if (_package / "templates").is_dir() else _package.parent

INSTALLED_APPS = [
    "project",
    "dashboard",
    "agents",
    # The URL patterns load the admin site, so that workers and commands do not.
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "axes",
    "django_htmx",
    "django_otp",
    "django_otp.plugins.otp_static",
    "django_otp.plugins.otp_totp",
    "drf_spectacular_sidecar",
    "simple_history",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "project.policy.content_security_policy",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "dashboard.addresses.agent_prefix",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "dashboard.language.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_otp.middleware.OTPMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "simple_history.middleware.HistoryRequestMiddleware",
    "dashboard.admin_gate.admin_gate",
    "dashboard.outage.DatabaseOutage",
    "axes.middleware.AxesMiddleware",
]

ROOT_URLCONF = "project.urls"
ASGI_APPLICATION = "project.asgi.application"

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_assets / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    },
]

STATIC_URL = "/static/"
STATICFILES_DIRS = [_assets / "static"]
WHITENOISE_USE_FINDERS = True  # Serves the files where they lie, so there is no collectstatic step.

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LANGUAGE_COOKIE_NAME = "dutchbook_language"
LOCALE_PATHS = [_package.parent / "dashboard" / "locale"]
FORMAT_MODULE_PATH = "dashboard.locale"

TIME_ZONE = "UTC"
USE_TZ = True
