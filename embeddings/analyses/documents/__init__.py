"""What are a corpus's documents about, and how does that differ by date or by group?"""

from embeddings.analyses.documents import compute, mapping, present
from embeddings.analyses.documents.result import DocumentsParams, DocumentsResult
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.texts import without_passages

ANALYSIS = Analysis(
    name="documents",
    title="Themes",
    guide="Gives every document a theme, named by the words that set it apart. Each dot is a "
    "document, near others that mean alike. Point at one to read it.",
    button="Find themes",
    params=DocumentsParams,
    result=DocumentsResult,
    compute=compute.compute,
    present=present.present,
    reads_corpus=True,
    check=compute.check,
    seconds=compute.seconds,
    finish=mapping.finish,
    finish_params=("label", "theme"),
    form_at_side=True,
    needs=("dense",),
    unavailable=without_passages,
    is_only_text=True,
    quotes=True,
    cached_by=("model",),
    resumed_by=("clusters", "model", "where", "edits", "by_hand"),
    version=5,
)
