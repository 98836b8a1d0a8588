"""What did a word mean, when, and in which sentences?"""

from embeddings.analyses.contextual import compute, present
from embeddings.analyses.contextual.result import ContextualParams, ContextualResult
from embeddings.analyses.shared.analysis import Analysis

ANALYSIS = Analysis(
    name="contextual",
    title="In context",
    guide="A network reads each use of a word in its sentence, and sorts the uses into senses. "
    "You can correct them, and follow each sense over time or between groups.",
    button="Find the senses",
    params=ContextualParams,
    result=ContextualResult,
    compute=compute.compute,
    present=present.present,
    reads_corpus=True,
    check=compute.check,
    seconds=compute.seconds,
    finish=compute.finish,
    finish_params=("layer", "sense", "group", "page"),
    cached_by=("word",),
    borrows_cores=True,
    version=2,
    form_at_side=True,
    requires=(("word",),),
    unavailable=compute.unavailable,
    is_only_text=True,
)
