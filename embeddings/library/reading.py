"""`firth.read`, and the corpus that it returns."""

import os
import tempfile
import warnings
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn, TypeAlias

import numpy as np

from embeddings.core import wording
from embeddings.core.documents import rows
from embeddings.core.errors import InputError
from embeddings.core.system import folders
from embeddings.core.text import copies
from embeddings.core.text import corpus as stored
from embeddings.core.text.encoder import encode
from embeddings.core.text.metadata import describing, saved
from embeddings.core.text.metadata.conditions import as_conditions, select
from embeddings.core.text.metadata.cuts import CutParams
from embeddings.core.text.metadata.types import as_option, types_in
from embeddings.core.text.options import TEXT_PRESETS, TextOptions
from embeddings.core.text.slicing import Slicer
from embeddings.library import sources
from embeddings.library.arguments import parse
from embeddings.library.errors import ReadingWarning
from embeddings.library.progress import progress_bar

if TYPE_CHECKING:
    import pandas as pd

Text: TypeAlias = "str | os.PathLike[str] | Iterable[Any] | pd.DataFrame"

Table: TypeAlias = "str | os.PathLike[str] | pd.DataFrame"

_MOST_WARNINGS = 5


class Corpus:
    """Tokenized text, as `firth.read` returns it. Iterating gives each document's tokens.

    It is kept in a temporary folder, which is removed when the object is no longer used.
    """

    def __init__(self, encoded: stored.Corpus, origin: "Corpus | None" = None) -> None:
        # A corpus with other columns shares the folder of its `origin`, and so keeps that alive.
        self._encoded, self._origin = encoded, origin

    @property
    def tokens(self) -> int:
        return self._encoded.tokens

    @property
    def documents(self) -> int:
        return self._encoded.documents

    @property
    def words(self) -> list[str]:
        """Every distinct token, from the commonest to the rarest."""
        return self._encoded.words

    @property
    def counts(self) -> np.ndarray:
        """How often each of `words` occurs."""
        return self._encoded.counts

    @property
    def checksum(self) -> str:
        """The SHA-256 of the tokens and the documents' bounds, as a training record gives it."""
        return self._encoded.checksum

    @property
    def options(self) -> dict[str, Any]:
        return self._encoded.options.model_dump()

    @property
    def receipt(self) -> "pd.DataFrame":
        """A row for each file: how it was read, and what was left out."""
        import pandas as pd

        return pd.DataFrame(copies.noted(self._encoded, self._encoded.files))

    @property
    def reprints(self) -> "pd.DataFrame":
        """A row for each document that repeats an earlier one, with small changes or none."""
        import pandas as pd

        return pd.DataFrame(copies.rows(self._encoded), columns=list(copies.COLUMNS))

    @property
    def columns(self) -> "pd.DataFrame":
        """A row for each column of metadata: its type, its range and how many values it lacks."""
        import pandas as pd

        summaries = list(map(describing.summary, self._encoded.metadata.values()))
        return pd.DataFrame(summaries, columns=describing.summary_names())

    @property
    def metadata(self) -> "pd.DataFrame":
        """A row for each document: its file, its number of tokens, and its typed values."""
        import pandas as pd

        metadata = self._encoded.metadata
        columns: dict[str, Any] = {
            name: np.array([*column.labels, None], object)[column.codes]
            if column.kind == "category"
            else column.values
            for name, column in metadata.items()
        }
        frame = pd.DataFrame(
            {"file": np.array(metadata.file_names, object)[metadata.files]} | columns
        )
        frame.insert(1, "tokens", self._encoded.sizes)
        return frame

    def with_metadata(
        self, sheet: "Table | None" = None, types: Mapping[str, str] | None = None
    ) -> "Corpus":
        """The same text with another `sheet` of metadata, or other `types` for some columns."""
        old = self._encoded
        chosen = types_in(old.options.column_types) | dict(types or {})
        option = parse(TextOptions, {"column_types": as_option(chosen)}).column_types
        encoded = stored.Corpus(
            old.folder, old.sheet if sheet is None else sources.sheet_from(sheet), option
        )
        encoded.check_sheet()
        _warn(describing.warnings(encoded.metadata, option))
        return Corpus(encoded.with_saved(old.saved), self)

    def with_column(self, name: str, values: Iterable[Any]) -> "Corpus":
        """The same text with one more column, such as an answer's `column`. There must be a value
        for each document, in their order, with None or NaN for a blank."""
        name = saved.checked_name(str(name), self._encoded.own_column_names)
        column = sources.column_from(name, values)
        if len(column.values) != self.documents:
            raise InputError(
                f"The corpus has {wording.counted(self.documents, 'document')}, and this has "
                f"{wording.counted(len(column.values), 'value')}; give one for each row of "
                "`corpus.metadata`. A row of a table that has no text is no document."
            )
        return Corpus(self._encoded.with_saved([column]), self)

    def save_rows(self, path: str | os.PathLike[str]) -> None:
        """Write a row for each document, with its text and its columns, as .csv, .xlsx or
        .parquet."""
        path = Path(path).expanduser()
        blocks = rows.blocks(self._encoded, path.suffix.removeprefix(".").lower())
        with path.open("wb") as file:
            file.writelines(blocks)

    def where(self, conditions: str) -> "Corpus":
        """The sub-corpus that meets the conditions, such as "date < 1900; party = Whig"."""
        own = as_conditions(self._encoded.options.where, self._encoded.metadata)
        documents = np.flatnonzero(select(conditions, self._encoded.metadata))
        where = f"{own}; {conditions}" if own else conditions
        return _part(Slicer(self._encoded), documents, where)

    def cut(self, by: str = "", **params: Any) -> dict[str, "Corpus"]:
        """A sub-corpus for each value or period of a column, by its label.

        `period` is a number of years or a word such as "decade", and `start` is a year at which one
        begins. `parts=4` gives four with about equal tokens. `where` limits them all.
        """
        cut = self._encoded.cut(parse(CutParams, {"by": by, **params}))
        slicer = Slicer(self._encoded)
        return {
            part.label or cut.name_of(part): _part(slicer, np.sort(part.documents), cut.where(part))
            for part in cut.filled
        }

    def __len__(self) -> int:
        return self.documents

    def __iter__(self) -> Iterator[list[str]]:
        ids, bounds, words = self._encoded.ids, self._encoded.boundaries, self.words
        for start, stop in pairwise(bounds):
            yield [words[id] for id in ids[start:stop].tolist()]

    def __repr__(self) -> str:
        tokens = wording.counted(self.tokens, "token")
        return f"<firth.Corpus: {tokens} in {wording.counted(self.documents, 'document')}>"

    def __reduce__(self) -> NoReturn:
        raise TypeError("A corpus is temporary and cannot be pickled; read the text again.")


def _part(slicer: Slicer, documents: np.ndarray, where: str) -> Corpus:
    with _temporary_corpus() as folder:
        return _owning(slicer.part(documents, where, folder))


def read_quietly(
    text: Text,
    options: Mapping[str, Any],
    preset: str | None = None,
    metadata: "Table | None" = None,
) -> Corpus:
    """The same as `read`, for a caller that shows the receipt itself."""
    if preset and preset not in TEXT_PRESETS:
        raise InputError(f"There is no such preset; choose from {', '.join(TEXT_PRESETS)}.")
    sheet = None if metadata is None else sources.sheet_from(metadata)
    with _temporary_corpus() as folder, progress_bar() as run:
        (inputs := folder / "inputs").mkdir()
        files, suited = sources.of_anything(text, inputs)
        chosen = parse(TextOptions, {**suited, **TEXT_PRESETS.get(preset or "", {}), **options})
        encoded = encode(files, chosen, folder, run, sheet=sheet)
        encoded.check_sheet()
        folders.remove(inputs)
    return _owning(encoded)


@contextmanager
def _temporary_corpus() -> Iterator[Path]:
    """A new folder, which is removed if the block fails."""
    folder = Path(tempfile.mkdtemp(prefix="firth-"))
    try:
        yield folder
    except BaseException:
        folders.remove(folder)
        raise


def _owning(encoded: stored.Corpus) -> Corpus:
    weakref.finalize(encoded, _remove, encoded.folder, os.getpid())
    return Corpus(encoded)


def metadata_warnings(corpus: Corpus) -> list[str]:
    """For a very large table there are none, because finding them would slow the reading down."""
    encoded = corpus._encoded
    if not encoded.has_quick_metadata:
        return []
    return describing.warnings(encoded.metadata, encoded.options.column_types)


def _warn(troubles: list[str]) -> None:
    for trouble in troubles:
        warnings.warn(trouble, ReadingWarning, stacklevel=3)


def _remove(folder: Path, owner: int) -> None:
    # A forked process has a copy of the corpus, and must not delete the folder when it ends.
    if os.getpid() == owner:
        folders.remove(folder)


def read(
    text: Text, preset: str | None = None, metadata: "Table | None" = None, **options: Any
) -> Corpus:
    """Read and tokenize text.

    `text` is a file or a folder, a list of them, an iterable with a string for each document, or a
    pandas data frame. `options` are any text options, such as `phrases=True` or
    `text_column="body"`. A file that is skipped or may be misread gives a `ReadingWarning`.

    `metadata` is a sheet that describes the files, as a path or a data frame.
    """
    if isinstance(text, Corpus):
        raise InputError("This is a corpus already. For other options, read its text again.")
    stop_words = options.get("stop_words", "")
    if stop_words is True or (isinstance(stop_words, str) and stop_words.lower() == "english"):
        raise InputError(
            "`stop_words` takes a list of words. For the language's usual list, pass "
            "drop_stop_words=True.",
            "stop_words",
        )
    if isinstance(stop_words, Iterable) and not isinstance(stop_words, str):
        options["stop_words"] = " ".join(map(str, stop_words))
    for name in ("replacements", "file_encodings", "column_types"):
        if isinstance(pairs := options.get(name), Mapping):
            options[name] = "\n".join(f"{left} = {right}" for left, right in pairs.items())
    if isinstance(columns := options.get("text_column"), list | tuple):
        options["text_column"] = ",".join(map(str, columns))
    for name in options.keys() & {"text_column", "title_rows"}:
        options[name] = str(options[name])
    corpus = read_quietly(text, options, preset, metadata)
    troubles = [
        file.error or f"{file.name}: {' '.join(file.warnings)}"
        for file in corpus._encoded.files
        if file.error or file.warnings
    ]
    if len(troubles) > _MOST_WARNINGS:
        more = len(troubles) - _MOST_WARNINGS
        troubles[_MOST_WARNINGS:] = [f"See `corpus.receipt` for {more:,} more of these."]
    _warn(troubles + metadata_warnings(corpus))
    return corpus
