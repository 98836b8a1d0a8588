"""Settings come from the environment. docs/deployment.md lists them."""

import sys
from pathlib import Path
from typing import Any

from embeddings.accounts.identity_provider import IdentityProvider
from embeddings.accounts.limits import PASTE_BYTES
from embeddings.core import limits, pretrained, ready_made
from embeddings.core.errors import InputError
from embeddings.core.system import machine
from project.environment import Env
from project.secret import kept_secret

env = Env()

DATA_DIR = Path(env.str("FIRTH_DATA_DIR", "") or "~/.firth").expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
DATASETS_DIRS = [Path(folder)] if (folder := env.str("FIRTH_DATASETS_DIR", "")) else []

SECRET_KEY = env.str("FIRTH_SECRET_KEY", "") or kept_secret(DATA_DIR / "secret-key")
DEBUG = env.bool("FIRTH_DEBUG", False)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("FIRTH_ALLOWED_HOSTS", default=[])]

WORKERS = {
    "short": env.int("FIRTH_SHORT_WORKERS", 2),
    "long": env.int("FIRTH_LONG_WORKERS", max(1, machine.cores() // 4)),
    "gpu": env.int("FIRTH_GPU_WORKERS", 0),
}
GPU_QUEUE = env.bool("FIRTH_GPU_QUEUE", WORKERS["gpu"] > 0)
JOB_MEMORY_BYTES = env.int("FIRTH_JOB_MEMORY_MB", 0) * 2**20 or int(
    0.8 * machine.memory_bytes() / max(1, WORKERS["long"] + WORKERS["gpu"])
)
JOB_STALE_SECONDS = env.float("FIRTH_JOB_STALE_SECONDS", 30)
CHECKPOINT_SECONDS = env.float("FIRTH_CHECKPOINT_SECONDS", 5)
CACHE_BYTES = env.int("FIRTH_CACHE_MB", 4096) * 2**20
COPIES_BYTES = env.int("FIRTH_COPIES_MB", 16_384) * 2**20

SIGN_UP = env.str("FIRTH_SIGN_UP", "") or "open"
if SIGN_UP not in ("open", "invitation", "closed"):
    sys.exit(f"FIRTH_SIGN_UP is “{SIGN_UP}”; set it to open, invitation or closed.")
try:
    OIDC = IdentityProvider.configured(env)
except InputError as error:
    sys.exit(str(error))
_passwords = env.str("FIRTH_PASSWORDS", "") or "on"
if _passwords not in ("on", "off"):
    sys.exit(f"FIRTH_PASSWORDS is “{_passwords}”; set it to on or off.")
PASSWORDS = _passwords == "on"
if not (PASSWORDS or OIDC):
    sys.exit("With FIRTH_PASSWORDS=off nobody could sign in; set FIRTH_OIDC_ISSUER as well.")
SOCIALACCOUNT_ADAPTER = "embeddings.views.accounts.openid.Adapter"
SOCIALACCOUNT_REQUESTS_TIMEOUT = 5

QUOTA_MB = env.int("FIRTH_QUOTA_MB", 20_480)
QUOTA_RUNNING_JOBS = env.int("FIRTH_QUOTA_RUNNING_JOBS", 4)
QUOTA_QUEUED_JOBS = env.int("FIRTH_QUOTA_QUEUED_JOBS", 200)

# With HTTPS on, a reverse proxy terminates TLS and sets the X-Forwarded-Proto header.
HTTPS = env.bool("FIRTH_HTTPS", False)
PROXIES = env.int("FIRTH_PROXIES", int(HTTPS))
SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https") if HTTPS else None
SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = HTTPS
SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = HTTPS
SECURE_HSTS_SECONDS = env.int("FIRTH_HSTS_SECONDS", 30 * 86_400) if HTTPS else 0
SECURE_REDIRECT_EXEMPT = ["^healthz$"]
# The Referer header never includes the path, even for requests to this host. The path may hold a
# share link's token, which the proxy would log.
SECURE_REFERRER_POLICY = "strict-origin"

SENDS_MAIL = bool(mail_url := env.str("FIRTH_EMAIL_URL", ""))
if mail_url:
    globals().update(env.email_url_config(mail_url), EMAIL_TIMEOUT=10)
DEFAULT_FROM_EMAIL = env.str("FIRTH_EMAIL_FROM", "") or "firth@localhost"
PASSWORD_RESET_TIMEOUT = 86_400

STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
}
if bucket := env.str("FIRTH_S3_BUCKET", ""):
    from botocore.config import Config

    STORAGES["bucket"] = {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": bucket,
            "endpoint_url": env.str("FIRTH_S3_ENDPOINT", "") or None,
            "client_config": Config(
                connect_timeout=5,
                read_timeout=20,
                retries={"mode": "standard", "max_attempts": 3},
                max_pool_connections=32,
                # Firth verifies its own checksums, and not every S3 server supports Amazon's newer
                # ones.
                request_checksum_calculation="when_required",
                response_checksum_validation="when_required",
            ),
        },
    }

MODELS = pretrained.Models(
    pretrained.by_name(env.list("FIRTH_CONTEXT_MODELS", default=pretrained.DEFAULT_CONTEXT_MODELS)),
    pretrained.by_name(
        env.list("FIRTH_SENTENCE_MODELS", default=pretrained.DEFAULT_SENTENCE_MODELS)
    ),
)

try:
    SHELF = ready_made.shelf(env.str("FIRTH_READY_MADE_FILE", ""))
    if offered := env.list("FIRTH_READY_MADE", default=[]):
        names = [name.strip() for name in offered if name.strip().lower() != "off"]
        SHELF = {each.name: each for each in (ready_made.entry_named(n, SHELF) for n in names)}
except InputError as error:
    sys.exit(f"{error} Check FIRTH_READY_MADE and FIRTH_READY_MADE_FILE.")

INSTALLED_APPS = [
    "embeddings",
    # These are installed without a provider too, so that every portal can restore every backup.
    "allauth.account",
    "allauth.socialaccount",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "ninja",
    "template_partials",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "embeddings.views.common.middleware.ahead_of_jobs",
    "embeddings.views.common.middleware.private_headers",
    "embeddings.api.errors.one_shape",
    "embeddings.views.common.middleware.uploads_to_scratch",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "embeddings.api.auth.by_key",
    "django.contrib.messages.middleware.MessageMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "embeddings.views.common.middleware.whole_page_redirects",
    "embeddings.views.common.middleware.body_limits",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "embeddings.views.common.middleware.Refusals",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
]
ROOT_URLCONF = "project.urls"
WSGI_APPLICATION = "project.wsgi.application"

# A checkout keeps templates/ and static/ at its top. The wheel has them inside the app.
_top = Path(__file__).resolve().parent.parent
_checkout = [] if (_top / "embeddings" / "templates").is_dir() else [_top]
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [top / "templates" for top in _checkout],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "embeddings.views.templating.context.context",
                "embeddings.views.accounts.entering.ways_in",
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "embeddings.views.templating.fields",
                "embeddings.views.templating.tags",
                "template_partials.templatetags.partials",
            ],
        },
    }
]
FORM_RENDERER = "embeddings.views.common.forms.Renderer"

STATIC_URL = "/static/"
STATICFILES_DIRS = [top / "static" for top in _checkout]
STATICFILES_FINDERS = [
    "django.contrib.staticfiles.finders.FileSystemFinder",
    "django.contrib.staticfiles.finders.AppDirectoriesFinder",
    "project.finders.PlotlyFinder",
]
# Static files are served from where they are installed, so there is no collectstatic step.
WHITENOISE_USE_FINDERS = True

DATABASES: dict[str, Any] = {
    "default": env.db_url_config(url)
    if (url := env.str("DATABASE_URL", ""))
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": DATA_DIR / "firth.sqlite3"}
}
DATABASES["default"] |= {"CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    DATABASES["default"]["OPTIONS"] = {
        # A transaction that reads and then writes fails at once, timeout or not, unless it
        # takes the write lock as it begins.
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL",
    }
else:
    DATABASES["default"].setdefault("OPTIONS", {}).setdefault("connect_timeout", 10)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

if redis_url := env.str("REDIS_URL", ""):
    CELERY_BROKER_URL = redis_url
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {
        "socket_connect_timeout": 2,
        "socket_timeout": 2,
        "max_retries": 0,
    }
    if redis_url.lower().startswith("rediss:"):
        # Without this, kombu accepts any certificate.
        CELERY_BROKER_USE_SSL = {"ssl_cert_reqs": "required", "ssl_check_hostname": True}
else:
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "embeddings.jobs.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": str(DATA_DIR / "broker"), "polling_interval": 0.1}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
# With these two settings, a busy worker does not reserve a message that an idle one could take.
CELERY_TASK_ACKS_LATE = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_IMPORTS = ["embeddings.jobs.tasks"]

# The `uploads_to_scratch` middleware adds the only upload handler, and cleans up after it.
FILE_UPLOAD_HANDLERS: list[str] = []
DATA_UPLOAD_MAX_NUMBER_FILES = limits.UPLOAD_FILES
DATA_UPLOAD_MAX_MEMORY_SIZE = PASTE_BYTES

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ["MinimumLength", "CommonPassword", "UserAttributeSimilarity"]
]
LOGIN_URL = "sign-in"
LOGIN_REDIRECT_URL = LOGOUT_REDIRECT_URL = "home"
# Browsers share cookies between ports, and other Django sites use the default names.
SESSION_COOKIE_NAME = "firth_session"
CSRF_COOKIE_NAME = "firth_csrf"

USE_I18N = False
TIME_ZONE = "UTC"

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "()": "project.logs.Redacting",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "embeddings": {"level": "INFO"},
        "django.request": {"level": "ERROR"},
        # These log through the root handler, whose formatter removes tokens from URLs.
        "django": {"handlers": [], "level": "WARNING"},
        "gunicorn.error": {"handlers": [], "propagate": True},
    },
}
