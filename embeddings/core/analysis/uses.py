"""The passages behind one number of a study."""

import numpy as np

from embeddings.core import limits
from embeddings.analyses.direction import pairs_in
from embeddings.core.documents.texts import corpus_of
from embeddings.core.errors import NotShared
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.params import param
from embeddings.core.questions.analysis import Analysis, Data
from embeddings.core.questions.fields import id_param, word_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.studies import design, sample, uses
from embeddings.core.studies.comparison import Comparison
from embeddings.core.text import citations
from embeddings.core.words import lookup


class UsesParams(design.OfWord):
    corpus: str = id_param("Corpus")
    where: str = param("", "Only where", "As in: date > 1900; party = Whig", max_length=1000)
    towards: str = word_param("Nearest first to", "A word, or an axis such as she–he.")
    window: int = param(6, "Window", "", ge=1, le=50)
    passages: int = param(30, "Passages a page", "", ge=1, le=limits.PASSAGES_A_PAGE)
    page: int = param(1, "Page of passages", "", ge=1, le=10**8)


def check(subject: Subject, params: UsesParams) -> None:
    if params.word:
        if not (corpus := corpus_of(subject)).has_text:
            raise NotShared("This shows passages of the text, which its owner has not shared.")
        design.selected(corpus, params.where)
        uses.check(subject, params.word)


def compute(subject: Subject, params: UsesParams, run: Run) -> Data:
    if not params.word:
        return {"passages": []}
    corpus, vectors = subject.require_corpus(), subject.vectors
    kept, units = design.selected(corpus, params.where), design.Units(None, design.OCCURRENCE)
    as_one_group = Comparison(np.where(kept, 0, -1), False, units)
    found = sample.Sample.of(subject, params.word, params.window, as_one_group, run)
    direction = unit(found.vectors.mean(axis=0))
    (towards,), missing = lookup.find_each(vectors, params.towards)
    if towards:
        direction = found.space.target(towards)
    elif "–" in params.towards or "-" in params.towards:
        pairs, missing = pairs_in(vectors, params.towards, "towards")
        for first, second in pairs[:1]:
            direction = unit(found.space.target(first) - found.space.target(second))
    order = found.by_fit(np.ones(len(found.uses), bool), direction)
    pages = -(-len(order) // params.passages)
    page = min(params.page, pages)
    shown = order[(page - 1) * params.passages :][: params.passages].tolist()
    rows = [found.quote(n) | {"cosine": float(unit(found.vectors[n]) @ direction)} for n in shown]
    return found.facts | {"passages": rows, "page": page, "pages": pages, "missing": missing}


def finish(subject: Subject, params: UsesParams, data: Data) -> Data:
    citations.add_to(subject.corpus, data["passages"])
    return data


ANALYSIS = Analysis(
    "uses",
    UsesParams,
    f"{__name__}:compute",
    ("dense",),
    lambda subject, params: sample.seconds(subject, params.word),
    reads_corpus=True,
    quotes=True,
    finish=finish,
    check=check,
)
