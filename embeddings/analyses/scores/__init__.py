"""Where does each document lie on a concept's axis, and do people agree?"""

from embeddings.analyses.scores.compute import check, compute, seconds_if_cached
from embeddings.analyses.scores.present import present
from embeddings.analyses.scores.result import ScoresParams, ScoresResult
from embeddings.analyses.shared.analysis import Analysis
from embeddings.core.documents import texts

ANALYSIS = Analysis(
    name="scores",
    title="Documents",
    guide="Gives every document a score on a concept's axis, such as how hostile each speech is. "
    "The scores can be checked against ratings, and saved as a column.",
    button="Score the documents",
    form_at_side=True,
    params=ScoresParams,
    result=ScoresResult,
    compute=compute,
    present=present,
    needs=("dense",),
    requires=(("high",), ("low",), ("pairs",), ("axis",)),
    reads_corpus=True,
    check=check,
    seconds=lambda subject, params: (
        texts.seconds(subject, params.model) if params.concept.has_seeds else 0.0
    ),
    seconds_if_cached=seconds_if_cached,
    quotes=True,
    cached_by=("model",),
)
