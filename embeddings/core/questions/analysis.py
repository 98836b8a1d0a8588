"""How an analysis declares itself. It returns plain data, which tabs and tables only render."""

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from embeddings.core import limits
from embeddings.core.params import Params
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run

Data = dict[str, Any]
Row = dict[str, Any]

# Work that takes longer than this, or loads a heavy library, is left to a worker.
QUICK_SECONDS = 1.0
# Work that takes longer than this waits in the same queue as training.
SHORT_SECONDS = 60


@dataclass(frozen=True)
class Analysis:
    name: str
    params: type[Params]
    # "module:function" of `compute(subject, params, run) -> Data`.
    function: str
    # The parts of `Vectors` that it requires.
    needs: tuple[str, ...] = ()
    # Roughly how long a question takes, which decides where it runs. This never refuses one.
    seconds: Callable[[Subject, Any], float] = lambda subject, params: 0.0
    reads_corpus: bool = False
    # Whether `compute` gives other data when the corpus comes without its text.
    quotes: bool = False
    # Whether `Subject.others` should be the vector set's resamples.
    reads_resamples: bool = False
    # A quick last step, and the parameters that only this step reads. Its output is not stored,
    # so asking about another word does not repeat the slow work.
    finish: Callable[[Subject, Any, Data], Data] = lambda subject, params, data: data
    finish_params: tuple[str, ...] = ()
    # After one answer for a corpus and these parameters, the slow part is in the corpus's cache.
    cached_by: tuple[str, ...] = ()
    # Raise this when the data changes, so that stored results are computed again.
    version: int = 1
    # Raises InputError if the question cannot be answered. It runs before any work is queued, so
    # it must be quick.
    check: Callable[[Subject, Any], object] = lambda subject, params: None
    # How many further vector sets the parameter `others` may name.
    most_others: int = limits.COMPARED_SETS - 1
    # For an analysis that `quotes`: turns its data into what someone may see who may not read the
    # text, with the same numbers. Without this, a report shows them nothing of such a finding.
    without_text: Callable[[Subject, Data], Data] | None = None

    def validate(self, subject: Subject, params: Params) -> None:
        subject.vectors.require(self.needs)
        self.check(subject, params)

    def estimate(self, subject: Subject, params: Params) -> float:
        """Validate the question, then return its `seconds`."""
        self.validate(subject, params)
        return self.seconds(subject, params)

    def kept_params(self, params: Params) -> Params:
        """Reset the parameters that cannot change the stored data, so that more questions share
        one stored result."""
        values = params.model_dump(exclude=set(self.finish_params))
        specs = [spec for spec in params.specs() if spec.name in values and spec.applies_to(values)]
        return self.params.parse({spec.name: values[spec.name] for spec in specs})

    def start(self, subject: Subject, params: Params, run: Run) -> Data:
        """Do everything except the `finish` step."""
        data: Data = pkgutil.resolve_name(self.function)(subject, params, run)
        return data

    def compute(self, subject: Subject, params: Params, run: Run | None = None) -> Data:
        self.validate(subject, params)
        return self.finish(subject, params, self.start(subject, params, run or Run()))
