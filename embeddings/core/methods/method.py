"""How a training method is declared. Importing a declaration loads neither numba nor torch."""

import pkgutil
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from embeddings import __version__
from embeddings.core import wording
from embeddings.core.errors import Diverged, InputError
from embeddings.core.methods.params import MethodParams
from embeddings.core.methods.warm_start import Prior
from embeddings.core.run import Run
from embeddings.core.system import machine
from embeddings.core.text import stop_lists
from embeddings.core.text.corpus import Corpus
from embeddings.core.vector_parts.training_record import Reading, TrainingRecord
from embeddings.core.vectors import Vectors


@dataclass(frozen=True)
class Method:
    name: str
    title: str
    summary: str
    params: type[MethodParams]
    # "module:function" of `train(corpus, params, run) -> Vectors`.
    trainer: str
    # Authors and year, for a paper's methods section.
    citation: str = ""
    # The unit that the loss is averaged over, such as "pair". Blank if the method has no loss.
    loss: str = ""
    # Whether the vectors are sparse rows with a column for every word. Only some export formats can
    # hold those.
    sparse: bool = False
    presets: Mapping[str, Mapping[str, Any]] = field(default_factory=dict)

    def preset(self, name: str | None) -> Mapping[str, Any]:
        if name and name not in self.presets:
            raise InputError(f"{self.name} has no {name} preset; leave the preset out.")
        return self.presets.get(name or "", {})

    @property
    def takes_a_start(self) -> bool:
        return "start_from" in self.params.model_fields

    def defaults(
        self,
        corpus: Corpus,
        preset: str | None = None,
        start_dim: int | None = None,
        given: Mapping[str, Any] | None = None,
    ) -> dict[str, Any]:
        """`start_dim` is the dimension that suits the prior, if the run has one."""
        params = self.params
        values = {spec.name: spec.default for spec in params.specs()} | params.defaults_for(corpus)
        values |= params.defaults_beside(corpus, {**self.preset(preset), **(given or {})})
        if start_dim:
            values |= params.defaults_after_start(corpus) | {"dim": start_dim}
        return values | dict(self.preset(preset))

    def resolve(
        self,
        corpus: Corpus,
        given: Mapping[str, Any],
        preset: str | None = None,
        memory_limit: int | None = None,
        start_dim: int | None = None,
    ) -> MethodParams:
        """Every value for a run, or an InputError if the run cannot work."""
        params = self.params.parse({**self.defaults(corpus, preset, start_dim, given), **given})
        params.check(corpus)
        needed, limit = params.estimate(corpus).bytes, memory_limit or machine.memory_bytes()
        if needed > limit:
            raise InputError(
                f"This run needs about {wording.size(needed)} of memory and may use "
                f"{wording.size(limit)}; raise the minimum count, or lower the dimension or window."
            )
        return params

    def train(
        self, corpus: Corpus, params: MethodParams, run: Run, prior: Prior | None = None
    ) -> Vectors:
        """`prior` is what the parameter `start_from` names. The caller looks it up."""
        run.threads = min(run.threads, params.threads)
        run.facts["repeatable"] = params.repeatable
        began, trainer = time.perf_counter(), pkgutil.resolve_name(self.trainer)
        vectors: Vectors
        if prior:
            from embeddings.core.methods.warm_start import training

            continues = prior.continues_as(self.name, params.model_dump()["dim"])
            vectors, start = training.from_prior(trainer, corpus, params, run, prior, continues)
        elif getattr(params, "start_from", ""):
            raise InputError("The vectors to start from are not here; choose others.", "start_from")
        else:
            vectors, start = trainer(corpus, params, run), None
            vectors.counts = np.array(corpus.counts[: len(vectors.words)])
        if not np.isfinite(vectors.lengths).all():
            raise Diverged("rate", getattr(params, "rate", 1.0))
        vectors.normalizer = corpus.normalizer
        dropping = corpus.options.drop_stop_words, corpus.options.stop_words
        vectors.stop_words = stop_lists.dropped_words(corpus.normalizer, *dropping)
        record = TrainingRecord(
            method=self.name,
            params=params.model_dump(),
            text_options=corpus.options.model_dump(),
            reading=Reading.of(corpus.files),
            tokens=corpus.tokens,
            documents=corpus.documents,
            corpus_checksum=corpus.checksum,
            seconds=time.perf_counter() - began,
            curve=[list(point) for point in run.curve],
            losses=list(run.epoch_losses),
            version=__version__,
            warm_start=start,
        )
        vectors.training = TrainingRecord.of({**record, **run.facts})
        return vectors
