"""Wakes a worker. A message names only a lane, so losing or repeating one does no harm."""

import logging

from celery import Celery

TASK = "firth.work"

log = logging.getLogger(__name__)
app = Celery("firth")
app.config_from_object("django.conf:settings", namespace="CELERY")


def ring(lane: str) -> None:
    try:
        app.send_task(TASK, [lane], queue=lane, retry=False, ignore_result=True)
    except Exception as error:
        # Each transport has errors of its own. The job is safe in its row either way.
        log.warning("The broker took no message (%s); the sweeper will send another.", error)


def answers() -> bool:
    try:
        with app.connection_for_write() as connection:
            connection.ensure_connection(max_retries=0)
    except Exception:
        return False
    return True
