"""Counts the contexts that two words share, and those that tell them apart."""

import numpy as np

from embeddings.analyses.why.result import (
    EvidenceSource,
    Probe,
    SharedContext,
    WhyParams,
    WhyResult,
)
from embeddings.core.errors import InputError
from embeddings.core.questions.records import Use
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.text import passages, units
from embeddings.core.words import contexts, lookup, rare, wordlists
from embeddings.core.words.contexts import Contexts

_QUOTED_CONTEXTS = 5
_PROBES_OF_A_KIND = 4
_MOST_PROBES = 30


def compute(subject: Subject, params: WhyParams, run: Run) -> WhyResult:
    vectors = subject.vectors
    (a, b), missing = lookup.find_each(vectors, params.a, params.b)
    if not (a and b):
        return WhyResult(missing=missing)
    if a.word == b.word:
        raise InputError("These are the same word; change one of them.", "b")
    cosine = float(a.unit @ b.unit)
    others = rare.left_out(vectors, vectors.cosines(a.vector))
    others[lookup.rows_of([a, b])] = -np.inf
    result = WhyResult(
        pair=[lookup.describe(vectors, found) for found in (a, b)],
        cosine=cosine,
        rank=int(np.count_nonzero(others[vectors.lengths > 0] > cosine)) + 1,
        missing=missing,
    )
    if subject.corpus is None or not (a.rows and b.rows):
        return result
    pair = Contexts.of(subject, a), Contexts.of(subject, b)
    products = pair[0].ppmi * pair[1].ppmi
    result.window, result.shared_count = (
        contexts.window_of(subject),
        int(np.count_nonzero(products)),
    )
    if products.any():
        scale = np.linalg.norm(pair[0].ppmi) * np.linalg.norm(pair[1].ppmi)
        shares = products / products.sum()
        strongest = [n for n in lookup.largest(shares, params.top) if shares[n]]
        result.ppmi_cosine = float(products.sum() / scale)
        result.shared = [
            _shared(subject, pair, n, float(shares[n]), quoted=place < _QUOTED_CONTEXTS)
            for place, n in enumerate(strongest)
        ]
        result.sources = _sources(subject, pair, shares)
    asked = wordlists.look_up(vectors, params.probes, "probes", _MOST_PROBES)
    unseen = [found.word for found in asked.found if not found.rows]
    result.missing += asked.missing + lookup.explain_all(vectors, unseen)
    chosen = (
        lookup.rows_of(asked.found) if params.probes else _telling(pair, lookup.rows_of([a, b]))
    )
    result.probes = [_probe(vectors.words[n], pair, n) for n in chosen]
    return result


def _shared(
    subject: Subject, pair: tuple[Contexts, ...], n: int, share: float, quoted: bool
) -> SharedContext:
    a, b = pair
    quoting = pair if quoted and a.corpus.has_text else ()
    places = [int(passages.spread(company.together_with(n), 1)[0]) for company in quoting]
    return SharedContext(
        word=subject.vectors.words[n],
        share=share,
        passages=[Use(**passages.quote(a.corpus, position)) for position in places],
        with_a=int(a.counts[n]),
        ppmi_a=float(a.ppmi[n]),
        with_b=int(b.counts[n]),
        ppmi_b=float(b.ppmi[n]),
    )


def _sources(
    subject: Subject, pair: tuple[Contexts, ...], shares: np.ndarray
) -> list[EvidenceSource]:
    """The file, row and document that contribute most to the cosine, the largest kind first. Each
    context's share is split equally between the two words, and then among the places where the word
    met that context."""
    corpus = subject.require_corpus()
    positions = np.concatenate([company.centres for company in pair])
    weights = np.concatenate([shares[c.words] / c.counts[c.words] / 2 for c in pair])
    documents = np.searchsorted(corpus.boundaries, positions, side="right") - 1
    sources: list[EvidenceSource] = []
    for kind in units.nested(corpus):
        totals = np.bincount(kind.numbers[documents], weights)
        first, end = np.searchsorted(kind.numbers, totals.argmax() + np.arange(2)).tolist()
        start, stop = corpus.boundaries[[first, end]].tolist()
        size = (stop - start) / corpus.tokens
        # A file may consist of this one document.
        if sources and sources[-1].share_of_text == size:
            continue
        source = EvidenceSource(unit=kind.name, share=float(totals.max()), share_of_text=size)
        if corpus.has_text and kind.name == "file":
            source.name = corpus.files[int(corpus.files_at(np.array(start)))].name
        elif corpus.has_text:
            source.name = corpus.document_name(first)
            source.position, source.length = start, stop - start
        sources.append(source)
    return sources


def _telling(pair: tuple[Contexts, ...], themselves: list[int]) -> list[int]:
    """Choose probe words as in the GloVe paper's table: some typical of the first word, some of the
    second, and some of both. The log ratio is divided by its standard error, so that a rare word is
    not chosen on the strength of two occurrences."""
    first, second = (company.counts + 0.5 for company in pair)
    if not all(len(company.words) for company in pair):
        return []
    log_ratio = np.log(first / len(pair[0].words)) - np.log(second / len(pair[1].words))
    lean = log_ratio / np.sqrt(1 / first + 1 / second)
    both = np.minimum(pair[0].ppmi, pair[1].ppmi) * np.log(np.minimum(first, second) + 0.5)
    kinds = [lean * (pair[0].ppmi > 1), -lean * (pair[1].ppmi > 1), both * (abs(log_ratio) < 0.7)]
    chosen: list[int] = []
    for scores in kinds:
        scores[themselves + chosen] = 0
        chosen += [n for n in lookup.largest(scores, _PROBES_OF_A_KIND) if scores[n] > 0]
    return chosen


def _probe(word: str, pair: tuple[Contexts, ...], n: int) -> Probe:
    a, b = (float(company.chances[n]) for company in pair)
    with_a, with_b = (int(company.counts[n]) for company in pair)
    ratio = a / b if b else None
    return Probe(word=word, with_a=with_a, with_b=with_b, chance_a=a, chance_b=b, ratio=ratio)
