"""What the tests of reports and groups share."""

import io
import os
import subprocess
import sys
import zipfile

import docx
import nbformat
from django.core.files.uploadedfile import SimpleUploadedFile

from embeddings.models import Corpus, Report, ReportLink, VectorSet


def trained(member, work, table, name="table.csv", method="ppmi-svd", **params):
    file = SimpleUploadedFile(name, table.encode())
    member.post("/corpora/new/", {"files": file, "lowercase": "on"})
    work()
    member.train(Corpus.objects.first(), method, **{"dim": 8} | params)
    work()
    return VectorSet.objects.first()


def add(member, work, vectors, tab, question, report=None, **fields):
    """Opens the view and presses “Add to report”. Returns the report."""
    address = f"/vector-sets/{vectors.id}/{tab}/?{question}"
    if (page := member.get(address)).status_code == 202:
        work()
        page = member.get(address)
    assert "finding_url" in page.context, (tab, page.context["form"].errors, page.context["job"])
    values = {"tab": tab, "report": report.id if report else "", "name": "Paper", **fields}
    response = member.post(page.context["finding_url"], values)
    assert response.status_code == 302, response.text
    return Report.objects.get(id=response.url.split("/")[2])


def link_to(member, report, **options):
    member.post(f"/reports/{report.id}/links/", options)
    return ReportLink.objects.first().get_absolute_url()


def unzipped(content):
    archive = zipfile.ZipFile(io.BytesIO(content))
    return {name: archive.read(name) for name in archive.namelist()}


def word_file(client, address):
    return docx.Document(io.BytesIO(client.get(f"{address}download.docx").content))


def everything(client, address):
    """All the text that the page and each of its downloads give."""
    parts = [client.get(address).content, client.get(f"{address}download.html").content]
    for extension in ("docx", "zip"):
        if (response := client.get(f"{address}download.{extension}")).status_code == 200:
            parts += unzipped(response.getvalue()).values()
    return b"".join(parts).decode(errors="ignore")


def unpacked_notebook(files, folder):
    """Writes the files into the folder, and returns the notebook's code."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
    notebook = nbformat.reads(files["replication.ipynb"].decode(), 4)
    nbformat.validate(notebook)
    return "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "code")


def run_notebook(files, folder):
    """Runs the notebook's code in a new process that knows nothing of the portal."""
    code = unpacked_notebook(files, folder)
    plain = {k: v for k, v in os.environ.items() if k != "DJANGO_SETTINGS_MODULE"}
    return subprocess.run(
        [sys.executable, "-"], input=code, cwd=folder, env=plain, capture_output=True, text=True
    )
