"""Which label does each document have, given a few examples, some themes or a description?"""

from embeddings.analyses.labels import compute, present
from embeddings.analyses.labels.result import LabelsParams, LabelsResult
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.texts import without_passages

ANALYSIS = Analysis(
    name="labels",
    title="Labels",
    guide="Predicts a label for every document, from a column with a few labels, from themes, or "
    "from a description of each. Then label the documents that would teach it most.",
    button="Predict",
    params=LabelsParams,
    result=LabelsResult,
    compute=compute.compute,
    present=present.present,
    reads_corpus=True,
    check=compute.check,
    seconds=compute.seconds,
    finish=compute.finish,
    version=2,
    form_at_side=True,
    needs=("dense",),
    unavailable=without_passages,
    is_only_text=True,
    quotes=True,
    resumed_by=("label", "themes", "descriptions", "by_hand"),
)
