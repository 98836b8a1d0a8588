"""Why are two words close? The contexts that they share, and those that tell them apart."""

import numpy as np

from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.questions.analysis import Analysis, Data, Row
from embeddings.core.questions.fields import top_param, word_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.text import citations, passages, units
from embeddings.core.words import contexts, lookup, rare, wordlists
from embeddings.core.words.contexts import Contexts

_QUOTED_CONTEXTS = 5
_PROBES_OF_A_KIND = 4
_MOST_PROBES = 30


class WhyParams(Params):
    a: str = word_param("This word")
    b: str = word_param("and this one")
    probes: str = word_param("Probe words, if you have your own")
    top: int = top_param(12)


def compute(subject: Subject, params: WhyParams, run: Run) -> Data:
    vectors = subject.vectors
    (a, b), missing = lookup.find_each(vectors, params.a, params.b)
    data: Data = {"pair": [], "shared": [], "probes": [], "missing": missing}
    if not (a and b):
        return data
    if a.word == b.word:
        raise InputError("These are the same word; change one of them.", "b")
    cosine = float(a.unit @ b.unit)
    others = rare.left_out(vectors, vectors.cosines(a.vector))
    others[[found.index for found in (a, b) if found.index is not None]] = -np.inf
    data |= {
        "pair": [lookup.describe(vectors, found) for found in (a, b)],
        "cosine": cosine,
        "rank": int(np.count_nonzero(others[vectors.lengths > 0] > cosine)) + 1,
    }
    if subject.corpus is None or a.index is None or b.index is None:
        return data
    pair = Contexts.of(subject, a), Contexts.of(subject, b)
    products = pair[0].ppmi * pair[1].ppmi
    data |= {"window": contexts.window_of(subject), "shared_count": int(np.count_nonzero(products))}
    if products.any():
        scale = np.linalg.norm(pair[0].ppmi) * np.linalg.norm(pair[1].ppmi)
        shares = products / products.sum()
        strongest = [n for n in lookup.largest(shares, params.top) if shares[n]]
        data |= {
            "ppmi_cosine": float(products.sum() / scale),
            "shared": [
                _shared(subject, pair, n, float(shares[n]), quoted=place < _QUOTED_CONTEXTS)
                for place, n in enumerate(strongest)
            ],
            "sources": _sources(subject, pair, shares),
        }
    asked = wordlists.look_up(vectors, params.probes, "probes", _MOST_PROBES)
    probes = [found.index for found in asked.found if found.index is not None]
    data["missing"] = asked.missing + lookup.explain_all(
        vectors, [found.word for found in asked.found if found.index is None]
    )
    chosen = probes if params.probes else _telling(pair, [a.index, b.index])
    data["probes"] = [_probe(vectors.words[n], pair, n) for n in chosen]
    return data


def _shared(
    subject: Subject, pair: tuple[Contexts, ...], n: int, share: float, quoted: bool
) -> Row:
    row: Row = {"word": subject.vectors.words[n], "share": share, "passages": []}
    for side, company in zip("ab", pair, strict=True):
        row |= {f"with_{side}": int(company.counts[n]), f"ppmi_{side}": float(company.ppmi[n])}
        if quoted and company.corpus.has_text:
            (position,) = passages.spread(company.together_with(n), 1).tolist()
            row["passages"].append(passages.quote(company.corpus, position))
    return row


def _sources(subject: Subject, pair: tuple[Contexts, ...], shares: np.ndarray) -> list[Row]:
    """The file, row and document that contribute most to the cosine, the largest kind first. Each
    context's share is split equally between the two words, and then among the places where the word
    met that context."""
    corpus = subject.require_corpus()
    positions = np.concatenate([company.centres for company in pair])
    weights = np.concatenate([shares[c.words] / c.counts[c.words] / 2 for c in pair])
    documents = np.searchsorted(corpus.boundaries, positions, side="right") - 1
    sources: list[Row] = []
    for kind in units.nested(corpus):
        totals = np.bincount(kind.numbers[documents], weights)
        first, end = np.searchsorted(kind.numbers, totals.argmax() + np.arange(2)).tolist()
        start, stop = corpus.boundaries[[first, end]].tolist()
        # A file may consist of this one document.
        if sources and sources[-1]["share_of_text"] == (stop - start) / corpus.tokens:
            continue
        source: Row = {
            "unit": kind.name,
            "name": None,
            "share": float(totals.max()),
            "share_of_text": (stop - start) / corpus.tokens,
        }
        if corpus.has_text and kind.name == "file":
            source["name"] = corpus.files[int(corpus.files_at(np.array(start)))].name
        elif corpus.has_text:
            name = corpus.document_name(first)
            source |= {"name": name, "position": start, "length": stop - start}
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


def _probe(word: str, pair: tuple[Contexts, ...], n: int) -> Row:
    a, b = (float(company.chances[n]) for company in pair)
    return {
        "word": word,
        "with_a": int(pair[0].counts[n]),
        "with_b": int(pair[1].counts[n]),
        "chance_a": a,
        "chance_b": b,
        "ratio": a / b if b else None,
    }


def finish(subject: Subject, params: WhyParams, data: Data) -> Data:
    quoted = [passage for row in data["shared"] for passage in row["passages"]]
    citations.add_to(subject.corpus, [*quoted, *data.get("sources", ())])
    return data


def without_text(subject: Subject, data: Data) -> Data:
    shared = [row | {"passages": []} for row in data["shared"]]
    sources = [{key: row[key] for key in ("unit", "share")} for row in data.get("sources", ())]
    return data | {"shared": shared, "sources": sources}


ANALYSIS = Analysis(
    "why",
    WhyParams,
    f"{__name__}:compute",
    seconds=lambda subject, params: contexts.seconds(subject, params.a, params.b),
    reads_corpus=True,
    quotes=True,
    without_text=without_text,
    finish=finish,
    version=2,
)
