"""Writes a report as a Word file or a web page. Figures are slow to draw, so this is a job."""

from pathlib import Path

from django.contrib.staticfiles import finders
from django.template.loader import render_to_string
from pydantic import TypeAdapter

from embeddings.core.run import Run
from embeddings.jobs.attempt import Attempt
from embeddings.models import ReportFile
from embeddings.reports.document import Document

AS_JSON = TypeAdapter(Document)


def _html(document: Document) -> bytes:
    sheets = [Path(str(finders.find(name))) for name in ("firth.css", "report.css")]
    styles = "".join(sheet.read_text("utf-8") for sheet in sheets)
    context = {"document": document, "styles": styles, "is_file": True}
    return render_to_string("reports/file.html", context).encode()


def _docx(document: Document) -> bytes:
    from embeddings.reports import word

    return word.write(document)


WRITERS = {"html": _html, "docx": _docx}


def write(attempt: Attempt, run: Run, out: Path) -> None:
    file = ReportFile.objects.filter(job=attempt.job)
    # The row is gone if a finding, its corpus or the report has been deleted meanwhile.
    asked = file.values_list("extension", "document").first()
    content = WRITERS[asked[0]](AS_JSON.validate_json(asked[1])) if asked else b""
    with attempt.finishing(run):
        file.update(content=content, document="")
