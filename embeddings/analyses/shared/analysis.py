"""How an analysis declares itself."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from embeddings.analyses.shared import notes
from embeddings.analyses.shared.view import View
from embeddings.blocks import Block, Download, Verdict
from embeddings.core import limits
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.questions import citing, privacy
from embeddings.core.questions.records import Result
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run

P = TypeVar("P", bound=Params)
R = TypeVar("R", bound=Result)

# Work that takes longer than this, or loads a heavy library, is left to a worker.
QUICK_SECONDS = 1.0
# Work that takes longer than this waits in the same queue as training.
SHORT_SECONDS = 60
# The title of the download that every answer has.
MISSING = "Missing words"


@dataclass(frozen=True, kw_only=True)
class Analysis(Generic[P, R]):
    """Its form is made from `params`, unless `templates/analyses/<name>.html` has one."""

    name: str
    title: str
    # One line on what it shows and how to read it.
    guide: str
    params: type[P]
    result: type[R]
    compute: Callable[[Subject, P, Run], R]
    present: Callable[[R, P, View], Sequence[Block]]
    button: str = "Show"
    # Set this if the answer is mainly a figure. The form then stands beside the answer, or folds
    # away on a narrow screen, so that the figure is in view without scrolling.
    form_at_side: bool = False

    # The parts of `Vectors` that it requires.
    needs: tuple[str, ...] = ()
    # Without these, a page shows an empty form and the library refuses. One of the alternatives
    # must be given in full.
    requires: tuple[tuple[str, ...], ...] = ()
    reads_corpus: bool = False
    # Whether `Subject.others` should be the vector set's resamples.
    reads_resamples: bool = False
    # Whether `Subject.concepts` should be filled. Such an analysis must be quick, since a stored
    # result is shared between askers.
    reads_concepts: bool = False
    # How many further vector sets the parameter `others` may name.
    most_others: int = limits.COMPARED_SETS - 1
    # Raises InputError if the question cannot be answered. It runs before any work is queued, so
    # it must be quick.
    check: Callable[[Subject, P], object] = lambda subject, params: None
    # Says what would make it work for this set, if no question can. Its page is then dimmed. This
    # runs for every page of the navigation, so it must read nothing large.
    unavailable: Callable[[Subject], str] = lambda subject: ""

    # Roughly how long a question takes, which decides where it runs. This never refuses one.
    seconds: Callable[[Subject, P], float] = lambda subject, params: 0.0
    # How long it takes if all that it gets through `core.caching` is there. If that is quick, the
    # web process tries it, so this path must load no heavy library.
    seconds_if_cached: Callable[[Subject, P], float] = lambda subject, params: math.inf
    # Whether `compute` gives another result when the corpus comes without its text.
    quotes: bool = False
    # A quick last step, and the parameters that only this step reads. Its output is not stored,
    # so asking about another word does not repeat the slow work.
    finish: Callable[[Subject, P, R], R] = lambda subject, params, result: result
    finish_params: tuple[str, ...] = ()
    # After one answer for a corpus and these parameters, the slow part is in the corpus's cache.
    cached_by: tuple[str, ...] = ()
    # The parameters that hold a person's own work. Opened without any, the page takes them from the
    # member's newest saved column of this analysis.
    resumed_by: tuple[str, ...] = ()
    # Whether its job takes every core while nothing is training. Other short jobs take one.
    borrows_cores: bool = False
    # Raise this when the result changes, so that stored results are computed again.
    version: int = 1

    # Set this if the answer is nothing without its passages. A report then shows none of it to
    # someone who may not read the text.
    is_only_text: bool = False
    # Set this if people take the answer as a finding about their text. It is a sentence on how a
    # warm start's prior can mislead them here.
    judges_the_text: str = ""

    def obstacle(self, subject: Subject) -> str:
        """What would make this work for the vector set, or "" if it can."""
        try:
            subject.vectors.require(self.needs)
        except InputError as error:
            return str(error)
        return self.unavailable(subject)

    def validate(self, subject: Subject, params: P) -> None:
        subject.vectors.require(self.needs)
        self.check(subject, params)

    def estimate(self, subject: Subject, params: P) -> float:
        """Validate the question, then return its `seconds`."""
        self.validate(subject, params)
        return self.seconds(subject, params)

    def kept_params(self, params: P) -> P:
        """Reset the parameters that cannot change the stored result, so that more questions share
        one."""
        values = params.model_dump(exclude=set(self.finish_params))
        specs = [spec for spec in params.specs() if spec.name in values and spec.applies_to(values)]
        return self.params.parse({spec.name: values[spec.name] for spec in specs})

    def finished(self, subject: Subject, params: P, result: R) -> R:
        """What `compute` gave, as this caller gets it. A stored result is shared by callers who
        may see different things, so passages are cited and hidden only here."""
        result = self.finish(subject, params, result)
        if subject.corpus and not subject.corpus.has_text:
            return privacy.without_text(result, subject.vectors.index)
        citing.cite(subject.corpus, result)
        return result

    def answer(self, subject: Subject, params: P, run: Run | None = None) -> R:
        self.validate(subject, params)
        return self.finished(subject, params, self.compute(subject, params, run or Run()))

    def blocks(self, result: R, params: P, view: View) -> list[Block]:
        """Those of `present`, with the notes that any answer may need after its verdict."""
        own = [block for block in self.present(result, params, view) if block]
        lead = int(bool(own) and isinstance(own[0], Verdict))
        missing = [{"word": each.typed, "reason": each.reason} for each in result.missing]
        return [
            *own[:lead],
            *notes.on_missing(result.missing, params, view),
            *notes.on_patterns(result, params, view),
            notes.on_origin(self.judges_the_text, result, view),
            *own[lead:],
            Download(MISSING, missing),
        ]


AnyAnalysis = Analysis[Any, Any]
