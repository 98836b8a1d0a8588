"""Loads the metadata of a stored corpus. Nothing here needs more than the first release stored."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from embeddings.core import limits, wording
from embeddings.core.errors import InputError
from embeddings.core.system import folders
from embeddings.core.text.catalog import Row
from embeddings.core.text.metadata import file_names
from embeddings.core.text.metadata.table import FileCells, Metadata, build
from embeddings.core.text.report import FileReport

# A sub-corpus keeps here what was worked out from all of its upload: the columns' types, and the
# cells from its files' names. Its own part alone might give other answers.
_FROM_THE_WHOLE = "columns.json"


def write_for_part(folder: Path, types: dict[str, str], from_names: dict[str, Row]) -> None:
    folders.write_json(folder / _FROM_THE_WHOLE, {"types": types, "from_names": from_names})


def from_the_whole(folder: Path, files: Sequence[FileReport], is_part: bool) -> dict[str, Any]:
    if (folder / _FROM_THE_WHOLE).exists():
        return dict(folders.read_json(folder / _FROM_THE_WHOLE))
    # System files such as .DS_Store have neither a format nor an error.
    named = file_names.cells_in([file.name for file in files if file.format or file.error])
    # A sub-corpus from the first release cannot tell which level each of its folders was at.
    for cells in named.values() if is_part else ():
        for name in list(filter(file_names.FOLDER_LEVEL.fullmatch, cells)):
            del cells[name]
    return {"types": {}, "from_names": named}


def load(folder: Path, files: Sequence[FileReport], is_part: bool) -> Metadata:
    if (folder / "metadata.jsonl").stat().st_size > limits.METADATA_BYTES:
        raise InputError(
            f"This corpus has more than {wording.size(limits.METADATA_BYTES)} of metadata, which "
            "is too much to load; read a part of it with the option “Part to read” (where)."
        )
    kept = from_the_whole(folder, files, is_part)
    texts = [file for file in files if file.documents]
    described = [FileCells(f.name, f.metadata, kept["from_names"].get(f.name, {})) for f in texts]
    return build(described, _rows(texts, _lines(folder / "metadata.jsonl"))).with_types(
        kept["types"]
    )


def _lines(path: Path) -> Iterator[list[Any]]:
    with path.open("rb") as file:
        # Parsing many lines at once is twice as fast.
        while lines := file.readlines(2**20):
            yield from json.loads(b"[" + b",".join(lines) + b"]")


def _rows(
    files: Sequence[FileReport], lines: Iterator[list[Any]]
) -> Iterator[tuple[int, int, Row]]:
    """Each line is a document's number, its row's cells and, except in the first release, a number
    for that row. A row has several documents if it was cut into lines or paragraphs."""
    line, document = next(lines, None), 0
    for number, file in enumerate(files):
        end = document + file.documents
        while document < end:
            first, row = document, line[1:] if line and line[0] == document else None
            if row is None:
                document = first + 1 if file.unit == "row" else min(line[0] if line else end, end)
            while document < end and line and line[0] == document and line[1:] == row:
                line, document = next(lines, None), document + 1
                if file.unit == "row":
                    break
            yield number, document - first, row[0] if row else {}
