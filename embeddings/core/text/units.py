"""Which documents belong together. The paragraphs of one novel are not independent observations,
so scores, intervals and resamples count the novel once."""

from dataclasses import dataclass

import numpy as np

from embeddings.core.text.corpus import Corpus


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
    if [file.unit for file in corpus.files] == ["row"] and not corpus.sheet:
        # This spares loading the metadata of one large table.
        return Units("row", kinds[0].numbers)
    column = corpus.metadata_to_count_by.find(label)
    if column is None or column.given_for == "file":
        return files
    if column.given_for != "row":
        return Units("row of the sheet", column.units)
    # Tables may repeat one value in all their rows, which makes it the label of the file.
    firsts = column.codes[files.edges[:-1]]
    if (column.codes == firsts[files.numbers]).all():
        files_of_value = np.unique(firsts[firsts >= 0], return_counts=True)[1]
        if np.count_nonzero(files_of_value > 1) > 1:
            return files
    return Units("row", column.units)
