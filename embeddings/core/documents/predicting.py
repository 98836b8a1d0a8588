"""Applies an answer's themes or labels to other texts."""

from collections.abc import Sequence

from embeddings.core.documents import embedding, texts
from embeddings.core.errors import InputError
from embeddings.core.questions.predictor import Prediction, Predictor
from embeddings.core.questions.records import Result
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vectors import Vectors

_TEXTS_AT_ONCE = 8192


def predictor_of(result: Result) -> Predictor:
    if (predictor := result.predictor()) is None:
        raise InputError(
            "This answer cannot be applied to new texts. Ask for themes or labels, and leave "
            "`model` out."
        )
    return predictor


def of_texts(predictor: Predictor, vectors: Vectors, given: Sequence[str]) -> list[Prediction]:
    batches = (given[at : at + _TEXTS_AT_ONCE] for at in range(0, len(given), _TEXTS_AT_ONCE))
    return [
        p for each in batches for p in predictor.predict(embedding.of_texts(vectors, each).rows)
    ]


def of_corpus(predictor: Predictor, subject: Subject, run: Run) -> list[Prediction]:
    """Each document is taken whole."""
    documents = texts.Texts(subject, run, longest=0)
    batches = texts.in_batches(documents.documents)
    return [each for batch in batches for each in predictor.predict(documents.rows[batch])]
