from embeddings.core.analysis.evaluate import ANALYSIS
from embeddings.pages.page import Page

PAGE = Page(
    ANALYSIS,
    "Evaluate",
    "Scores on three benchmarks of modern English; higher is better. Only items whose words have "
    "vectors count, so compare two scores only where their coverage is alike.",
    table=lambda data: data["scores"],
)
