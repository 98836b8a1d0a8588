"""Follows a word through the periods."""

import numpy as np

from embeddings.analyses.timeline.result import (
    Frequency,
    PathStop,
    PathWord,
    Period,
    Series,
    TimelineParams,
    TimelineResult,
    TurningPoint,
    WordPath,
)
from embeddings.core.documents.texts import corpus_of
from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.studies import bands, design, frequency, sample
from embeddings.core.studies.controls import LEVEL, on_one_thread
from embeddings.core.studies.design import Grouping
from embeddings.core.studies.followed import Followed
from embeddings.core.studies.sample import Sample
from embeddings.core.text.corpus import Corpus
from embeddings.core.words import lookup

_MOST_SERIES = 8
_MAPPED_NEIGHBORS, _MOST_MAPPED = 3, 40
# The words that mark each side of a turning point are picked from among its nearest.
_SIDE_WORDS, _AMONG_NEAREST = 5, 15


def _ordered_column(corpus: Corpus, params: TimelineParams) -> str:
    by = params.by or design.default_date(corpus)
    if corpus.metadata_to_count_by.column(by, "by").kind == "category":
        raise InputError(f"“{by}” holds no dates or numbers; choose another, or use Groups.", "by")
    return by


def _split(corpus: Corpus, params: TimelineParams) -> Grouping | None:
    if not params.split:
        return None
    return Grouping.of(corpus, params.split, "", params.where, _MOST_SERIES, "split")


def check(subject: Subject, params: TimelineParams) -> None:
    if params.word or subject.corpus:
        corpus = corpus_of(subject)
        sample.check(subject, params, params.word, _ordered_column(corpus, params))
        _split(corpus, params)
        Followed.of(subject.vectors, params)


def _turning_point(found: Sample, periods: Grouping) -> TurningPoint | None:
    if not found.contrast or found.test.share is None:
        return None
    later, space = found.groups >= (first := found.contrast.clearest_cut()), found.space
    if later.all() or not later.any():
        return None
    before, after = (space.cosines(found.adjusted[side].mean(axis=0)) for side in (~later, later))

    def gained(ours: np.ndarray, theirs: np.ndarray) -> list[str]:
        nearest = sorted(found.nearest(ours, _AMONG_NEAREST), key=lambda n: theirs[n] - ours[n])
        return [space.word_at(n) for n in nearest[:_SIDE_WORDS] if ours[n] > theirs[n]]

    return TurningPoint(
        label=periods.labels[first],
        before=gained(before, after),
        after=gained(after, before),
        p_value=found.test.p_value,
        smallest_p=found.test.smallest_p,
    )


def _frequency(found: Sample) -> Frequency | None:
    texts = frequency.Texts.of(found.space.corpus, found.comparison)
    if not texts.has_halves:
        return None
    counts = texts.counts_of_uses(found.everywhere)
    (trend,), burst = texts.trends(counts), texts.burst(counts)
    return Frequency.of(
        **dict(trend) | ({"trend": ""} if trend.p_value > LEVEL else {}),
        first_period=texts.first_periods(counts)[0],
        later_from=texts.middle,
        burst=burst if burst and burst.p_value <= LEVEL else None,
        in_one_text=counts.max() / counts.sum(),
    )


def _path(found: Sample, periods: list[Period]) -> WordPath:
    """The periods and their nearest words, on the plane in which the periods differ most."""
    if len(shown := {n: period for n, period in enumerate(periods) if period.enough}) < 3:
        return WordPath()
    space = found.space
    means = unit(np.array([found.adjusted[found.groups == n].mean(axis=0) for n in shown]))
    # Periods with few uses are mostly noise, so they have less say in the plane.
    weights = np.sqrt([period.instances for period in shown.values()])
    centre = weights @ means / weights.sum()
    plane = np.linalg.svd((means - centre) * weights[:, None], full_matrices=False)[2][:2]
    plane = np.vstack([plane, np.zeros_like(plane)])[:2]
    plane[0] *= np.sign((means[-1] - means[0]) @ plane[0]) or 1
    nearest = [found.nearest(space.cosines(mean), _MAPPED_NEIGHBORS) for mean in means]
    by_rank = (place for rank in zip(*nearest, strict=True) for place in rank)
    places = list(dict.fromkeys(by_rank))[:_MOST_MAPPED]
    stops, words = (
        ((each - centre) @ plane.T).round(4) for each in (means, unit(space.rows[places]))
    )
    return WordPath(
        periods=[
            PathStop(label=period.label, where=period.where, x=x, y=y)
            for period, (x, y) in zip(shown.values(), stops, strict=True)
        ],
        words=[
            PathWord(word=space.word_at(place), x=x, y=y)
            for place, (x, y) in zip(places, words, strict=True)
        ],
    )


@on_one_thread
def compute(subject: Subject, params: TimelineParams, run: Run) -> TimelineResult:
    if not params.word:
        return TimelineResult()
    corpus = subject.require_corpus()
    grouping = design.grouping_for(corpus, params, _ordered_column(corpus, params))
    found, split = Sample.by(grouping, subject, params.word, params, run), _split(corpus, params)
    space, size, turn = found.space, len(grouping.labels), _turning_point(found, grouping)
    chosen = Followed.of(subject.vectors, params)
    targets = chosen.targets(space)
    if not (params.words or params.axis) and turn:
        # With no words of the user's own, the chart follows those that mark the change.
        marking = lookup.find_each(subject.vectors, *turn.before[:2], *turn.after[:2])[0]
        targets = {each.word: space.target(each) for each in marking if each}
    usual = bands.of_cosines(found, targets, size)
    usual_rates = bands.of_frequency(found, size)

    def periods_in(within: np.ndarray, condition: str = "") -> list[Period]:
        codes = np.where(within, found.comparison.groups, -1)
        tokens = np.bincount(codes + 1, corpus.sizes, size + 1)[1:]
        counts = np.bincount(codes[found.everywhere.documents] + 1, minlength=size + 1)[1:]
        return [
            Period(
                label=grouping.labels[n],
                where="; ".join(filter(None, [grouping.conditions[n], condition])),
                tokens=int(tokens[n]),
                per_million=1e6 * counts[n] / tokens[n] if tokens[n] else None,
                **dict(usual_rates[n]),
                **dict(
                    found.summary(codes[found.uses.documents] == n, targets, usual[n], params.top)
                ),
            )
            for n in range(size)
        ]

    periods, series = periods_in(found.comparison.kept), []
    if split:
        series = [
            Series(
                value=split.labels[n],
                periods=periods_in(split.of_document == n, split.conditions[n]),
            )
            for n in np.flatnonzero(split.tokens).tolist()
        ]
    own = {
        "smaller_groups": split.smaller_groups if split else 0,
        "missing": chosen.missing,
    }
    return TimelineResult.of(
        **found.tested_facts(grouping) | own,
        periods=periods,
        series=series,
        followed=list(targets),
        chosen_by_firth=not (params.words or params.axis),
        turning_point=turn,
        path=_path(found, periods),
        frequency=_frequency(found),
    )
