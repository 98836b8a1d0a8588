"""Keeps the portal's processes running, sweeps for lost jobs, and stops everything cleanly."""

import contextlib
import logging
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from celery.platforms import set_pdeathsig
from django.conf import settings
from django.core.management.base import CommandError
from django.db import connection

from embeddings.jobs import janitor, sweeper

_STOP_SECONDS = 8
_TIDY_EVERY_SECONDS = 300
# A process that fails this soon after its start would only fail again.
_BROKEN_WITHIN_SECONDS = 10

log = logging.getLogger(__name__)


@dataclass
class Service:
    name: str
    module_and_arguments: list[str]
    keeps_files: tuple[int, ...] = ()
    process: subprocess.Popen[bytes] = field(init=False)
    started: float = 0.0

    def start(self) -> None:
        self.started = time.monotonic()
        self.process = subprocess.Popen(
            [sys.executable, "-m", *self.module_and_arguments],
            # Here a `project` or `embeddings` folder in the user's directory cannot shadow ours.
            cwd=Path(__file__).parents[2],
            env=os.environ | _absolute_folders(),
            stdin=subprocess.DEVNULL,
            pass_fds=self.keeps_files,
            # Ctrl-C reaches the supervisor alone, which then stops each service once.
            start_new_session=True,
            preexec_fn=partial(set_pdeathsig, "SIGKILL"),
        )

    def kill_group(self) -> None:
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def _absolute_folders() -> dict[str, str]:
    datasets = "".join(str(folder.resolve()) for folder in settings.DATASETS_DIRS)
    return {"FIRTH_DATA_DIR": str(settings.DATA_DIR), "FIRTH_DATASETS_DIR": datasets}


def worker_services() -> list[Service]:
    """A Celery worker for each lane, so that short work never waits behind training."""
    quiet = ["--without-gossip", "--without-mingle", "--without-heartbeat", "--loglevel=WARNING"]
    return [
        Service(
            f"{lane} worker",
            [
                *("celery", "--app=project", "--quiet", "worker", *quiet),
                *(f"--queues={lane}", f"--hostname={lane}@%h", f"--concurrency={processes}"),
            ],
        )
        for lane, processes in settings.WORKERS.items()
    ]


def supervise(services: list[Service], on_tick: Callable[[], None] = lambda: None) -> None:
    """Run until SIGINT, SIGTERM or SIGHUP."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, lambda received, _: signals.append(received))
    chores = {sweeper.sweep: settings.JOB_STALE_SECONDS / 6, janitor.tidy: _TIDY_EVERY_SECONDS}
    due = dict.fromkeys(chores, 0.0)
    for service in services:
        service.start()
    try:
        while not signals:
            on_tick()
            for service in services:
                _restart_if_dead(service)
            for chore, interval in chores.items():
                if time.monotonic() >= due[chore]:
                    _do(chore)
                    due[chore] = time.monotonic() + interval
            time.sleep(0.1)
    finally:
        _stop(services)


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
