"""How an analysis declares itself. It returns plain data, which pages and tables only render."""

import pkgutil
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from embeddings.core import limits
from embeddings.core.benchmarks import Benchmark
from embeddings.core.errors import InputError
from embeddings.core.params import Params, param
from embeddings.core.pretrained import Models
from embeddings.core.run import Run
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.options import QUOTING_OPTIONS
from embeddings.core.vectors import Vectors

Data = dict[str, Any]
Row = dict[str, Any]

# Work that takes longer than this, or loads a heavy library, is left to a worker.
QUICK_SECONDS = 1.0
# Work that takes longer than this waits in line with training.
SHORT_SECONDS = 60
NOT_SHARED = "(not shared)"


@dataclass(frozen=True)
class Subject:
    """What an analysis looks at. The parameters `others`, `corpus` and `benchmark` hold ids, and
    whoever calls the analysis puts what they name here."""

    vectors: Vectors
    # The method, its parameters and what the run found. For imported vectors, their receipt.
    training: Mapping[str, Any] = field(default_factory=dict)
    name: str = ""
    id: str = ""
    # The text that the vectors were trained on, unless the question names another.
    corpus: Corpus | None = None
    # Whether the answer may hold passages of that text, or the names of its files.
    may_quote: bool = True
    # Only its owner sees the cells of a table that are no facet, such as ids and addresses.
    owns_text: bool = True
    others: tuple["Subject", ...] = ()
    benchmark: Benchmark | None = None
    models: Models = field(default_factory=Models)

    @property
    def shareable_training(self) -> Mapping[str, Any]:
        """Without the text options that name files or words, unless the answer may quote."""
        options = self.training.get("text_options", {})
        hidden = {name: NOT_SHARED for name in QUOTING_OPTIONS if options.get(name)}
        if self.may_quote or not hidden:
            return self.training
        return {**self.training, "text_options": options | hidden}

    def require_corpus(self) -> Corpus:
        if self.corpus is None:
            raise InputError(
                "This needs the text that the vectors were trained on, which is not here: they "
                "were imported, or their corpus was deleted. Train on a corpus to see it."
            )
        return self.corpus


@dataclass(frozen=True)
class Analysis:
    name: str
    params: type[Params]
    # "module:function" of `compute(subject, params, run) -> Data`.
    function: str
    # Parts of `Vectors` that it cannot do without.
    needs: tuple[str, ...] = ()
    # A rough time for a question, which decides where it runs. It may refuse the question.
    seconds: Callable[[Subject, Any], float] = lambda subject, params: 0.0
    reads_corpus: bool = False
    # Whether what it keeps depends on `Subject.may_quote`.
    quotes: bool = False
    # Whether `Subject.others` are the vector set's resampled runs.
    reads_resamples: bool = False
    # A quick last step, and the parameters that only it reads. They are no part of what is kept,
    # so a new word does not redo the slow work.
    finish: Callable[[Subject, Any, Data], Data] = lambda subject, params, data: data
    finish_params: tuple[str, ...] = ()
    # Once it has been answered for a corpus and these parameters, the slow part is in the cache.
    cached_by: tuple[str, ...] = ()
    # Raise this when the data changes, so that kept results are made again.
    version: int = 1

    def estimate(self, subject: Subject, params: Params) -> float:
        subject.vectors.require(self.needs)
        return self.seconds(subject, params)

    def kept_params(self, params: Params) -> Params:
        """Without those that cannot change the kept data, so that equal questions share it."""
        values = params.model_dump(exclude=set(self.finish_params))
        specs = [spec for spec in params.specs() if spec.name in values and spec.applies_to(values)]
        return self.params.parse({spec.name: values[spec.name] for spec in specs})

    def start(self, subject: Subject, params: Params, run: Run) -> Data:
        """All but the last step."""
        data: Data = pkgutil.resolve_name(self.function)(subject, params, run)
        return data

    def compute(self, subject: Subject, params: Params, run: Run | None = None) -> Data:
        self.estimate(subject, params)
        return self.finish(subject, params, self.start(subject, params, run or Run()))


def word_param(label: str, help: str = "", **more: Any) -> Any:
    return param("", label, help, max_length=limits.QUERY_CHARACTERS, **more)


def list_param(label: str, help: str = "", default: str = "", **more: Any) -> Any:
    return param(
        default, label, help, multiline=True, max_length=limits.WORD_LIST_CHARACTERS, **more
    )


def top_param(default: int) -> Any:
    return param(default, "How many", "", ge=1, le=200)


def id_param(label: str, help: str = "", **more: Any) -> Any:
    return param("", label, help, max_length=40 * limits.COMPARED_SETS, **more)
