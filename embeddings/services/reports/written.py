"""Has a worker write a report as a file, which is kept until the report changes."""

import hashlib
import time
from dataclasses import replace

from django.db import transaction

from embeddings.accounts.readers import Reader
from embeddings.core.errors import InputError
from embeddings.jobs import giving_way, report_files, submit
from embeddings.models import Job, ReportFile
from embeddings.services.reports.reading import document_for

# A download is a plain link, so its request waits for the worker.
_PATIENCE_SECONDS, _LOOK_EVERY_SECONDS = 60, 0.05
_STOPPED = "The report changed while its file was being written, or its job was stopped; try again."


def order(reader: Reader, extension: str) -> Job:
    """The job that has written this file, or will. Readers who see the same report share it."""
    document = document_for(reader)
    # Only the editor shows these parts.
    document = replace(document, entries=[replace(each, parts=[]) for each in document.entries])
    described = report_files.AS_JSON.dump_json(document)
    key = hashlib.sha256(described).hexdigest()
    files = reader.report.files.filter(extension=extension)
    usable = files.filter(key=key, job__status__in=(*Job.ACTIVE, Job.Status.DONE))
    if job := Job.objects.filter(report_file__in=usable).first():
        return job
    with transaction.atomic():
        files.filter(job__created__lt=reader.report.changed, job__finished__isnull=False).delete()
        job = submit.writing(reader.member)
        files.create(
            job=job, report=reader.report, extension=extension, document=described.decode(), key=key
        )
    return job


def _pause() -> None:
    time.sleep(_LOOK_EVERY_SECONDS)


def wait_for(job: Job) -> None:
    giving_way.let_jobs_go_on()
    deadline, row = time.monotonic() + _PATIENCE_SECONDS, Job.objects.filter(id=job.id)
    while row.active().exists():
        if time.monotonic() > deadline:
            raise InputError(
                "No worker has written this file yet. It will be kept once one has, so try again "
                "in a minute."
            )
        _pause()
    if not row.filter(status=Job.Status.DONE).exists():
        raise InputError(row.values_list("error", flat=True).first() or _STOPPED)


def content_of(job: Job) -> bytes:
    wait_for(job)
    if content := ReportFile.objects.filter(job=job).values_list("content", flat=True).first():
        return bytes(content)
    raise InputError(_STOPPED)
