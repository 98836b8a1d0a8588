"""Chooses an engine for the methods that can run on several."""

from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from embeddings.core.methods import checkpoints
from embeddings.core.methods.engine_registry import DEFAULT_ENGINE, ENGINES
from embeddings.core.methods.params import MethodParams
from embeddings.core.params import param
from embeddings.core.run import Run
from embeddings.core.text.corpus import Corpus
from embeddings.core.vectors import Vectors

# What importing torch adds to a process.
TORCH_BYTES = 300 * 2**20

if TYPE_CHECKING:
    EngineName = str
else:
    EngineName = Literal["auto", *ENGINES]


class Iterative(MethodParams):
    epochs: int = param(
        5, "Epochs", "Passes over the text. Small corpora need more.", ge=1, le=1000
    )
    engine: EngineName = param(
        "auto",
        "Engine",
        "The kernels are faster than torch, even where torch has a GPU.",
        advanced=True,
        choices={"auto": "The kernels, where they can"}
        | {name: e.title for name, e in ENGINES.items()},
    )
    batch_size: int = param(
        4096,
        "Batch size",
        "Examples in each of torch's steps.",
        advanced=True,
        only_when={"engine": ["torch"]},
        ge=1,
        le=2**20,
    )

    @classmethod
    def defaults_for(cls, corpus: Corpus) -> dict[str, Any]:
        # A small corpus gets smaller batches, so that an epoch still has enough steps.
        batch_size = min(4096, 2 ** max(5, (corpus.tokens // 40).bit_length()))
        return super().defaults_for(corpus) | {"batch_size": batch_size}

    def in_effect(self) -> dict[str, Any]:
        return super().in_effect() | {"engine": self.required_engine or "auto"}

    @property
    def required_engine(self) -> str | None:
        """The engine that was chosen, or the only one that supports these settings. None if any
        engine will do."""
        return None if self.engine == "auto" else self.engine


def train_on_engine(package: str, corpus: Corpus, params: Iterative, run: Run) -> Vectors:
    """Call the engine's `train` in a method's `package`. The kernels are faster than torch on a GPU
    too (see docs/performance.md), so torch runs only where it is required."""
    saved = checkpoints.saved_state(run)
    engine = saved["facts"]["engine"] if saved else params.required_engine or DEFAULT_ENGINE
    run.facts["engine"] = engine
    return import_module(f"{package}.{ENGINES[engine].module}").train(corpus, params, run)
