"""Bringing text in: dropped files, a paste, or a sample."""

import shutil
import uuid
from pathlib import Path, PurePath
from typing import Any

from django.contrib.auth.models import User
from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST

from embeddings import access, storage
from embeddings.core import limits, wording
from embeddings.core.errors import InputError
from embeddings.core.methods import METHODS
from embeddings.core.text.decoding import Source, check_is_text
from embeddings.core.text.options import TextOptions
from embeddings.core.text.samples import SAMPLES
from embeddings.jobs import submit
from embeddings.models import Corpus, Upload
from embeddings.views.forms import ParamsForm
from embeddings.views.responses import INVALID, page_or_fragment

_PASTE_NAME = "Pasted text"


class ToDiskHandler(TemporaryFileUploadHandler):
    """Streams each file to disk, and closes it, since one drop may hold thousands."""

    def file_complete(self, file_size: int) -> Any:
        upload: Any = super().file_complete(file_size)
        # The inner file only: closing the temporary wrapper would delete it.
        upload.file.file.close()
        return upload


@require_http_methods(["GET", "HEAD", "POST"])
def add_text(request: HttpRequest) -> HttpResponse:
    form = ParamsForm(TextOptions, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            return redirect(_store(access.user(request), request, form.params))
        except InputError as error:
            form.refuse(error)
    context = {"form": form, "samples": SAMPLES.values(), "limits": limits}
    status = INVALID if form.errors else 200
    return page_or_fragment(request, "corpora/add.html", context, "upload-options", status=status)


def _store(owner: User, request: HttpRequest, options: Any) -> Corpus:
    with storage.scratch(uuid.uuid4().hex) as scratch:
        folder = scratch / "files"
        folder.mkdir()
        sources = _collect(request, folder)
        _check_some_text(sources, options.encoding)
        names = [source.name for source in sources]
        size = sum(source.path.stat().st_size for source in sources)
        name = _printable(request.POST.get("name", "")) or _name_for(names)
        with storage.publishing(folder, "uploads") as key, transaction.atomic():
            upload = Upload.objects.create(owner=owner, folder=key, names=names, size=size)
            return submit.reading(upload, name, options)


def _collect(request: HttpRequest, folder: Path) -> list[Source]:
    sources: list[Source] = []
    files: list[Any] = request.FILES.getlist("files")
    for file in files:
        sources.append(Source(_printable(file.name), folder / str(len(sources))))
        shutil.move(file.temporary_file_path(), sources[-1].path)
    if (pasted := request.POST.get("text", "")).strip():
        sources.append(Source(_PASTE_NAME, folder / str(len(sources))))
        sources[-1].path.write_text(pasted, encoding="utf-8-sig")
    return sources


def _check_some_text(sources: list[Source], encoding: str) -> None:
    """One good file is enough: the corpus page names those that could not be read."""
    problems = []
    for source in sources:
        try:
            check_is_text(source, encoding)
        except InputError as error:
            problems.append(str(error))
        else:
            return
    if len(problems) > 3:
        problems[3:] = [f"Nor can the other {wording.counted(len(problems) - 3, 'file')} be read."]
    raise InputError(" ".join(problems) or "There is no text yet; choose a file or paste some.")


def _printable(text: str) -> str:
    return " ".join(text.replace("\0", "").split())


def _name_for(names: list[str]) -> str:
    first = PurePath(names[0]).stem
    return first if len(names) == 1 else f"{first} and {len(names) - 1:,} more"


@require_POST
@transaction.atomic
def add_sample(request: HttpRequest, name: str) -> HttpResponse:
    if name not in SAMPLES:
        raise Http404
    owner, sample = access.user(request), SAMPLES[name]
    upload = Upload.objects.create(owner=owner, sample=name)
    corpus = submit.reading(upload, sample.title, TextOptions.parse(sample.options))
    if "train" in request.POST:
        return redirect(submit.training(owner, corpus, METHODS["skipgram"], {}))
    return redirect(corpus)
