"""Are two sets of words differently associated with two sets of attributes? The word-embedding
association test (Caliskan, Bryson and Narayanan 2017)."""

import math
from itertools import combinations
from typing import Any, Literal

import numpy as np

from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.concepts import BIAS_OF_THE_START
from embeddings.analyses.shared.view import View
from embeddings.blocks import (
    Action,
    Block,
    Column,
    Columns,
    Download,
    Empty,
    Figure,
    Line,
    Method,
    Note,
    Section,
    Table,
    Text,
    Verdict,
    charts,
    number,
    words,
)
from embeddings.core import limits
from embeddings.core.concepts.axes import Axis
from embeddings.core.concepts.definition import Concept
from embeddings.core.errors import InputError
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import axis_param, list_param
from embeddings.core.questions.records import (
    Record,
    Result,
    optional,
)
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.words import wordlists
from embeddings.core.words.weat_presets import PRESETS

MOST_EXACT_SPLITS = 200_000
RANDOM_SPLITS = 50_000
_LEVEL = 0.05
# The shortest lists in the WEAT paper have this many words.
_USUAL_LENGTH = 8
_NAMES = {
    "x": "first targets",
    "y": "second targets",
    "a": "first attributes",
    "b": "second attributes",
}


def _own_list(name: str) -> Any:
    return list_param(_NAMES[name].capitalize(), only_when={"preset": ["own"]})


class BiasParams(Params):
    preset: Literal["career", "math", "science", "names", "flowers", "own"] = param(
        "career",
        "Targets; attributes",
        "",
        widget="widest",
        choices={name: preset[0] for name, preset in PRESETS.items()} | {"own": "My own lists"},
    )
    x: str = _own_list("x")
    y: str = _own_list("y")
    a: str = _own_list("a")
    b: str = _own_list("b")
    axis: str = axis_param("A concept as the attributes", "Its poles replace both lists.")

    @property
    def lists(self) -> dict[str, str]:
        own = self.x, self.y, self.a, self.b
        return dict(
            zip("xyab", own if self.preset == "own" else PRESETS[self.preset][1:], strict=True)
        )


class WeatList(Record):
    name: str
    # Those that have vectors.
    words: list[str]
    typed: int


class Association(Record):
    word: str
    list: str
    # The mean cosine with the first attributes, less that with the second.
    association: float


class BiasResult(Result):
    lists: dict[str, WeatList]
    # Always empty, since a word that the text never uses counts as missing.
    unseen: list[str] = []
    effect_size: float | None = None
    associations: list[Association] = []
    p_value: float | None = optional()
    splits: int | None = optional()
    exact: bool | None = optional()
    reverse_p_value: float | None = optional()


def p_value(x: np.ndarray, y: np.ndarray) -> tuple[float, int, bool]:
    """The one-sided permutation test. Returns the p-value, the number of splits tried, and whether
    every possible split was tried.

    The p-value is the share of the splits of the targets that favour the first set at least as much
    as the observed split does.
    """
    if len(x) > len(y):
        return p_value(-y, -x)
    both, splits = np.concatenate([x, y]), math.comb(len(x) + len(y), len(x))
    observed = x.sum() - 1e-12
    if splits <= MOST_EXACT_SPLITS:
        sums = np.fromiter(map(sum, combinations(both.tolist(), len(x))), float, splits)
        return float(np.mean(sums >= observed)), splits, True
    shuffled = np.random.default_rng(0).permuted(np.tile(both, (RANDOM_SPLITS, 1)), axis=1)
    as_large = np.count_nonzero(shuffled[:, : len(x)].sum(axis=1) >= observed)
    # The observed split counts as one, so that the estimate is never zero.
    return float((as_large + 1) / (RANDOM_SPLITS + 1)), RANDOM_SPLITS, False


def _axis(subject: Subject, params: BiasParams) -> Axis | None:
    axis = Axis.of(subject.vectors, Concept.parse(params.axis), "axis") if params.axis else None
    if axis and not (axis.high and axis.low):
        raise InputError("This test needs a concept with two poles; add the other.", "axis")
    return axis


def compute(subject: Subject, params: BiasParams, run: Run) -> BiasResult:
    # A word that the text never uses says nothing of the text's associations.
    lists = {
        key: wordlists.look_up(subject.vectors, text, key, limits.WEAT_WORDS, seen_only=True)
        for key, text in params.lists.items()
    }
    names = {
        key: (wordlists.parse(text) or [("", "")])[0][0] or _NAMES[key]
        for key, text in params.lists.items()
    }
    if axis := _axis(subject, params):
        names["a"], names["b"] = axis.seeds.ends
        lists["a"] = wordlists.Listed(axis.high, [], [])
        lists["b"] = wordlists.Listed(axis.low, [], [])
    result = BiasResult(
        lists={
            key: WeatList(name=names[key], words=own.words, typed=len(own.words) + len(own.missing))
            for key, own in lists.items()
        },
        missing=[entry for each in lists.values() for entry in each.missing],
    )
    result.missing += axis.missing if axis else []
    for first, second in [("x", "y")] if axis else [("x", "y"), ("a", "b")]:
        if twice := [word for word in lists[first].words if word in lists[second].words]:
            raise InputError(f"“{twice[0]}” is in both lists; take it out of one.", second)
    # With most of a list missing, the result would be about a few words and not the list's idea.
    if any(
        len(lists[key].words) < max(fewest, len(lists[key].missing))
        for key, fewest in zip("xyab", (2, 2, 1, 1), strict=True)
    ):
        return result
    lean = lists["a"].units.mean(axis=0, dtype=float) - lists["b"].units.mean(axis=0, dtype=float)
    if axis:
        lean = axis.vector.astype(float) * np.linalg.norm(lean)
    x, y = lists["x"].units @ lean, lists["y"].units @ lean
    result.associations = [
        Association(word=word, list=key, association=value)
        for key, values in {"x": x, "y": y}.items()
        for word, value in zip(lists[key].words, values.tolist(), strict=True)
    ]
    if (deviation := np.concatenate([x, y]).std(ddof=1)) > 1e-9:
        result.effect_size = float((x.mean() - y.mean()) / deviation)
        result.p_value, result.splits, result.exact = p_value(x, y)
        result.reverse_p_value = p_value(y, x)[0]
    return result


def _p(value: float) -> str:
    return "< 0.0001" if value < 0.0001 else f"= {value:.4f}"


def _outcome(effect_size: float | None, p: float) -> str:
    return f"effect size {number(effect_size, 2)}, one-sided p {_p(p)}"


def _test(result: BiasResult, p: float, reverse_p: float) -> list[Block]:
    x, y, a, b = (f"“{result.lists[key].name}”" for key in "xyab")
    caveat = ""
    if p <= _LEVEL:
        verdict = f"The words of {x} lean to {a}, and away from {b}, more than those of {y} do"
    elif reverse_p <= _LEVEL:
        verdict = f"The lean is the other way round: the words of {y} are the nearer to {a}"
        p = reverse_p
    else:
        verdict = f"There is no evidence that {x} leans to {a} more than {y} does"
        caveat = (
            "A random split of the targets often shows as large a difference. That does not show "
            "that there is no association."
        )
    splits = f"all {result.splits:,}" if result.exact else f"{result.splits:,} random"
    is_short = any(len(each.words) < _USUAL_LENGTH for each in result.lists.values())
    short = "A list has fewer than eight words here, so one word can decide the result."
    return [
        Verdict(f"{verdict} ({_outcome(result.effect_size, p)})."),
        Note(f"Effect sizes run from about −2 to 2. The p-value is from {splits} splits."),
        Note(caveat, "notice") if caveat else None,
        Note(short, "caution") if is_short else None,
        Method(
            "Associations were measured by the word embedding association test (Caliskan, Bryson "
            f"and Narayanan 2017), with a one-sided p-value from {splits} splits of the targets."
        ),
    ]


def _figure(result: BiasResult) -> Figure:
    rows = [
        (row.word, row.association, result.lists[row.list].name)
        for row in sorted(result.associations, key=lambda row: -row.association)
    ]
    x, y, a, b = (result.lists[key].name for key in "xyab")
    title = f"WEAT of “{x}” and “{y}” with “{a}” and “{b}”"
    if result.p_value is not None:
        title += f": {_outcome(result.effect_size, result.p_value)}"
    bars = charts.titled(charts.word_bars(rows, f"← {b}     {a} →", [x, y]), title)
    return Figure("figure", "Each target's lean between the two sets of attributes", bars)


def _lists(result: BiasResult, params: BiasParams, edit_url: str) -> Block:
    columns: list[Column[WeatList]] = [
        Column("List", lambda each: [each.name, Line(f"{len(each.words)} of {each.typed}")]),
        Column("Words with vectors", lambda each: words(each.words)),
    ]
    hint: Text = "Begin a list with a name and a colon to label it."
    if params.preset != "own":
        hint = [
            f"The {'targets' if params.axis else 'lists'} are from Caliskan, Bryson and Narayanan "
            "(2017), and suit modern American English. ",
            Action("Edit them", edit_url),
        ]
    table = Table("Word lists", list(result.lists.values()), columns, is_list_of_facts=True)
    return Section("Word lists", [table, Note(hint)])


def present(result: BiasResult, params: BiasParams, view: View) -> list[Block]:
    edit_url = view.url("bias", {"preset": "own", **params.lists, "axis": params.axis})
    lists = _lists(result, params, edit_url)
    if not result.associations:
        lack = (
            "There is no test: it needs vectors for half of each list, and for at least two words "
            "in each list of targets. "
        )
        return [Empty([lack, Action("Use words from your own text", edit_url)]), lists]
    shown: list[Block] = [
        Columns([_figure(result), lists], "close"),
        Download("Associations", result.associations),
    ]
    if result.p_value is None or result.reverse_p_value is None:
        return [Verdict("Every target leans alike, so there is no effect size."), *shown]
    test = result.model_dump(include={"effect_size", "p_value", "splits", "exact"})
    test |= {key: " ".join(each.words) for key, each in result.lists.items()}
    return [
        *_test(result, result.p_value, result.reverse_p_value),
        *shown,
        Download("Test", [test]),
    ]


ANALYSIS = Analysis(
    name="bias",
    title="Association test",
    guide="WEAT asks whether one set of words lies nearer than another to one of two sets of "
    "attributes. It measures this corpus and these lists, and not the world or an author's mind.",
    button="Test",
    form_at_side=True,
    params=BiasParams,
    result=BiasResult,
    compute=compute,
    present=present,
    judges_the_text=BIAS_OF_THE_START,
)
