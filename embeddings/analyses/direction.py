"""Where do words lie along the direction that some defining pairs share? (Bolukbasi et al. 2016)"""

from dataclasses import dataclass

import numpy as np

from embeddings.core import limits
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.questions.analysis import Analysis, Data, Row
from embeddings.core.questions.fields import list_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup, wordlists

# These are most of the pairs that the paper uses to define gender.
GENDER_PAIRS = (
    "she, he\nher, his\nwoman, man\nherself, himself\ndaughter, son\nmother, father\ngirl, boy\n"
    "female, male"
)
_EXTREMES = 12
# Only the commonest words are listed as extremes, because a rare word's noisy vector can land at
# the end of any direction by chance.
_EXTREMES_AMONG = 10_000
# A smaller cosine is rounding error. That is about 1e-7 in float32, and up to 1e-5 in vectors that
# went through a text file.
NO_LEAN = 1e-4

Pair = tuple[lookup.Found, lookup.Found]


class PairsParams(Params):
    pairs: str = list_param(
        "Defining pairs", "One a line, each in the same order.", default=GENDER_PAIRS
    )


class DirectionParams(PairsParams):
    words: str = list_param("Words to place", "Left empty, the words at both ends are shown.")


def pairs_in(vectors: Vectors, text: str, field: str) -> tuple[list[Pair], list[Row]]:
    """The pairs whose words both have vectors, and the words that have none."""
    listed = wordlists.parse_pairs(vectors, text, field)
    if len(listed) > limits.WEAT_WORDS:
        raise InputError(f"Keep to {limits.WEAT_WORDS} pairs.", field)
    pairs, absent = [], []
    for typed in listed:
        first, second = found = [lookup.find(vectors, word) for word in typed]
        absent += [word for word, hit in zip(typed, found, strict=True) if not hit]
        if first and second:
            if np.linalg.norm(first.unit - second.unit) <= 1e-6:
                raise InputError(
                    f"“{typed[0][:60]}” and “{typed[1][:60]}” have the same vector here, so they "
                    "show no direction; take that pair out.",
                    field,
                )
            pairs.append((first, second))
    return pairs, lookup.explain_all(vectors, absent)


@dataclass(frozen=True)
class Direction:
    pairs: list[Pair]
    vector: np.ndarray
    # The share of the pairs' squared differences that lies along `vector`.
    explained: float

    @classmethod
    def of(cls, pairs: list[Pair]) -> "Direction":
        """The first principal component, pointing to the pairs' first words."""
        differences = np.array([first.unit - second.unit for first, second in pairs], float)
        _, values, right = np.linalg.svd(differences, full_matrices=False)
        vector = right[0] if (differences @ right[0]).sum() >= 0 else -right[0]
        return cls(pairs, vector.astype(np.float32), float(values[0] ** 2 / (values**2).sum()))

    def leans(self, vectors: Vectors) -> np.ndarray:
        """Every word's cosine with the direction, with rounding error set to zero."""
        cosines = vectors.cosines(self.vector)
        cosines[abs(cosines) < NO_LEAN] = 0
        return cosines

    def described(self) -> Row:
        return {
            "explained": self.explained,
            "pairs": [
                {
                    "first": a.word,
                    "second": b.word,
                    "agrees": bool((a.unit - b.unit) @ self.vector > 0),
                }
                for a, b in self.pairs
            ],
        }


def is_projected_out(vectors: Vectors, leans: np.ndarray) -> bool:
    """In dense vectors, most words have no lean only if the direction was removed from them. This
    also finds vectors that were debiased elsewhere and came without a record."""
    return "dense" in vectors.parts and bool(np.mean(leans[vectors.lengths > 0] == 0) > 0.5)


def _lean(found: lookup.Found, direction: Direction) -> float:
    cosine = float(found.unit @ direction.vector)
    return cosine if abs(cosine) >= NO_LEAN else 0.0


def compute(subject: Subject, params: DirectionParams, run: Run) -> Data:
    vectors = subject.vectors
    pairs, missing = pairs_in(vectors, params.pairs, "pairs")
    listed = wordlists.look_up(vectors, params.words, "words", limits.WEAT_WORDS)
    data: Data = {"pairs": [], "words": [], "missing": missing + listed.missing}
    if not pairs:
        return data
    direction = Direction.of(pairs)
    found, categories = listed.found, listed.categories
    leans = direction.leans(vectors)
    data |= {
        "projected_out": is_projected_out(vectors, leans),
        "leaning": int(np.count_nonzero(leans)),
        "among": min(len(leans), _EXTREMES_AMONG),
    }
    if not params.words:
        cosines = leans[:_EXTREMES_AMONG]
        cosines[
            [
                w.index
                for pair in pairs
                for w in pair
                if w.index is not None and w.index < len(cosines)
            ]
        ] = 0
        ends = [
            n
            for side in (cosines, -cosines)
            for n in lookup.largest(side, _EXTREMES)
            if side[n] > 0
        ]
        found, categories = [lookup.found_at(vectors, n) for n in ends], [""] * len(ends)
    rows: list[Row] = [
        lookup.describe(vectors, each) | {"category": category, "cosine": _lean(each, direction)}
        for each, category in zip(found, categories, strict=True)
    ]
    return data | direction.described() | {"words": sorted(rows, key=lambda row: -row["cosine"])}


ANALYSIS = Analysis("direction", DirectionParams, f"{__name__}:compute")
