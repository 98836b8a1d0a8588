"""How alike are two sentences, and how well do such cosines agree with people's ratings?"""

from collections import Counter

import numpy as np

from embeddings.core import limits, pretrained
from embeddings.core.documents import averaging
from embeddings.core.errors import InputError
from embeddings.core.params import Params, param
from embeddings.core.questions import benchmarks
from embeddings.core.questions.analysis import Analysis, Data, Row
from embeddings.core.questions.benchmarks import Benchmark
from embeddings.core.questions.fields import id_param, word_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics import scoring
from embeddings.core.words import lookup


class SentencesParams(Params):
    first: str = param("", "One sentence", "", max_length=limits.SENTENCE_CHARACTERS)
    second: str = param("", "Another", "", max_length=limits.SENTENCE_CHARACTERS)
    benchmark: str = id_param("Rated pairs to score")
    model: str = word_param("Beside a transformer")


def _encodings(
    subject: Subject, params: SentencesParams, texts: list[str], run: Run
) -> tuple[dict[str, np.ndarray], averaging.Table, Row | None]:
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
        "Plain average": averaging.unit(table.means(counts)),
        "SIF": averaging.without(common, weighted),
    }
    if not params.model:
        return encodings, table, None
    from embeddings.core.pretrained import whole_texts

    source = pretrained.source_of(params.model, subject.models.sentence)
    encoded = whole_texts.encode(source, texts, run)
    return encodings | {params.model: encoded.rows}, table, encoded.reading


def _compare(subject: Subject, params: SentencesParams, run: Run) -> Data:
    texts = [params.first, params.second]
    encodings, table, reading = _encodings(subject, params, texts, run)
    weights = dict(zip(table.words, np.where(table.known, table.weights, 0).tolist(), strict=True))
    return {
        "cosines": [
            {"encoder": name, "cosine": float(a @ b) if a.any() and b.any() else None}
            for name, (a, b) in encodings.items()
        ],
        "reading": reading,
        "unseen": table.unseen(subject.vectors),
        "words": [
            [
                {"word": word, "weight": weights[word] or None}
                for word in subject.vectors.tokens_of(text)
            ]
            for text in texts
        ],
        "missing": lookup.explain_all(
            subject.vectors, (word for word in weights if not weights[word])
        ),
    }


def _score(subject: Subject, params: SentencesParams, benchmark: Benchmark, run: Run) -> Data:
    items = benchmark.items
    texts = [text for item in items for text in item[:2]]
    encodings, table, reading = _encodings(subject, params, texts, run)
    run.begin("Scoring")
    pairs: list[Row] = [{"a": a, "b": b, "rating": rating} for a, b, rating in items]
    scores = []
    for name, rows in encodings.items():
        cosines = np.einsum("ij,ij->i", rows[::2], rows[1::2]).tolist()
        covered = np.flatnonzero(rows[::2].any(axis=1) & rows[1::2].any(axis=1))
        for pair in pairs:
            pair[name] = None
        for n in covered.tolist():
            pairs[n][name] = round(cosines[n], 6)
        kept = [pair for pair in pairs if pair[name] is not None]
        scores.append({"encoder": name} | scoring.correlate(kept, name, len(items)))
    known = dict(zip(table.words, table.known.tolist(), strict=True))
    tokens = Counter(word for text in texts for word in subject.vectors.tokens_of(text))
    absent = [word for word, _ in tokens.most_common() if not known[word]]
    return {
        "benchmark": benchmark.name,
        "benchmark_reading": reading,
        "notes": benchmark.notes,
        "scores": scores,
        "pairs": pairs,
        "known_share": 1 - sum(tokens[word] for word in absent) / max(1, tokens.total()),
        **scoring.named(absent),
    }


def compute(subject: Subject, params: SentencesParams, run: Run) -> Data:
    data: Data = {"cosines": [], "scores": [], "pairs": [], "missing": []}
    if params.first:
        data |= _compare(subject, params, run)
    if subject.benchmark:
        data |= _score(subject, params, subject.benchmark, run)
    return data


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


ANALYSIS = Analysis(
    "sentences", SentencesParams, f"{__name__}:compute", ("dense",), seconds, check=check
)
