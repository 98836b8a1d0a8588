"""Do the vectors help with a real task? Compares classifiers on the frozen vectors, the fine-tuned
vectors, TF-IDF and random vectors."""

from embeddings.analyses.downstream import compute, present
from embeddings.analyses.downstream.result import DownstreamParams, DownstreamResult
from embeddings.analyses.shared.analysis import Analysis

ANALYSIS = Analysis(
    name="downstream",
    title="Downstream",
    guide="Do these vectors help to predict a label? One linear classifier is trained on each kind "
    "of features, and tested on documents that it has not seen.",
    button="Classify",
    params=DownstreamParams,
    result=DownstreamResult,
    compute=compute.compute,
    present=present.present,
    reads_corpus=True,
    check=compute.check,
    seconds=compute.seconds,
    finish=compute.finish,
    finish_params=("confusion",),
    needs=("dense",),
    version=4,
)
