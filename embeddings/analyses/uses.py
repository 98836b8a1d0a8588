"""The passages behind one number of a study."""

import numpy as np

from embeddings.analyses.shared.view import View
from embeddings.analyses.studies import showing
from embeddings.analyses.studies.declaring import StudyOfWord
from embeddings.blocks import Action, Block, Download, Empty, Note, Passages, Verdict
from embeddings.core import limits, wording
from embeddings.core.concepts import axes
from embeddings.core.concepts.definition import is_written_out
from embeddings.core.documents.texts import corpus_of
from embeddings.core.errors import NotShared
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.params import param
from embeddings.core.questions.fields import axis_param, id_param
from embeddings.core.questions.records import Use
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.studies import design, sample, uses
from embeddings.core.studies.comparison import Comparison
from embeddings.core.studies.records import WordStudy
from embeddings.core.words import lookup


class UsesParams(design.OfWord):
    corpus: str = id_param("Corpus")
    where: str = param(
        "", "Only where", "As in: date > 1900; party = Whig", widget="roomy", max_length=1000
    )
    towards: str = axis_param(
        "Nearest first to", "A word, or an axis such as she–he.", example="optional"
    )
    window: int = param(6, "Window", "", advanced=True, ge=1, le=50)
    passages: int = param(30, "Passages a page", "", advanced=True, ge=1, le=limits.PASSAGES_A_PAGE)
    page: int = param(1, "Page of passages", "", widget="absent", ge=1, le=10**8)


class RankedUse(Use):
    cosine: float


class UsesResult(WordStudy):
    passages: list[RankedUse] = []
    page: int = 1
    pages: int = 0


def check(subject: Subject, params: UsesParams) -> None:
    if params.word:
        if not (corpus := corpus_of(subject)).has_text:
            raise NotShared("This shows passages of the text, which its owner has not shared.")
        design.selected(corpus, params.where)
        uses.check(subject, params.word)


def compute(subject: Subject, params: UsesParams, run: Run) -> UsesResult:
    if not params.word:
        return UsesResult()
    corpus, vectors = subject.require_corpus(), subject.vectors
    kept, units = design.selected(corpus, params.where), design.Units(None, design.OCCURRENCE)
    as_one_group = Comparison.of_one_group(kept, units)
    found = sample.Sample.of(subject, params.word, params.window, as_one_group, run)
    direction = unit(found.vectors.mean(axis=0))
    is_concept = is_written_out(params.towards)
    (towards,), missing = lookup.find_each(vectors, "" if is_concept else params.towards)
    if towards:
        direction = found.space.target(towards)
    elif is_concept or "–" in params.towards or "-" in params.towards:
        axis, missing = axes.in_text(vectors, params.towards, "towards")
        direction = axis.vector if axis else direction
    order = found.by_fit(np.ones(len(found.uses), bool), direction)
    pages = -(-len(order) // params.passages)
    page = min(params.page, pages)
    shown = order[(page - 1) * params.passages :][: params.passages].tolist()
    rows = [
        RankedUse(**dict(found.quote(n)), cosine=unit(found.vectors[n]) @ direction) for n in shown
    ]
    facts = dict(found.facts) | {"missing": missing}
    return UsesResult.of(**facts, passages=rows, page=page, pages=pages)


def present(result: UsesResult, params: UsesParams, view: View) -> list[Block]:
    if not result.passages:
        return [Empty("Give a word, or click a number in one of the studies.")]
    counted = (
        f"{wording.counted(result.instances, 'use')} in {wording.counted(result.documents, 'text')}"
    )
    turning = [
        Action(text, view.changed_url(page=page)) if 1 <= page <= result.pages else ""
        for text, page in (("Previous", result.page - 1), ("Next", result.page + 1))
    ]
    place = [turning[0], f" Page {result.page:,} of {result.pages:,} ", turning[1]]
    return [
        Verdict(f"“{result.word}” has {counted}."),
        Passages("Passages", result.passages),
        Download("Passages on this page", result.passages),
        Note(place) if result.pages > 1 else None,
        *showing.method(result),
    ]


ANALYSIS = StudyOfWord(
    name="uses",
    title="Passages",
    guide="The passages behind a study's numbers, with the most typical first, or those that are "
    "nearest to a word of your choice.",
    params=UsesParams,
    result=UsesResult,
    compute=compute,
    present=present,
    check=check,
    seconds_if_cached=lambda subject, params: 2e-8 * subject.require_corpus().tokens,
    version=3,
    is_only_text=True,
)
