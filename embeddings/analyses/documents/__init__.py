"""Where do a corpus's documents lie, and does their metadata follow their meaning?"""

from embeddings.analyses.documents import compute, present
from embeddings.analyses.documents.result import DocumentsParams, DocumentsResult
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.texts import without_passages

ANALYSIS = Analysis(
    name="documents",
    title="Document map",
    guide="Each dot is a document, near others that mean alike. Point at one to read it. Clusters "
    "are named by the words that set them apart.",
    button="Draw",
    params=DocumentsParams,
    result=DocumentsResult,
    compute=compute.compute,
    present=present.present,
    reads_corpus=True,
    check=compute.check,
    seconds=compute.seconds,
    finish=compute.finish,
    finish_params=("label",),
    form_at_side=True,
    needs=("dense",),
    unavailable=without_passages,
    is_only_text=True,
    version=3,
)
