"""Scores every document, and compares the scores with ratings and between groups."""

import math

import numpy as np

from embeddings.analyses.scores.result import (
    Bin,
    ByGroup,
    ScoredPassage,
    ScoresParams,
    ScoresResult,
)
from embeddings.analyses.shared.texts import ModelReading
from embeddings.analyses.studies import group_means
from embeddings.core import pretrained
from embeddings.core.concepts import axes, ratings
from embeddings.core.concepts.documents import ByModel, ByWordVectors, Scoring
from embeddings.core.documents import texts
from embeddings.core.errors import InputError
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics.cells import sums_by
from embeddings.core.studies import design
from embeddings.core.text import passages
from embeddings.core.text.corpus import Corpus

_AT_EACH_END, _DRIVERS, _SHOWN_CHARACTERS, _BINS = 5, 4, 600, 40
# Each control axis has this many words in a pole, from a pool of the text's common words.
_CONTROLS, _CONTROL_SEEDS, _CONTROL_POOL = 40, 7, 200
_MOST_RATED = 20_000


def _ratings(corpus: Corpus, name: str) -> np.ndarray:
    column = corpus.metadata_to_count_by.column(name, "ratings")
    if column.kind != "number":
        raise InputError(
            f"“{column.name}” is not a column of numbers; choose one that holds ratings.", "ratings"
        )
    ratings.check_variety(column.numbers[~column.missing], "ratings")
    return column.numbers


def check(subject: Subject, params: ScoresParams) -> None:
    if not params.concept.has_seeds:
        return
    texts.check_encoder(subject, params.model)
    (axes.Typed if params.model else axes.Axis).of(subject.vectors, params.concept, "")
    corpus = texts.corpus_of(subject)
    group_means.check(corpus, params)
    if params.ratings:
        _ratings(corpus, params.ratings)
        design.Units.of(corpus.metadata_to_count_by, params.unit, [params.ratings])


def seconds_if_cached(subject: Subject, params: ScoresParams) -> float:
    """Fitting to ratings takes as long each time, and so is left to a job."""
    return math.inf if params.ratings else 3 * texts.seconds_if_cached(subject, params.model)


def _checked(scoring: Scoring, params: ScoresParams) -> tuple[ratings.Checked, np.ndarray]:
    """Also returns the numbers of the rated documents."""
    if not params.ratings:
        return ratings.Checked(ratings.Check()), np.arange(0)
    corpus = scoring.texts.corpus
    given = _ratings(corpus, params.ratings)
    rated = passages.spread(np.flatnonzero(~np.isnan(given) & scoring.has_score), _MOST_RATED)
    if not len(rated):
        return ratings.Checked(ratings.Check()), rated
    units = design.units_of(corpus, params.unit, [params.ratings])
    numbered = ratings.numbered_units(units.of_uses(rated))
    found = ratings.checked(scoring.documents(rated), scoring.axis, given[rated], numbered)
    if found.check.agreements:
        counted = scoring.by_counting()[rated]
        found.check.agreements.append(
            ratings.agreement(ratings.COUNTED, counted, given[rated], numbered)
        )
    return found, rated


def _control_axes(scoring: Scoring) -> np.ndarray:
    """Any axis differs between periods or authors, since all of their language does. These axes,
    whose seeds are drawn at random, show by how much."""
    size, rng = min(scoring.texts.counts.shape[1], axes.COMMON_WORDS), np.random.default_rng(0)
    # Drawing evenly over the logarithm of the rank gives words as common as people's seeds are.
    ranks = np.geomspace(min(100, size / 10 + 1), size, _CONTROL_POOL).astype(int) - 1
    pool = scoring.words(np.unique(ranks))
    pool = pool[pool.any(axis=1)] / np.linalg.norm(pool[pool.any(axis=1)], axis=1, keepdims=True)
    signs = np.zeros((_CONTROLS, len(pool)), np.float32)
    each = min(_CONTROL_SEEDS, len(pool) // 2)
    signs[:, :each], signs[:, each : 2 * each] = 1, -1
    return np.asarray(rng.permuted(signs, axis=1) @ pool)


def _shares_between(groups: np.ndarray, scores: np.ndarray) -> np.ndarray:
    """For each column of scores, the share of its variance that lies between the groups."""
    centred, sizes = scores - scores.mean(axis=0), np.bincount(groups)
    between = (sums_by(groups, centred, len(sizes)) ** 2 / sizes.clip(1)[:, None]).sum(axis=0)
    return np.asarray(between / np.einsum("ij,ij->j", centred, centred).clip(1e-30))


def _by_group(
    grouping: design.Grouping, units: design.Units, scores: np.ndarray, controls: np.ndarray
) -> ByGroup | None:
    groups = group_means.Groups(grouping, units, ~np.isnan(scores))
    if not len(kept := groups.kept):
        return None
    codes, (means, p_value) = groups.codes, groups.means(scores)
    share = _shares_between(codes, scores[kept, None])[0]
    return ByGroup(
        **dict(groups.described),
        groups=means,
        p_value=p_value,
        share=share,
        controls=controls.shape[1],
        controls_as_large=np.sum(_shares_between(codes, controls[kept]) >= share),
    )


class _Ends:
    """The passages at each end of the axis."""

    def __init__(self, scoring: Scoring, fit: ratings.Fit | None) -> None:
        self.scoring, self.fit = scoring, fit
        self.weights = fit.weights(scoring.axis) if fit else scoring.axis
        self.offset = fit.offset if fit else 0.0

    def _described(self, number: int, sign: int, resampled: np.ndarray | None) -> ScoredPassage:
        scoring, counts = self.scoring, self.scoring.texts.counts[[number]]
        pushes = sign * np.sqrt(counts.data) * (scoring.words(counts.indices) @ self.weights)
        strongest = [n for n in np.argsort(-pushes)[:_DRIVERS] if pushes[n] > pushes.max() / 4]
        row = scoring.passages(np.array([number]))[0]
        passage = ScoredPassage.of(
            **scoring.texts.described(number, _SHOWN_CHARACTERS),
            score=self.offset + row @ self.weights,
            drivers=[scoring.texts.corpus.words[counts.indices[n]] for n in strongest],
        )
        if resampled is not None:
            ends = np.percentile(self.offset + resampled @ row, [2.5, 97.5])
            passage.low, passage.high = ends.tolist()
        return passage

    def at(self, sign: int, scores: np.ndarray, is_selected: np.ndarray) -> list[ScoredPassage]:
        """A passage of a word or two is extreme by chance, so the shortest fifth is passed over, as
        is a copy of one that is shown."""
        known = self.scoring.known_tokens
        numbers = np.flatnonzero(is_selected[self.scoring.texts.documents] & (known > 0))
        numbers = numbers[known[numbers] >= np.quantile(known[numbers], 0.2, method="lower")]
        firsts = np.unique(-sign * scores[numbers].round(5), return_index=True)[1]
        resampled = self.scoring.poles.resampled_axes()
        if resampled is not None:
            # Ratings of words have moved the axis, and move each sample of it alike.
            resampled += self.scoring.axis - self.scoring.poles.axis
            resampled = self.fit.weights(resampled) if self.fit else resampled
        chosen = numbers[firsts[: min(_AT_EACH_END, -(-len(firsts) // 2))]]
        return [self._described(number, sign, resampled) for number in chosen.tolist()]


def _scoring(subject: Subject, params: ScoresParams, run: Run) -> Scoring:
    documents = texts.Texts(subject, run)
    if not params.model:
        return ByWordVectors(documents, params.concept)
    source = pretrained.source_of(params.model, subject.models.sentence)
    return ByModel(documents, params.concept, source)


def compute(subject: Subject, params: ScoresParams, run: Run) -> ScoresResult:
    if not params.concept.has_seeds:
        return ScoresResult()
    scoring, corpus = _scoring(subject, params, run), texts.corpus_of(subject)
    run.begin("Scoring")
    is_selected = design.selected(corpus, params.where)
    grouping = group_means.grouping_for(corpus, params)
    if not (is_shown := is_selected & scoring.has_score).any():
        raise InputError(
            "No document has a word that these vectors know; choose vectors for its language.",
            "corpus",
        )
    checked, rated = _checked(scoring, params)
    ends = _Ends(scoring, checked.fit)
    directions = np.vstack([ends.weights, *(_control_axes(scoring) if grouping else ())])
    by_passage = scoring.along(directions)
    by_document = scoring.of_documents(by_passage)
    scores = np.where(scoring.has_score, ends.offset + by_document[:, 0].astype(float), np.nan)
    if checked.predictions is not None:
        # A fit is closer to the ratings that it has seen, which would set those documents apart.
        scores[rated] = checked.predictions
    counts, edges = np.histogram(scores[is_shown], min(_BINS, 1 + int(is_shown.sum() ** 0.5)))
    result = ScoresResult(
        concept=scoring.seeds,
        documents=is_shown.sum(),
        unscored=is_selected.sum() - is_shown.sum(),
        mean=scores[is_shown].mean(),
        deviation=scores[is_shown].std(),
        distribution=[
            Bin(start=edges[n], stop=edges[n + 1], documents=count)
            for n, count in enumerate(counts)
        ],
        check=checked.check,
        reading=ModelReading(**scoring.encoded.reading) if isinstance(scoring, ByModel) else None,
        missing=scoring.missing,
    )
    # Each document's scores on many axes would give away its words, so they go with the passages.
    if corpus.has_text:
        result.scores = [None if math.isnan(each) else each for each in scores.round(6).tolist()]
        result.highest = ends.at(1, by_passage[:, 0], is_selected)
        result.lowest = ends.at(-1, by_passage[:, 0], is_selected)
    if grouping:
        units = design.units_for(corpus, params, grouping)
        result.by_group = _by_group(grouping, units, scores, by_document[:, 1:])
    return result
