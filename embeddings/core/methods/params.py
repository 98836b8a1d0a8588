"""The parameters that every training method has, and what a run with them costs."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.methods.engine_registry import ENGINES
from embeddings.core.params import Params, param
from embeddings.core.system import machine
from embeddings.core.text.corpus import Corpus

# The memory that the interpreter, numba and the word list take before any table is made.
_PROCESS_BYTES = 300 * 2**20


@dataclass(frozen=True)
class Estimate:
    """A run's rough time and memory, based on the rates in docs/performance.md."""

    seconds: float
    bytes: float

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(self.seconds + other.seconds, self.bytes + other.bytes)


class MethodParams(Params):
    min_count: int = param(5, "Minimum count", "Rarer words get no vector.", ge=1, le=10**9)
    threads: int = param(
        1, "Threads", "How many processor cores to use.", advanced=True, ge=1, le=256
    )

    @classmethod
    def defaults_for(cls, corpus: Corpus) -> dict[str, Any]:
        """The values that suit this corpus better than the declared defaults."""
        min_count = 5 if corpus.tokens >= 50_000 else 2 if corpus.tokens >= 2_000 else 1
        if corpus.vocabulary_size(min_count) < 2:
            min_count = 1
        return {"min_count": min_count, "threads": min(machine.cores(), 8)}

    @classmethod
    def defaults_after_start(cls, corpus: Corpus) -> dict[str, Any]:
        """The values that suit a warm start better than those of `defaults_for`."""
        return {}

    @classmethod
    def defaults_beside(cls, corpus: Corpus, given: Mapping[str, Any]) -> dict[str, Any]:
        """The defaults that change because the parameters `given` were set."""
        return {}

    @property
    def repeatable(self) -> bool:
        """Whether these values give the same bytes every time on one machine's processor."""
        return True

    @property
    def required_engine(self) -> str | None:
        """The engine that this run must use. None if any will do, or the method has no engines."""
        return None

    @property
    def uses_gpu(self) -> bool:
        return self.required_engine is not None and ENGINES[self.required_engine].uses_gpu

    def in_effect(self) -> dict[str, Any]:
        """The values, with "auto" replaced by the real choice where that is known in advance."""
        return self.model_dump()

    def check_in_effect(self, names: Collection[str]) -> None:
        """Refuse a setting that was given on purpose but would be ignored."""
        values = self.in_effect()
        for spec in self.specs():
            for other, allowed in spec.only_when.items():
                if spec.name in names and values[other] not in allowed:
                    raise InputError(
                        f"The parameter {spec.name} has no effect while {other} is "
                        f"{values[other]}; leave it out, or set {other} to {allowed[-1]}.",
                        spec.name,
                    )

    def check(self, corpus: Corpus) -> None:
        """Raise InputError if these values cannot work on this corpus."""
        if len(corpus.counts) < 2:
            raise InputError("The corpus has only one distinct word; add more text.")
        kept = corpus.vocabulary_size(self.min_count)
        if kept < 2:
            raise InputError(
                f"{'Only one word' if kept else 'No word'} reaches the minimum count of "
                f"{self.min_count:,} (the commonest occurs "
                f"{wording.counted(corpus.counts[0], 'time')}); "
                f"lower it to {corpus.counts[1]:,} or less, or add more text.",
                "min_count",
            )

    @property
    def stored_tables(self) -> int:
        """How many tables with a row for each word the finished vectors hold, at least."""
        return 1

    def estimate(self, corpus: Corpus) -> Estimate:
        """The cost that every run has. Each method adds its own to it."""
        return Estimate(1.0, _PROCESS_BYTES + 100 * len(corpus.counts))
