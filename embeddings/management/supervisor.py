"""Keeps the portal's processes running, sweeps for lost jobs, and stops everything cleanly."""

import contextlib
import logging
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

import psutil
from django.conf import settings
from django.core.management.base import CommandError
from django.db import connection

from embeddings import storage
from embeddings.jobs import health, janitor, sweeper
from embeddings.jobs.tether import Tether

_STOP_SECONDS = 8
# A process that fails this soon after starting is not restarted, because it would only fail again.
_BROKEN_WITHIN_SECONDS = 10
_SERVICE_ENV = {
    "CELERY_SKIP_CHECKS": "1",
    # gunicorn forks on macOS too, which otherwise aborts a child that looks up the system's proxy.
    "OBJC_DISABLE_INITIALIZE_FORK_SAFETY": "YES",
}

log = logging.getLogger(__name__)


@dataclass
class Service:
    name: str
    module_and_arguments: list[str]
    keeps_files: tuple[int, ...] = ()
    lane: str = ""
    process: subprocess.Popen[bytes] = field(init=False)
    started: float = 0.0

    def start(self) -> None:
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-m", *self.module_and_arguments],
            # We run from Firth's own folder, so that a `project` or `embeddings` folder in the
            # user's current directory cannot shadow our packages.
            cwd=Path(__file__).parents[2],
            env=os.environ | _absolute_folders() | _SERVICE_ENV,
            stdin=subprocess.DEVNULL,
            pass_fds=self.keeps_files,
            # In a group of its own, a service gets no Ctrl-C, so the supervisor can stop it once.
            process_group=0,
            preexec_fn=self._prepare_child,
        )
        self._tether = Tether(self.process.pid, whole_group=True)

    def _prepare_child(self) -> None:
        # A terminal may stop a process that uses it from another group. We block the signals for
        # that, because Celery's pool processes reset every signal that is only ignored.
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGTTOU, signal.SIGTTIN})

    @property
    def is_alive(self) -> bool:
        try:
            return psutil.Process(self.process.pid).status() not in ("stopped", "zombie")
        except psutil.NoSuchProcess:
            return False

    def kill_group(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self._tether.release()
        self.process.wait()


def _absolute_folders() -> dict[str, str]:
    datasets = "".join(str(folder.resolve()) for folder in settings.DATASETS_DIRS)
    return {"FIRTH_DATA_DIR": str(settings.DATA_DIR), "FIRTH_DATASETS_DIR": datasets}


def worker_services() -> list[Service]:
    """A Celery worker for each lane, so that short work never waits behind training. Its one task
    starts a process for each job that runs at once."""
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
    return [
        Service(
            f"{lane} worker",
            [
                *("celery", "--app=project", "--quiet", "worker", *quiet),
                *(f"--queues={lane}", f"--hostname={lane}@%h", "--concurrency=1"),
            ],
            lane=lane,
        )
        for lane, processes in settings.WORKERS.items()
        if processes
    ]


def supervise(services: list[Service], on_tick: Callable[[], None] = lambda: None) -> None:
    """Run until SIGINT, SIGTERM or SIGHUP."""
    storage.check_only_copies()
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda received, _: signals.append(received))

    def report_alive() -> None:
        health.report_alive(
            service.lane for service in services if service.lane and service.is_alive
        )

    often = settings.JOB_STALE_SECONDS / 6
    # Each chore has its own thread, so that a slow bucket delays neither the sweeper nor the
    # restart of a service.
    chores: dict[Callable[[], None], float] = {
        report_alive: often,
        sweeper.sweep: often,
        janitor.clear_scratch: 0.5,
        janitor.tidy: settings.JOB_STALE_SECONDS,
        janitor.tidy_bucket: janitor.GRACE_SECONDS,
    }
    for service in services:
        service.start()
    stopping = threading.Event()
    for chore, interval in chores.items():
        threading.Thread(target=_repeat, args=(chore, interval, stopping), daemon=True).start()
    try:
        while not signals:
            on_tick()
            for service in services:
                _restart_if_dead(service)
            time.sleep(0.1)
    finally:
        stopping.set()
        _stop(services)
        _do(health.report_stopped)


def _repeat(chore: Callable[[], None], interval: float, stopping: threading.Event) -> None:
    while not stopping.is_set():
        _do(chore)
        stopping.wait(interval)


def _do(chore: Callable[[], None]) -> None:
    try:
        chore()
    except Exception:
        log.exception("The %s failed, and will run again", chore.__name__)
    finally:
        connection.close()


def _restart_if_dead(service: Service) -> None:
    status = service.process.poll()
    if status is None:
        return
    service.kill_group()
    if status > 0 and time.monotonic() - service.started < _BROKEN_WITHIN_SECONDS:
        raise CommandError(f"The {service.name} could not start; its message is above.")
    log.warning("The %s ended with status %d; starting it again", service.name, status)
    service.start()


def _stop(services: list[Service]) -> None:
    for service in services:
        service.process.terminate()
    deadline = time.monotonic() + _STOP_SECONDS
    for service in services:
        with contextlib.suppress(subprocess.TimeoutExpired):
            service.process.wait(max(0, deadline - time.monotonic()))
        service.kill_group()
