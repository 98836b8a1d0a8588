"""A concept's axis in one set of vectors. Every analysis that takes a concept gets it here."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from embeddings.core import limits, wording
from embeddings.core.concepts import ratings
from embeddings.core.concepts.definition import Concept
from embeddings.core.concepts.poles import Poles
from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.questions.records import Missing, Record
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup, wordlists
from embeddings.core.words.lookup import Found

# A smaller cosine is rounding error. That is about 1e-7 in float32, and up to 1e-5 in vectors that
# went through a text file.
NO_LEAN = 1e-4
# A rarer word's noisy vector can land at the end of any axis by chance.
COMMON_WORDS = 10_000
_NAMED_IN_A_POLE = 3

Pair = tuple[Found, Found]


class Seeds(Record):
    """The seeds that were used, by name."""

    name: str = ""
    high: list[str] = []
    low: list[str] = []
    are_pairs: bool = False

    @property
    def ends(self) -> tuple[str, str]:
        """A name for each end of the axis, such as "she, her, woman, …"."""
        high, low = (
            ", ".join([*each[:_NAMED_IN_A_POLE], *(["…"] if each[_NAMED_IN_A_POLE:] else [])])
            for each in (self.high, self.low)
        )
        return high or "other words", low or "other words"

    @property
    def arrows(self) -> str:
        """For a chart's axis, so it is short enough for a phone."""
        high, low = (
            ", ".join(each[:2]) + ("…" if each[2:] else "") or "others"
            for each in (self.high, self.low)
        )
        return f"← {low}   {high} →"

    @property
    def title(self) -> str:
        """It always has a dash, by which it can be told from a word."""
        if self.name:
            return f"{self.name} ({(self.high or ['other'])[0]}–{(self.low or ['other'])[0]})"
        if self.are_pairs:
            return ", ".join(map("–".join, zip(self.high, self.low, strict=True)))
        return " – ".join(self.ends)


@dataclass(frozen=True)
class Typed:
    """A concept's seeds as they were typed. `field` is the parameter that errors belong to, or
    blank if each part has its own."""

    high: list[str]
    low: list[str]
    pairs: list[tuple[str, str]]
    field: str

    @classmethod
    def of(cls, vectors: Vectors, concept: Concept, field: str) -> "Typed":
        high, low = (
            list(dict.fromkeys(word for _, word in wordlists.parse_for(vectors, lines)))
            for lines in (concept.high.replace(";", "\n"), concept.low.replace(";", "\n"))
        )
        pairs = wordlists.parse_pairs(vectors, concept.pairs, field or "pairs")
        for part, count in {"high": len(high), "low": len(low), "pairs": len(pairs)}.items():
            if count > limits.WEAT_WORDS:
                noun = "pairs" if part == "pairs" else "seeds in a pole"
                raise InputError(f"Keep to {limits.WEAT_WORDS} {noun}.", field or part)
        if not (high or low or pairs):
            raise InputError("Both poles are empty; give some seed words.", field or "high")
        if pairs and (high or low):
            return cls([*high, *(a for a, _ in pairs)], [*low, *(b for _, b in pairs)], [], field)
        return cls(high, low, pairs, field)


def _found_pairs(
    vectors: Vectors, typed: Sequence[tuple[str, str]], field: str
) -> tuple[list[Pair], list[Missing]]:
    pairs, absent = [], []
    for words in typed:
        first, second = found = [lookup.find(vectors, word) for word in words]
        absent += [word for word, hit in zip(words, found, strict=True) if not hit]
        if first and second:
            if np.linalg.norm(first.unit - second.unit) <= 1e-6:
                raise InputError(
                    f"“{words[0][:60]}” and “{words[1][:60]}” have the same vector here, so they "
                    "show no direction; take that pair out.",
                    field,
                )
            pairs.append((first, second))
    return pairs, lookup.explain_all(vectors, absent)


def pairs_in(vectors: Vectors, text: str, field: str) -> tuple[list[Pair], list[Missing]]:
    """The pairs whose words both have vectors, and the words that have none."""
    if len(typed := wordlists.parse_pairs(vectors, text, field)) > limits.WEAT_WORDS:
        raise InputError(f"Keep to {limits.WEAT_WORDS} pairs.", field)
    return _found_pairs(vectors, typed, field)


def check_apart(high: Iterable[str], low: Iterable[str], field: str) -> None:
    if both := sorted(set(high) & set(low)):
        verb = "is" if len(both) == 1 else "are"
        raise InputError(
            f"{wording.listed(both, 5)} {verb} in both poles; keep each word in one.",
            field or "low",
        )


class NoSeeds(InputError):
    """A pole has seeds, but none of them has a vector."""

    def __init__(self, message: str, field: str, missing: list[Missing]) -> None:
        super().__init__(message, field)
        self.missing = missing


@dataclass(frozen=True, eq=False)
class Axis:
    vectors: Vectors
    name: str
    high: list[Found]
    low: list[Found]
    are_pairs: bool
    missing: list[Missing]
    # The ratings of words, as they were typed.
    rated: dict[str, float]

    @classmethod
    def of(cls, vectors: Vectors, concept: Concept, field: str = "") -> "Axis":
        typed = Typed.of(vectors, concept, field)
        if rated := ratings.parse(concept.ratings, field):
            vectors.require(["dense"])
        if typed.pairs:
            pairs, missing = _found_pairs(vectors, typed.pairs, field or "pairs")
            if not pairs:
                message = "No pair has vectors for both its words; give others."
                raise NoSeeds(message, field or "pairs", missing)
            high, low = map(list, zip(*pairs, strict=True))
            return cls(vectors, concept.name, high, low, True, missing, rated)
        found, missing = lookup.find_each(vectors, *typed.high, *typed.low)
        high, low = (
            list({each.word: each for each in own if each}.values())
            for own in (found[: len(typed.high)], found[len(typed.high) :])
        )
        for pole, seeds, own in (("high", typed.high, high), ("low", typed.low, low)):
            if seeds and not own:
                message = (
                    f"No seed of the {pole} pole has a vector here ({wording.listed(seeds, 5)}); "
                    "give words that these vectors have."
                )
                raise NoSeeds(message, field or pole, missing)
        check_apart((each.word for each in high), (each.word for each in low), field)
        axis = cls(vectors, concept.name, high, low, False, missing, rated)
        if not axis.poles.axis.any():
            message = "The two poles have the same vector here; give seeds that differ."
            raise InputError(message, field or "low")
        return axis

    @cached_property
    def poles(self) -> Poles:
        high, low = (
            np.array([each.unit for each in own] or [self._mean_word], np.float32)
            for own in (self.high, self.low)
        )
        return Poles(high, low, self.are_pairs)

    @property
    def _mean_word(self) -> np.ndarray:
        return np.asarray(self.vectors.units(slice(COMMON_WORDS)).mean(axis=0))

    @property
    def pairs(self) -> list[Pair]:
        return list(zip(self.high, self.low, strict=True)) if self.are_pairs else []

    @property
    def rows(self) -> list[int]:
        """Those of every word that a seed stands for."""
        return lookup.rows_of([*self.high, *self.low])

    @property
    def seeds(self) -> Seeds:
        high, low = ([each.word for each in own] for own in (self.high, self.low))
        return Seeds(name=self.name, high=high, low=low, are_pairs=self.are_pairs)

    @cached_property
    def checked(self) -> ratings.Checked:
        """A seed's own rating is left out, since the axis was made to agree with it."""
        seeds, by_word = set(self.rows), {}
        for typed, rating in self.rated.items():
            if (found := lookup.find_word(self.vectors, typed)) and found.index not in seeds:
                by_word[found.word] = found.unit, rating
        rows, given = (np.array([each[n] for each in by_word.values()]) for n in (0, 1))
        return ratings.checked(rows, self.poles.axis, given, np.arange(len(given)))

    def _improved(self, axes: np.ndarray) -> np.ndarray:
        return unit(self.checked.fit.weights(axes)) if self.checked.fit else axes

    @cached_property
    def vector(self) -> np.ndarray:
        """At length 1, and pointing to the high pole."""
        return self._improved(self.poles.axis)

    def resampled(self) -> np.ndarray | None:
        axes = self.poles.resampled_axes()
        return None if axes is None else self._improved(axes)

    def leans(self) -> np.ndarray:
        """Every word's cosine with the axis, with rounding error set to zero."""
        cosines = self.vectors.cosines(self.vector)
        cosines[abs(cosines) < NO_LEAN] = 0
        return cosines


def is_projected_out(vectors: Vectors, leans: np.ndarray) -> bool:
    """In dense vectors, most words have no lean only if the direction was removed from them. This
    also finds vectors that were debiased elsewhere and came without a record."""
    return "dense" in vectors.parts and bool(np.mean(leans[vectors.lengths > 0] == 0) > 0.5)


def in_text(vectors: Vectors, text: str, field: str) -> tuple[Axis | None, list[Missing]]:
    """For a parameter that holds a whole concept, and that an analysis can do without."""
    try:
        axis = Axis.of(vectors, Concept.parse(text), field) if text else None
    except NoSeeds as error:
        return None, error.missing
    return axis, axis.missing if axis else []
