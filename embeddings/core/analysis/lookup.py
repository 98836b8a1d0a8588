"""From what someone typed to a word's vector, and from scores back to words."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import Any

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from embeddings.core.vectors import Vectors


@dataclass(frozen=True)
class Found:
    word: str
    # None for a word that training never met, whose vector comes from its n-grams.
    index: int | None
    vector: np.ndarray

    @property
    def unit(self) -> np.ndarray:
        return np.asarray(self.vector / np.linalg.norm(self.vector))


def _spelling(vectors: Vectors, typed: str) -> str:
    """What the corpus's own normalizer makes of `typed`, as a phrase if it knows one."""
    if vectors.normalizer is None:
        # Imported vectors do not say how their text was treated.
        plain = "_".join(unicodedata.normalize("NFC", typed).replace("’", "'").split())
        forms = (plain, plain.lower(), plain.title(), plain.upper())
        return next((form for form in forms if form in vectors.index), typed)
    tokens = vectors.normalizer.tokens(typed)
    phrase = "_".join(tokens)
    return phrase if phrase in vectors.index else " ".join(tokens) or typed


def find(vectors: Vectors, typed: str) -> Found | None:
    word = typed if typed in vectors.index else _spelling(vectors, typed)
    index = vectors.index.get(word)
    if index is not None:
        return Found(word, index, vectors.row(index)) if vectors.lengths[index] else None
    built = vectors.subwords.vector(word) if vectors.subwords and " " not in word else None
    return Found(word, None, built) if built is not None and 0 < built @ built < np.inf else None


def explain_missing(vectors: Vectors, typed: str, most: int = 5) -> dict[str, Any]:
    """Why `find` found nothing, and the words that may have been meant."""
    word = _spelling(vectors, typed)
    if word in vectors.index:
        return {"typed": typed, "reason": "no context", "suggestions": []}
    parts = [part for part in dict.fromkeys(word.split()) if part in vectors.index]
    edits = 1 if len(word) < 5 else 2
    # Ties keep the vocabulary's order, which puts the commoner word first.
    close = process.extract(
        word, vectors.words, scorer=OSA.distance, score_cutoff=edits, limit=most
    )
    return {
        "typed": typed,
        "reason": "several words" if " " in word else "unknown",
        "suggestions": list(dict.fromkeys([*parts, *(match for match, _, _ in close)]))[:most],
    }


def completions(vectors: Vectors, typed: str, most: int = 8) -> list[str]:
    """The commonest words that begin with `typed`."""
    start = vectors.normalizer.normalize(typed.strip()) if vectors.normalizer else typed.strip()
    return list(islice((word for word in vectors.words if word.startswith(start)), most))


def describe(vectors: Vectors, found: Found) -> dict[str, Any]:
    if found.index is None:
        return {"word": found.word, "count": None, "rank": None, "unseen": True}
    return _entry(vectors, found.index) | {"rank": found.index + 1, "unseen": False}


def best(
    vectors: Vectors, scores: np.ndarray, top: int, without: Iterable[Found], name: str = "cosine"
) -> list[dict[str, Any]]:
    """The `top` words by score. Words whose vector is all zeros have no direction to compare."""
    ranked = np.where(vectors.lengths > 0, -scores, np.inf)
    ranked[[found.index for found in without if found.index is not None]] = np.inf
    cutoff = np.partition(ranked, min(top, len(ranked)) - 1)[min(top, len(ranked)) - 1]
    chosen = np.flatnonzero((ranked <= cutoff) & (ranked < np.inf))
    chosen = chosen[np.argsort(ranked[chosen], kind="stable")][:top]
    return [_entry(vectors, index) | {name: float(scores[index])} for index in chosen.tolist()]


def _entry(vectors: Vectors, index: int) -> dict[str, Any]:
    count = None if vectors.counts is None else int(vectors.counts[index])
    return {"word": vectors.words[index], "count": count}
