"""Which words' contexts differ most between groups or periods, and which words rose or fell?"""

from embeddings.analyses.changes.compute import check, compute, finish, seconds
from embeddings.analyses.changes.present import present
from embeddings.analyses.changes.result import ChangesParams, ChangesResult
from embeddings.analyses.shared.analysis import Analysis
from embeddings.core.studies import design

ANALYSIS = Analysis(
    name="changes",
    title="What changed",
    guide="Ranks the words whose contexts differ most between groups or periods, and lists those "
    "that rose, fell or are new. With a model, it ranks them by change of meaning.",
    button="Rank the words",
    params=ChangesParams,
    result=ChangesResult,
    compute=compute,
    present=present,
    needs=("dense",),
    reads_corpus=True,
    check=check,
    unavailable=design.lack_of_groups,
    seconds=seconds,
    quotes=True,
    finish=finish,
    finish_params=("top",),
    borrows_cores=True,
    version=2,
)
