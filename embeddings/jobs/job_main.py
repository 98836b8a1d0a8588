"""What a job's own process runs. If it is spawned, as on macOS, it imports this module before
Django is set up, so no model may be imported at the top."""

import logging
import signal
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection

import billiard
import django
from django.db import connections

from embeddings.jobs import notifications

IDLE_SECONDS = 100

log = logging.getLogger(__name__)


def serve(pipe: Connection, workers_end: Connection, should_stop: Callable[[], bool]) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    workers_end.close()
    if billiard.get_start_method() != "fork":
        # This process has inherited nothing, so it is set up as the pool's processes were.
        django.setup()
        notifications.app.loader.init_worker_process()
    from embeddings.jobs.attempt import Attempt

    with suppress(EOFError, ConnectionError):
        while pipe.poll(IDLE_SECONDS):
            step, job = pipe.recv()
            try:
                step(Attempt(job, should_stop))
            except Exception:
                log.exception("%s was left unfinished", job)
            finally:
                connections.close_all()
            pipe.send(None)
