"""From a request's files to a stored Upload."""

import shutil
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

from django.core.files.uploadhandler import TemporaryFileUploadHandler
from django.db import transaction
from django.http import HttpRequest

from embeddings import access, storage
from embeddings.core.unpacking import Source
from embeddings.models import Upload

_PASTE_NAME = "Pasted text"


class ToDiskHandler(TemporaryFileUploadHandler):
    """Streams each file to disk, and closes it, since one drop may hold thousands."""

    def file_complete(self, file_size: int) -> Any:
        upload: Any = super().file_complete(file_size)
        # The inner file only: closing the temporary wrapper would delete it.
        upload.file.file.close()
        return upload


@contextmanager
def receive(request: HttpRequest, check: Callable[[list[Source]], None]) -> Iterator[Upload]:
    """The upload, in a transaction. If `check` or the block raises, nothing is kept."""
    with storage.scratch(uuid.uuid4().hex) as scratch:
        folder = scratch / "files"
        folder.mkdir()
        sources = _collect(request, folder)
        check(sources)
        names = [source.name for source in sources]
        size = sum(source.path.stat().st_size for source in sources)
        with storage.publishing(folder, "uploads") as key, transaction.atomic():
            yield Upload.objects.create(
                owner=access.user(request), folder=key, names=names, size=size
            )


def _collect(request: HttpRequest, folder: Path) -> list[Source]:
    sources: list[Source] = []
    files: list[Any] = request.FILES.getlist("files")
    for file in files:
        sources.append(Source(printable(file.name), folder / str(len(sources))))
        shutil.move(file.temporary_file_path(), sources[-1].path)
    if (pasted := request.POST.get("text", "")).strip():
        sources.append(Source(_PASTE_NAME, folder / str(len(sources))))
        sources[-1].path.write_text(pasted, encoding="utf-8-sig")
    return sources


def printable(text: str) -> str:
    return " ".join(text.replace("\0", "").split())


def name_for(request: HttpRequest, upload: Upload) -> str:
    first, more = PurePath(upload.names[0]).stem, len(upload.names) - 1
    return printable(request.POST.get("name", "")) or (
        f"{first} and {more:,} more" if more else first
    )
