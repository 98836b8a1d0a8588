"""Stores the files that a member sent, and queues the job that reads them."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import count
from pathlib import PurePath, PurePosixPath

from django.contrib.auth.models import User

from embeddings import storage
from embeddings.core import wording
from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.formats.importing import check_given
from embeddings.core.formats.pairing import is_named_like_word_file
from embeddings.core.questions import benchmarks
from embeddings.core.text.options import TextOptions
from embeddings.core.text.readers import check_readable
from embeddings.jobs import submit
from embeddings.models import Benchmark, Corpus, Job, Upload, Usage
from embeddings.models.owned import NAME_LENGTH, owner_locked
from embeddings.storage import checksums

_PASTE_NAME = "Pasted text"


def printable(text: str) -> str:
    return " ".join(text.replace("\0", "").split())


@contextmanager
def _stored(
    owner: User, files: Sequence[Source], pasted: str, check: Callable[[list[Source]], None]
) -> Iterator[Upload]:
    """Move the files into storage, and yield their Upload inside a transaction. If `check` or the
    block raises, nothing is kept."""
    with storage.scratch() as scratch:
        (folder := scratch / "files").mkdir()
        sources = [
            Source(file.name, file.path.rename(folder / str(number)))
            for number, file in enumerate(files)
        ]
        if pasted.strip():
            sources.append(Source(_PASTE_NAME, folder / str(len(sources))))
            sources[-1].path.write_text(pasted, encoding="utf-8-sig")
        check(sources)
        size = sum(source.path.stat().st_size for source in sources)
        Usage(owner.id).check_room(size)
        with storage.publishing(folder, "uploads") as stored, owner_locked(owner.id):
            Usage(owner.id).check_room(size)
            names = [source.name for source in sources]
            yield Upload.objects.create(owner=owner, folder=stored.key, names=names, size=size)


def _name_for(chosen: str, upload: Upload) -> str:
    folders = {name.partition("/")[0] if "/" in name else "" for name in upload.names}
    if len(folders) == 1 and (folder := folders.pop()):
        return printable(chosen) or folder
    first, more = PurePath(upload.names[0]).stem, len(upload.names) - 1
    return printable(chosen) or (f"{first} and {more:,} more" if more else first)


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


def add_corpus(
    owner: User, files: Sequence[Source], options: TextOptions, text: str = "", name: str = ""
) -> Corpus:
    with _stored(
        owner, files, text, partial(_check_some_text, encoding=options.encoding)
    ) as upload:
        return submit.reading(upload, _name_for(name, upload), options)


def _new_files(upload: Upload, files: Sequence[Source]) -> list[Source]:
    """Leave out the files that the upload already has. Another file with the name of one of them
    is numbered, so that neither is lost."""
    digests: dict[str, str] = {}
    for each in upload.versions:
        sums = checksums.read(partial(storage.open_original, each.folder)) if each.folder else {}
        digests |= {name: sums.get(str(number), "") for number, name in enumerate(each.names)}
    new = []
    for file in files:
        name, path = file.name, PurePosixPath(file.name)
        digest = checksums.digest(file.path.open("rb")) if name in digests else ""
        for number in count(2):
            if name not in digests or digests[name] == digest:
                break
            name = str(path.with_stem(f"{path.stem} ({number})"))
        if name not in digests:
            new.append(Source(name, file.path))
            digests[name] = digest
    return new


def add_files(corpus: Corpus, files: Sequence[Source], name: str = "") -> Corpus:
    """Make a new version of the corpus, with these files as well."""
    if not corpus.upload.is_kept:
        raise InputError("The files of this corpus were not kept; send them all again.")
    if not (new := _new_files(corpus.upload, files)):
        raise InputError(
            "The corpus already has these files; choose others." if files else "Choose some files."
        )
    options = corpus.text_options
    with _stored(
        corpus.owner, new, "", partial(_check_some_text, encoding=options.encoding)
    ) as upload:
        upload.base = corpus.upload
        upload.save(update_fields=["base"])
        stem = re.sub(r", version \d+$", "", corpus.name)[: NAME_LENGTH - 20]
        name = printable(name) or f"{stem}, version {len(upload.versions)}"
        return submit.reading(upload, name, options, corpus.sheet_id)


def _check_vector_files(sources: list[Source]) -> None:
    if len(sources) not in (1, 2):
        raise InputError("Choose one file of word vectors, or a matrix and the file of its words.")
    check_given(sources)


def add_vectors(owner: User, files: Sequence[Source], text: str = "", name: str = "") -> Job:
    with _stored(owner, files, text, _check_vector_files) as upload:
        matrix = min(upload.names, key=is_named_like_word_file)
        return submit.importing(upload, printable(name) or PurePath(matrix).stem)


def add_benchmark(owner: User, sources: Sequence[Source]) -> Benchmark:
    if len(sources) != 1:
        raise InputError("Choose one file first.")
    read = benchmarks.read(sources[0], sources[0].name[:NAME_LENGTH])
    size = sources[0].path.stat().st_size
    Usage(owner.id).check_room(size)
    return Benchmark.objects.create(
        owner=owner, name=read.name, kind=read.kind, items=read.items, notes=read.notes, size=size
    )
