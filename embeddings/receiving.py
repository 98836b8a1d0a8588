"""From a request's files to a stored Upload and its job, for pages and the API alike."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path, PurePath
from typing import IO, Any

from django.core.files.uploadedfile import UploadedFile
from django.core.files.uploadhandler import FileUploadHandler
from django.http import HttpRequest

from embeddings import access, storage
from embeddings.core import benchmarks, wording
from embeddings.core.errors import InputError
from embeddings.core.formats.importing import check_importable
from embeddings.core.text.options import TextOptions
from embeddings.core.text.readers import check_readable
from embeddings.core.unpacking import Source
from embeddings.jobs import submit
from embeddings.models import Benchmark, Corpus, Job, Upload, Usage
from embeddings.models.owned import NAME_LENGTH, owner_locked

_PASTE_NAME = "Pasted text"


class Received(UploadedFile):  # type: ignore[type-arg]
    path: Path


class ToScratchHandler(FileUploadHandler, ExitStack):
    """Streams each file into a scratch folder, and closes it, since one drop may hold thousands.
    Leaving the handler's context removes what nobody has moved away."""

    def __init__(self, request: HttpRequest) -> None:
        FileUploadHandler.__init__(self, request)
        ExitStack.__init__(self)
        self.folder: Path | None = None
        self.file: IO[bytes] | None = None
        self.count = 0
        self.callback(lambda: self.file and self.file.close())

    def new_file(self, *args: Any, **kwargs: Any) -> None:
        super().new_file(*args, **kwargs)
        self.folder = self.folder or self.enter_context(storage.scratch())
        self.count += 1
        self.file = (self.folder / str(self.count)).open("wb")

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        assert self.file
        self.file.write(raw_data)

    def file_complete(self, file_size: int) -> Received:
        assert self.file
        self.file.close()
        received = Received(self.file, self.file_name, size=file_size)
        received.path = Path(self.file.name)
        return received


def printable(text: str) -> str:
    return " ".join(text.replace("\0", "").split())


def _sources(request: HttpRequest, field: str) -> list[Source]:
    files: list[Any] = request.FILES.getlist(field)
    return [Source(printable(file.name), file.path) for file in files]


@contextmanager
def _stored(request: HttpRequest, check: Callable[[list[Source]], None]) -> Iterator[Upload]:
    """The upload, in a transaction. If `check` or the block raises, nothing is kept."""
    owner = access.user(request)
    with storage.scratch() as scratch:
        (folder := scratch / "files").mkdir()
        sources = [
            Source(source.name, source.path.rename(folder / str(number)))
            for number, source in enumerate(_sources(request, "files"))
        ]
        if (pasted := request.POST.get("text", "")).strip():
            sources.append(Source(_PASTE_NAME, folder / str(len(sources))))
            sources[-1].path.write_text(pasted, encoding="utf-8-sig")
        check(sources)
        size = sum(source.path.stat().st_size for source in sources)
        Usage(owner.id).check_room(size)
        with storage.publishing(folder, "uploads") as stored, owner_locked(owner.id):
            Usage(owner.id).check_room(size)
            names = [source.name for source in sources]
            yield Upload.objects.create(owner=owner, folder=stored.key, names=names, size=size)


def _name_for(request: HttpRequest, upload: Upload) -> str:
    first, more = PurePath(upload.names[0]).stem, len(upload.names) - 1
    return printable(request.POST.get("name", "")) or (
        f"{first} and {more:,} more" if more else first
    )


def _check_some_text(sources: list[Source], encoding: str) -> None:
    """One good file is enough: the corpus's receipt names those that could not be read."""
    problems = []
    for source in sources:
        try:
            check_readable(source, encoding)
        except InputError as error:
            problems.append(str(error))
        else:
            return
    if len(problems) > 3:
        problems[3:] = [f"Nor can the other {wording.counted(len(problems) - 3, 'file')} be read."]
    raise InputError(" ".join(problems) or "There is no text yet; choose a file or paste some.")


def corpus(request: HttpRequest, options: TextOptions) -> Corpus:
    """From `files`, `text` and `name`."""
    with _stored(request, partial(_check_some_text, encoding=options.encoding)) as upload:
        return submit.reading(upload, _name_for(request, upload), options)


def _check_one_file(sources: list[Source]) -> None:
    if len(sources) != 1:
        raise InputError("Choose one file of word vectors.")
    check_importable(sources[0])


def vectors(request: HttpRequest) -> Job:
    """From `files` and `name`."""
    with _stored(request, _check_one_file) as upload:
        return submit.importing(upload, _name_for(request, upload))


def benchmark(request: HttpRequest) -> Benchmark:
    """From `files`."""
    owner, sources = access.user(request), _sources(request, "files")
    if len(sources) != 1:
        raise InputError("Choose one file first.")
    read, size = (
        benchmarks.read(sources[0], sources[0].name[:NAME_LENGTH]),
        sources[0].path.stat().st_size,
    )
    Usage(owner.id).check_room(size)
    return Benchmark.objects.create(
        owner=owner, name=read.name, kind=read.kind, items=read.items, notes=read.notes, size=size
    )
