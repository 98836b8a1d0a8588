"""Which words are nearest to this one?"""

from embeddings.core.analysis import lookup
from embeddings.core.analysis.analysis import Analysis, Data, Subject, top_param, word_param
from embeddings.core.params import Params
from embeddings.core.run import Run


class NeighborsParams(Params):
    word: str = word_param("Word")
    top: int = top_param(15)


def compute(subject: Subject, params: NeighborsParams, run: Run) -> Data:
    vectors = subject.vectors
    found = lookup.find(vectors, params.word) if params.word else None
    if found is None:
        missing = [lookup.explain_missing(vectors, params.word)] if params.word else []
        return {"query": None, "neighbors": [], "missing": missing}
    return {
        "query": lookup.describe(vectors, found),
        "neighbors": lookup.best(vectors, vectors.cosines(found.vector), params.top, [found]),
        "missing": [],
    }


ANALYSIS = Analysis("neighbors", NeighborsParams, f"{__name__}:compute")
