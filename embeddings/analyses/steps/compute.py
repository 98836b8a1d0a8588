"""Works out one step. All of it is plain numpy on a few words, so that it answers at once."""

from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np
from scipy.special import expit

from embeddings.analyses import analogies
from embeddings.analyses.steps import result as records
from embeddings.analyses.steps.result import MOST_IN_A_TABLE, StepsParams, StepsResult
from embeddings.core import limits, wording
from embeddings.core.documents import texts
from embeddings.core.errors import InputError
from embeddings.core.lessons import choosing, skipgram
from embeddings.core.lessons.pairs import Pairs, pmi
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.methods.counting import chances
from embeddings.core.questions.records import Use
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.text import passages
from embeddings.core.text.corpus import Corpus
from embeddings.core.words import lookup, wordlists

_USUAL_IN_A_TABLE, _DRAWN_CONTEXTS, _PASSAGES, _CURVE_POINTS = 6, 4, 5, 200
_SHORT_TEXT, _CHOOSING_WINDOW = 20_000, 2
_NGRAM_LENGTHS, _SEARCHED_WORDS = range(3, 7), 20_000


def check(subject: Subject, params: StepsParams) -> None:
    texts.require_passages(subject)
    if (corpus := texts.corpus_of(subject)).tokens > limits.STEPPED_TOKENS:
        raise InputError(
            f"The steps are for a text of up to {limits.STEPPED_TOKENS:,} tokens, and this has "
            f"{corpus.tokens:,}; choose a sub-corpus.",
            "corpus",
        )


def seconds(subject: Subject, params: StepsParams) -> float:
    return 2e-8 * subject.corpus.tokens if subject.corpus else 0.0


def _ids(corpus: Corpus, typed: str, field: str, min_count: int) -> list[int]:
    """A pattern stands for the commonest word that fits it."""
    ids = []
    for _, word in wordlists.parse(typed, lambda entry: "_".join(entry.split()) in corpus.index):
        spelt = word if word in corpus.index else "_".join(corpus.normalizer.tokens(word))
        if "*" in word:
            spelt = next(
                filter(lookup.fitting(corpus.normalizer.normalize(word)), corpus.words), ""
            )
        if (id := corpus.index.get(spelt)) is None:
            raise InputError(f"“{word[:60]}” is not in this text; choose another word.", field)
        if corpus.counts[id] < min_count:
            raise InputError(
                f"“{word[:60]}” occurs {wording.counted(int(corpus.counts[id]), 'time')}, which is "
                f"under the minimum count of {min_count}; choose another word, or lower that.",
                field,
            )
        ids.append(id)
    most = 1 if field in ("a", "b") else MOST_IN_A_TABLE
    if len(ids := list(dict.fromkeys(ids))) > most:
        raise InputError(f"Keep to {wording.counted(most, 'word')} here.", field)
    return ids


@dataclass(frozen=True)
class _Lesson:
    """The table that every step works on. It holds the cell of `a` and `b`."""

    pairs: Pairs
    params: StepsParams
    a: int
    b: int
    words: list[int]
    contexts: list[int]
    counts: np.ndarray

    @classmethod
    def of(cls, pairs: Pairs, params: StepsParams, min_count: int) -> "_Lesson":
        a, b, words, contexts = (
            _ids(pairs.corpus, getattr(params, field), field, min_count)
            for field in ("a", "b", "words", "contexts")
        )
        # The words are chosen with one window, so that they stay while the reader changes it.
        narrow = replace(pairs, window=_CHOOSING_WINDOW)
        a, b = a or words[:1], b or contexts[:1]
        if not (a or b):
            a, b = ([each] for each in choosing.striking_pair(pairs))
        a = a or choosing.associates(narrow, b, b, 2)[-1:]
        b = b or choosing.associates(narrow, a, a, 2)[-1:]
        if not contexts:
            alike = words or choosing.associates(narrow, b, a, 3)
            contexts = choosing.associates(narrow, alike, b, _USUAL_IN_A_TABLE)
        if not words:
            words = choosing.associates(narrow, contexts, a, _USUAL_IN_A_TABLE - 1)
            words = list(dict.fromkeys(words + choosing.stranger(narrow, words, contexts)))
        words, contexts = (
            each if own[0] in each else [*own, *each][:MOST_IN_A_TABLE]
            for own, each in ((a, words), (b, contexts))
        )
        return cls(pairs, params, a[0], b[0], words, contexts, pairs.rows(words)[:, contexts])

    def named(self, ids: list[int]) -> list[str]:
        return [self.pairs.corpus.words[id] for id in ids]

    @property
    def cell(self) -> tuple[int, int]:
        return self.words.index(self.a), self.contexts.index(self.b)

    @property
    def pmi(self) -> np.ndarray:
        expected = self.pairs.expected(self.words, self.params.alpha)[:, self.contexts]
        return pmi(self.counts, expected)

    @property
    def ppmi(self) -> np.ndarray:
        return np.asarray((self.pmi - np.log(self.params.shift)).clip(0))

    @property
    def other_row(self) -> int:
        """The fullest row besides that of `a`, for the steps that compare two words."""
        if len(self.words) < 2:
            raise InputError("This step compares two words; add another row.", "words")
        filled = np.count_nonzero(self.counts, axis=1)
        filled[self.cell[0]] = -1
        return int(filled.argmax())

    def quoted(self, position: int) -> Use:
        """The passage, with the window around `position` marked."""
        corpus = self.pairs.corpus
        start, stop = corpus.boundaries[corpus.document_at(position) + np.arange(2)].tolist()
        first = max(start, position - self.pairs.window)
        last = min(stop - 1, position + self.pairs.window)
        opening, closing = passages.quote(corpus, first, 70), passages.quote(corpus, last, 70)
        before_last = passages.between(corpus, first, last) if last > first else ""
        match = f"{before_last} {closing['match']}".strip()
        return Use.of(
            **opening | {"match": match, "after": closing["after"]}, length=last + 1 - first
        )


def _window(lesson: _Lesson) -> records.Windowed:
    corpus, reach = lesson.pairs.corpus, lesson.pairs.window
    found = replace(lesson.pairs, window=_CHOOSING_WINDOW).positions_of(lesson.a, lesson.b)
    found = (found if len(found) else passages.occurrences(corpus, lesson.a))[:50]
    ends = np.searchsorted(corpus.boundaries, found, side="right")
    room = np.minimum(found - corpus.boundaries[ends - 1], corpus.boundaries[ends] - 1 - found)
    position = int(found[room.clip(max=10).argmax()])
    passage = lesson.quoted(position)
    window = range(passage.position or 0, (passage.position or 0) + (passage.length or reach))
    met = {at - position: int(corpus.ids[at]) for at in window if at != position}
    pairs = [
        records.WindowPair(context=corpus.words[id], distance=distance)
        for distance, id in met.items()
        if id < lesson.pairs.size
    ]
    places = [id + 1 for id in lesson.words]
    return records.Windowed(passage=passage, pairs=pairs, rare=len(met) - len(pairs), places=places)


def _svd(lesson: _Lesson) -> records.Factored:
    left, values, right = np.linalg.svd(table := lesson.ppmi, full_matrices=False)
    rank, rows = min(lesson.params.rank, len(values)), left * values
    found = records.Factored(
        rank=rank, singular_values=values.tolist(), rebuilt=(rows[:, :rank] @ right[:rank]).tolist()
    )
    filled = np.flatnonzero(table.any(axis=1)).tolist()
    if strangers := [(i, j) for i, j in combinations(filled, 2) if not table[i] @ table[j]]:
        by_rank = [unit(rows[:, :d]) for d in range(1, len(values) + 1)]
        cosines = np.array([[each[i] @ each[j] for each in by_rank] for i, j in strangers])
        # At rank 1 any two words are alike, so the pair is chosen by the other ranks.
        best = int(cosines[:, 1:].sum(axis=1).argmax())
        found.strangers = lesson.named([lesson.words[row] for row in strangers[best]])
        found.cosines = cosines[best].tolist()
    return found


def _skipgram(lesson: _Lesson) -> records.Update:
    params, (row, column) = lesson.params, lesson.cell
    counts = lesson.counts[[row, lesson.other_row]]
    if not counts[0].any():
        raise InputError("The word has none of the table's contexts; choose others.", "contexts")
    # The followed context comes first, and then those that both words have most of.
    followed = column if counts[0, column] else int(counts[0].argmax())
    order = np.lexsort([-counts.sum(axis=0), -counts.min(axis=0)]).tolist()
    kept = [n for n in dict.fromkeys([followed, *order]) if counts[:, n].any()][:_DRAWN_CONTEXTS]
    table = tuple(map(tuple, counts[:, kept].tolist()))
    training, n = skipgram.train(table, params.negatives, params.alpha), params.update - 1
    words = lesson.named([lesson.a, lesson.words[lesson.other_row]])
    contexts = lesson.named([lesson.contexts[place] for place in kept])
    centre, targets = training.centres[n], training.targets[n]
    dots, after = (training.contexts[at, targets] @ training.words[at, centre] for at in (n, n + 1))
    shown = np.unique(np.linspace(0, n + 1, _CURVE_POINTS).astype(int))
    return records.Update(
        word=words[centre],
        rate=training.rates[n],
        scored=[
            records.Scored(
                context=contexts[target],
                is_true=place == 0,
                dot=dots[place],
                sigmoid=expit(dots[place]),
                loss=skipgram.losses(dots)[place],
                dot_after=after[place],
            )
            for place, target in enumerate(targets)
        ],
        gradient=skipgram.gradients(training.words[n, centre], training.contexts[n, targets])[
            0
        ].tolist(),
        vectors=[
            records.Arrow(word=name, is_context=names is contexts, before=before, after=later)
            for names, rows in ((words, training.words), (contexts, training.contexts))
            for name, before, later in zip(names, *rows[n : n + 2].tolist(), strict=True)
        ],
        followed=[words[0], contexts[0]],
        optimum=training.optimum[0, 0],
        updates=shown.tolist(),
        dots=(training.words[shown, 0] * training.contexts[shown, 0]).sum(axis=1).tolist(),
    )


def ngrams_of(word: str) -> list[str]:
    marked = f"<{word}>"
    return [marked[at : at + n] for n in _NGRAM_LENGTHS for at in range(len(marked) - n + 1)]


def _glove(lesson: _Lesson) -> records.Weighed:
    rows, corpus = [lesson.cell[0], lesson.other_row], lesson.pairs.corpus
    totals = lesson.pairs.totals[[lesson.words[row] for row in rows]]
    own, other = lesson.counts[rows] / totals.clip(1)[:, None]
    ratios = [
        records.Ratio(
            context=context,
            count=(count := lesson.counts[rows[0], n]),
            chance=own[n],
            other_chance=other[n],
            ratio=own[n] / other[n] if other[n] else None,
            weight=lesson.params.glove_weight(count),
        )
        for n, context in enumerate(lesson.named(lesson.contexts))
    ]
    word, ngrams = corpus.words[lesson.a], []
    others = [f"<{each}>" for each in corpus.words[:_SEARCHED_WORDS] if each != word]
    for ngram in ngrams_of(word[:20]):
        sharing = [each[1:-1] for each in others if ngram in each]
        ngrams.append(records.Ngram(ngram=ngram, shared_by=len(sharing), examples=sharing[:4]))
    return records.Weighed(other=corpus.words[lesson.words[rows[1]]], ratios=ratios, ngrams=ngrams)


def _cosine(subject: Subject, lesson: _Lesson, result: StepsResult) -> records.Angled | None:
    """This step uses the set's own vectors."""
    (first, second), result.missing = lookup.find_each(subject.vectors, result.a, result.b)
    if not (first and second):
        return None
    third = lesson.params.c or lesson.named([lesson.words[lesson.other_row]])[0]
    question = analogies.AnalogiesParams(a=result.a, b=result.b, c=third)
    analogy = analogies.compute(subject, question, Run())
    result.missing = analogy.missing
    return records.Angled(
        dot=first.vector @ second.vector,
        lengths=np.linalg.norm([first.vector, second.vector], axis=1).tolist(),
        cosine=first.unit @ second.unit,
        third=third,
        analogy=analogy,
    )


def compute(subject: Subject, params: StepsParams, run: Run) -> StepsResult:
    corpus = texts.corpus_of(subject)
    min_count = params.min_count or (5 if corpus.tokens >= _SHORT_TEXT else 1)
    pairs = Pairs(corpus, params.window, corpus.vocabulary_size(min_count))
    if pairs.size < 2 or not pairs.totals.any():
        raise InputError(
            "No two words of this text stand near each other; lower the minimum count.",
            "min_count",
        )
    lesson = _Lesson.of(pairs, params, min_count)
    count = int(lesson.counts[lesson.cell])
    result = StepsResult(
        a=corpus.words[lesson.a],
        b=corpus.words[lesson.b],
        vocabulary=pairs.size,
        min_count=min_count,
        count=count,
        pairs_of_a=pairs.totals[lesson.a],
        pairs_of_b=pairs.totals[lesson.b],
        pairs=pairs.totals.sum(),
        chance_of_b=chances.smoothed(pairs.totals, params.alpha)[lesson.b],
        pmi=lesson.pmi[lesson.cell] if count else None,
        ppmi=lesson.ppmi[lesson.cell],
        table=records.Grid(
            words=lesson.named(lesson.words),
            contexts=lesson.named(lesson.contexts),
            counts=lesson.counts.tolist(),
            ppmi=lesson.ppmi.tolist(),
        ),
    )
    match params.step:
        case "window":
            result.window = _window(lesson)
        case "counts":
            found = passages.spread(pairs.positions_of(lesson.a, lesson.b), _PASSAGES)
            result.passages = list(map(lesson.quoted, found.tolist()))
        case "svd":
            result.svd = _svd(lesson)
        case "skipgram":
            result.skipgram = _skipgram(lesson)
        case "glove":
            result.glove = _glove(lesson)
        case "cosine":
            result.cosine = _cosine(subject, lesson, result)
    return result
