"""Gives a reader a report as a file, and a teacher all that was handed in."""

import base64
from collections.abc import Iterable, Iterator
from itertools import chain

from django.contrib.auth.models import User
from django.http import Http404
from django.utils import timezone
from django.utils.text import slugify

from embeddings.accounts.readers import Reader
from embeddings.core.formats.spreadsheet import to_csv
from embeddings.core.formats.zipping import streamed
from embeddings.models import Job
from embeddings.reports import references
from embeddings.reports.snapshots import Figure
from embeddings.services.groups import Standing
from embeddings.services.reports import written
from embeddings.services.reports.reading import document_for

TYPES = {
    "html": "text/html; charset=utf-8",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "zip": "application/zip",
    "bib": "application/x-bibtex; charset=utf-8",
}
# This keeps the workers busy, and a large class within its teacher's quota of waiting jobs.
_ORDERED_AHEAD = 5


def image_address(figure: Figure) -> str:
    from embeddings.reports import drawing

    return f"data:image/svg+xml;base64,{base64.b64encode(drawing.draw(figure, 'svg')).decode()}"


def download(reader: Reader, extension: str, with_text: bool = False) -> Iterable[bytes]:
    if extension not in TYPES:
        raise Http404
    reader.check_download()
    if extension == "zip":
        from embeddings.services.reports import replication

        return replication.package(reader, with_text)
    if extension == "bib":
        return [references.bibtex(document_for(reader).references).encode()]
    return [written.content_of(written.order(reader, extension))]


def hand_ins(teacher: User, standings: list[Standing], extension: str) -> Iterator[bytes]:
    """A zip with the latest version of each report, and a list of who handed in what."""
    if extension not in ("docx", "html"):
        raise Http404

    listed, jobs = [], dict[str, Job]()
    for standing in standings:
        username = standing.member.username
        student = {"member": username, "report": "", "handed in": "", "file": ""}
        for report in standing.latest:
            stem = "-".join(slugify(each, True)[:60] for each in (username, report.name))
            if (name := f"{stem}.{extension}") in jobs:
                name = f"{stem}-{len(jobs)}.{extension}"
            when = f"{timezone.localtime(report.handed_in):%Y-%m-%d %H:%M %Z}"
            listed.append(student | {"report": report.name, "handed in": when, "file": name})
            jobs[name] = written.order(Reader(report, teacher), extension)
            if len(jobs) > _ORDERED_AHEAD:
                written.wait_for(list(jobs.values())[-1 - _ORDERED_AHEAD])
        listed += [student] * (not standing.hand_ins)
    # Once the zip has begun, an error could only cut it short.
    for job in jobs.values():
        written.wait_for(job)
    files = ((name, [written.content_of(job)]) for name, job in jobs.items())
    return streamed(chain(files, [("handed-in.csv", [to_csv(listed)])]))
