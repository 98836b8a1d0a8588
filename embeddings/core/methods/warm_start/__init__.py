"""Starts training from other vectors, called the prior, instead of from random numbers."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import ClassVar, Literal

from embeddings.core.errors import InputError
from embeddings.core.methods.params import MethodParams
from embeddings.core.params import param
from embeddings.core.vectors import Vectors

# The dimension to suggest with a prior that has more, or that has not been made yet.
USUAL_DIM = 300
_WEIGHT_FACTORS = {"loosely": 0, "moderately": 1, "closely": 10}


class WarmStarted(MethodParams):
    # The length that the prior's vectors are scaled to. A longer vector turns less at each step.
    moderate_length: ClassVar[float] = 4.0
    # How many occurrences in the text weigh as much as the prior, at the moderate setting.
    moderate_weight: ClassVar[float] = 25

    start_from: str = param(
        "",
        "Start from",
        "Other vectors to begin with. They help most when there is little text.",
        group="Start",
        max_length=1000,
    )
    keep_to_start: Literal["loosely", "moderately", "closely"] = param(
        "moderately",
        "Keep to the start",
        "Loosely shows more of your text. Closely keeps more of the general meanings.",
        group="Start",
        choices={"loosely": "Loosely", "moderately": "Moderately", "closely": "Closely"},
    )

    @property
    def start_length(self) -> float:
        return self.moderate_length * (0.5 if self.keep_to_start == "loosely" else 1)

    @property
    def start_weight(self) -> float:
        return self.moderate_weight * _WEIGHT_FACTORS[self.keep_to_start]

    def check_in_effect(self, names: Collection[str]) -> None:
        super().check_in_effect(names)
        if "keep_to_start" in names and not self.start_from:
            raise InputError(
                "The parameter keep_to_start has no effect without start_from; leave it out, or "
                "name the vectors to start from.",
                "keep_to_start",
            )


@dataclass(frozen=True)
class Prior:
    vectors: Vectors
    name: str
    # The sentence model that made the vectors, which can then give any other word a vector too.
    model: str = ""

    def __post_init__(self) -> None:
        if "dense" not in self.vectors.parts:
            raise InputError(
                "Those vectors are sparse rows with a column for every word; start from vectors "
                "with a dimension, such as skip-gram's.",
                "start_from",
            )

    def suggested_dim(self, method: str) -> int:
        dim = self.vectors.dim
        return dim if self.continues_as(method, dim) else min(dim, USUAL_DIM)

    def continues_as(self, method: str, dim: int) -> bool:
        """Whether a run with this method and dimension goes on from the one that made the prior."""
        record = self.vectors.training
        return record.method == method and self.vectors.dim == dim and not record.changed
