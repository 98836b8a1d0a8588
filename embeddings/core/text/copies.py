"""What the receipt and the studies make of the copies among a corpus's documents."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from embeddings.core import wording
from embeddings.core.text import passages
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.report import FileReport

_OPENING_TOKENS = 25
COLUMNS = ("document", "name", "original", "original_name")


def among(corpus: Corpus) -> np.ndarray:
    """The documents that repeat an earlier one."""
    return np.flatnonzero(corpus.originals != np.arange(corpus.documents))


def rows(corpus: Corpus) -> Iterator[dict[str, Any]]:
    """Each copy with its original, by their numbers from 0 and by their names."""
    copies = among(corpus)
    for copy, original in zip(copies.tolist(), corpus.originals[copies].tolist(), strict=True):
        cells = copy, corpus.document_name(copy), original, corpus.document_name(original)
        yield dict(zip(COLUMNS, cells, strict=True))


def noted(corpus: Corpus, reports: Sequence[FileReport]) -> list[FileReport]:
    """The reports of all the corpus's files, with a note on each that has copies."""
    copies, written = among(corpus), []
    by_file = np.split(copies, np.searchsorted(copies, corpus.file_ends))
    for report, own in zip(reports, by_file, strict=False):
        if len(own):
            original = corpus.document_name(int(corpus.originals[own[0]]))
            note = (
                f"It is a copy of {original}."
                if report.documents == 1
                else f"It has {wording.counted(len(own), 'copy', 'copies')} of earlier documents, "
                f"beginning with one of {original}."
            )
            report = replace(report, notes=[*report.notes, note])
        written.append(report)
    return written


def summary(corpus: Corpus, most: int) -> dict[str, Any]:
    """How many copies there are, and the families in which they take up most tokens."""
    copies = among(corpus)
    firsts, places, counts = np.unique(
        corpus.originals[copies], return_inverse=True, return_counts=True
    )
    tokens = np.bincount(places, corpus.sizes[copies])
    largest = []
    for place in np.argsort(-tokens, kind="stable")[:most].tolist():
        first, count = int(firsts[place]), int(counts[place])
        opening = passages.opening_of(corpus, first, _OPENING_TOKENS)
        largest.append({"name": corpus.document_name(first), "copies": count, "opening": opening})
    share = tokens.sum() / corpus.tokens
    return {"copies": len(copies), "families": len(firsts), "share": share, "largest": largest}


def joined(corpus: Corpus, units: np.ndarray) -> np.ndarray:
    """Each document's unit, after every unit that is mostly copies has joined the earlier one that
    it repeats most. Two speeches that share one paragraph stay apart. -1 stays for no unit."""
    documents = np.flatnonzero(units >= 0)
    _, starts, own = np.unique(units[documents], return_index=True, return_inverse=True)
    _, firsts, families = np.unique(
        corpus.originals[documents], return_index=True, return_inverse=True
    )
    source, sizes = own[firsts[families]], corpus.sizes[documents]
    is_copy = starts[source] < starts[own]
    if not is_copy.any():
        return units
    shape = len(starts), len(starts)
    copied = sparse.csr_array((sizes[is_copy], (own[is_copy], source[is_copy])), shape)
    target = np.arange(len(starts))
    joining = np.flatnonzero(2 * copied.sum(axis=1) > np.bincount(own, sizes))
    if len(joining):
        target[joining] = copied[joining].argmax(axis=1)
    while np.any(target[target] != target):
        target = target[target]
    merged = units.copy()
    merged[documents] = units[documents[starts[target[own]]]]
    return merged
