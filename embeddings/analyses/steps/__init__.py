"""The methods of the chapter, one step at a time, on a few of the reader's own words."""

from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.texts import without_passages
from embeddings.analyses.steps.compute import check, compute, seconds
from embeddings.analyses.steps.present import present
from embeddings.analyses.steps.result import StepsParams, StepsResult

ANALYSIS = Analysis(
    name="steps",
    title="Step by step",
    guide="How a text becomes vectors, with this text's own numbers.",
    params=StepsParams,
    result=StepsResult,
    compute=compute,
    present=present,
    reads_corpus=True,
    check=check,
    seconds=seconds,
    unavailable=without_passages,
    is_only_text=True,
)
