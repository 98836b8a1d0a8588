"""How do two or more vector sets differ in their settings, their scores and their words?"""

from collections import Counter
from dataclasses import replace

import numpy as np

from embeddings.analyses import evaluate, provenance
from embeddings.core.geometry import alignment
from embeddings.core.params import Params, param
from embeddings.core.questions import benchmarks
from embeddings.core.questions.analysis import Analysis, Data, Row
from embeddings.core.questions.fields import id_param, top_param, word_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics import scoring
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup, rare

_MOVERS = 20
_HINTS = 4
# A shift of this many standard deviations stands out from the words of similar frequency.
_CLEAR_SHIFT = 2
# With this cosine after alignment, a word has much the same vector in both sets.
_SAME_COSINE = 0.9


class CompareParams(Params):
    others: str = id_param("Compare with", several=True)
    word: str = word_param("Word")
    top: int = top_param(10)
    least: int = param(
        20,
        "Fewest occurrences",
        "A word is listed as moved only if it occurs this often in both sets.",
        ge=1,
        le=10**9,
    )


def _shared_part(benchmark: benchmarks.Benchmark, sets: list[Vectors]) -> benchmarks.Benchmark:
    """The items that every set can answer. A small vocabulary has only the easier ones, so scores
    on different items could not be compared."""
    is_analogies = benchmark.kind == benchmarks.ANALOGIES
    words = slice(1, None) if is_analogies else slice(2)
    known = {word for item in benchmark.items for word in item[words]}
    for vectors in sets:
        spellings = scoring.Spellings(vectors, evaluate.CANDIDATES if is_analogies else None)
        known = set(filter(spellings.of, known))
    items = [item for item in benchmark.items if known.issuperset(item[words])]
    return replace(benchmark, items=items)


def _score_of_whole(row: Row, whole: benchmarks.Benchmark) -> Row:
    covered, total = row["covered"], len(whole.items)
    score = row["score"] if scoring.enough(covered, total) else None
    return {"benchmark": whole.name, "score": score, "covered": covered, "total": total}


def compute(subject: Subject, params: CompareParams, run: Run) -> Data:
    if not subject.others:
        return {"scores": [], "alignments": []}
    sets, wholes = [each.vectors for each in (subject, *subject.others)], benchmarks.built_in()
    parts, scores = [_shared_part(whole, sets) for whole in wholes], []
    for number, vectors in enumerate(sets, 1):
        run.begin(f"Scoring {number} of {len(sets)} sets")
        rows = evaluate.score(vectors, parts, evaluate.CANDIDATES, run)
        scores.append(list(map(_score_of_whole, rows, wholes)))
    run.begin("Aligning")
    aligned = [_align((subject.vectors, other.vectors), params.least) for other in subject.others]
    return {"scores": scores, "alignments": aligned}


def finish(subject: Subject, params: CompareParams, data: Data) -> Data:
    sets = (subject, *subject.others) if subject.others else ()
    settings = [
        {"Words": f"{len(each.vectors.words):,}", "Dimension": f"{each.vectors.dim:,}"}
        | provenance.settings_of(each.training)
        for each in sets
    ]
    # Every set is asked for the first set's spelling. Otherwise a set that keeps capitals could
    # answer for a different word.
    found = lookup.find(subject.vectors, params.word) if params.word else None
    word = found.word if found else params.word
    labels = dict.fromkeys(label for each in settings for label in each)
    columns = [_neighbors(each, word, params.top) for each in sets] if params.word else []
    lists = Counter(row["word"] for column in columns for row in column["neighbors"])
    for row in (row for column in columns for row in column["neighbors"]):
        row["shared"] = lists[row["word"]] > 1
    absent = columns and not any(column["query"] for column in columns)
    return {
        "sets": [
            {
                "id": each.id,
                "name": each.name,
                "method": each.training.method or None,
                "had_warm_start": each.training.warm_start is not None,
                "has_counts": each.vectors.counts is not None,
                "curve": each.training.curve,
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
            _summary(other, aligned, word)
            for other, aligned in zip(subject.others, data["alignments"], strict=True)
        ],
        "missing": lookup.explain_all(subject.vectors, [params.word] if absent else []),
    }


def _neighbors(subject: Subject, word: str, top: int) -> Row:
    vectors = subject.vectors
    found = lookup.find(vectors, word)
    return {
        "id": subject.id,
        "name": subject.name,
        "query": found and lookup.describe(vectors, found),
        "neighbors": rare.nearest(vectors, found, top) if found else [],
    }


def _entry(pair: tuple[Vectors, Vectors], aligned: Row, n: int) -> Row:
    row: Row = {"word": aligned["words"][n], "cosine": aligned["cosines"][n]}
    row |= {"usual": aligned["usual"][n], "shift": aligned["shifts"][n]}
    for side, vectors in zip(("here", "there"), pair, strict=True):
        found = lookup.found_at(vectors, vectors.index[row["word"]])
        row[f"count_{side}"] = lookup.describe(vectors, found)["count"]
        row[f"near_{side}"] = [hit["word"] for hit in rare.nearest(vectors, found, _HINTS)]
    return row


def _align(pair: tuple[Vectors, Vectors], least: int) -> Row:
    aligned = alignment.align(*pair)
    shifts = np.array(aligned.get("shifts", []))
    for vectors in pair:
        if vectors.counts is not None and len(shifts):
            shifts[vectors.counts[[vectors.index[word] for word in aligned["words"]]] < least] = 0
    shifts[np.array(aligned.get("cosines", [])) >= _SAME_COSINE] = 0
    moved = [_entry(pair, aligned, n) for n in lookup.largest(shifts, _MOVERS) if shifts[n] > 0]
    return aligned | {"moved": moved}


def _summary(other: Subject, aligned: Row, word: str) -> Row:
    summary = {
        key: aligned.get(key)
        for key in ("problem", "shared", "mean_cosine", "chance", "chance_high", "moved")
    }
    summary |= {"id": other.id, "name": other.name, "query": None}
    if word in aligned.get("words", ()):
        n = aligned["words"].index(word)
        summary["query"] = {
            "cosine": aligned["cosines"][n],
            "usual": aligned["usual"][n],
            "shift": aligned["shifts"][n],
            "verdict": _verdict(aligned["cosines"][n], aligned["shifts"][n]),
        }
    return summary


def _verdict(cosine: float, shift: float) -> str:
    """A small shift is no evidence that a word kept its meaning. The words that it is measured
    against may have changed too, and on little text their vectors are mostly noise."""
    if cosine >= _SAME_COSINE:
        return "alike"
    if abs(shift) < _CLEAR_SHIFT:
        return "cannot tell"
    return "moved more" if shift > 0 else "moved less"


ANALYSIS = Analysis(
    "compare",
    CompareParams,
    f"{__name__}:compute",
    seconds=lambda subject, params: 4.0 * len(subject.others),
    finish=finish,
    finish_params=("word", "top"),
    version=3,
)
