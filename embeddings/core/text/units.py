"""Which documents belong together. The paragraphs of one novel are not independent observations,
so scores, intervals and resamples count the novel once."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from embeddings.core import limits
from embeddings.core.text.corpus import Corpus

_NAMES_A_TEXT = re.compile(
    r"(?i)(doc|document|text|file|article|book|novel|speech|letter|interview|thread|conversation"
    r"|ticket|title|url)[ _.-]?(id|name|title|no|number)?"
)


@dataclass(frozen=True, eq=False)
class Units:
    # What one of them is called, such as "file".
    name: str
    # The number of each document's unit.
    numbers: np.ndarray

    @property
    def edges(self) -> np.ndarray:
        """The first document of each file or row, and then the number of documents."""
        return np.append(np.flatnonzero(np.diff(self.numbers, prepend=-1)), len(self.numbers))


def _files(corpus: Corpus) -> Units:
    sizes = [file.documents for file in corpus.files if file.documents]
    return Units("file", np.repeat(np.arange(len(sizes)), sizes))


def nested(corpus: Corpus) -> list[Units]:
    """The corpus's files, table rows and documents, from the largest down. A kind is left out if
    there is only one of it, or if it is the same as a smaller kind."""
    kinds = [Units("document", np.arange(corpus.documents))]
    files = _files(corpus)
    may_have_cut_rows = any(file.documents > 1 and file.unit != "row" for file in corpus.files)
    if may_have_cut_rows and corpus.has_quick_metadata:
        rows = corpus.metadata_to_count_by.rows
        if files.numbers[-1] < rows[-1] < corpus.documents - 1:
            kinds.insert(0, Units("row", rows))
    if 0 < files.numbers[-1] < kinds[0].numbers[-1]:
        kinds.insert(0, files)
    return kinds


def of_label(corpus: Corpus, label: str) -> Units:
    """What each value of this column was given for. `label` is one of the corpus's facets."""
    kinds, files = nested(corpus), _files(corpus)
    if label == "file":
        # Predicting the file is the task itself, so each file is needed on both sides.
        return next(kind for kind in kinds if kind.name != "file")
    is_one_table = [file.unit for file in corpus.files] == ["row"] and not corpus.sheet
    if is_one_table and (corpus.folder / "metadata.jsonl").stat().st_size > limits.METADATA_BYTES:
        # Its metadata is too large to load.
        return Units("row", kinds[0].numbers)
    column = corpus.metadata_to_count_by.find(label)
    if column is None or column.given_for == "file":
        return files
    if column.given_for != "row":
        return Units("sheet row", column.units)
    # A table may have a row for each paragraph, and repeat the label of the whole text in each.
    larger = [kind for kind in [files, *_groups_of_rows(corpus)] if _settles(kind, column.codes)]
    return min(larger, key=lambda kind: kind.numbers.max(), default=Units("row", column.units))


def _groups_of_rows(corpus: Corpus) -> Iterator[Units]:
    """The rows with equal cells, for each column that names whole texts. Its name shows that, or
    else those rows all stand together, as a speech's paragraphs do. A ticket's category comes and
    goes, and so makes no groups."""
    for name, codes in corpus.cell_codes.items():
        _, firsts, values = np.unique(codes, return_index=True, return_inverse=True)
        stand_together = np.count_nonzero(np.diff(codes)) + 1 == len(firsts)
        names_texts = stand_together or _NAMES_A_TEXT.fullmatch(name)
        if names_texts and codes.min() >= 0 and len(firsts) <= len(codes) / 2:
            numbers = firsts.argsort().argsort()[values]
            yield Units(f"“{name}” group" if name in corpus.facets else "group", numbers)


def _settles(kind: Units, codes: np.ndarray) -> bool:
    """Whether each unit has one value, and at least two values are each shared by several units."""
    firsts = codes[np.unique(kind.numbers, return_index=True)[1]]
    units_of_value = np.unique(firsts[firsts >= 0], return_counts=True)[1]
    return bool((codes == firsts[kind.numbers]).all() and np.sum(units_of_value > 1) > 1)
