"""A process that performs jobs for a worker, and that the worker can kill.

No thread or signal handler can interrupt a library that holds the GIL, so the only sure way to stop
a job is to kill its process. The process is otherwise kept from one job to the next, together with
the libraries, compiled code and models that it has loaded. It ends once it has been idle for a
while, which gives their memory back.
"""

import time
from collections.abc import Callable
from contextlib import suppress

# Celery's pool processes are daemons, which `multiprocessing` does not allow to have children.
import billiard
import psutil
from django.db import connections

from embeddings.jobs import job_main
from embeddings.jobs.attempt import Attempt
from embeddings.jobs.tether import Tether
from embeddings.models import Job

Step = Callable[[Attempt], None]


class Died(Exception):
    """The process ended before its step did."""


class JobProcess:
    def __init__(self, should_stop: Callable[[], bool]) -> None:
        """`should_stop` is pickled if the process is spawned."""
        self.pipe, theirs = billiard.Pipe()
        # Two processes must not talk over one database connection.
        connections.close_all()
        self._process = billiard.Process(
            target=job_main.serve, args=(theirs, self.pipe, should_stop)
        )
        self._process.start()
        self._tether = Tether(self._process.pid)
        theirs.close()
        self._idle_since = time.monotonic()

    @property
    def is_alive(self) -> bool:
        return bool(self._process.is_alive())

    @property
    def is_ready(self) -> bool:
        """Whether it can be given a step, with no risk that it is just ending by itself."""
        return self.is_alive and time.monotonic() - self._idle_since < job_main.IDLE_SECONDS - 5

    @property
    def is_frozen(self) -> bool:
        return psutil.Process(self._process.pid).status() == psutil.STATUS_STOPPED

    def begin(self, step: Step, job: Job) -> None:
        # If the process has just died, `has_finished` says so.
        with suppress(ConnectionError):
            self.pipe.send((step, job))

    def has_finished(self) -> bool:
        """Whether the step that was begun last has ended. This is true only once for each step."""
        try:
            if self.pipe.poll():
                self.pipe.recv()
                self._idle_since = time.monotonic()
                return True
        except (EOFError, ConnectionError):
            raise Died from None
        if not self.is_alive:
            raise Died
        return False

    def kill(self) -> None:
        """Kill the process, and any that a library started from it."""
        with suppress(psutil.NoSuchProcess):
            if self.is_alive:
                process = psutil.Process(self._process.pid)
                for each in [process, *process.children(recursive=True)]:
                    with suppress(psutil.NoSuchProcess):
                        each.kill()
        self._tether.release()
        self._process.join()
        self.pipe.close()
