"""Reads a vector file of any known format, which it finds from the content. It never unpickles."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from embeddings import __version__
from embeddings.core import limits, wording
from embeddings.core.archives.unpacking import Skipped, Source, Unpacker, package_kind
from embeddings.core.errors import InputError
from embeddings.core.formats import (
    fasttext,
    npy,
    npz,
    ordering,
    pairing,
    parquet,
    safetensors,
    tables,
    text_files,
    workbooks,
)
from embeddings.core.formats.collector import Collector
from embeddings.core.run import Run
from embeddings.core.vector_parts.subwords import Subwords
from embeddings.core.vector_parts.training_record import ImportedFile, TrainingRecord
from embeddings.core.vectors import Vectors

_PAPERWORK = re.compile(r"(?i)(^|/)(readme|licen[cs]e|copying|notice|meta\.json)[^/]*$")
# Either word2vec's line with the shape and then a word, or a word and three or more fractions.
_WORDS_AND_VECTORS = re.compile(rb"\d+ \d+\s*\n[^\s\d-]\S* |[^\s\d-]\S*( -?\d+\.\d\S*){3}")
_UNREAD = {
    b"\x89HDF": "an HDF5 file",
    b"ARROW1\0": "a Feather file",
    b"X\n\0\0\0": "one of R's own data files",
    b"RDX2\nX\n": "one of R's own data files",
    b"RDX3\nX\n": "one of R's own data files",
    b"MATLAB 5.0 MAT": "a MATLAB file",
}


@dataclass(frozen=True)
class Imported:
    vectors: Vectors
    format: str
    # What was left out or repaired.
    notes: list[str]


def check_importable(source: Source) -> None:
    """Refuse a file whose first bytes rule it out. This is quick enough to do during a request."""
    head = source.head()
    if not head.strip():
        raise InputError(f"{source.name} is empty; choose a file of word vectors.")
    if _is_pickle(head):
        raise _pickle_refusal(source)
    for magic, format in _UNREAD.items():
        if head.startswith(magic):
            raise InputError(
                f"{source.name} is {format}, which Firth does not read; save the vectors as CSV, "
                "Parquet or word2vec text."
            )


def check_given(sources: Sequence[Source]) -> None:
    """`check_importable` for files that were chosen together."""
    for source in sources:
        check_importable(source)
    if len(sources) > 1 and all(_WORDS_AND_VECTORS.match(source.head()) for source in sources):
        raise InputError(
            f"{name_of(sources)} each hold words and their vectors; import one at a time."
        )


def _is_pickle(head: bytes) -> bool:
    return bool(re.match(rb"\x80[\x02-\x05][\x95c}\]]", head)) or b"data.pkl" in head[:200]


def _pickle_refusal(source: Source) -> InputError:
    return InputError(
        f"{source.name} is a pickle, which could run code if it were opened; export the "
        "vectors instead, as with gensim's save_word2vec_format."
    )


def import_vectors(
    source: Source, folder: Path, run: Run, along_with: Sequence[Source] = ()
) -> Imported:
    """`source` and `along_with` may be a matrix and its word file, in either order. The vectors are
    mapped from files in `folder`, which must last as long as they are used."""
    run.begin("Unpacking")
    given = [source, *along_with]
    check_given(given)
    files = _unpacked(given, folder, run)
    source = pairing.vectors_among(files)
    check_importable(source)
    others = [file for file in files if file is not source]
    run.begin("Reading")
    name = f"{source.name} (its first sheet)" if workbooks.kind_of(source) else source.name
    out = Collector(name, folder / "rows.f32", has_word_file=bool(others))
    try:
        format, subwords = _read(source, out, run)
        if out.is_wordless:
            run.begin("Adding the words")
            others.remove(pairing.add_words(_without_pickles(others), out, run.report))
        vectors = out.vectors()
    finally:
        out.file.close()
    is_bare = not (out.whole or subwords)
    if is_bare and (ordered := ordering.commonest_first(vectors, folder / "ordered.f32")):
        vectors = ordered
        out.notes.append(ordering.NOTE)
    if others:
        unread = wording.listed([file.name for file in others])
        out.notes.insert(
            0, f"Read {source.name}, which has the most numbers, and left out {unread}."
        )
    vectors.subwords = vectors.subwords or subwords
    origin = ImportedFile(name_of(given), format, out.notes)
    vectors.training = vectors.training or TrainingRecord(imported=origin, version=__version__)
    return Imported(vectors, format, out.notes)


def name_of(sources: Sequence[Source]) -> str:
    return " and ".join(source.name for source in sources)


def _unpacked(given: list[Source], folder: Path, run: Run) -> list[Source]:
    entries = Unpacker(folder, limits.VECTOR_FILE_BYTES, run).unpack(given)
    files = [
        e
        for e in entries
        if isinstance(e, Source) and (len(entries) == len(given) or not _PAPERWORK.search(e.name))
    ]
    faults = [e for e in entries if isinstance(e, Skipped) and not e.litter]
    # A damaged member of an archive may not be needed, but a file that was chosen by itself is.
    names = {source.name for source in given}
    if fault := next((fault for fault in faults if not files or fault.name in names), None):
        raise InputError(fault.reason)
    if not files:
        raise InputError(f"{name_of(given)} holds no vector file; add one.")
    return files


def _without_pickles(files: list[Source]) -> list[Source]:
    if kept := [file for file in files if not _is_pickle(file.head())]:
        return kept
    raise _pickle_refusal(files[0])


def _read(source: Source, out: Collector, run: Run) -> tuple[str, Subwords | None]:
    """The name of the file's format, and its n-grams if it has any."""
    head, path = source.head(), source.path
    if head.startswith(fasttext.MAGIC) or fasttext.is_unmarked(head):
        return "fastText model", fasttext.read(path, out, run.report)
    if package_kind(source) == "NumPy":
        return npz.read(path, out), None
    if kind := workbooks.kind_of(source):
        with workbooks.opened(source) as rows:
            tables.read(rows, out, lambda: run.report(0.0, out.rows))
        return kind, None
    if head.startswith(npy.MAGIC):
        return npy.read(path, out), None
    if parquet.is_parquet(head):
        return parquet.read(path, out, run.report), None
    if safetensors.is_safetensors(head):
        return safetensors.read(path, out), None
    return text_files.read(source, out, lambda done: run.report(done, out.rows)), None
