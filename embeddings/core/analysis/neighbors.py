"""Which words are nearest to this one?"""

from embeddings.core.analysis.analysis import Analysis, Data, Subject, top_param, word_param
from embeddings.core.analysis.tools import lookup
from embeddings.core.params import Params
from embeddings.core.run import Run


class NeighborsParams(Params):
    word: str = word_param("Word")
    top: int = top_param(15)


def compute(subject: Subject, params: NeighborsParams, run: Run) -> Data:
    vectors = subject.vectors
    (found,), missing = lookup.find_each(vectors, params.word)
    return {
        "query": found and lookup.describe(vectors, found),
        "neighbors": lookup.nearest(vectors, found, params.top) if found else [],
        "missing": missing,
    }


ANALYSIS = Analysis("neighbors", NeighborsParams, f"{__name__}:compute")
