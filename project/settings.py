"""Settings come from the environment. docs/deployment.md lists them."""

from pathlib import Path
from typing import Any

import environ

from embeddings.core import limits, machine, pretrained
from project.secret import kept_secret

env = environ.Env()

DATA_DIR = Path(env.str("FIRTH_DATA_DIR", "") or "~/.firth").expanduser().resolve()
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
(DATA_DIR / "incoming").mkdir(exist_ok=True)
DATASETS_DIRS = [Path(folder)] if (folder := env.str("FIRTH_DATASETS_DIR", "")) else []

SECRET_KEY = env.str("FIRTH_SECRET_KEY", "") or kept_secret(DATA_DIR / "secret-key")
DEBUG = env.bool("FIRTH_DEBUG", False)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", *env.list("FIRTH_ALLOWED_HOSTS", default=[])]

WORKERS = {
    "short": env.int("FIRTH_SHORT_WORKERS", 2),
    "long": env.int("FIRTH_LONG_WORKERS", max(1, machine.cores() // 4)),
}
JOB_MEMORY_BYTES = env.int("FIRTH_JOB_MEMORY_MB", 0) * 2**20 or int(
    0.8 * machine.memory_bytes() / WORKERS["long"]
)
JOB_STALE_SECONDS = env.float("FIRTH_JOB_STALE_SECONDS", 30)
CACHE_BYTES = env.int("FIRTH_CACHE_MB", 4096) * 2**20

_CONTEXT_MODELS = [
    "google-bert/bert-base-uncased",
    "openai-community/gpt2",
    "google-bert/bert-base-multilingual-cased",
]
_SENTENCE_MODELS = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
]
MODELS = pretrained.Models(
    pretrained.by_name(env.list("FIRTH_CONTEXT_MODELS", default=_CONTEXT_MODELS)),
    pretrained.by_name(env.list("FIRTH_SENTENCE_MODELS", default=_SENTENCE_MODELS)),
)

INSTALLED_APPS = [
    "embeddings",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django.forms",
    "django_htmx",
    "template_partials",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "embeddings.views.middleware.private_headers",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "embeddings.views.middleware.whole_page_redirects",
    "embeddings.views.middleware.body_limits",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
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
            ],
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "embeddings.views.fields",
                "embeddings.views.tags",
                "template_partials.templatetags.partials",
            ],
        },
    }
]
FORM_RENDERER = "embeddings.views.forms.Renderer"

STATIC_URL = "/static/"
STATICFILES_DIRS = [top / "static" for top in _checkout]
STATICFILES_FINDERS = [
    "django.contrib.staticfiles.finders.FileSystemFinder",
    "django.contrib.staticfiles.finders.AppDirectoriesFinder",
    "project.finders.PlotlyFinder",
]
# Served from where they are installed, so there is no collectstatic step.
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
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

if redis_url := env.str("REDIS_URL", ""):
    CELERY_BROKER_URL = redis_url
    CELERY_BROKER_TRANSPORT_OPTIONS: dict[str, Any] = {
        "socket_connect_timeout": 2,
        "max_retries": 0,
    }
else:
    CELERY_BROKER_URL = "filesystem://localhost"
    CELERY_BROKER_TRANSPORT = "embeddings.jobs.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {"folder": str(DATA_DIR / "broker"), "polling_interval": 0.1}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_TASK_IGNORE_RESULT = True
# With these two, a busy worker holds no message that an idle one could take.
CELERY_TASK_ACKS_LATE = True
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_HIJACK_ROOT_LOGGER = False
CELERY_IMPORTS = ["embeddings.jobs.tasks"]

FILE_UPLOAD_HANDLERS = ["embeddings.views.receiving.ToDiskHandler"]
FILE_UPLOAD_TEMP_DIR = DATA_DIR / "incoming"
DATA_UPLOAD_MAX_NUMBER_FILES = limits.UPLOAD_FILES
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.PASTE_BYTES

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
    "formatters": {"plain": {"format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {"embeddings": {"level": "INFO"}, "django.request": {"level": "ERROR"}},
}
