"""How an analysis declares itself. It returns plain data, which pages and tables only render."""

import pkgutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from embeddings.core import limits
from embeddings.core.params import Params, param
from embeddings.core.run import Run
from embeddings.core.vectors import Vectors

Data = dict[str, Any]


@dataclass(frozen=True)
class Subject:
    """What an analysis looks at."""

    vectors: Vectors
    # The method, its parameters and what the run found. For imported vectors, their receipt.
    training: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True)
class Analysis:
    name: str
    params: type[Params]
    # "module:function" of `compute(subject, params, run) -> Data`.
    function: str
    # Parts of `Vectors` that it cannot do without.
    needs: tuple[str, ...] = ()
    # A slow analysis runs as a job, and its result is kept.
    slow: bool = False
    # Raise this when the data changes, so that kept results are made again.
    version: int = 1

    def compute(self, subject: Subject, params: Params, run: Run | None = None) -> Data:
        subject.vectors.require(self.needs)
        data: Data = pkgutil.resolve_name(self.function)(subject, params, run or Run())
        return data


def word_param(label: str, help: str = "") -> Any:
    return param("", label, help, max_length=limits.QUERY_CHARACTERS)


def top_param(default: int) -> Any:
    return param(default, "How many", "", ge=1, le=200)
