"""How do two or more vector sets differ: in their making, their scores, and their words?"""

from collections import Counter

import numpy as np

from embeddings.core import benchmarks
from embeddings.core.analysis import alignment, evaluate, lookup, provenance
from embeddings.core.analysis.analysis import (
    Analysis,
    Data,
    Row,
    Subject,
    id_param,
    top_param,
    word_param,
)
from embeddings.core.params import Params, param
from embeddings.core.run import Run

_MOVERS = 20
_HINTS = 4


class CompareParams(Params):
    others: str = id_param("Compare with", several=True)
    word: str = word_param("Word")
    top: int = top_param(10)
    least: int = param(20, "Fewest occurrences", "Of a moved word, in each set.", ge=1, le=10**9)


def compute(subject: Subject, params: CompareParams, run: Run) -> Data:
    if not subject.others:
        return {"scores": [], "alignments": []}
    scores = []
    for number, each in enumerate((subject, *subject.others), 1):
        run.begin(f"Scoring set {number}")
        rows = evaluate.score(each.vectors, benchmarks.built_in(), evaluate.CANDIDATES, run)
        scores.append(
            [{key: row[key] for key in ("benchmark", "score", "covered", "total")} for row in rows]
        )
    run.begin("Aligning")
    aligned = [alignment.align(subject.vectors, other.vectors) for other in subject.others]
    return {"scores": scores, "alignments": aligned}


def finish(subject: Subject, params: CompareParams, data: Data) -> Data:
    sets = (subject, *subject.others) if subject.others else ()
    settings = [provenance.settings_of(each.training) for each in sets]
    labels = dict.fromkeys(label for each in settings for label in each)
    columns = [_neighbors(each, params) for each in sets] if params.word else []
    lists = Counter(row["word"] for column in columns for row in column["neighbors"])
    for row in (row for column in columns for row in column["neighbors"]):
        row["shared"] = lists[row["word"]] > 1
    absent = columns and not any(column["query"] for column in columns)
    return {
        "sets": [
            {
                "id": each.id,
                "name": each.name,
                "method": each.training.get("method"),
                "curve": each.training.get("curve", []),
                "scores": scores,
            }
            for each, scores in zip(sets, data["scores"], strict=True)
        ],
        "differences": [
            {"setting": label, "values": values}
            for label in labels
            if len(set(values := [each.get(label) for each in settings])) > 1
        ],
        "neighbors": columns,
        "alignments": [
            _moved(subject, other, aligned, params)
            for other, aligned in zip(subject.others, data["alignments"], strict=True)
        ],
        "missing": lookup.explain_all(subject.vectors, [params.word] if absent else []),
    }


def _neighbors(subject: Subject, params: CompareParams) -> Row:
    vectors = subject.vectors
    found = lookup.find(vectors, params.word)
    return {
        "id": subject.id,
        "name": subject.name,
        "query": found and lookup.describe(vectors, found),
        "neighbors": lookup.nearest(vectors, found, params.top) if found else [],
    }


def _moved(subject: Subject, other: Subject, aligned: Row, params: CompareParams) -> Row:
    summary = {"id": other.id, "name": other.name, "problem": aligned["problem"], "moved": []}
    if aligned["problem"]:
        return summary
    words, pair = aligned["words"], (subject.vectors, other.vectors)

    def entry(n: int) -> Row:
        row: Row = {"word": words[n], "cosine": aligned["cosines"][n]}
        row |= {"usual": aligned["usual"][n], "shift": aligned["shifts"][n]}
        for side, vectors in zip(("here", "there"), pair, strict=True):
            found = lookup.found_at(vectors, vectors.index[words[n]])
            row[f"count_{side}"] = lookup.describe(vectors, found)["count"]
            row[f"near_{side}"] = [hit["word"] for hit in lookup.nearest(vectors, found, _HINTS)]
        return row

    shifts = np.array(aligned["shifts"])
    for vectors in pair:
        if vectors.counts is not None:
            shifts[vectors.counts[[vectors.index[word] for word in words]] < params.least] = 0
    found = lookup.find(subject.vectors, params.word) if params.word else None
    return summary | {
        "shared": aligned["shared"],
        "mean_cosine": aligned["mean_cosine"],
        "moved": [entry(n) for n in lookup.largest(shifts, _MOVERS) if shifts[n] > 0],
        "query": entry(words.index(found.word)) if found and found.word in words else None,
    }


ANALYSIS = Analysis(
    "compare",
    CompareParams,
    f"{__name__}:compute",
    seconds=lambda subject, params: 4.0 * len(subject.others),
    finish=finish,
    finish_params=("word", "top", "least"),
)
