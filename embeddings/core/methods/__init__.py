"""The registry of methods, in the order that the training form offers them."""

from importlib import import_module

from embeddings.core.methods.method import Method
from embeddings.core.text.corpus import Corpus

_MODULES = [
    "skipgram",
    "cbow",
    "fasttext",
    "glove",
    "elmo",
    "distilled",
    "ppmi_svd",
    "lsa",
    "ppmi",
    "counts",
]

METHODS: dict[str, Method] = {
    method.name: method
    for method in (import_module(f"{__name__}.{module}").METHOD for module in _MODULES)
}

# Fewer rows are read by the teacher itself in a moment, and longer ones are no longer short texts.
_FEWEST_ROWS, _LONGEST_MEAN_ROW = 1000, 100


def recommended(corpus: Corpus) -> Method:
    """Distilled vectors for a table of short texts, and otherwise the first method."""
    rows = sum(file.documents for file in corpus.files if file.unit == "row")
    is_short = corpus.tokens <= _LONGEST_MEAN_ROW * corpus.documents
    suits = is_short and rows >= max(_FEWEST_ROWS, corpus.documents / 2)
    return METHODS["distilled"] if suits else next(iter(METHODS.values()))
