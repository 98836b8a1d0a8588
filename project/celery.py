"""Where `celery -A project` finds the app."""

import gc
import os

# Celery sets Django up only if this is set when the app is made.
os.environ.setdefault("DJANGO_SETTINGS_MODULE", "project.settings")

from embeddings.jobs.notifications import app

# A spawned process imports Firth afresh, which on a busy machine takes longer than Celery's default
# of four seconds. Celery would then kill it, and every process that it started in its place.
app.conf.worker_proc_alive_timeout = 120

# A job's process imports large libraries, and at Python's default of 700 it would spend a sixth of
# that time looking for garbage among them.
gc.set_threshold(50_000)

__all__ = ["app"]
