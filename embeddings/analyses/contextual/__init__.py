"""One vector for each occurrence of a word, at each layer of a network that reads its passage."""

from embeddings.analyses.contextual import compute, present
from embeddings.analyses.contextual.result import ContextualParams, ContextualResult
from embeddings.analyses.shared.analysis import Analysis

ANALYSIS = Analysis(
    name="contextual",
    title="In context",
    guide="A network that reads the whole passage gives each occurrence its own vector. At the "
    "static layer each spelling is one point; slide upwards to see senses part.",
    button="Embed",
    params=ContextualParams,
    result=ContextualResult,
    compute=compute.compute,
    present=present.present,
    reads_corpus=True,
    check=compute.check,
    seconds=compute.seconds,
    finish=compute.finish,
    finish_params=("layer",),
    form_at_side=True,
    requires=(("word",),),
    unavailable=compute.unavailable,
    is_only_text=True,
)
