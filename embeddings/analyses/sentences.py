"""How alike are two sentences, and how well do such cosines agree with people's ratings?"""

from collections import Counter

import numpy as np

from embeddings import blocks
from embeddings.analyses import evaluate
from embeddings.analyses.shared import notes
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.texts import ModelReading, on_absent, on_reading
from embeddings.analyses.shared.view import View
from embeddings.blocks import Block, Column, Quiet, interval, number, percent
from embeddings.core import limits, pretrained
from embeddings.core.documents import averaging, embedding
from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.params import Params, param
from embeddings.core.questions import benchmarks
from embeddings.core.questions.benchmarks import Benchmark
from embeddings.core.questions.fields import id_param, word_param
from embeddings.core.questions.records import Record, Result, optional
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics import scoring
from embeddings.core.statistics.scoring import ScoredPair
from embeddings.core.words import lookup


class SentencesParams(Params):
    first: str = param("", "One sentence", "", max_length=limits.SENTENCE_CHARACTERS)
    second: str = param("", "Another", "", max_length=limits.SENTENCE_CHARACTERS)
    benchmark: str = id_param("Rated pairs to score")
    model: str = word_param("Beside a transformer")


class _OfEncoder(Record):
    encoder: str


class SentenceCosine(_OfEncoder):
    # None if a sentence has no word with a vector.
    cosine: float | None


class WeighedWord(Record):
    word: str
    # In SIF. None if it has no vector.
    weight: float | None


class EncoderScore(scoring.Correlation, _OfEncoder):
    pass


class SentencesResult(Result):
    # Of the two typed sentences.
    cosines: list[SentenceCosine] = []
    words: list[list[WeighedWord]] = []
    unseen: list[str] = []
    reading: ModelReading | None = None
    # Of the file of rated pairs.
    benchmark: str = optional("")
    benchmark_reading: ModelReading | None = None
    notes: list[str] = []
    scores: list[EncoderScore] = []
    # Each has `a`, `b`, its `rating`, and its cosine under each encoder's name.
    pairs: list[dict[str, str | float | None]] = []
    known_share: float | None = optional()
    absent: list[str] = []
    absent_count: int = 0


def _encodings(
    subject: Subject, params: SentencesParams, texts: list[str], run: Run
) -> tuple[dict[str, np.ndarray], averaging.Table, ModelReading | None]:
    """Each encoder's vectors, the words' table, and how the transformer read the texts."""
    table, counts = averaging.bags_of(subject.vectors, texts)
    weighted = table.means(counts, weighted=True)
    few = len(texts) < 2 * scoring.FEWEST_ITEMS
    common = (
        averaging.expected_direction(subject.vectors)
        if few
        else averaging.common_direction(weighted)
    )
    encodings = {
        "Plain average": unit(table.means(counts)),
        "SIF": averaging.without(common, weighted),
    }
    if subject.vectors.distilled:
        encodings["Distilled"] = embedding.of_texts(subject.vectors, texts).rows
    if not params.model:
        return encodings, table, None
    from embeddings.core.pretrained import whole_texts

    source = pretrained.source_of(params.model, subject.models.sentence)
    encoded = whole_texts.encode(source, texts, run)
    return encodings | {params.model: encoded.rows}, table, ModelReading(**encoded.reading)


def _compare(subject: Subject, params: SentencesParams, run: Run) -> SentencesResult:
    texts = [params.first, params.second]
    encodings, table, reading = _encodings(subject, params, texts, run)
    weights = dict(zip(table.words, np.where(table.known, table.weights, 0).tolist(), strict=True))
    return SentencesResult(
        cosines=[
            SentenceCosine(encoder=name, cosine=a @ b if a.any() and b.any() else None)
            for name, (a, b) in encodings.items()
        ],
        reading=reading,
        unseen=table.unseen(subject.vectors),
        words=[
            [
                WeighedWord(word=word, weight=weights[word] or None)
                for word in subject.vectors.tokens_of(text)
            ]
            for text in texts
        ],
        missing=lookup.explain_all(
            subject.vectors, (word for word in weights if not weights[word])
        ),
    )


def _scored_by(encoder: str, pairs: list[dict[str, str | float | None]]) -> list[ScoredPair]:
    kept = (pair for pair in pairs if pair[encoder] is not None)
    return [ScoredPair.of(a=p["a"], b=p["b"], rating=p["rating"], cosine=p[encoder]) for p in kept]


def _score(
    subject: Subject, params: SentencesParams, benchmark: Benchmark, run: Run
) -> SentencesResult:
    items = benchmark.items
    texts = [text for item in items for text in item[:2]]
    encodings, table, reading = _encodings(subject, params, texts, run)
    run.begin("Scoring")
    pairs = [{"a": a, "b": b, "rating": rating} for a, b, rating in items]
    scores = []
    for name, rows in encodings.items():
        cosines = np.einsum("ij,ij->i", rows[::2], rows[1::2]).tolist()
        covered = np.flatnonzero(rows[::2].any(axis=1) & rows[1::2].any(axis=1))
        for pair in pairs:
            pair[name] = None
        for n in covered.tolist():
            pairs[n][name] = round(cosines[n], 6)
        found = scoring.correlate(_scored_by(name, pairs), len(items))
        scores.append(EncoderScore(encoder=name, **dict(found)))
    known = dict(zip(table.words, table.known.tolist(), strict=True))
    tokens = Counter(word for text in texts for word in subject.vectors.tokens_of(text))
    absent = [word for word, _ in tokens.most_common() if not known[word]]
    return SentencesResult(
        benchmark=benchmark.name,
        benchmark_reading=reading,
        notes=benchmark.notes,
        scores=scores,
        pairs=pairs,
        known_share=1 - sum(tokens[word] for word in absent) / max(1, tokens.total()),
        **scoring.named(absent),
    )


def compute(subject: Subject, params: SentencesParams, run: Run) -> SentencesResult:
    compared = _compare(subject, params, run) if params.first else SentencesResult()
    if not subject.benchmark:
        return compared
    scored = _score(subject, params, subject.benchmark, run)
    return compared.model_copy(
        update={name: getattr(scored, name) for name in scored.model_fields_set}
    )


def check(subject: Subject, params: SentencesParams) -> None:
    averaging.check_room_for_sif(subject.vectors)
    if bool(params.first) != bool(params.second):
        raise InputError("Give two sentences.", "second" if params.first else "first")
    if subject.benchmark and subject.benchmark.kind == benchmarks.ANALOGIES:
        raise InputError("This file has analogies; score it under Evaluate.", "benchmark")
    if params.model and (subject.benchmark or params.first):
        pretrained.source_of(params.model, subject.models.sentence)


def seconds(subject: Subject, params: SentencesParams) -> float:
    pairs = len(subject.benchmark.items) if subject.benchmark else 0
    if params.model and (pairs or params.first):
        return 15 + pairs / 70
    return 2 * bool(pairs) + pairs / 2000


def _verdict(result: SentencesResult) -> blocks.Verdict:
    """The last encoder is the transformer, or else the best of the word vectors'."""
    said = []
    if result.cosines and (last := result.cosines[-1]).cosine is not None:
        said.append(f"By {last.encoder}, the two sentences have a cosine of {number(last.cosine)}.")
    elif result.cosines:
        said.append("One of the sentences has no known word, so they cannot be compared.")
    if scored := [(row.score, row.encoder) for row in result.scores if row.score is not None]:
        score, encoder = max(scored)
        said.append(f"{encoder} agrees best with people's ratings (Spearman {number(score)}).")
    elif result.scores:
        said.append("The file gives no score: too few pairs count, or their values are all alike.")
    return blocks.Verdict(" ".join(said))


def _of_two(result: SentencesResult, params: SentencesParams, view: View) -> list[Block]:
    has_counts = view.subject.vectors.counts is not None
    guessed = " The file has no counts, so frequencies are guessed from the words' order."
    return [
        blocks.Numbers([(row.encoder, number(row.cosine)) for row in result.cosines]),
        notes.on_unseen(result.unseen),
        blocks.Custom("analyses/sentences.html#weights", "" if has_counts else guessed),
        blocks.Note(
            "Each encoder has its own scale: compare pairs within one, not across them.", "notice"
        ),
        *on_reading(result.reading, params.model, "the sentences"),
    ]


def _of_file(result: SentencesResult, params: SentencesParams) -> blocks.Section:
    def figure(row: EncoderScore) -> blocks.Section:
        name = row.encoder
        pairs = _scored_by(name, result.pairs)
        model = name if name == params.model else ""
        plot = evaluate.pairs_figure(pairs, f"{result.benchmark}, by {name}", row.score, model)
        return blocks.Section(name, [blocks.Figure(name, "Cosines against people's ratings", plot)])

    columns: list[Column[EncoderScore]] = [
        Column("Encoder", lambda row: row.encoder),
        Column("Spearman", evaluate.shown_score, True),
        Column("95% interval", lambda row: Quiet(interval(row.low, row.high, 2)), True),
        Column("Coverage", evaluate.coverage, True),
    ]
    shown: list[Block] = [
        *(blocks.Note(note, "caution") for note in result.notes),
        blocks.Table("Scores", result.scores, columns),
        blocks.Note(
            f"{percent(result.known_share or 0)} of the file's tokens have vectors. For the "
            "averages, a pair counts if both its sentences have one such word."
        ),
        *on_reading(result.benchmark_reading, params.model, "the file's sentences"),
        on_absent(result.absent, result.absent_count),
        blocks.Columns(list(map(figure, result.scores))),
    ]
    return blocks.Section(result.benchmark, shown)


def present(result: SentencesResult, params: SentencesParams, view: View) -> list[Block]:
    if not (result.cosines or result.scores):
        return [blocks.Empty("Type two sentences, or choose a file of rated pairs.")]
    model = params.model
    by_model = f", and by {model} ({pretrained.citation_of(model)})" if model else ""
    return [
        _verdict(result),
        *(_of_two(result, params, view) if result.cosines else ()),
        _of_file(result, params) if result.scores else None,
        blocks.Download("Cosines", result.cosines),
        blocks.Download("Scores", result.scores),
        blocks.Download("Pairs", result.pairs),
        blocks.Method(
            "Sentences were embedded as the mean of their words' vectors, both plain and weighted "
            f"by SIF (Arora, Liang and Ma 2017){by_model}."
        ),
    ]


ANALYSIS = Analysis(
    name="sentences",
    title="Sentences",
    guide="A sentence as the average of its words' vectors. SIF plays down frequent words and "
    "removes what all sentences share. Neither sees word order, or what “not” does.",
    params=SentencesParams,
    result=SentencesResult,
    compute=compute,
    present=present,
    needs=("dense",),
    requires=(("first", "second"), ("benchmark",)),
    check=check,
    seconds=seconds,
)
