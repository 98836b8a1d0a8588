"""Fits each column of a regression with the others held constant."""

from dataclasses import dataclass, replace

import numpy as np

from embeddings.analyses.regression.result import (
    ColumnTest,
    Effect,
    RegressionParams,
    RegressionResult,
)
from embeddings.analyses.studies import verdicts
from embeddings.core import limits, wording
from embeddings.core.documents.texts import corpus_of
from embeddings.core.errors import InputError
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics import clustered
from embeddings.core.statistics.cells import basis_of, without
from embeddings.core.studies import design, uses
from embeddings.core.studies.comparison import Comparison, as_numbers
from embeddings.core.studies.controls import on_one_thread
from embeddings.core.studies.design import Grouping
from embeddings.core.studies.records import Tested
from embeddings.core.studies.sample import Sample
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.metadata import dates, periods
from embeddings.core.text.metadata.columns import Column
from embeddings.core.text.metadata.conditions import quoted

_DAYS_A_DECADE = 3652.425
_SIDE_WORDS = 5
# Shares of a column's variation that the other columns explain. Above the first it is hard to tell
# from them, and above the second it says the same thing.
_OVERLAPPING, _THE_SAME = 0.9, 0.99


@dataclass(frozen=True)
class Term:
    """An effect that is still to be estimated."""

    effect: Effect
    # For each use.
    values: np.ndarray
    # For groups, their numbers, the baseline first.
    pair: tuple[int, int] | None = None


def _columns(corpus: Corpus, params: RegressionParams) -> list[Column]:
    metadata = corpus.metadata_to_count_by
    by = params.by or design.only_column(corpus)
    names = [by] if metadata.find(by) else filter(None, map(str.strip, by.split(",")))
    columns = list({(found := metadata.column(name, "by")).name: found for name in names}.values())
    if not columns:
        raise InputError(f"Choose the columns to fit, from {wording.listed(list(metadata))}.", "by")
    if params.period and all(column.kind != "date" for column in columns):
        raise InputError("A period needs a column of dates; choose that column too.", "period")
    return columns


def _grouping(corpus: Corpus, column: Column, params: RegressionParams) -> Grouping:
    period = params.period if column.kind == "date" else ""
    return Grouping.of(corpus, column.name, period, params.where, limits.REGRESSION_TERMS)


def check(subject: Subject, params: RegressionParams) -> None:
    if params.word:
        corpus = corpus_of(subject)
        groupings = [_grouping(corpus, column, params) for column in _columns(corpus, params)]
        design.units_for(corpus, params, *groupings)
        uses.check(subject, params.word)
    elif subject.corpus:
        design.default_group(subject.corpus)


def _line(column: Column, documents: np.ndarray, where: str) -> Term:
    values, is_date = column.values[documents], column.kind == "date"
    numbers = as_numbers(column)[documents] / (_DAYS_A_DECADE if is_date else 1)
    middle = min(np.sort(values)[(len(values) - 1) // 2], np.unique(values)[-2])
    if is_date:
        # The latest of the dates that begin on that day, so that a year is not cut in two.
        last = column.last_days[documents][values == middle].max()
        middle = dates.as_typed(dates.Period(dates.Day.at(middle), dates.Day.at(last)))
    name = quoted(column.name)
    shared = f"{where}; " if where else ""
    above, below = (f"{shared}{name} {sign} {middle}" for sign in (">", "<="))
    per = "decade" if is_date else "unit"
    effect = Effect(column=column.name, per=per, where=above, against_where=below)
    return Term(effect, numbers - numbers.mean())


def _terms(grouping: Grouping, documents: np.ndarray, where: str) -> list[Term]:
    codes, column = grouping.of_document[documents], grouping.column
    assert column
    if len(distinct := np.unique(codes).tolist()) < 2:
        raise InputError(
            f"“{column.name}” has only one value where this word occurs; leave it out.", "by"
        )
    if grouping.is_ordered and not periods.is_before_and_after(column, grouping.period):
        return [_line(column, documents, where)]
    # The commonest of several values is the baseline, since it is the one that is known best.
    if len(distinct) > 2:
        distinct.sort(key=lambda code: -np.sum(codes == code))
    base, labels, wheres = distinct[0], grouping.labels, grouping.conditions
    return [
        Term(
            Effect(
                column=column.name,
                value=labels[code],
                against=labels[base],
                where=wheres[code],
                against_where=wheres[base],
            ),
            (codes == code).astype(float),
            (base, code),
        )
        for code in distinct[1:]
    ]


def _explained(own: list[Term], others: list[Term]) -> float:
    """The share of the variation in some terms that other terms explain."""
    values = np.array([term.values - term.values.mean() for term in own])
    held = basis_of(np.column_stack([np.ones(values.shape[1]), *(each.values for each in others)]))
    return 1 - float(np.sum(without(held, values) ** 2) / np.sum(values**2))


def _check_separable(terms: dict[str, list[Term]]) -> None:
    for name, own in terms.items():
        others = {other: each for other, each in terms.items() if other != name}
        if _explained(own, [term for each in others.values() for term in each]) > _THE_SAME:
            twins = [other for other, each in others.items() if _explained(own, each) > _THE_SAME]
            raise InputError(
                f"{wording.listed([name, *(twins[:1] or others)])} cannot be told apart here, "
                "since they say the same thing; leave one of them out.",
                "by",
            )


def _effect(found: Sample, term: Term, siblings: list[Term]) -> Effect:
    """`siblings` are the other terms of the same column. If there are any, this one gets its own
    test, against the baseline."""
    test: Tested = found.test
    if term.pair and siblings:
        test = replace(found, comparison=found.comparison.between(*term.pair)).test
    held = [
        found.comparison.held_columns(found.uses.documents),
        *(each.values for each in siblings),
    ]
    basis = basis_of(np.column_stack(held))
    left = without(basis, term.values).var() / term.values.var()
    effect = term.effect.model_copy(update={"overlaps": bool(left < 1 - _OVERLAPPING)})
    if test.smallest_p == 1 or left < 1e-9:
        return effect
    rows = found.without_drift(found.uses, found.vectors).astype(float)
    fit = clustered.Regression(np.column_stack([term.values, basis.T]), rows, found.units)
    size = fit.effect(0, as_independent=found.comparison.units.of_document is None)
    along = found.space.cosines(size.coefficients)
    effect.towards, effect.away = (
        [found.space.word_at(n) for n in found.nearest(side, _SIDE_WORDS)]
        for side in (along, -along)
    )
    effect.squared_norm = float(size.coefficients @ size.coefficients)
    effect.debiased, effect.low, effect.high = size.debiased, size.low, size.high
    effect.p_value, effect.smallest_p = test.p_value, test.smallest_p
    effect.share, effect.usual_limit = test.share, test.usual_limit
    return effect


@on_one_thread
def compute(subject: Subject, params: RegressionParams, run: Run) -> RegressionResult:
    if not params.word:
        return RegressionResult()
    corpus = subject.require_corpus()
    columns = _columns(corpus, params)
    groupings = [_grouping(corpus, column, params) for column in columns]
    units = design.units_for(corpus, params, *groupings)
    within = np.logical_and.reduce([grouping.of_document >= 0 for grouping in groupings])
    as_one_group = Comparison.of_one_group(within, units)
    found = Sample.of(subject, params.word, params.window, as_one_group, run)
    terms = {each.by: _terms(each, found.uses.documents, params.where) for each in groupings}
    if found.facts.units < (count := sum(map(len, terms.values()))) + 2:
        raise InputError(
            f"{wording.counted(count, 'effect')} cannot be estimated from "
            f"{verdicts.basis(found.facts)}; choose fewer columns, or a commoner word.",
            "by",
        )
    _check_separable(terms)
    run.begin("Testing")
    tests, effects = [], []
    for grouping in groupings:
        others = [column for column in columns if column.name != grouping.by]
        comparison = Comparison.of(corpus, grouping, units, params, others, within)
        sample, own = replace(found, comparison=comparison), terms[grouping.by]
        effects += [_effect(sample, term, [t for t in own if t is not term]) for term in own]
        described = dict(sample.test) | dict(comparison.described(grouping))
        tests.append(ColumnTest(**described, tied_to=comparison.tied_to))
        run.report(len(tests) / len(groupings))
    is_blank = np.logical_or.reduce([grouping.is_blank for grouping in groupings])
    facts = dict(found.facts) | {"without_value": found.count_in(is_blank)}
    return RegressionResult.of(**facts, columns=list(terms), tests=tests, terms=effects)
