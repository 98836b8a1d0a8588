"""The encoded corpus: every token as an id, with nothing pruned.

Ids run from the commonest word to the rarest, ties in order of first appearance, so the
vocabulary for any minimum count is the ids below some number.
"""

import json
from bisect import bisect_right
from collections.abc import Collection, Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Self, TypeVar

import numpy as np

from embeddings.core import caching, limits
from embeddings.core.run import Run
from embeddings.core.system import folders
from embeddings.core.text import catalog
from embeddings.core.text.catalog import Facets
from embeddings.core.text.metadata import categories, cuts, stored
from embeddings.core.text.metadata.columns import Column
from embeddings.core.text.metadata.saved import ColumnValues
from embeddings.core.text.metadata.sheet import Sheet
from embeddings.core.text.metadata.table import Metadata
from embeddings.core.text.metadata.types import types_in
from embeddings.core.text.options import TextOptions, from_stored
from embeddings.core.text.report import FileReport
from embeddings.core.text.tokenizers import Normalizer

FORMAT = "firth-corpus"
VERSION = 1

Value = TypeVar("Value")
# This much metadata takes about two seconds to load.
_QUICK_METADATA_BYTES = 2**25
_SMALL_METADATA_BYTES = 2**19
# Copies are found among this many tokens in a second or so.
_QUICK_TOKENS = 2**23
_ORIGINALS = "originals.npy"


class Corpus:
    """Opens a stored corpus. Each part is mapped when it is first needed."""

    # False when the caller offers only the tokens and their counts. Analyses then leave out
    # passages, the names of files and the values of columns.
    has_text = True
    # The saved columns that `with_saved` laid over it, and the corpus without them.
    saved: tuple[ColumnValues, ...] = ()
    _unsaved: "Corpus | None" = None

    def __init__(
        self, folder: Path, sheet: Sheet | None = None, column_types: str | None = None
    ) -> None:
        """A stored folder never changes, so a `sheet` that was added later is laid over it, as are
        `column_types` that were chosen later."""
        manifest = folders.read_manifest(folder, FORMAT, VERSION)
        self.folder = folder
        self.options = TextOptions.parse(from_stored(manifest["options"]))
        if column_types is not None:
            self.options = self.options.model_copy(update={"column_types": column_types})
        self.sheet = sheet
        self.normalizer = replace(
            Normalizer.for_options(self.options, manifest["language"]),
            persian_letters=manifest.get("persian_letters", False),
        )
        self.tokens: int = manifest["tokens"]
        self.documents: int = manifest["documents"]
        self.checksum: str = manifest["checksum"]

    def with_saved(self, columns: Sequence[ColumnValues]) -> Self:
        """The same corpus with these columns too. Each replaces a saved one of its name."""
        if not columns:
            return self
        view = copy(self)
        view._unsaved = self._unsaved or self
        view.saved = tuple({catalog.key(c.name): c for c in (*self.saved, *columns)}.values())
        for name in ("facets", "_all_metadata"):
            vars(view).pop(name, None)
        return view

    @property
    def own_column_names(self) -> list[str]:
        """Those that a saved column cannot have."""
        return list((self._unsaved or self)._all_metadata)

    @cached_property
    def files(self) -> list[FileReport]:
        """The files are in reading order, so their document counts give each document's file."""
        return [FileReport(**report) for report in folders.read_json(self.folder / "files.json")]

    @cached_property
    def facets(self) -> dict[str, dict[str, int]]:
        """Tokens by field and value, for each value that could make a sub-corpus."""
        added, facets = self._overlaid_columns, Facets()
        for column in (each for each in added if len(each.labels) <= limits.FACET_VALUES):
            tokens = np.bincount(column.codes + 1, self.sizes, len(column.labels) + 1)[1:]
            for label, count in zip(column.labels, tokens.tolist(), strict=True):
                facets.add(column.name, label, int(count))
        return facets.choices(self.tokens) | _without(self._stored_facets, added)

    @cached_property
    def _stored_facets(self) -> dict[str, dict[str, int]]:
        kept: dict[str, dict[str, int]] = folders.read_json(self.folder / "facets.json")
        return kept

    @cached_property
    def _all_metadata(self) -> Metadata:
        if self._unsaved:
            return self._unsaved._all_metadata.with_saved(self.saved)
        metadata = stored.load(self.folder, self.files, bool(self.options.where))
        if self.sheet:
            # The readers and cleaners take a while to import, and most corpora need neither here.
            from embeddings.core.text.sheets import as_read_with

            metadata = metadata.with_sheet(as_read_with(self.sheet, self.options))
        return metadata.with_types(types_in(self.options.column_types))

    @property
    def metadata(self) -> Metadata:
        """The typed columns that the caller may see, with a value for each document."""
        return self._all_metadata

    @property
    def metadata_to_count_by(self) -> Metadata:
        """The same columns, also for a caller who may not read the text. Unless `has_text`, none of
        their values may go into an answer."""
        return self.metadata

    @property
    def cell_codes(self) -> dict[str, np.ndarray]:
        """Each column's codes, the same for every caller. They show which documents have equal
        cells, and not what those hold."""
        return {name: column.codes for name, column in self._all_metadata.items()}

    @property
    def _overlaid_columns(self) -> list[Column]:
        """Those whose values differ from the stored cells: the added ones, and those with missing
        values or with several spellings of one value."""
        names = list(self._all_metadata.added) if self.sheet else []
        names += [column.name for column in self.saved]
        if self._has_metadata_under(limits.METADATA_BYTES):
            names += [
                name
                for name, values in self._stored_facets.items()
                if name not in ("file", "folder", *names) and not categories.are_tidy(values)
            ]
        return [column for name in names if (column := self._all_metadata.find(name))]

    @cached_property
    def sizes(self) -> np.ndarray:
        """The number of tokens in each document."""
        return np.diff(self.boundaries)

    @cached_property
    def originals(self) -> np.ndarray:
        """For each document, the first of those that are copies of each other. Most are their own.
        Unless the folder has them, they are looked for now."""
        path = self.folder / _ORIGINALS
        return folders.map_npy(path) if path.exists() else self.find_originals(Run())

    @property
    def has_quick_originals(self) -> bool:
        is_known = "originals" in vars(self) or (self.folder / _ORIGINALS).exists()
        return is_known or self.tokens < _QUICK_TOKENS

    def find_originals(self, run: Run) -> np.ndarray:
        from embeddings.core.text import reprints

        run.begin("Looking for copies")
        return reprints.find(self.ids, self.boundaries, self.words, run.report)

    def write_originals(self, run: Run) -> None:
        """For a folder that is about to be stored."""
        np.save(self.folder / _ORIGINALS, self.find_originals(run))

    def cut(self, params: cuts.CutParams) -> cuts.Cut:
        return cuts.cut(self.metadata, self.sizes, params, self.options.where)

    def check_sheet(self) -> None:
        if self.sheet and not self._all_metadata.match:
            raise self.sheet.refusal(self._all_metadata.file_names)

    @property
    def has_quick_metadata(self) -> bool:
        """Whether `metadata` can be loaded while someone waits for a page."""
        return self._has_metadata_under(_QUICK_METADATA_BYTES)

    @property
    def has_small_metadata(self) -> bool:
        """Whether it can be loaded even for a page that does not need it."""
        return self._has_metadata_under(_SMALL_METADATA_BYTES)

    def _has_metadata_under(self, size: int) -> bool:
        return (
            "_all_metadata" in vars(self) or (self.folder / "metadata.jsonl").stat().st_size < size
        )

    @cached_property
    def ids(self) -> np.ndarray:
        return folders.map_raw(self.folder / "ids.i32", "<i4")

    @cached_property
    def boundaries(self) -> np.ndarray:
        """Document `d` is `ids[boundaries[d] : boundaries[d + 1]]`."""
        return folders.map_npy(self.folder / "boundaries.npy")

    @cached_property
    def counts(self) -> np.ndarray:
        return folders.map_npy(self.folder / "counts.npy")

    @cached_property
    def words(self) -> list[str]:
        words: list[str] = folders.read_json(self.folder / "words.json")
        return words

    @cached_property
    def index(self) -> dict[str, int]:
        return {word: id for id, word in enumerate(self.words)}

    @property
    def digest(self) -> str:
        """Like `checksum`, but it also differs between callers who see different words."""
        return caching.digest(self.checksum, self.has_text, "\n".join(self.words))

    @property
    def likeliest_label(self) -> str:
        """The default field for a classifier's labels or a map's colours. It may be blank."""
        place = {"folder": 1, "file": 2}
        return min(self.facets, key=lambda field: place.get(field, 0), default="")

    @cached_property
    def anchors(self) -> np.ndarray:
        """Rows of (token position, byte offset in the decoded text), a few KB apart at most."""
        return folders.map_npy(self.folder / "anchors.npy")

    @cached_property
    def pages(self) -> np.ndarray:
        """Rows of (token position, the number of the PDF page that begins there). The number is 0
        where a PDF ends."""
        path = self.folder / "pages.npy"
        return folders.map_npy(path) if path.exists() else np.zeros((0, 2), np.int64)

    def page_at(self, position: int) -> int:
        """The page of its file that a token is on, or 0 if that is not known."""
        after = bisect_right(self.pages[:, 0], position)
        return int(self.pages[after - 1, 1]) if after else 0

    def vocabulary_size(self, min_count: int) -> int:
        return int(np.count_nonzero(self.counts >= min_count))

    def piece_at(self, position: int) -> int:
        """The index of the piece that holds a token. A piece is the text between two anchors."""
        return bisect_right(self.anchors[:, 0], position) - 1

    def text_of(self, first_piece: int, end_piece: int) -> str:
        start, stop = self.anchors[[first_piece, end_piece], 1]
        with (self.folder / "text.txt").open("rb") as text:
            text.seek(start)
            return text.read(stop - start).decode()

    def document_at(self, position: int) -> int:
        return bisect_right(self.boundaries, position) - 1

    @cached_property
    def file_ends(self) -> np.ndarray:
        """For each file, the number of documents up to its end."""
        return np.cumsum([file.documents for file in self.files])

    def files_at(self, positions: np.ndarray) -> np.ndarray:
        return np.searchsorted(self.boundaries[self.file_ends], positions, side="right")

    def document_name(self, document: int) -> str:
        number = bisect_right(self.file_ends, document)
        file = self.files[number]
        place = document - int(self.file_ends[number]) + file.documents + 1
        # We say "document" rather than "line" or "row", because empty ones are not counted and
        # the number would not match the line or row number in the file.
        unit = "paragraph" if file.unit == "paragraph" else "document"
        return file.name if file.documents == 1 else f"{file.name}, {unit} {place:,}"

    def metadata_of(self, documents: Collection[int]) -> dict[int, dict[str, str]]:
        """All that is known of these documents: their file and folder, and their cells."""
        found = {}
        for document in documents:
            file = self.files[bisect_right(self.file_ends, document)]
            found[document] = {
                "file": file.name,
                "folder": file.name.rpartition("/")[0],
                **file.metadata,
            }
        with (self.folder / "metadata.jsonl").open("rb") as lines:
            for line in lines:
                # A line begins with its document's number, so most need no parsing.
                if (document := int(line[1 : line.index(b",")])) in found:
                    found[document] |= json.loads(line)[1]
        added = self._overlaid_columns
        return {
            document: _without(cells, added) | {c.name: c.written(document) for c in added}
            for document, cells in found.items()
        }

    def shown_metadata(self, metadata: dict[str, str]) -> dict[str, str]:
        """The part of a document's metadata that an answer should include."""
        return metadata

    def token_lines(self, block: int = 100_000) -> Iterator[str]:
        """The tokens as text, one document a line, in strings of bounded size."""
        words = np.array(self.words, dtype=object)
        for start, stop in zip(self.boundaries[:-1], self.boundaries[1:], strict=True):
            for at in range(start, stop, block):
                end = min(at + block, stop)
                yield " ".join(words[self.ids[at:end]]) + ("\n" if end == stop else " ")


def _without(by_name: dict[str, Value], columns: list[Column]) -> dict[str, Value]:
    replaced = {catalog.key(column.name) for column in columns}
    return {name: value for name, value in by_name.items() if catalog.key(name) not in replaced}
