"""The `firth` command, changed so that a test decides when things happen.

A test that races with a job passes or fails with the load on the machine. Under this command:

- Training pauses at the point that the test writes into a file.
- A worker is taken for dead only when the test makes its last heartbeat look old.
"""

import os
import time
from contextlib import suppress
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

from celery.loaders.app import AppLoader

# The environment variable that gives the path of that file.
HOLD_FILE = "FIRTH_TEST_HOLD_FILE"


def must_wait(run):
    with suppress(FileNotFoundError):
        point = float(Path(os.environ[HOLD_FILE]).read_text())
        return run.stage == "Training" and run.fraction >= point
    return False


class HoldingLoader(AppLoader):
    """Celery calls its loader in each worker process before that process takes a job."""

    def on_worker_process_init(self):
        from embeddings.jobs.attempt import Attempt

        report = Attempt.report

        def report_and_wait(attempt, run):
            report(attempt, run)
            # A held job goes on reporting, so it still notices a cancellation or a shutdown.
            while must_wait(run):
                time.sleep(0.05)
                report(attempt, run)

        Attempt.report = report_and_wait


def main():
    import django

    from project import cli

    os.environ["DJANGO_SETTINGS_MODULE"] = "project.settings"
    os.environ["CELERY_LOADER"] = "tests.steering:HoldingLoader"
    django.setup()
    # Only the sweeper gets the long limit. The setting itself also says how often chores run.
    patient = SimpleNamespace(JOB_STALE_SECONDS=3600)
    with mock.patch("embeddings.jobs.sweeper.settings", patient):
        cli.main()


if __name__ == "__main__":
    main()
