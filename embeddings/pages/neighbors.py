from embeddings.access import Grant
from embeddings.core.analysis.analysis import Data
from embeddings.core.analysis.neighbors import ANALYSIS, NeighborsParams
from embeddings.pages.page import Context, Page

# Below this count, neighbors change much from one seed to the next.
_RARE = 30


def present(data: Data, params: NeighborsParams, grant: Grant) -> Context:
    count = data["query"] and data["query"]["count"]
    return {"rare": 0 < (count or 0) < _RARE}


PAGE = Page(
    ANALYSIS,
    "Neighbors",
    "The words used most like yours in this text. A cosine of 1 is the same direction and 0 is "
    "unrelated; opposites often come close, since they keep the same company.",
    tables=lambda data: {"Neighbors": data["neighbors"]},
    present=present,
)
