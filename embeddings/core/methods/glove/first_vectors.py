"""The vectors that GloVe begins with when it has no prior."""

from dataclasses import replace

import numpy as np

from embeddings.core.methods import ppmi_svd
from embeddings.core.methods.mixins import Windowed
from embeddings.core.methods.warm_start.starting import Start, fitted_start
from embeddings.core.run import Run
from embeddings.core.text.corpus import Corpus

_COUNTED_LENGTH = 2.0


def from_counts(corpus: Corpus, params: Windowed, run: Run) -> Start:
    """A start that comes from the corpus alone: its PPMI + SVD vectors."""
    dim, words = params.model_dump()["dim"], corpus.vocabulary_size(params.min_count)
    same = params.model_dump(include={"min_count", "seed", "threads", "rare_words"})
    counting = ppmi_svd.PpmiSvdParams(**same, window=min(5, params.window), dim=min(dim, words))
    rows = np.asarray(ppmi_svd.train(corpus, counting, replace(run, facts={})).rows, np.float32)
    given = np.asarray(rows.any(axis=1))
    start = (
        fitted_start(rows, given, dim, params.seed) if given.any() else Start(rows[:, :1], given)
    )
    return replace(start, rows=_COUNTED_LENGTH * start.rows)
