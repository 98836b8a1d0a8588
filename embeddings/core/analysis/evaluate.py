"""How well do the vectors agree with people's judgments, on the words that they have?"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from embeddings.core.analysis import lookup
from embeddings.core.analysis.analysis import Analysis, Data, Subject
from embeddings.core.params import Params
from embeddings.core.run import Run
from embeddings.core.text.samples import gensim_data
from embeddings.core.vectors import Vectors

PAIR_SETS = {"WordSim-353": "wordsim353.tsv", "SimLex-999": "simlex999.txt"}
# Analogies are answered among this many of the commonest words, as is customary.
CANDIDATES = 30_000
# With fewer items, or a smaller share of the set, a score would be mostly chance.
FEWEST_ITEMS, LEAST_COVERAGE = 30, 0.05
_BLOCK = 128


def _lines(file_name: str) -> list[list[str]]:
    lines = gensim_data(file_name).read_text(encoding="utf-8").splitlines()
    return [line.split() for line in lines if line and line[0] not in "#:"]


def _find_all(vectors: Vectors, items: Sequence[Sequence[str]]) -> dict[str, lookup.Found | None]:
    words = sorted({word for item in items for word in item})
    return {
        word: lookup.find(vectors, word) or lookup.find(vectors, word.lower()) for word in words
    }


def _row(name: str, measure: str, score: float | None, covered: int, total: int) -> dict[str, Any]:
    return {
        "benchmark": name,
        "measure": measure,
        "score": score,
        "covered": covered,
        "total": total,
    }


def _enough(covered: int, total: int) -> bool:
    return covered >= max(FEWEST_ITEMS, LEAST_COVERAGE * total)


def score_pairs(vectors: Vectors, name: str, rated: Sequence[Sequence[str]]) -> dict[str, Any]:
    from scipy.stats import spearmanr

    found = _find_all(vectors, [line[:2] for line in rated])
    scored = [
        (float(rating), float(a.unit @ b.unit))
        for first, second, rating in rated
        if (a := found[first]) and (b := found[second])
    ]
    varies = len({cosine for _, cosine in scored}) > 1
    enough = varies and _enough(len(scored), len(rated))
    score = float(spearmanr(scored).statistic) if enough else None
    return _row(name, "Spearman", score, len(scored), len(rated))


def score_analogies(
    vectors: Vectors, name: str, questions: Sequence[Sequence[str]], run: Run
) -> dict[str, Any]:
    """3CosAdd. A word's cosines are found once, and each question is then a sum of three rows."""
    rows = {
        word: found.index
        for word, found in _find_all(vectors, questions).items()
        if found and found.index is not None and found.index < CANDIDATES
    }
    asked = np.array([[rows[word] for word in q] for q in questions if all(w in rows for w in q)])
    if not _enough(len(asked), len(questions)):
        return _row(name, "Accuracy", None, len(asked), len(questions))

    lengths = vectors.lengths[:CANDIDATES]
    scales = np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 0)
    units = sparse.diags_array(scales) @ vectors.rows[:CANDIDATES]
    words, places = np.unique(asked[:, :3], return_inverse=True)
    cosines = np.empty((len(words), len(lengths)), np.float32)
    for at in range(0, len(words), _BLOCK):
        block = units[words[at : at + _BLOCK]]
        cosines[at : at + _BLOCK] = (
            units @ (block.toarray() if sparse.issparse(block) else block).T
        ).T
        run.report(0.8 * at / len(words))
    right = 0
    for question, (a, b, c) in zip(asked, places.reshape(-1, 3), strict=True):
        scores = cosines[b] - cosines[a] + cosines[c]
        scores[question[:3]] = -np.inf
        right += int(scores.argmax() == question[3])
    return _row(name, "Accuracy", right / len(asked), len(asked), len(questions))


def compute(subject: Subject, params: Params, run: Run) -> Data:
    run.begin("Scoring")
    vectors = subject.vectors
    pairs = [score_pairs(vectors, name, _lines(file)) for name, file in PAIR_SETS.items()]
    analogies = score_analogies(vectors, "Google analogies", _lines("questions-words.txt"), run)
    return {"scores": [*pairs, analogies]}


ANALYSIS = Analysis("evaluate", Params, f"{__name__}:compute", slow=True)
