"""Where do words lie along the direction that some defining pairs share? (Bolukbasi et al. 2016)"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from embeddings.analyses.shared import notes, word_rows
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.view import View
from embeddings.blocks import (
    Action,
    Block,
    Column,
    Download,
    Empty,
    Figure,
    Method,
    Note,
    Section,
    Table,
    Verdict,
    Word,
    charts,
    percent,
    words,
)
from embeddings.core import limits, wording
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.questions.fields import list_param
from embeddings.core.questions.records import (
    Missing,
    Record,
    Result,
    optional,
)
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup, wordlists
from embeddings.core.words.records import Query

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
# If the direction holds less of the pairs' differences than this, they differ in much else.
_WEAK = 0.4
_NAMED_IN_A_POLE = 3
BIAS_OF_THE_START = "Some of this bias may come from modern text and not from yours."

Pair = tuple[lookup.Found, lookup.Found]


class PairsParams(Params):
    pairs: str = list_param(
        "Defining pairs", "One a line, each in the same order.", default=GENDER_PAIRS
    )


class DirectionParams(PairsParams):
    words: str = list_param("Words to place", "Left empty, the words at both ends are shown.")


class DefiningPair(Record):
    first: str
    second: str
    # Whether the pair points the same way as the direction.
    agrees: bool


class LeaningWord(Query):
    category: str
    cosine: float


class DirectionResult(Result):
    pairs: list[DefiningPair] = []
    words: list[LeaningWord] = []
    explained: float | None = optional()
    projected_out: bool | None = optional()
    # How many words have any lean.
    leaning: int | None = optional()
    # The words at the ends are taken from this many of the commonest.
    among: int | None = optional()


def poles(pairs: Sequence[DefiningPair]) -> tuple[str, str]:
    """A name for each end of the direction, such as "she, her, woman, …"."""
    named, more = pairs[:_NAMED_IN_A_POLE], ", …" if len(pairs) > _NAMED_IN_A_POLE else ""
    firsts, seconds = [pair.first for pair in named], [pair.second for pair in named]
    return ", ".join(firsts) + more, ", ".join(seconds) + more


def pairs_in(vectors: Vectors, text: str, field: str) -> tuple[list[Pair], list[Missing]]:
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

    def described(self) -> list[DefiningPair]:
        return [
            DefiningPair(
                first=a.word, second=b.word, agrees=bool((a.unit - b.unit) @ self.vector > 0)
            )
            for a, b in self.pairs
        ]


def is_projected_out(vectors: Vectors, leans: np.ndarray) -> bool:
    """In dense vectors, most words have no lean only if the direction was removed from them. This
    also finds vectors that were debiased elsewhere and came without a record."""
    return "dense" in vectors.parts and bool(np.mean(leans[vectors.lengths > 0] == 0) > 0.5)


def _lean(found: lookup.Found, direction: Direction) -> float:
    cosine = float(found.unit @ direction.vector)
    return cosine if abs(cosine) >= NO_LEAN else 0.0


def _extremes(vectors: Vectors, leans: np.ndarray, pairs: list[Pair]) -> list[lookup.Found]:
    cosines = leans.copy()
    cosines[lookup.rows_of(word for pair in pairs for word in pair)] = 0
    sides = cosines[:_EXTREMES_AMONG], -cosines[:_EXTREMES_AMONG]
    ends = [n for side in sides for n in lookup.largest(side, _EXTREMES) if side[n] > 0]
    return [lookup.found_at(vectors, n) for n in ends]


def compute(subject: Subject, params: DirectionParams, run: Run) -> DirectionResult:
    vectors = subject.vectors
    pairs, missing = pairs_in(vectors, params.pairs, "pairs")
    listed = wordlists.look_up(vectors, params.words, "words", limits.WEAT_WORDS)
    if not pairs:
        return DirectionResult(missing=missing + listed.missing)
    direction = Direction.of(pairs)
    leans = direction.leans(vectors)
    found = listed.found if params.words else _extremes(vectors, leans, pairs)
    rows = [
        LeaningWord(
            **dict(lookup.describe(vectors, each)), category=name, cosine=_lean(each, direction)
        )
        for each, name in zip(found, listed.categories or [""] * len(found), strict=True)
    ]
    return DirectionResult(
        pairs=direction.described(),
        words=sorted(rows, key=lambda row: -row.cosine),
        explained=direction.explained,
        projected_out=is_projected_out(vectors, leans),
        leaning=int(np.count_nonzero(leans)),
        among=min(len(leans), _EXTREMES_AMONG),
        missing=missing + listed.missing,
    )


def _verdict(result: DirectionResult, params: DirectionParams, vocabulary: int) -> Verdict:
    if result.projected_out:
        return Verdict(
            f"This direction has been projected out of these vectors. Only {result.leaning:,} of "
            f"the {wording.counted(vocabulary, 'word')} still lie along it, such as those that "
            "were equalized or spared."
        )
    first, second = poles(result.pairs)
    ends = [(row.word, first) for row in result.words[:1] if row.cosine > 0]
    ends += [(row.word, second) for row in result.words[-1:] if row.cosine < 0]
    if not ends:
        which = "None of these words" if params.words else "No word outside the pairs"
        return Verdict(f"{which} leans either way.")
    leans = "leans furthest" if len(result.words) > 1 else "leans"
    (word, pole), *others = ends
    other = "".join(f", and “{word}” to “{pole}”" for word, pole in others)
    return Verdict(f"“{word}” {leans} to “{pole}”{other}.")


def _on_the_pairs(result: DirectionResult) -> Note:
    if result.projected_out:
        text = "Every other cosine is 0, which does not show that the bias is gone."
        return Note(text, "caution")
    if len(result.pairs) == 1:
        return Note(
            "A direction from a single pair also includes every other difference between those "
            "two words. Add more pairs.",
            "caution",
        )
    explained = result.explained or 0
    text = (
        f"One direction holds {percent(explained)} of the differences within these "
        f"{len(result.pairs)} pairs"
    )
    text += ", so they differ in much else besides." if explained < _WEAK else "."
    if contrary := [f"{pair.first}–{pair.second}" for pair in result.pairs if not pair.agrees]:
        text += f" These point against it: {', '.join(contrary)}."
    return Note(text, "caution" if explained < _WEAK else "notice")


def _placed_words(result: DirectionResult, params: DirectionParams, vocabulary: int) -> list[Block]:
    listed = words(row.word for row in result.words)
    if not any(row.cosine for row in result.words):
        return [Note(["These all have a cosine of 0: ", listed])] if result.words else []
    first, second = poles(result.pairs)
    rows = [(row.word, row.cosine, row.category) for row in result.words]
    bars = charts.word_bars(rows, f"← {second}     {first} →", [row[2] for row in rows])
    among = f" among the first {result.among:,}" if result.among != vocabulary else ""
    lead = "" if params.words else f"The words that lean furthest{among}, apart from the pairs: "
    figure = Figure("figure", "Each word's cosine with the direction", bars, "prose")
    return [figure, Note([lead, listed])]


def present(result: DirectionResult, params: DirectionParams, view: View) -> list[Block]:
    if not result.pairs:
        return [Empty("Give at least one pair whose words both have vectors.")]
    vectors = view.subject.vectors
    debias = view.url("debias", params.model_dump(include={"pairs"}, exclude_defaults=True))
    offer = Action("See what happens when this direction is projected out", debias)
    columns: list[Column[DefiningPair]] = [
        Column("First", lambda pair: Word(pair.first)),
        Column("Second", lambda pair: Word(pair.second)),
        Column("Agrees", lambda pair: "yes" if pair.agrees else "no"),
    ]
    return [
        _verdict(result, params, len(vectors.words)),
        _on_the_pairs(result),
        notes.on_unseen(word_rows.unseen_among(result.words)),
        *_placed_words(result, params, len(vectors.words)),
        Download("Words", result.words),
        Section("Defining pairs", [Table("Defining pairs", result.pairs, columns, "Pairs")]),
        Note(offer) if "dense" in vectors.parts and not result.projected_out else None,
        Method(
            "A direction was defined by the differences within pairs of words (Bolukbasi et al. "
            "2016), and a word's lean is its cosine with that direction."
        ),
    ]


ANALYSIS = Analysis(
    name="direction",
    title="Direction",
    guide="Pairs that differ in one respect, such as she and he, define a direction. Any word's "
    "cosine with it shows which way the word leans in this text.",
    button="Place the words",
    form_at_side=True,
    params=DirectionParams,
    result=DirectionResult,
    compute=compute,
    present=present,
    judges_the_text=BIAS_OF_THE_START,
)
