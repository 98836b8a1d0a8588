"""A concept as it is typed and saved. It needs no vectors, so one concept serves every set."""

import re
from dataclasses import asdict, dataclass, replace
from typing import Any, ClassVar

from embeddings.core import limits
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import axis_param, list_param

_PART = re.compile(r"(?i)(?:^\s*|[;\n] *)(name|high|low|pairs|ratings) *:")


@dataclass(frozen=True)
class Concept:
    name: str = ""
    # The seed words of each pole, and seeds that come in pairs.
    high: str = ""
    low: str = ""
    pairs: str = ""
    # People's ratings of some words, which improve the axis.
    ratings: str = ""

    @classmethod
    def parse(cls, text: str) -> "Concept":
        """`text` is written as `high: good, fine; low: bad, poor`. It may also be the name of a
        preset, or only pairs."""
        if not is_written_out(text):
            return PRESETS.get(text.strip().lower()) or cls(pairs=text.strip())
        _, *parts = _PART.split(text)
        typed = zip(parts[::2], parts[1::2], strict=True)
        return cls(**{part.lower(): value.strip() for part, value in typed})

    @property
    def parts(self) -> dict[str, str]:
        return {part: value for part, value in asdict(self).items() if value}

    @property
    def has_seeds(self) -> bool:
        return bool(self.high or self.low or self.pairs)

    @property
    def text(self) -> str:
        """One line that `parse` reads back."""
        return "; ".join(f"{part}: {_one_line(value)}" for part, value in self.parts.items())

    @property
    def citation(self) -> str:
        """Whose seed words these are, if they are a preset's."""
        own = replace(self, name="", ratings="").text
        same = (name for name, each in PRESETS.items() if replace(each, name="").text == own)
        return _CITATIONS.get(next(same, ""), "")


def is_written_out(text: str) -> bool:
    return bool(_PART.match(text))


def short_name(text: str) -> str:
    """What to call the value of a parameter that may hold a whole concept."""
    return (is_written_out(text) and Concept.parse(text).name) or _one_line(text)


def _one_line(text: str) -> str:
    return "; ".join(filter(None, map(str.strip, text.splitlines())))


PRESETS = {
    "valence": Concept(
        "Valence",
        high="good, nice, excellent, positive, fortunate, correct, superior",
        low="bad, nasty, poor, negative, unfortunate, wrong, inferior",
    ),
    "gender": Concept(
        "Gender",
        pairs="she, he\nher, his\nwoman, man\nherself, himself\ndaughter, son\nmother, father\n"
        "girl, boy\nfemale, male",
    ),
    "affluence": Concept(
        "Affluence",
        pairs="rich, poor\nricher, poorer\nrichest, poorest\naffluence, poverty\n"
        "affluent, destitute\nwealthy, impoverished\nexpensive, inexpensive\nluxury, cheap\n"
        "privileged, underprivileged\nadvantaged, disadvantaged",
    ),
}
# The last two presets have only some of their paper's pairs.
_CITATIONS = {
    "valence": "Turney and Littman 2003",
    "gender": "Bolukbasi et al. 2016",
    "affluence": "Kozlowski, Taddy and Evans 2019",
}


class ConceptParams(Params):
    """A field for each part of a concept. Those that are filled in replace the parts of `axis`."""

    name: str = param("", "Name of the concept", "", widget="concept", max_length=200)
    high: str = list_param("High pole", "Seed words, or patterns such as hate*.", widget="seeds")
    low: str = list_param("Low pole", "Leave it empty for one pole alone.", widget="seeds")
    pairs: str = list_param("Or pairs", "One a line, with the high word first.", widget="seeds")
    axis: str = axis_param(
        "A whole concept", "The name of a preset, or as in “high: good; low: bad”.", "absent"
    )

    # The field that holds the ratings of words. `scores` keeps "ratings" for those of documents.
    WORD_RATINGS: ClassVar[str] = "word_ratings"

    @classmethod
    def values_of(cls, concept: Concept) -> dict[str, str]:
        """A value for each field, which together give this concept."""
        parts = asdict(concept).items()
        return {cls.WORD_RATINGS if part == "ratings" else part: value for part, value in parts}

    @property
    def typed_concept(self) -> Concept:
        own = Concept(self.name, self.high, self.low, self.pairs, getattr(self, self.WORD_RATINGS))
        return replace(Concept.parse(self.axis), **own.parts)

    @property
    def concept(self) -> Concept:
        return self.typed_concept


class GenderByDefault(ConceptParams):
    @property
    def concept(self) -> Concept:
        own = self.typed_concept
        return own if own.has_seeds else replace(PRESETS["gender"], ratings=own.ratings)


def word_ratings_param() -> Any:
    return list_param(
        "Ratings of words",
        "A word and a number on each line.",
        widget="seeds",
        advanced=True,
        most=limits.RATED_WORD_CHARACTERS,
    )
