"""Which words are nearest to this one?"""

from embeddings.core.params import Params
from embeddings.core.questions.analysis import Analysis, Data
from embeddings.core.questions.fields import top_param, word_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.words import lookup, rare


class NeighborsParams(Params):
    word: str = word_param("Word")
    top: int = top_param(15)
    min_count: int = rare.min_count_param()


def compute(subject: Subject, params: NeighborsParams, run: Run) -> Data:
    vectors = subject.vectors
    (found,), missing = lookup.find_each(vectors, params.word)
    if not found:
        return {"query": None, "neighbors": [], "left_out": None, "missing": missing}
    min_count = rare.settled(vectors, params.min_count)
    common = rare.common(vectors, min_count)
    around = lookup.Neighborhood(vectors, found.vector)
    neighbors, left_out = around.nearest(params.top, [found]), None
    if common is not None:
        left_out = rare.report_on(neighbors, common, min_count)
        if left_out["passed_over"]:
            neighbors = around.nearest(params.top, [found], common)
    return {
        "query": lookup.describe(vectors, found),
        "neighbors": neighbors,
        "left_out": left_out,
        "missing": missing,
    }


ANALYSIS = Analysis("neighbors", NeighborsParams, f"{__name__}:compute")
