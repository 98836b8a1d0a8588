"""The question that Best run is asked, and its answer."""

from typing import Literal

from embeddings.core import limits
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import id_param
from embeddings.core.questions.records import Record, Result


class SweepParams(Params):
    others: str = param("", "Compare with", "", several=True, max_length=40 * limits.SWEEP_RUNS)
    measure: Literal["auto", "ratings", "held-out"] = param(
        "auto",
        "Score by",
        "",
        choices={
            "auto": "Whichever suits",
            "ratings": "Rated pairs",
            "held-out": "Held-out text",
        },
    )
    benchmark: str = id_param("Benchmark", only_when={"measure": ["ratings", "auto"]})


class ScoredRun(Record):
    # These two and `settings` are not stored with the scores, since a name can change.
    id: str = ""
    name: str = ""
    score: float
    low: float
    high: float
    may_be_best: bool
    # Only those that differ between the runs.
    settings: dict[str, str] = {}


class SweepResult(Result):
    measure: Literal["ratings", "held-out"] | None = None
    items: int = 0
    # The place of the highest score in `runs`.
    best: int | None = None
    runs: list[ScoredRun] = []
