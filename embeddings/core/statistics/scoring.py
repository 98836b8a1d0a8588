"""Scores on rated pairs and on analogies, by gensim's rules: case is ignored, the commonest
spelling stands for a word, and items with a missing word are left out."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Literal

import numpy as np

from embeddings.core.questions.benchmarks import Benchmark
from embeddings.core.questions.records import Record
from embeddings.core.run import Run
from embeddings.core.vectors import Vectors, dense
from embeddings.core.words import lookup

Row = dict[str, Any]

# With fewer items, or a smaller share of the set, a score would be mostly chance.
FEWEST_ITEMS, LEAST_COVERAGE = 20, 0.1
RESAMPLES = 1000
# The weights of a, b and c under each of the baselines of Linzen (2016).
BASELINES = {"only_c": (0, 0, 1), "ignore_a": (0, 1, 1), "opposite": (1, -1, 1)}
RULES = ("accuracy", "allowed", *BASELINES)
_MISSES = 10
_NAMED_WORDS = 200
# The table of cosines has this many rows and columns at most.
_TABLE_WORDS, _TABLE_CANDIDATES = 1500, 2**15


class ScoredPair(Record):
    a: str
    b: str
    rating: float
    cosine: float


class MisplacedPair(ScoredPair):
    too: Literal["close", "far"]


class BenchmarkScore(Record):
    benchmark: str
    # None if too few of the items are covered.
    score: float | None
    covered: int
    total: int


class _ScoreInDetail(BenchmarkScore):
    # The first of the benchmark's words that have no vector, and how many those are.
    absent: list[str]
    absent_count: int
    # After a warm start, the same for the vectors that training started from.
    prior_score: float | None = None
    prior_covered: int | None = None


class Correlation(Record):
    """Spearman's correlation with the ratings, its 95% interval, and the pairs that counted."""

    score: float | None
    low: float | None
    high: float | None
    covered: int
    total: int


class PairsScore(Correlation, _ScoreInDetail):
    measure: Literal["Spearman"] = "Spearman"
    pairs: list[ScoredPair]
    misses: list[MisplacedPair]


class Accuracies(Record):
    """The share of the covered analogies that each of the `RULES` gets right."""

    covered: int
    total: int
    accuracy: float | None
    allowed: float | None
    only_c: float | None
    ignore_a: float | None
    opposite: float | None


class _Category(Record):
    category: str


# The last base's fields come first, and their order is that of the CSV's columns.
class CategoryAccuracies(Accuracies, _Category):
    pass


class AnalogiesScore(Accuracies, _ScoreInDetail):
    measure: Literal["Accuracy"] = "Accuracy"
    categories: list[CategoryAccuracies]


def enough(covered: int, total: int) -> bool:
    return covered >= max(FEWEST_ITEMS, LEAST_COVERAGE * total)


def named(absent: list[str]) -> Row:
    return {"absent": absent[:_NAMED_WORDS], "absent_count": len(absent)}


def _ranks(values: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """The ranks within each sample, where ties get their mean. The values are sorted only once, and
    a sample is ranked by counting how often it has each."""
    codes = np.unique(values, return_inverse=True)[1][samples]
    codes += len(values) * np.arange(len(samples))[:, None]
    counts = np.bincount(codes.ravel(), minlength=len(samples) * len(values))
    counts = counts.reshape(len(samples), -1)
    return np.asarray((counts.cumsum(axis=1) - (counts - 1) / 2).take(codes))


def spearman(x: np.ndarray, y: np.ndarray, samples: np.ndarray) -> np.ndarray:
    """Spearman's correlation in each sample, which is a row of places in `x` and `y`. It is NaN
    where one side is constant."""
    a, b = (_ranks(side, samples) - (samples.shape[1] + 1) / 2 for side in (x, y))
    with np.errstate(invalid="ignore"):
        return np.asarray(np.vecdot(a, b) / np.sqrt(np.vecdot(a, a) * np.vecdot(b, b)))


class RatedPairs:
    """Draws bootstrap samples of pairs. A file may have a row for each rater of a pair, and those
    rows are one pair's worth of evidence, so a sample takes one of them."""

    def __init__(self, pairs: Iterable[Sequence[str]]) -> None:
        numbers: dict[tuple[str, ...], int] = {}
        pair_of = np.array([numbers.setdefault(tuple(p), len(numbers)) for p in pairs], np.int64)
        self._rows, self._sizes = np.argsort(pair_of, kind="stable"), np.bincount(pair_of)

    def __len__(self) -> int:
        return len(self._sizes)

    def draw(self, rng: np.random.Generator, samples: int) -> np.ndarray:
        """The row numbers of each sample."""
        pairs = rng.integers(len(self), size=(samples, len(self)))
        firsts = np.cumsum(self._sizes) - self._sizes
        return np.asarray(self._rows[firsts[pairs] + rng.integers(self._sizes[pairs])])


def _columns(pairs: list[ScoredPair]) -> np.ndarray:
    return np.array([[pair.rating for pair in pairs], [pair.cosine for pair in pairs]])


def correlate(pairs: list[ScoredPair], total: int) -> Correlation:
    """The interval is by the bootstrap."""
    (x, y), distinct = _columns(pairs), RatedPairs((pair.a, pair.b) for pair in pairs)
    found = Correlation(score=None, low=None, high=None, covered=len(x), total=total)
    is_enough = enough(len(x), total) and len(distinct) >= FEWEST_ITEMS
    if is_enough and np.isfinite(score := spearman(x, y, np.arange(len(x))[None])[0]):
        rng = np.random.default_rng(0)
        draws = (distinct.draw(rng, RESAMPLES // 20) for _ in range(20))
        ends = np.nanquantile([spearman(x, y, draw) for draw in draws], [0.025, 0.975])
        found.score, (found.low, found.high) = float(score), ends.tolist()
    return found


def worst_misses(pairs: list[ScoredPair]) -> list[MisplacedPair]:
    """The pairs whose rank by rating and rank by cosine differ most."""
    whole = np.arange(len(pairs))[None]
    rated, found = (_ranks(side, whole)[0] / len(pairs) for side in _columns(pairs))
    return [
        MisplacedPair(**dict(pairs[n]), too="close" if found[n] > rated[n] else "far")
        for n in lookup.largest(abs(found - rated), _MISSES)
        if found[n] != rated[n]
    ]


class Spellings:
    """Maps a word, ignoring case, to the rows of its spellings, commonest first. Only the first
    `limit` rows are included."""

    def __init__(self, vectors: Vectors, limit: int | None = None) -> None:
        self.vectors = vectors
        self.rows: dict[str, list[int]] = defaultdict(list)
        for index in np.flatnonzero(vectors.lengths[:limit]).tolist():
            self.rows[vectors.words[index].upper()].append(index)

    def of(self, typed: str) -> list[int]:
        exact = self.rows.get(typed.upper())
        return exact or self.rows.get(lookup.spelling(self.vectors, typed).upper(), [])

    def absent(self, words: Counter[str]) -> Row:
        return named([word for word, _ in words.most_common() if not self.of(word)])


def score_pairs(spellings: Spellings, benchmark: Benchmark) -> PairsScore:
    vectors, pairs = spellings.vectors, []
    for a, b, rating in benchmark.items:
        if (first := spellings.of(a)) and (second := spellings.of(b)):
            u, v = dense(vectors.units([first[0], second[0]]))
            a, b = vectors.words[first[0]], vectors.words[second[0]]
            pairs.append(ScoredPair(a=a, b=b, rating=rating, cosine=u @ v))
    found = correlate(pairs, len(benchmark.items))
    return PairsScore(
        benchmark=benchmark.name,
        **dict(found),
        pairs=pairs,
        misses=worst_misses(pairs) if found.score is not None else [],
        **spellings.absent(Counter(word for item in benchmark.items for word in item[:2])),
    )


def score_analogies(
    vectors: Vectors, benchmark: Benchmark, candidates: int, run: Run
) -> AnalogiesScore:
    spellings = Spellings(vectors, candidates)
    words = Counter(word for item in benchmark.items for word in item[1:])
    rows = {word: spellings.of(word) for word in words}
    covered = [item for item in benchmark.items if all(rows[word] for word in item[1:])]
    questions = [[rows[word] for word in item[1:4]] for item in covered]
    answers = _answer(vectors, questions, min(candidates, len(vectors.words)), run).tolist()
    right = np.array(
        [[n in rows[item[4]] for n in found] for item, found in zip(covered, answers, strict=True)]
    ).reshape(-1, len(RULES))

    def tally(hits: np.ndarray, total: int) -> Accuracies:
        means = hits.mean(axis=0).tolist() if enough(len(hits), total) else [None] * len(RULES)
        return Accuracies(covered=len(hits), total=total, **dict(zip(RULES, means, strict=True)))

    overall = tally(right, len(benchmark.items))
    of_category = np.array([item[0] for item in covered], str)
    return AnalogiesScore(
        benchmark=benchmark.name,
        score=overall.accuracy,
        **dict(overall),
        categories=[
            CategoryAccuracies(category=name, **dict(tally(right[of_category == name], total)))
            for name, total in Counter(item[0] for item in benchmark.items).items()
            if name
        ],
        **spellings.absent(words),
    )


def _groups(questions: list[list[list[int]]]) -> Iterator[tuple[range, list[int]]]:
    """Split the questions into consecutive groups whose words fit in one table of cosines."""
    start, words = 0, set[int]()
    for number, question in enumerate(questions, 1):
        words.update(rows[0] for rows in question)
        if len(words) >= _TABLE_WORDS or number == len(questions):
            yield range(start, number), sorted(words)
            start, words = number, set()


def _answer(vectors: Vectors, questions: list[Any], candidates: int, run: Run) -> np.ndarray:
    """Each rule's answer to each question.

    We compute each word's cosines with all candidates once, so a question is just a sum of three
    rows. A matrix product for each question would cost `dim` times as much.
    """
    answers = np.full((len(questions), len(RULES)), -1)
    best = np.full(answers.shape, -np.inf, np.float32)
    for numbers, words in _groups(questions):
        place, units = {word: n for n, word in enumerate(words)}, vectors.units(words)
        for start in range(0, candidates, _TABLE_CANDIDATES):
            stop = min(start + _TABLE_CANDIDATES, candidates)
            table = np.ascontiguousarray(dense(units @ vectors.units(slice(start, stop)).T))
            empty = np.flatnonzero(vectors.lengths[start:stop] == 0)
            scores = np.empty((len(RULES), stop - start), np.float32)
            every_rule = np.arange(len(RULES))
            for n in numbers:
                a, b, c = (table[place[rows[0]]] for rows in questions[n])
                add, allowed, only_c, ignore_a, opposite = scores
                np.add(b, c, out=ignore_a)
                np.subtract(ignore_a, a, out=add)
                np.subtract(c, b, out=opposite)
                opposite += a
                allowed[:], only_c[:] = add, c
                asked = [
                    row - start for rows in questions[n] for row in rows if start <= row < stop
                ]
                spared = allowed[asked]
                scores[:, asked] = scores[:, empty] = -np.inf
                allowed[asked] = spared
                found = scores.argmax(axis=1)
                better = scores[every_rule, found] > best[n]
                answers[n, better] = start + found[better]
                best[n, better] = scores[every_rule, found][better]
                if n % 500 == 0:
                    done = start * len(numbers) + (stop - start) * (n - numbers.start)
                    run.report((numbers.start + done / candidates) / len(questions))
    return answers
