"""Gives the whole text that a passage is part of."""

from typing import Any

import numpy as np

from embeddings.core.text import passages
from embeddings.core.text.corpus import Corpus

_PAGE_TOKENS = 40_000


def source_of(corpus: Corpus, position: int) -> tuple[int, int]:
    """The first and the end position of the file or table row that holds a token. The corpus may
    have cut that into many documents, such as its paragraphs."""
    document, number = corpus.document_at(position), int(corpus.files_at(np.array(position)))
    end = int(corpus.file_ends[number])
    first = end - corpus.files[number].documents
    if corpus.files[number].unit == "row":
        first, end = document, document + 1
    elif corpus.has_quick_metadata:
        rows = corpus.metadata.rows
        first, end = np.searchsorted(rows, [rows[document], rows[document] + 1]).tolist()
    return int(corpus.boundaries[first]), int(corpus.boundaries[end])


def page_of(corpus: Corpus, position: int, length: int, page: int = 0) -> dict[str, Any]:
    """One page of the source of the `length` tokens at `position`, by default the page that they
    are on. Its text is the stored text, so whatever was masked or left out stays so."""
    start, stop = source_of(corpus, position)
    first, end = corpus.piece_at(start), corpus.piece_at(stop - 1) + 1
    firsts = np.unique((corpus.anchors[first:end, 0] - start) // _PAGE_TOKENS, return_index=True)[1]
    bounds = [*(first + firsts).tolist(), end]
    own = int(np.searchsorted(bounds, corpus.piece_at(position), "right"))
    page = min(page, len(firsts)) or own
    first, end = bounds[page - 1 : page + 1]
    text = corpus.text_of(first, end)
    begins = ends = len(text)
    if length and page == own:
        last = min(position + length, int(corpus.anchors[end, 0])) - 1
        begins = passages.bounds_from(corpus, first, position)[0]
        ends = passages.bounds_from(corpus, first, last)[1]
    return {
        "before": text[:begins],
        "match": text[begins:ends],
        "after": text[ends:],
        "page": page,
        "pages": len(firsts),
        "tokens": stop - start,
        # Where the files or rows before and after it begin.
        "previous": source_of(corpus, start - 1)[0] if start else None,
        "next": stop if stop < corpus.tokens else None,
    }
