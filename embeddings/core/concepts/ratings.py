"""Checks an axis against people's ratings, and improves it with them."""

import re
import unicodedata
from dataclasses import dataclass

import numpy as np

from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.questions.records import Record
from embeddings.core.statistics.cells import sums_by

FEWEST_TO_CHECK, FEWEST_TO_FIT = 10, 30
SEEDS, FITTED, COUNTED = "seeds", "ratings", "counting"
_FOLDS, _RESAMPLES = 10, 1000
# For rows of length 1.
_PENALTIES = np.logspace(-1, 3, 9)
_WORD = r"""(?<!\w)(?P<word>\d{0,9}[^\W\d][^\n\t,;:=|"]{0,100}?)"""
_NUMBER = r"(?P<number>[-−+]?\d{0,15}[.,]?\d{1,20}(?:[eE][-+]?\d{1,2})?)"
_BETWEEN = r"""["']?(?: *+[\t,;:=|] *+| ++)["']?"""
_WORD_FIRST = re.compile(rf"{_WORD}{_BETWEEN}{_NUMBER}(?![\w.])")
_NUMBER_FIRST = re.compile(rf"""(?m)^"?{_NUMBER}{_BETWEEN}{_WORD}["']? ?$""")
# A comment, and a spreadsheet's error in place of a number.
_IGNORED = re.compile(r"(?m)^# .*|#[A-Z][A-Z/0]*[!?]")


def _rated_words(text: str, field: str) -> list[tuple[str, float]]:
    text = _IGNORED.sub("", "\n".join(unicodedata.normalize("NFKC", text).splitlines()))
    strays = []
    for pattern in (_WORD_FIRST, _NUMBER_FIRST):
        lines = text.splitlines()
        strays.append([line for line in lines if re.search(r"(?<!\w)\d", pattern.sub("", line))])
        if not strays[-1]:
            return [
                (each["word"].strip(), float(each["number"].replace(",", ".").replace("−", "-")))
                for each in pattern.finditer(text)
            ]
    raise InputError(
        f"“{min(strays, key=len)[0][:60]}” has a number that belongs to no word; give each word "
        "one rating, and leave other columns out.",
        field,
    )


def parse(text: str, field: str) -> dict[str, float]:
    """Each word with its rating, or with the mean of several. The two may be parted as in any
    table. A header is passed over, as are a word with no number and a last row that is a total."""
    rows = _rated_words(text, field)
    if rows[2:] and rows[-1][0].lower() in ("total", "sum"):
        is_sum = np.isclose(rows[-1][1], sum(rating for _, rating in rows[:-1]), 0.01)
        rows = rows[:-1] if is_sum else rows
    given: dict[str, list[float]] = {}
    for word, rating in rows:
        given.setdefault(word, []).append(rating)
    if text and not given:
        raise InputError("Write a word and its rating on each line, as in: calm 6.9", field)
    ratings = {word: float(np.mean(each)) for word, each in given.items()}
    if len(ratings) >= FEWEST_TO_CHECK:
        low, high = np.percentile(list(ratings.values()), [12, 88])
        word = max(ratings, key=lambda word: abs(ratings[word] - high))
        if abs(ratings[word] - high) > 50 * (high - low) > 0:
            raise InputError(
                f"“{word[:60]}” has {ratings[word]:g}, which is far off the scale of the other "
                "ratings; correct that line, or take it out.",
                field,
            )
    return ratings


def check_variety(ratings: np.ndarray, field: str) -> None:
    if len(ratings) > 1 and np.ptp(ratings) == 0:
        raise InputError(
            f"All {wording.counted(len(ratings), 'rating')} are {ratings[0]:g}, so there is "
            "nothing to agree with; give some that differ.",
            field,
        )


@dataclass(frozen=True)
class Fit:
    """Predicts a rating as `offset + rows @ weights(axis)`."""

    slope: float
    correction: np.ndarray
    offset: float

    @classmethod
    def of(cls, rows: np.ndarray, axis: np.ndarray, ratings: np.ndarray) -> "Fit":
        """The seeds' axis is kept, and a ridge regression is fitted to what it leaves. The penalty
        is the one with the least leave-one-out error."""
        mean = rows.mean(axis=0, dtype=float)
        centred, wanted = rows - mean, ratings - ratings.mean()
        along = centred @ axis
        slope = float(along @ wanted / max(along @ along, 1e-12))
        rest = wanted - slope * along
        variances, directions = np.linalg.eigh(centred.T @ centred)
        turned = centred @ directions
        inverses = 1 / (variances.clip(0)[:, None] + _PENALTIES)
        solutions = inverses * (rest @ turned)[:, None]
        leverages = turned**2 @ inverses + 1 / len(rows)
        errors = (((rest[:, None] - turned @ solutions) / (1 - leverages)) ** 2).sum(axis=0)
        correction = directions @ solutions[:, errors.argmin()]
        return cls(slope, correction, float(ratings.mean() - mean @ (slope * axis + correction)))

    def weights(self, axis: np.ndarray) -> np.ndarray:
        return (self.slope * axis + self.correction).astype(np.float32)


class Agreement(Record):
    """Pearson's correlation with the ratings, and its 95% interval."""

    # SEEDS, FITTED or COUNTED.
    measure: str
    # None if the measure gives everything that was rated the same value.
    pearson: float | None = None
    low: float | None = None
    high: float | None = None


def agreement(
    measure: str, scores: np.ndarray, ratings: np.ndarray, units: np.ndarray
) -> Agreement:
    """The interval is by resampling whole units, which are numbered from 0."""
    if np.ptp(scores) < 1e-9:
        return Agreement(measure=measure)
    x, y, count = scores - scores.mean(), ratings - ratings.mean(), int(units.max()) + 1
    sums = sums_by(units, np.column_stack([np.ones(len(x)), x, y, x * x, y * y, x * y]), count)
    rng = np.random.default_rng(0)
    draws = (np.bincount(rng.integers(count, size=count), None, count) for _ in range(_RESAMPLES))
    n, x, y, xx, yy, xy = np.array([sums.sum(axis=0), *(each @ sums for each in draws)]).T
    spread = np.sqrt(((xx - x * x / n) * (yy - y * y / n)).clip(1e-30))
    pearson, *resampled = ((xy - x * y / n) / spread).clip(-1, 1)
    low, high = np.percentile(resampled, [2.5, 97.5])
    return Agreement(measure=measure, pearson=pearson, low=low, high=high)


class Check(Record):
    """How well an axis agrees with people."""

    rated: int = 0
    # Empty while there are too few ratings.
    agreements: list[Agreement] = []
    # Whether the scores are from the axis that the ratings improved.
    is_improved: bool = False


@dataclass(frozen=True)
class Checked:
    check: Check
    # These are given only if the ratings improve the axis. Each prediction is from a fit to the
    # ratings of other units.
    fit: Fit | None = None
    predictions: np.ndarray | None = None


def checked(rows: np.ndarray, axis: np.ndarray, ratings: np.ndarray, units: np.ndarray) -> Checked:
    if len(ratings) < FEWEST_TO_CHECK or np.ptp(ratings) == 0:
        return Checked(Check(rated=len(ratings)))
    check = Check(rated=len(ratings), agreements=[agreement(SEEDS, rows @ axis, ratings, units)])
    if len(ratings) < FEWEST_TO_FIT:
        return Checked(check)
    folds = np.random.default_rng(0).permutation(units.max() + 1)[units] % _FOLDS
    predictions = np.empty(len(ratings))
    for is_held in folds == np.unique(folds)[:, None]:
        fit = Fit.of(rows[~is_held], axis, ratings[~is_held])
        predictions[is_held] = fit.offset + rows[is_held] @ fit.weights(axis)
    check.agreements.append(fitted := agreement(FITTED, predictions, ratings, units))
    # Ratings that are mostly noise would only spoil the seeds' axis.
    if (fitted.low or 0) <= 0 or (fitted.pearson or 0) <= (check.agreements[0].pearson or 0):
        return Checked(check)
    check.is_improved = True
    return Checked(check, Fit.of(rows, axis, ratings), predictions)


def numbered_units(units: np.ndarray) -> np.ndarray:
    """For `checked`. Ratings from only a few units count one by one, or none could be held out."""
    distinct, numbers = np.unique(units, return_inverse=True)
    return numbers if len(distinct) >= FEWEST_TO_CHECK else np.arange(len(units))
