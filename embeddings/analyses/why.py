"""Why are two words close? The contexts that they share, and those that tell them apart."""

import numpy as np

from embeddings import blocks
from embeddings.analyses.shared import notes, word_rows
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.view import View
from embeddings.blocks import Block, Column, Link, Quiet, Text, Word, number, percent
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.questions.fields import top_param, word_param
from embeddings.core.questions.records import Cited, Quoted, Record, Result, Use, optional
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.text import passages, units
from embeddings.core.words import contexts, lookup, rare, wordlists
from embeddings.core.words.contexts import Contexts
from embeddings.core.words.records import Query

_QUOTED_CONTEXTS = 5
_PROBES_OF_A_KIND = 4
_MOST_PROBES = 30


class WhyParams(Params):
    a: str = word_param("This word", example="ice")
    b: str = word_param("and this one", example="steam")
    probes: str = word_param(
        "Probe words, if you have your own", widget="suggesting", advanced=True
    )
    top: int = top_param(12, advanced=True)


class SharedContext(Record):
    word: str
    # Of the cosine between the two PPMI rows.
    share: float
    passages: list[Use]
    with_a: int
    ppmi_a: float
    with_b: int
    ppmi_b: float


class EvidenceSource(Cited):
    """The file, row or document that supplies the most evidence."""

    unit: str
    name: Quoted | None = None
    share: float
    share_of_text: float
    length: int | None = optional()


class Probe(Record):
    word: str
    with_a: int
    with_b: int
    chance_a: float
    chance_b: float
    ratio: float | None


class WhyResult(Result):
    pair: list[Query] = []
    shared: list[SharedContext] = []
    probes: list[Probe] = []
    cosine: float | None = optional()
    # Of the second word among the neighbors of the first.
    rank: int | None = optional()
    # These need the corpus.
    window: int | None = optional()
    shared_count: int | None = optional()
    ppmi_cosine: float | None = optional()
    sources: list[EvidenceSource] = []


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
    result.window = contexts.window_of(subject)
    result.shared_count = int(np.count_nonzero(products))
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


def _on_source(source: EvidenceSource, view: View) -> blocks.Note:
    if source.share_of_text == 1:
        text = "The whole corpus is one document, so all the evidence comes from it."
        advice = " Read it again by paragraph to see how the evidence is spread."
        return blocks.Note(text + advice if view.may_change else text, "caution")
    name: Text = source.name or ""
    if source.citation:
        url = view.url("source", {"position": source.position, "length": source.length})
        name = Link(source.citation, url and f"{url}#passage")
    size = "under 1%" if source.share_of_text < 0.005 else percent(source.share_of_text)
    return blocks.Note(
        [
            f"{percent(source.share)} of the evidence comes from a single {source.unit}",
            [" (", name, ")"] if source.name else "",
            f", which is {size} of the text.",
        ],
        "caution" if source.share > 0.5 else "help",
    )


def _bearing(subject: Subject) -> str:
    """How the counted contexts bear on the vectors."""
    if subject.training.changed:
        return (
            "These vectors were debiased afterwards, so this describes the text, which still has "
            "its bias."
        )
    if subject.training.params.get("window"):
        return (
            "Each method weighs these counts in its own way, so this is the vectors' evidence and "
            "not their exact arithmetic."
        )
    return (
        "This method counts no windows, so this describes the text and not how the vectors were "
        "made."
    )


def _on_shared(result: WhyResult, a: str, b: str, view: View) -> list[Block]:
    if not result.window:
        return [word_rows.on_no_contexts(view.subject)]
    if not result.shared:
        spelling = " or their spelling" if "subwords" in view.subject.vectors.parts else ""
        text = (
            "These two share no context that is above chance for both. Any closeness comes from "
            f"weaker contexts or through other words{spelling}."
        )
        return [blocks.Note(text, "caution")]
    largest = result.shared[0].share
    columns: list[Column[SharedContext]] = [
        Column("Context", lambda row: Word(row.word)),
        Column("Share", lambda row: percent(row.share, 1), True, lambda row: row.share / largest),
        Column(f"With “{a}”", lambda row: number(row.with_a), True),
        Column(f"With “{b}”", lambda row: number(row.with_b), True),
    ]
    guide = (
        f"Words within {result.window} of both, by their share of the cosine between the two PPMI "
        f"rows. {_bearing(view.subject)}"
    )
    quoted = [
        blocks.Section(
            ["Near ", Word(row.word)], [blocks.Passages(f"Near “{row.word}”", row.passages, True)]
        )
        for row in result.shared
    ]
    # A paragraph's small share would reassure a reader when its file supplies most of the
    # evidence. So a smaller unit is named only if it holds over half.
    telling = result.sources[:1] + [each for each in result.sources[1:] if each.share > 0.5]
    return [
        *(_on_source(source, view) for source in telling),
        blocks.Section(
            "Shared contexts", [blocks.Table("Shared contexts", result.shared, columns)], guide
        ),
        blocks.Section("Passages", quoted if view.may_quote else [word_rows.NOT_SHARED]),
    ]


def _ratio(probe: Probe) -> Text:
    if probe.with_a and probe.with_b:
        return number(probe.ratio, 2)
    if probe.with_a or probe.with_b:
        return Quiet("first only" if probe.with_a else "second only")
    return Quiet("with neither")


def _probes(probes: list[Probe], a: str, b: str) -> blocks.Section:
    def chance(value: float, count: int) -> Text:
        return [number(value, 4), " ", Quiet(f"({count:,})")]

    columns: list[Column[Probe]] = [
        Column("Probe k", lambda row: Word(row.word)),
        Column(f"P(k | {a})", lambda row: chance(row.chance_a, row.with_a), True),
        Column(f"P(k | {b})", lambda row: chance(row.chance_b, row.with_b), True),
        Column("Ratio", _ratio, True),
    ]
    return blocks.Section(
        "What tells them apart",
        [blocks.Table("What tells them apart", probes, columns, download="Probes")],
        "GloVe's probe table. A probe with a ratio far above 1 goes with the first word, and one "
        "far below 1 with the second. Near 1, it goes with both or neither.",
    )


def present(result: WhyResult, params: WhyParams, view: View) -> list[Block]:
    if not result.pair:
        neighbors = Link("neighbors", view.url("neighbors"))
        hint: Text = [
            "Give two words. Or open a word's ",
            neighbors,
            " and press “Why?” beside one.",
        ]
        return [] if result.missing else [blocks.Empty(hint)]
    a, b = (query.word for query in result.pair)
    facts = [("Shared contexts", number(result.shared_count))] if result.window else []
    if result.shared:
        facts.append(("Cosine of PPMI rows", number(result.ppmi_cosine)))
    method = blocks.Method(
        "Two words' shared contexts were ranked by their share of the cosine between the words' "
        "PPMI rows, and probe words by the ratio of their probabilities near each (Pennington, "
        "Socher and Manning 2014)."
    )
    return [
        blocks.Verdict(
            f"The cosine of “{a}” and “{b}” is {number(result.cosine)}. Among the neighbors of "
            f"“{a}”, “{b}” is number {result.rank:,}."
        ),
        notes.on_unseen(word_rows.unseen_among(result.pair)),
        blocks.Numbers(facts) if facts else None,
        *_on_shared(result, a, b, view),
        blocks.Download(
            "Shared contexts", [row.model_dump(exclude={"passages"}) for row in result.shared]
        ),
        _probes(result.probes, a, b),
        blocks.Download(
            "Cosine", [row.model_dump() | {"cosine": result.cosine} for row in result.pair]
        ),
        method if result.shared or result.probes else None,
    ]


ANALYSIS = Analysis(
    name="why",
    title="Why close?",
    guide="Two words are close when they keep the same company. Here is that company, with "
    "passages, so that you can judge whether it means what you think.",
    button="Explain",
    params=WhyParams,
    result=WhyResult,
    compute=compute,
    present=present,
    requires=(("a", "b"),),
    seconds=lambda subject, params: contexts.seconds(subject, params.a, params.b),
    reads_corpus=True,
    quotes=True,
    version=2,
)
