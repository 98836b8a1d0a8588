"""Are two sets of words differently associated with two sets of attributes? The word-embedding
association test (Caliskan, Bryson and Narayanan 2017)."""

import math
from itertools import combinations
from typing import Any, Literal

import numpy as np

from embeddings.core import limits
from embeddings.core.errors import InputError
from embeddings.core.params import Params, param
from embeddings.core.questions.analysis import Analysis, Data
from embeddings.core.questions.fields import list_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.words import wordlists
from embeddings.core.words.weat_presets import PRESETS

MOST_EXACT_SPLITS = 200_000
RANDOM_SPLITS = 50_000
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
        choices={name: preset[0] for name, preset in PRESETS.items()} | {"own": "My own lists"},
    )
    x: str = _own_list("x")
    y: str = _own_list("y")
    a: str = _own_list("a")
    b: str = _own_list("b")

    @property
    def lists(self) -> dict[str, str]:
        own = self.x, self.y, self.a, self.b
        return dict(
            zip("xyab", own if self.preset == "own" else PRESETS[self.preset][1:], strict=True)
        )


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


def compute(subject: Subject, params: BiasParams, run: Run) -> Data:
    # A word that the text never uses says nothing of the text's associations.
    lists = {
        key: wordlists.look_up(subject.vectors, text, key, limits.WEAT_WORDS, seen_only=True)
        for key, text in params.lists.items()
    }
    names = {
        key: (wordlists.parse(text) or [("", "")])[0][0] or _NAMES[key]
        for key, text in params.lists.items()
    }
    data: Data = {
        "lists": {
            key: {
                "name": names[key],
                "words": each.words,
                "typed": len(each.words) + len(each.missing),
            }
            for key, each in lists.items()
        },
        "unseen": [],
        "effect_size": None,
        "associations": [],
        "missing": [entry for each in lists.values() for entry in each.missing],
    }
    for first, second in ("xy", "ab"):
        if twice := [word for word in lists[first].words if word in lists[second].words]:
            raise InputError(f"“{twice[0]}” is in both lists; take it out of one.", second)
    # With most of a list missing, the result would be about a few words and not the list's idea.
    if any(
        len(lists[key].words) < max(fewest, len(lists[key].missing))
        for key, fewest in zip("xyab", (2, 2, 1, 1), strict=True)
    ):
        return data
    lean = lists["a"].units.mean(axis=0, dtype=float) - lists["b"].units.mean(axis=0, dtype=float)
    x, y = lists["x"].units @ lean, lists["y"].units @ lean
    data["associations"] = [
        {"word": word, "list": key, "association": value}
        for key, values in {"x": x, "y": y}.items()
        for word, value in zip(lists[key].words, values.tolist(), strict=True)
    ]
    if (deviation := np.concatenate([x, y]).std(ddof=1)) > 1e-9:
        data["effect_size"] = float((x.mean() - y.mean()) / deviation)
        data["p_value"], data["splits"], data["exact"] = p_value(x, y)
        data["reverse_p_value"] = p_value(y, x)[0]
    return data


ANALYSIS = Analysis("bias", BiasParams, f"{__name__}:compute")
