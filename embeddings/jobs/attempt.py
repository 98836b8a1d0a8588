"""One worker's attempt at a job. Every write checks that the job still belongs to this attempt."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.db.models.functions import Now

from embeddings import storage
from embeddings.core.errors import Stopped
from embeddings.core.run import Run
from embeddings.jobs.giving_way import Pauses
from embeddings.models import Usage
from embeddings.models.job import Job, JobQuerySet
from embeddings.models.owned import owner_locked

_REPORT_EVERY_SECONDS = 0.2

log = logging.getLogger(__name__)


def scratch_name(job: Job) -> str:
    return f"{job.id.hex}-{job.attempt}"


class Attempt:
    def __init__(self, job: Job, should_stop: Callable[[], bool] = lambda: False) -> None:
        self.job, self.should_stop = job, should_stop
        self._reported_at, self._reported_stage = 0.0, ""
        self._pauses = Pauses()

    @property
    def row(self) -> JobQuerySet:
        """The job's row, or no rows once the job is cancelled, deleted, or given to another
        worker."""
        return Job.objects.filter(
            id=self.job.id, attempt=self.job.attempt, status=Job.Status.RUNNING
        )

    def write(self, **fields: Any) -> None:
        if not self.row.update(heartbeat=Now(), **fields):
            raise Stopped

    def report(self, run: Run) -> None:
        if self.should_stop():
            raise Stopped
        if not self.job.is_quick:
            self._pauses.give_way()
        now = time.monotonic()
        if run.stage == self._reported_stage and now - self._reported_at < _REPORT_EVERY_SECONDS:
            return
        self._reported_at, self._reported_stage = now, run.stage
        self.write(
            stage=run.stage,
            progress=run.fraction,
            words_per_second=run.words_per_second,
            seconds_left=run.seconds_left,
            curve=run.curve,
        )

    @contextmanager
    def finishing(self, run: Run, size: int = 0) -> Iterator[None]:
        """Mark the job done in the transaction that records its outcome, or do neither."""
        with owner_locked(self.job.owner_id):
            if size:
                Usage(self.job.owner_id).check_room(size)
            self.write(status=Job.Status.DONE, finished=Now(), progress=1, curve=run.curve)
            yield

    @contextmanager
    def heartbeat(self) -> Iterator[None]:
        """Update the job's heartbeat from a thread, so that it is not requeued during a long step
        that reports no progress."""
        ended = threading.Event()

        def beat() -> None:
            while not ended.wait(settings.JOB_STALE_SECONDS / 6):
                renew_copies()
                try:
                    self.row.update(heartbeat=Now())
                except DatabaseError as error:
                    log.warning("No heartbeat for %s: %s", self.job, error)
                finally:
                    connection.close()

        thread = threading.Thread(target=beat, daemon=True)
        with storage.holding_copies() as renew_copies:
            thread.start()
            try:
                yield
            finally:
                ended.set()
                thread.join()
