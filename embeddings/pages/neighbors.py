from typing import Any

from embeddings.access import Grant
from embeddings.core.analysis.analysis import Data
from embeddings.core.analysis.neighbors import ANALYSIS, NeighborsParams
from embeddings.pages.page import Page

# Below this count, neighbors change much from one seed to the next.
_RARE = 30


def present(data: Data, params: NeighborsParams, grant: Grant) -> dict[str, Any]:
    words = grant.vector_set.open().words
    # Past the function words, but common enough to have good vectors.
    first = min(100, len(words) // 4)
    starters = [word for word in words[first : first + 200] if len(word) > 3] or words
    count = data["query"] and data["query"]["count"]
    return {
        "starters": starters[:: max(1, len(starters) // 10)][:10],
        "rare": 0 < (count or 0) < _RARE,
    }


PAGE = Page(
    ANALYSIS,
    "Neighbors",
    "The words used most like yours in this text. A cosine of 1 is the same direction and 0 is "
    "unrelated; opposites often come close, since they keep the same company.",
    table=lambda data: data["neighbors"],
    present=present,
)
