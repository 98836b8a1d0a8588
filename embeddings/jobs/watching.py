"""A worker's loop. It claims jobs, hands them to processes of its own, and watches over them."""

import logging
import time
from collections.abc import Callable
from multiprocessing.connection import wait

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection
from django.db.models.functions import Now

from embeddings.jobs import runner, sweeper
from embeddings.jobs.attempt import Attempt
from embeddings.jobs.claim import claim
from embeddings.jobs.job_process import Died, JobProcess, Step
from embeddings.models import Job

_LOOK_EVERY_SECONDS = 0.25
# Most jobs stop by themselves within this time, at their next progress report. That spares the
# process, so the next job need not load its libraries again.
_SECONDS_TO_STOP = 1.5

log = logging.getLogger(__name__)


class Slot:
    """Room for one job at a time, which is first performed and then cleaned up after."""

    def __init__(self, should_stop: Callable[[], bool]) -> None:
        self.should_stop = should_stop
        self.process: JobProcess | None = None
        self.job: Job | None = None
        self.last_begun = 0.0
        self._is_performing = False
        self._kill_at: float | None = None
        self._next_heartbeat = 0.0

    def take(self, job: Job) -> None:
        self._begin(runner.perform, job)

    def _begin(self, step: Step, job: Job) -> None:
        self._drop_ending_process()
        if self.process is None:
            self.process = JobProcess(self.should_stop)
        self.job, self._is_performing, self._kill_at = job, step is runner.perform, None
        self.last_begun = time.monotonic()
        self.process.begin(step, job)

    def _drop_ending_process(self) -> None:
        if self.process and not self.process.is_ready:
            self.process.kill()
            self.process = None

    def look(self) -> None:
        if self.job is None or self.process is None:
            self._drop_ending_process()
            return
        job, has_died = self.job, False
        try:
            has_finished = self.process.has_finished()
        except Died:
            has_finished = has_died = True
            self.process.kill()
        if not self._is_performing:
            self.job = None if has_finished else job
        elif has_died:
            log.warning("The process of %s died", job)
            self._after_killing(job, is_lost=not self.should_stop())
        elif has_finished:
            self._begin(runner.clean_up, job)
        elif self._is_overdue(job, self.process):
            log.info("Killing the process of %s, which did not stop by itself", job)
            self.process.kill()
            self._after_killing(job, is_lost=False)

    def _after_killing(self, job: Job, is_lost: bool) -> None:
        if is_shutting_down := self.should_stop():
            self.job = None
        else:
            self._begin(runner.clean_up_after_kill, job)
        if is_lost:
            sweeper.recover(Attempt(job).row)
        else:
            # If the row is still ours, the worker is shutting down and another will take the job.
            Attempt(job).row.update(status=Job.Status.QUEUED)
        if is_shutting_down:
            # Spawning a process for this could take longer than the worker has left.
            runner.clean_up_after_kill(Attempt(job))

    def _is_overdue(self, job: Job, process: JobProcess) -> bool:
        """Whether the job should have stopped a while ago, and has not."""
        now = time.monotonic()
        if self._kill_at is not None:
            return now >= self._kill_at
        # A job that is done is only removing its temporary files.
        wanted = Job.objects.filter(
            id=job.id, attempt=job.attempt, status__in=(Job.Status.RUNNING, Job.Status.DONE)
        )
        if self.should_stop() or not wanted.exists():
            self._kill_at = now + _SECONDS_TO_STOP
        elif now >= self._next_heartbeat and not process.is_frozen:
            # The job's own heartbeat thread cannot run while a library holds the GIL.
            self._next_heartbeat = now + settings.JOB_STALE_SECONDS / 6
            Attempt(job).row.update(heartbeat=Now())
        return False


class Watcher:
    """Runs as many of a lane's slow jobs at a time as the lane has workers, and beside them as many
    quick ones."""

    def __init__(self, should_stop: Callable[[], bool]) -> None:
        self.should_stop = should_stop
        self.slots: list[Slot] = []

    def work(self, lane: str) -> None:
        """Return when the lane has no more jobs, and ours have ended."""
        while True:
            try:
                for slot in self.slots:
                    slot.look()
                if not self.should_stop():
                    self._start_jobs(lane)
            except DatabaseError as error:
                # Our jobs go on meanwhile, and the sweeper recovers any that end unrecorded.
                log.warning("The worker cannot use the database: %s", error)
                connection.close()
                time.sleep(1)
            busy = [slot.process for slot in self.slots if slot.job and slot.process]
            if not busy:
                return
            wait([process.pipe for process in busy], _LOOK_EVERY_SECONDS)

    def _start_jobs(self, lane: str) -> None:
        for is_quick in (True, False) if lane == Job.Lane.SHORT else (False,):
            running = sum(bool(slot.job and slot.job.is_quick == is_quick) for slot in self.slots)
            for _ in range(settings.WORKERS[lane] - running):
                if not (job := claim(lane, is_quick)):
                    break
                self._free_slot().take(job)

    def _free_slot(self) -> Slot:
        """The one that was used last is the likeliest to have loaded what the next job needs. The
        others' processes then stay idle, and so end."""
        if free := [slot for slot in self.slots if slot.job is None]:
            return max(free, key=lambda slot: slot.last_begun)
        self.slots.append(Slot(self.should_stop))
        return self.slots[-1]
