"""Which of several columns go with a word's contexts, when the others are held constant?
(Rodriguez, Spirling and Stewart 2023; Green et al. 2025)"""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np

from embeddings.core import limits, wording
from embeddings.core.documents.texts import corpus_of
from embeddings.core.errors import InputError
from embeddings.core.params import param
from embeddings.core.questions.analysis import Analysis, Data, Row
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics import clustered
from embeddings.core.statistics.cells import basis_of, without
from embeddings.core.studies import design, sample, uses, verdicts
from embeddings.core.studies.comparison import Comparison, as_numbers
from embeddings.core.studies.controls import LEVEL, on_one_thread
from embeddings.core.studies.design import Grouping
from embeddings.core.studies.sample import Sample
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.metadata import periods
from embeddings.core.text.metadata.columns import Column
from embeddings.core.text.metadata.conditions import quoted

_DAYS_A_DECADE = 3652.425
_SIDE_WORDS = 5
# Shares of a column's variation that the other columns explain. Above the first it is hard to tell
# from them, and above the second it says the same thing.
_OVERLAPPING, _THE_SAME = 0.9, 0.99


class RegressionParams(design.StudyParams, design.OfWord):
    by: str = param("", "Columns", "Several, with commas.", several=True, max_length=1000)


@dataclass(frozen=True)
class Term:
    """One effect: a column of dates or numbers as a line, or one group against another."""

    column: str
    # For each use.
    values: np.ndarray
    # For groups, their numbers, the baseline first, and their labels.
    pair: tuple[int, int] | None = None
    value: str = ""
    against: str = ""
    # The conditions that select the documents on each side. They are blank without the text.
    where: str = ""
    against_where: str = ""
    per: str = ""

    @property
    def name(self) -> str:
        return f"{self.column} = {self.value}" if self.value else self.column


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
        names = [_grouping(corpus, column, params).by for column in _columns(corpus, params)]
        design.Units.of(corpus.metadata_to_count_by, params.unit, names)
        uses.check(subject, params.word)
    elif subject.corpus:
        design.default_group(subject.corpus)


def _line(column: Column, documents: np.ndarray, where: str, has_text: bool) -> Term:
    values, is_date = column.values[documents], column.kind == "date"
    numbers = as_numbers(column)[documents] / (_DAYS_A_DECADE if is_date else 1)
    term = Term(column.name, numbers - numbers.mean(), per="decade" if is_date else "unit")
    if not has_text:
        return term
    middle = min(np.sort(values)[(len(values) - 1) // 2], np.unique(values)[-2])
    name, middle = quoted(column.name), str(middle)[:4] if column.doubtful_date else middle
    shared = f"{where}; " if where else ""
    above, below = (f"{shared}{name} {sign} {middle}" for sign in (">", "<="))
    return replace(term, where=above, against_where=below)


def _terms(grouping: Grouping, documents: np.ndarray, where: str, has_text: bool) -> list[Term]:
    codes, column = grouping.of_document[documents], grouping.column
    assert column
    if len(distinct := np.unique(codes).tolist()) < 2:
        raise InputError(
            f"“{column.name}” has only one value where this word occurs; leave it out.", "by"
        )
    if grouping.is_ordered and not periods.is_before_and_after(column, grouping.period):
        return [_line(column, documents, where, has_text)]
    # The commonest of several values is the baseline, since it is the one that is known best.
    if len(distinct) > 2:
        distinct.sort(key=lambda code: -np.sum(codes == code))
    base, labels, wheres = distinct[0], grouping.labels, grouping.conditions
    return [
        Term(
            column.name,
            (codes == code).astype(float),
            (base, code),
            labels[code],
            labels[base],
            wheres[code],
            wheres[base],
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


def _effect(found: Sample, term: Term, siblings: list[Term], test: Row) -> Row:
    """`siblings` are the other terms of the same column."""
    documents = found.uses.documents
    held = np.column_stack(
        [found.comparison.held_columns(documents), *(t.values for t in siblings)]
    )
    values = without(basis := basis_of(held), term.values)
    row = {key: getattr(term, key) for key in ("name", "column", "against", "per")}
    row |= {"where": term.where, "against_where": term.against_where}
    row |= {"overlaps": bool(values.var() < (1 - _OVERLAPPING) * term.values.var())}
    if test["smallest_p"] == 1 or values.var() < 1e-9 * term.values.var():
        blanks = dict.fromkeys([*test, "squared_norm", "debiased", "low", "high"])
        return row | blanks | {"towards": [], "away": []}
    rows = found.without_drift(found.uses, found.vectors).astype(float)
    fit = clustered.Regression(np.column_stack([term.values, basis.T]), rows, found.units)
    effect = fit.effect(0, as_independent=found.comparison.units.of_document is None)
    along = found.space.cosines(effect.coefficients)
    return (
        row
        | test
        | {"squared_norm": float(effect.coefficients @ effect.coefficients)}
        | {"debiased": effect.debiased, "low": effect.low, "high": effect.high}
        | {
            side: [found.space.word_at(n) for n in found.nearest(sign * along, _SIDE_WORDS)]
            for side, sign in (("towards", 1), ("away", -1))
        }
    )


def _effects(found: Sample, terms: list[Term], test: Row) -> list[Row]:
    """`test` is the whole column's. Each of several values gets its own, against the baseline."""
    rows = []
    for term in terms:
        own = test
        if term.pair and len(terms) > 1:
            own = replace(found, comparison=found.comparison.between(*term.pair)).test()
        rows.append(_effect(found, term, [each for each in terms if each is not term], own))
    return rows


def _answer(test: Row) -> str:
    name = test["column"]
    if test["tied_to"]:
        return f"{name} cannot be told from {test['tied_to']}"
    if test["smallest_p"] > LEVEL:
        return f"there are too few texts to test {name}{verdicts.floor_text(test['smallest_p'])}"
    if test["p_value"] > LEVEL:
        return f"there is no evidence that they vary with {name} ({verdicts.p_text(test)})"
    return f"they vary with {name} ({verdicts.p_text(test)})"


def _sentence(data: Data) -> str:
    tests = sorted(data["tests"], key=lambda test: test["p_value"])
    against = ", judged against those of words of like frequency"
    sentence = (
        f"For the contexts of “{data['word']}” in {verdicts.basis(data)}"
        f"{against if any(test['controls'] for test in tests) else ''}: "
        f"{'; '.join(map(_answer, tests))}."
    )
    if len(tests) > 1:
        sentence += " Each column was judged with the others held constant."
    if held := [test for test in tests if test["held_within"]]:
        names = wording.joined([test["column"] for test in held])
        sentence += f" {verdicts.held_text(held[0], f'The values of {names}')}"
    return sentence


@on_one_thread
def compute(subject: Subject, params: RegressionParams, run: Run) -> Data:
    if not params.word:
        return {"terms": []}
    corpus = subject.require_corpus()
    columns = _columns(corpus, params)
    groupings = [_grouping(corpus, column, params) for column in columns]
    names = [column.name for column in columns]
    units = design.Units.of(corpus.metadata_to_count_by, params.unit, names)
    within = np.logical_and.reduce([grouping.of_document >= 0 for grouping in groupings])
    as_one_group = Comparison(np.where(within & units.has_one, 0, -1), False, units)
    found = Sample.of(subject, params.word, params.window, as_one_group, run)
    terms = {
        each.by: _terms(each, found.uses.documents, params.where, corpus.has_text)
        for each in groupings
    }
    if found.facts["units"] < (count := sum(map(len, terms.values()))) + 2:
        raise InputError(
            f"{wording.counted(count, 'effect')} cannot be estimated from "
            f"{verdicts.basis(found.facts)}; choose fewer columns, or a commoner word.",
            "by",
        )
    _check_separable(terms)
    run.begin("Testing")
    tests, rows = [], []
    for grouping in groupings:
        others = [column for column in columns if column.name != grouping.by]
        comparison = Comparison.of(corpus, grouping, units, params, others, within)
        own = replace(found, comparison=comparison)
        test = own.test()
        rows += _effects(own, terms[grouping.by], test)
        facts = {"column": grouping.by, "has_public_labels": grouping.has_public_labels}
        tests.append(
            facts | test | verdicts.date_facts(comparison) | {"tied_to": comparison.tied_to}
        )
        run.report(len(tests) / len(groupings))
    is_blank = np.logical_or.reduce([grouping.is_blank for grouping in groupings])
    data = found.facts | {
        "columns": names,
        "tests": tests,
        "terms": rows,
        "smaller_groups": sum(grouping.smaller_groups for grouping in groupings),
        "without_value": int(is_blank[found.everywhere.documents].sum()),
    }
    return data | {"sentence": _sentence(data)}


def without_text(subject: Subject, data: Data) -> Data:
    public = {test["column"] for test in data["tests"] if test["has_public_labels"]}
    terms, numbers = [], Counter[str]()
    for term in data["terms"]:
        if term["against"] and (column := term["column"]) not in public:
            # The baseline is group 1.
            numbers[column] += 1
            term = term | {"name": f"{column} = group {numbers[column] + 1}", "against": "group 1"}
        terms.append(term | {"where": "", "against_where": ""})
    return data | {"terms": terms}


ANALYSIS = Analysis(
    "regression",
    RegressionParams,
    f"{__name__}:compute",
    ("dense",),
    lambda subject, params: sample.seconds(subject, params.word),
    reads_corpus=True,
    quotes=True,
    without_text=without_text,
    version=2,
    check=check,
)
