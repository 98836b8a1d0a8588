"""Which documents answer a query best: by meaning, by its words, and by both together?"""

from embeddings.analyses.search import compute, present
from embeddings.analyses.search.result import SearchParams, SearchResult
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.texts import without_passages

ANALYSIS = Analysis(
    name="search",
    title="Search",
    guide="Finds documents by meaning and by the words that you typed. A sum such as peace - war "
    "finds those near the one and far from the other.",
    button="Search",
    params=SearchParams,
    result=SearchResult,
    compute=compute.compute,
    present=present.present,
    reads_corpus=True,
    check=compute.check,
    seconds=compute.seconds,
    finish=compute.finish,
    finish_params=("ranking",),
    needs=("dense",),
    requires=(("query",),),
    unavailable=without_passages,
    cached_by=("model",),
    is_only_text=True,
    version=4,
)
