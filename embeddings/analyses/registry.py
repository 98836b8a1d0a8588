"""The registry of analyses, by the question that they answer and the page that shows them."""

from importlib import import_module
from itertools import chain

from embeddings.analyses.shared.analysis import AnyAnalysis


class Page:
    """Each of its analyses is the module of that name. It opens on the first."""

    def __init__(self, title: str, gloss: str, *names: str) -> None:
        self.title, self.gloss = title, gloss
        self.analyses: list[AnyAnalysis] = [
            import_module(f"{__package__}.{name}").ANALYSIS for name in names
        ]


QUESTIONS = {
    "Words": [
        Page("Word", "Its neighbors, contexts and passages", "neighbors", "word", "uses"),
        Page("Words together", "Why two are close, or a table for a list", "why", "similarity"),
        Page("Analogies", "Sums such as king − man + woman", "analogies"),
        Page("Map", "Many words on one plane", "projection"),
    ],
    "Concepts": [
        Page("Concepts", "Words and documents on an axis of your own", "direction", "scores"),
        Page("Bias", "Whether two lists lean differently", "bias", "debias"),
    ],
    "Differences": [
        Page("Over time", "One word, period by period", "timeline"),
        Page("Between groups", "One word, by party, author or any column", "groups", "regression"),
        Page("What changed", "The words that differ most", "changes", "compare", "moved"),
        Page("Senses", "The meanings of one word", "contextual", "senses"),
    ],
    "Documents": [
        Page("Search", "By meaning and by words", "search", "sentences"),
        Page("Themes", "What the documents are about, on a map", "documents"),
        Page("Labels", "A label for every document, from a few", "labels", "downstream"),
        Page("Synonyms", "A list for a search engine", "synonyms"),
    ],
    "Check": [
        Page(
            "Quality", "Scores, stability and the best settings", "evaluate", "stability", "sweep"
        ),
        Page(
            "How it was made",
            "The loss, each step, and a paragraph to cite",
            "training",
            "steps",
            "theory",
            "provenance",
        ),
    ],
}
# This one is opened from a passage, so the navigation leaves it out.
_SOURCE = Page("Source", "", "source")

ANALYSES: dict[str, AnyAnalysis] = {
    analysis.name: analysis
    for page in (*chain(*QUESTIONS.values()), _SOURCE)
    for analysis in page.analyses
}
