"""Would the neighbors be the same with another seed and a slightly different corpus?
(Antoniak and Mimno 2018)"""

from collections import Counter

import numpy as np

from embeddings.core import limits
from embeddings.core.params import Params, param
from embeddings.core.questions.analysis import Analysis, Data, Row
from embeddings.core.questions.fields import word_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vectors import dense
from embeddings.core.words import lookup, rare

TOP = 10


class StabilityParams(Params):
    word: str = word_param("Word")


class RunsParams(Params):
    runs: int = param(10, "Runs", "", ge=1, le=limits.RESAMPLES)


def compute(subject: Subject, params: StabilityParams, run: Run) -> Data:
    vectors, runs = subject.vectors, [other.vectors for other in subject.others]
    (found,), missing = lookup.find_each(vectors, params.word)
    data: Data = {"runs": len(runs), "query": None, "neighbors": [], "others": []}
    drawn = dict.fromkeys(other.training.resampled for other in subject.others)
    data |= {"unit": " or ".join(drawn) or None, "missing": missing}
    if not (found and runs):
        return data
    # A resample may lack the word. Such a resample is left out, and not counted as a zero.
    present = [(each, hit) for each in runs if (hit := lookup.find(each, found.word))]
    tops = [{row["word"] for row in rare.nearest(each, hit, TOP)} for each, hit in present]
    times = Counter(word for top in tops for word in top)
    own = rare.nearest(vectors, found, TOP)
    listed = {row["word"] for row in own}

    def entry(word: str) -> Row:
        other = lookup.found_at(vectors, index := vectors.index[word])
        cosines = [
            float(dense(each.units([index]))[0] @ hit.unit)
            for each, hit in present
            if each.lengths[index]
        ]
        low, high = (
            np.quantile(cosines, [0.05, 0.95]).tolist() if len(cosines) > 1 else (None, None)
        )
        return {
            "word": word,
            "cosine": float(other.unit @ found.unit),
            "in_top": times[word],
            "runs": len(present),
            "low": low,
            "high": high,
        }

    often = [word for word in times if word not in listed and 2 * times[word] >= len(present)]
    return data | {
        "query": lookup.describe(vectors, found),
        "runs_with_word": len(present),
        "overlap": float(np.mean([len(top & listed) for top in tops])) if tops else None,
        "neighbors": [entry(row["word"]) for row in own],
        "others": [
            entry(word) for word in sorted(often, key=lambda w: (-times[w], vectors.index[w]))
        ],
    }


ANALYSIS = Analysis(
    "stability",
    StabilityParams,
    f"{__name__}:compute",
    seconds=lambda subject, params: (
        bool(params.word) * sum(3e-10 * other.vectors.rows.size for other in subject.others)
    ),
    reads_resamples=True,
)
