"""A is to B as C is to what?

Solves an analogy, or any sum of words, by 3CosAdd and 3CosMul (Levy and Goldberg 2014). The
baselines of Linzen (2016) show whether a rule that ignores part of the question does as well.
"""

import numpy as np
from pydantic import ConfigDict, Field

from embeddings import blocks
from embeddings.analyses.shared import notes, word_rows
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.view import View
from embeddings.blocks import Block, Column, Line, Quiet, Text, Word, charts, maps, number
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.questions.fields import top_param, word_param
from embeddings.core.questions.records import Record, Result, optional
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics.scoring import BASELINES
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup, rare, sums
from embeddings.core.words.records import Entry, LeftOut, Query

# This keeps 3CosMul from dividing by zero. The value is from Levy and Goldberg (2014).
EPSILON = 1e-3
_RULES = {
    "3cosadd": ("3CosAdd", "the usual answer"),
    "3cosmul": ("3CosMul", "similarities multiplied"),
    "allowed": ("Question words allowed", "what is really nearest to the sum"),
    "only_c": ("Third word only", "its nearest neighbor, with no analogy at all"),
    "ignore_a": ("First word ignored", "the other two added up"),
    "opposite": ("Offset reversed", "a step in the wrong direction"),
}
_EXAMPLE = {"a": "he", "b": "she", "c": "his", "expected": "her"}


class AnalogiesParams(Params):
    a: str = word_param("This word")
    b: str = word_param("is to this one")
    c: str = word_param("as this is to …")
    sum: str = word_param("Or a sum, such as king - man + woman")
    expected: str = word_param("You expect")
    top: int = top_param(8)
    min_count: int = rare.min_count_param()


class SumTerm(Query):
    sign: int
    weight: float = 1


class AnalogyAnswer(Entry):
    score: float


class RuleOutcome(Record):
    rule: str
    answer: str | None
    # None if no word was expected, or if the rule leaves that word out.
    expected_rank: int | None


class Corner(Record):
    """A point in the plane through the analogy's three words."""

    role: str
    word: str
    x: float
    y: float
    # Its distance from that plane.
    off: float


class AnalogiesResult(Result):
    model_config = ConfigDict(serialize_by_alias=True, validate_by_name=True)

    terms: list[SumTerm] = []
    added: list[AnalogyAnswer] = Field(default=[], alias="3cosadd")
    multiplied: list[AnalogyAnswer] = Field(default=[], alias="3cosmul")
    rules: list[RuleOutcome] = []
    left_out: LeftOut | None = None
    parallelogram: list[Corner] = optional([])
    # The hyphenated words that were read as subtractions.
    split_hyphens: list[str] = []
    expected: Query | None = None


def _typed(vectors: Vectors, params: AnalogiesParams) -> tuple[list[sums.Typed], str]:
    """The weighted words, and the expected one."""
    blank = [name for name in "abc" if not getattr(params, name)]
    if not params.sum:
        if 0 < len(blank) < 3:
            raise InputError("An analogy needs all three words.", blank[0])
        return [] if blank else [(1, params.c), (-1, params.a), (1, params.b)], params.expected
    if len(blank) < 3:
        raise InputError("Give either a sum or the words a, b and c, but not both.", "sum")
    terms, expected = sums.parse_equation(vectors, params.sum)
    spellings = {lookup.spelling(vectors, word) for word in (expected, params.expected) if word}
    if len(spellings) > 1:
        raise InputError(f"The sum already expects “{expected}”; leave this out.", "expected")
    return terms, expected or params.expected


def compute(subject: Subject, params: AnalogiesParams, run: Run) -> AnalogiesResult:
    vectors = subject.vectors
    typed, typed_expected = _typed(vectors, params)
    terms, missing = sums.look_up(vectors, typed)
    (expected,), unexpected = lookup.find_each(vectors, typed_expected)
    if not terms:
        return AnalogiesResult(missing=missing + unexpected)
    min_count = rare.settled(vectors, params.min_count)
    total, asked = sums.total(terms), [found for _, found in terms]
    cosines = [vectors.cosines(found.vector) for found in asked]
    above, below = np.ones(len(vectors.words)), np.ones(len(vectors.words))
    for (weight, _), cosine in zip(terms, cosines, strict=True):
        side = above if weight > 0 else below
        side *= ((1 + cosine) / 2).clip(0, 1) ** abs(weight)
    scores = {"3cosadd": vectors.cosines(total), "3cosmul": above / (below + EPSILON)}
    whole_list = lookup.best(vectors, scores["3cosadd"], params.top, asked)
    ranked = {}
    for rule in scores:
        scores[rule] = rare.left_out(vectors, scores[rule], min_count, asked)
        ranked[rule] = [
            AnalogyAnswer(**dict(lookup.entry(vectors, row)), score=scores[rule][row])
            for row in lookup.best_rows(vectors, scores[rule], params.top, asked)
        ]
    scores["allowed"] = scores["3cosadd"]

    # Only a sum of the form c - a + b is an analogy, so other sums get no baselines.
    order = sorted(range(len(terms)), key=lambda n: (terms[n][0], -n))
    parallelogram = []
    if [terms[n][0] for n in order] == [-1, 1, 1]:
        for rule, weights in BASELINES.items():
            mixed = np.array(weights, np.float32) @ np.array([cosines[n] for n in order])
            scores[rule] = rare.left_out(vectors, mixed, min_count, asked)
        answer = lookup.find(vectors, ranked["3cosadd"][0].word) if ranked["3cosadd"] else None
        a, b, c = (asked[n] for n in order)
        corners = {"a": a, "b": b, "c": c, "answer": answer, "expected": expected}
        parallelogram = _parallelogram(total, corners)
    return AnalogiesResult.of(
        terms=[
            SumTerm(**dict(lookup.describe(vectors, found)), sign=1 if w > 0 else -1, weight=abs(w))
            for w, found in terms
        ],
        added=ranked["3cosadd"],
        multiplied=ranked["3cosmul"],
        rules=[_outcome(vectors, rule, each, asked, expected) for rule, each in scores.items()],
        left_out=rare.report(whole_list, vectors, min_count),
        parallelogram=parallelogram,
        split_hyphens=sums.split_hyphens(params.sum, [*typed, (1, typed_expected)]),
        expected=expected and lookup.describe(vectors, expected),
        missing=missing + unexpected,
    )


def _outcome(
    vectors: Vectors,
    rule: str,
    scores: np.ndarray,
    asked: list[lookup.Found],
    expected: lookup.Found | None,
) -> RuleOutcome:
    """If several words are expected, the rank is that of the best of them."""
    without = [] if rule == "allowed" else asked
    best = lookup.best(vectors, scores, 1, without)
    ranked = np.where(vectors.lengths > 0, scores, -np.inf)
    ranked[lookup.rows_of(without)] = -np.inf
    score = ranked[list(expected.rows) if expected else []].max(initial=-np.inf)
    rank = int(np.count_nonzero(ranked > score)) + 1 if score > -np.inf else None
    return RuleOutcome(rule=rule, answer=best[0].word if best else None, expected_rank=rank)


def _parallelogram(total: np.ndarray, corners: dict[str, lookup.Found | None]) -> list[Corner]:
    """Project the words onto the plane through a, b and c."""
    points = {role: (found.word, found.unit) for role, found in corners.items() if found}
    points["sum"] = ("", total)
    origin = points["a"][1].astype(float)
    sides = np.array([points["b"][1] - origin, points["c"][1] - origin])
    basis = np.zeros((2, len(origin)))
    for n, side in enumerate(sides):
        rest = side - basis.T @ (basis @ side)
        if np.linalg.norm(rest) > 1e-6:
            basis[n] = rest / np.linalg.norm(rest)
    rows = []
    for role, (word, vector) in points.items():
        x, y = place = basis @ (vector - origin)
        off = np.linalg.norm(vector - origin - basis.T @ place)
        rows.append(Corner(role=role, word=word, x=float(x), y=float(y), off=float(off)))
    return rows


def _verdict(result: AnalogiesResult) -> blocks.Verdict:
    written: list[Text] = []
    for term in result.terms:
        sign = " − " if term.sign < 0 else " + " if written else ""
        written += [sign, f"{term.weight:.3g} × " if term.weight != 1 else "", Word(term.word)]
    if not result.added:
        return blocks.Verdict(["No other word can be compared with ", written, "."])
    return blocks.Verdict(["The nearest word to ", written, f" is “{result.added[0].word}”."])


def _ranking(rule: str, rows: list[AnalogyAnswer], guide: str) -> blocks.Section:
    columns: list[Column[AnalogyAnswer]] = [
        Column("Answer", lambda row: Word(row.word)),
        Column("Score", lambda row: number(row.score), True),
        Column("Count", lambda row: Quiet(number(row.count)) if row.count else "", True),
    ]
    title = _RULES[rule][0]
    answers = blocks.Download("Answers", rows, first={"rule": rule})
    return blocks.Section(title, [blocks.Table(title, rows, columns), answers], guide)


def baselines(result: AnalogiesResult) -> blocks.Section:
    def rank(row: RuleOutcome) -> Text:
        return number(row.expected_rank) if row.expected_rank else Quiet("left out")

    columns: list[Column[RuleOutcome]] = [
        Column("Rule", lambda row: [_RULES[row.rule][0], Line(Quiet(f"({_RULES[row.rule][1]})"))]),
        Column("Answer", lambda row: Word(row.answer) if row.answer else "", True),
    ]
    if result.expected:
        columns.append(Column(f"Rank of “{result.expected.word}”", rank, True))
    guide = "Baselines need an analogy: two words added and one taken away, with no weights."
    if result.parallelogram:
        guide = (
            "If a rule that ignores part of the question gives the same word, the analogy added "
            "nothing (Linzen 2016)."
        )
    table = blocks.Table("Baselines", result.rules, columns, download="Baselines")
    return blocks.Section("Did the analogy earn it?", [table], guide)


def _plot(corners: dict[str, Corner], view: View) -> charts.Figure:
    def path(*roles: str, dash: str = "solid") -> charts.Figure:
        x, y = [corners[role].x for role in roles], [corners[role].y for role in roles]
        style = {"color": charts.MUTED, "width": 1.5, "dash": dash}
        return charts.line(
            x, y, "", line=style, hovertemplate=None, hoverinfo="skip", showlegend=False
        )

    def dots(name: str, roles: list[str], **marker: str) -> charts.Figure:
        points = [corners[role] for role in roles]
        return maps.word_dots(points, name, size=10, opacity=1, **marker)

    end = corners["sum"]
    ring = charts.dots([end.x], [end.y], ["The sum"], symbol="circle-open", size=13, opacity=1)
    traces = [
        path("b", "a", "c"),
        path("b", "sum", "c", dash="dot"),
        ring | {"name": "The sum", "showlegend": True},
        dots("Question", ["a", "b", "c"]),
    ]
    if "answer" in corners:
        traces.append(dots("Answer", ["answer"], color=charts.CONTRAST, symbol="diamond"))
    drawn = {corner.word for role, corner in corners.items() if role != "expected"}
    if "expected" in corners and corners["expected"].word not in drawn:
        traces.append(dots("Expected", ["expected"], color=charts.MUTED, symbol="square"))
    plot = maps.word_map(traces, view.url("neighbors"))
    plot["layout"]["yaxis"]["scaleanchor"] = "x"
    a, b, c = (corners[role].word for role in "abc")
    return charts.titled(plot, f"{b} − {a} + {c} by 3CosAdd, in the plane of the three words")


def _plane(corners: dict[str, Corner], view: View) -> blocks.Section:
    answer, expected = corners.get("answer"), corners.get("expected")
    guide = "The plane through the three words. A perfect answer would lie on the ring."
    if answer:
        guide += (
            f" The answer also lies {answer.off:.2f} away from the plane, on a scale where every "
            "vector has length 1."
        )
    if expected and not (answer and answer.word == expected.word):
        guide += (
            f" The word that you expected lies {expected.off:.2f} away, so it can look nearer to "
            "the ring than it is."
        )
    figure = blocks.Figure(
        "figure", "The three words, their sum and the answer", _plot(corners, view)
    )
    return blocks.Section("The parallelogram", [figure], guide)


def present(result: AnalogiesResult, params: AnalogiesParams, view: View) -> list[Block]:
    if not result.terms:
        example = Word("he : she :: his : ?", view.url("analogies", _EXAMPLE))
        hint: Text = ["Give three words, or a sum of your own. Try ", example]
        return [] if result.missing else [blocks.Empty(hint)]
    corners = {corner.role: corner for corner in result.parallelogram}
    answers = {row.rule: row.answer for row in result.rules}
    unearned = None
    if result.added and answers.get("only_c") == answers["3cosadd"]:
        third = Word(corners["c"].word)
        unearned = blocks.Note(
            ["The answer is simply the nearest neighbor of ", third, "."], "caution"
        )
    hyphen = "is not one word in this vocabulary, so its hyphen was read as a minus sign."
    rankings = [
        _ranking("3cosadd", result.added, "The cosine with the sum of the vectors."),
        _ranking("3cosmul", result.multiplied, "A product, so that no one word decides."),
    ]
    return [
        _verdict(result),
        unearned,
        *(blocks.Note(f"“{each}” {hyphen}", "caution") for each in result.split_hyphens),
        notes.on_unseen(word_rows.unseen_among([*result.terms, result.expected])),
        blocks.Method(
            "Analogies were solved by 3CosAdd (Mikolov et al. 2013a) and 3CosMul (Levy and "
            "Goldberg 2014a) with the question's words left out, and compared with baselines that "
            "ignore a part of the question (Linzen 2016)."
        ),
        *word_rows.on_rare_words(result.left_out, view),
        blocks.Columns(rankings, "close"),
        blocks.Columns([baselines(result), _plane(corners, view) if corners else None]),
    ]


ANALYSIS = Analysis(
    name="analogies",
    title="Analogies",
    guide="Adds and subtracts vectors, then lists the nearest words other than those you typed. "
    "Analogies need millions of words of text, so expect misses on a small corpus.",
    form_at_side=True,
    params=AnalogiesParams,
    result=AnalogiesResult,
    compute=compute,
    present=present,
    requires=(("a", "b", "c"), ("sum",)),
)
