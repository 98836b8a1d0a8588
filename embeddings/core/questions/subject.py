"""The things that an analysis is asked about."""

from dataclasses import dataclass, field

import numpy as np

from embeddings.core.errors import InputError
from embeddings.core.pretrained import Models
from embeddings.core.questions.benchmarks import Benchmark
from embeddings.core.text.corpus import Corpus
from embeddings.core.vector_parts.training_record import TrainingRecord
from embeddings.core.vectors import Vectors


@dataclass(frozen=True)
class Subject:
    """The parameters `others`, `corpus` and `benchmark` of an analysis only name things. Whoever
    calls the analysis looks those things up and puts them here."""

    vectors: Vectors
    # If this is left empty, the record that the vectors carry is used.
    training: TrainingRecord = field(default_factory=TrainingRecord)
    name: str = ""
    id: str = ""
    # The text that the vectors were trained on, unless the question names another.
    corpus: Corpus | None = None
    others: tuple["Subject", ...] = ()
    benchmark: Benchmark | None = None
    models: Models = field(default_factory=Models)
    # A matrix for the studies to use in place of the transform that they would fit.
    transform: np.ndarray | None = None
    # The asker's saved concepts, as text, for an analysis that `reads_concepts`.
    concepts: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        record = TrainingRecord.of(self.training or self.vectors.training)
        object.__setattr__(self, "training", record)

    @property
    def has_training_text(self) -> bool:
        return self.corpus is not None and self.corpus.checksum == self.training.corpus_checksum

    @property
    def rows_are_ids(self) -> bool:
        """Whether a word's row in the vectors is also its id in the corpus. A continued run has
        the words of its earlier texts too."""
        start = self.training.warm_start
        return self.has_training_text and not (start and start.continued)

    def require_corpus(self) -> Corpus:
        if self.corpus is None:
            raise InputError(
                "This needs the text that the vectors were trained on, which is not here: they "
                "were imported or ready-made, or their corpus was deleted. "
                "Train on a corpus to see it.",
                "corpus",
            )
        return self.corpus
