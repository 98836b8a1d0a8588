"""The words and the axis whose cosines a study follows through its groups or periods."""

from dataclasses import dataclass

import numpy as np

from embeddings.core import limits
from embeddings.core.concepts import axes
from embeddings.core.params import Params
from embeddings.core.questions.fields import axis_param, word_param
from embeddings.core.questions.records import Missing
from embeddings.core.studies.space import Space
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup, wordlists


class FollowedParams(Params):
    words: str = word_param("Cosines with", "Other words, with commas.", widget="roomy")
    axis: str = axis_param("Along an axis", "A concept, or pairs such as she-he.")


@dataclass(frozen=True)
class Followed:
    words: list[lookup.Found]
    axis: axes.Axis | None
    missing: list[Missing]

    @classmethod
    def of(cls, vectors: Vectors, params: FollowedParams) -> "Followed":
        listed = wordlists.look_up(vectors, params.words, "words", limits.COMPARED_WORDS)
        axis, absent = axes.in_text(vectors, params.axis, "axis")
        return cls(listed.found, axis, listed.missing + absent)

    def targets(self, space: Space) -> dict[str, np.ndarray]:
        along = {self.axis.seeds.title: self.axis.vector} if self.axis else {}
        return {each.word: space.target(each) for each in self.words} | along
