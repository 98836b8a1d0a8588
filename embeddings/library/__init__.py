"""Firth as a Python library, which is installed under the name `firth`. It needs no portal.

    corpus = firth.read("novels/")
    vectors = firth.train(corpus, "skipgram")
    vectors.neighbors("king")
    firth.ask("projection", vectors).figure

Everything public is listed in `__all__`, and docs/library.md describes it.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__all__ = [
    "Answer", "Corpus", "InputError", "ReadingWarning", "TextVectorizer", "TrainingRecord",
    "UnknownWord", "Vectors", "ask", "load", "read", "ready_made", "train",
]  # fmt: skip

# A name's module is imported when the name is first used, which keeps `import firth` quick.
_MODULES = {
    "Answer": "library.answers",
    "Corpus": "library.reading",
    "InputError": "core.errors",
    "ReadingWarning": "library.errors",
    "TextVectorizer": "library.vectorizer",
    "TrainingRecord": "core.vector_parts.training_record",
    "UnknownWord": "library.errors",
    "Vectors": "library.vectors",
    "ask": "library.asking",
    "load": "library.vectors",
    "read": "library.reading",
    "ready_made": "library.shelf",
    "train": "library.training",
}

if TYPE_CHECKING:
    from embeddings.core.errors import InputError
    from embeddings.core.vector_parts.training_record import TrainingRecord
    from embeddings.library.answers import Answer
    from embeddings.library.asking import ask
    from embeddings.library.errors import ReadingWarning, UnknownWord
    from embeddings.library.reading import Corpus, read
    from embeddings.library.shelf import ready_made
    from embeddings.library.training import train
    from embeddings.library.vectorizer import TextVectorizer
    from embeddings.library.vectors import Vectors, load
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'firth' has no attribute {name!r}")
        return getattr(import_module(f"embeddings.{_MODULES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
