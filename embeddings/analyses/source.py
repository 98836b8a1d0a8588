"""Which text is a passage from? The whole file or table row, with what is known about it."""

import re

import numpy as np

from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.texts import without_passages
from embeddings.analyses.shared.view import View
from embeddings.blocks import Block, Custom, Download, Passages, Verdict
from embeddings.core import wording
from embeddings.core.documents import texts
from embeddings.core.errors import InputError
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import id_param
from embeddings.core.questions.records import FileName, Quoted, Result, Use
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.text import citations, passages
from embeddings.core.text.metadata import describing

# A report quotes this many characters to each side of the passage.
_QUOTED = 600


class SourceParams(Params):
    corpus: str = id_param("Corpus")
    position: int = param(0, "Position", "A passage's `position`, counted in tokens.", ge=0)
    length: int = param(0, "Tokens to mark", "", ge=0)
    page: int = param(0, "Page", "0 is the page that has the position.", ge=0)


class SourceResult(Result, Use):
    """One page of the text. A page here is 40,000 tokens, whatever the file's own pages are."""

    page: int
    pages: int
    tokens: int
    # The positions at which the files or rows before and after it begin.
    previous: int | None
    next: int | None
    file: FileName
    unit: str
    metadata: dict[str, Quoted]
    masked: bool


def compute(subject: Subject, params: SourceParams, run: Run) -> SourceResult:
    corpus = texts.corpus_of(subject)
    document = corpus.document_at(params.position)
    file = corpus.files[int(corpus.files_at(np.array(params.position)))]
    columns = corpus.metadata.values() if corpus.has_quick_metadata else ()
    cells = {column.name: describing.shown(column, document) for column in columns}
    return SourceResult(
        **citations.page_of(corpus, params.position, params.length, params.page),
        position=params.position,
        file=file.name,
        unit=file.unit,
        metadata={name: cell for name, cell in cells.items() if cell},
        masked=corpus.options.mask,
    )


def check(subject: Subject, params: SourceParams) -> None:
    texts.require_passages(subject)
    if params.position >= (tokens := texts.corpus_of(subject).tokens):
        raise InputError(f"The corpus has only {tokens:,} tokens; give a position below that.")


def _for_a_report(result: SourceResult) -> Use:
    before, match, after = result.parts
    if not match:
        before = passages.shorten(before, 2 * _QUOTED)
    elif len(before) > _QUOTED:
        before = f"…{before[-_QUOTED:]}"
    after = passages.shorten(after, _QUOTED)
    return Use(before=before, match=match, after=after, citation=result.citation)


def present(result: SourceResult, params: SourceParams, view: View) -> list[Block]:
    links = {}
    if result.page > 1:
        links["Previous part"] = view.changed_url(page=result.page - 1)
    if result.page < result.pages:
        links["Next part"] = view.changed_url(page=result.page + 1)
    for title, position in {"Previous text": result.previous, "Next text": result.next}.items():
        if position is not None:
            links[title] = view.changed_url(position=position, length=0, page=0)
    # Where each line is a paragraph, a blank line sets them apart.
    gap = re.compile(r"\n\s*" if result.unit == "line" else r"\n\s*\n")
    before, match, after = (gap.sub("\n\n", part) for part in result.parts)
    shown = {"links": links, "before": before.lstrip(), "match": match, "after": after.rstrip()}
    part = f" This is part {result.page} of {result.pages}." if result.pages > 1 else ""
    whole = {"file": result.file, **result.metadata, "text": "".join(result.parts).strip()}
    return [
        Verdict(f"The whole text has {wording.counted(result.tokens, 'token')}.{part}"),
        Custom("analyses/source.html#text", shown, [Passages("Passage", [_for_a_report(result)])]),
        Download("Text", [whole]),
    ]


ANALYSIS = Analysis(
    name="source",
    title="Source",
    guide="The whole text that a passage is from, as it was read.",
    params=SourceParams,
    result=SourceResult,
    compute=compute,
    present=present,
    reads_corpus=True,
    check=check,
    unavailable=without_passages,
    is_only_text=True,
)
