"""How alike are the words of a list, and which of them belongs least?"""

from itertools import combinations

import numpy as np

from embeddings import blocks
from embeddings.analyses.shared import notes, word_rows
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.view import View
from embeddings.blocks import Block, Column, Word, charts, number
from embeddings.core import limits, wording
from embeddings.core.params import Params
from embeddings.core.questions.fields import list_param
from embeddings.core.questions.records import Record, Result
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.words import lookup, wordlists
from embeddings.core.words.records import Query

_MOST_WITH_FIGURES = 10
_MOST_IN_A_TALL_BOX = 20
# An odd one out that fits worse than the next word by less than this is a close call.
_CLOSE = 0.03


class SimilarityParams(Params):
    words: str = list_param("Words", "With commas or spaces between them.")


class ComparedWord(Query):
    mean_cosine: float


class OddOneOut(Record):
    word: str
    # How much better the next word fits.
    margin: float


class SimilarityResult(Result):
    words: list[ComparedWord] = []
    cosines: list[list[float]] = []
    odd: OddOneOut | None = None


def compute(subject: Subject, params: SimilarityParams, run: Run) -> SimilarityResult:
    listed = wordlists.look_up(subject.vectors, params.words, "words", limits.HEAT_MAP_WORDS)
    if len(listed.found) < 2:
        return SimilarityResult(missing=listed.missing)
    cosines = (listed.units @ listed.units.T).astype(float).clip(-1, 1)
    fit = (cosines.sum(axis=1) - cosines.diagonal()) / (len(cosines) - 1)
    worst, next_worst, *others = np.argsort(fit, kind="stable")
    odd = OddOneOut(word=listed.words[worst], margin=fit[next_worst] - fit[worst])
    return SimilarityResult(
        words=[
            ComparedWord(**dict(lookup.describe(subject.vectors, found)), mean_cosine=mean)
            for found, mean in zip(listed.found, fit.tolist(), strict=True)
        ],
        cosines=cosines.tolist(),
        odd=odd if others else None,
        missing=listed.missing,
    )


def _verdict(result: SimilarityResult) -> blocks.Verdict:
    if not (odd := result.odd):
        a, b = result.words
        return blocks.Verdict(
            f"The cosine of “{a.word}” and “{b.word}” is {number(a.mean_cosine)}."
        )
    if odd.margin < _CLOSE:
        return blocks.Verdict(
            f"The odd one out is “{odd.word}”, but it is a close call: the next word fits only "
            f"{odd.margin:.3f} better."
        )
    return blocks.Verdict(f"The odd one out is “{odd.word}”, by a margin of {odd.margin:.3f}.")


def _heat_map(names: list[str], cosines: list[list[float]]) -> blocks.Figure:
    # The diagonal is left blank, because its cosines of 1 would compress the colour scale.
    cells = [
        [None if i == j else round(cosine, 3) for j, cosine in enumerate(row)]
        for i, row in enumerate(cosines)
    ]
    reach = max((abs(cell) for row in cells for cell in row if cell), default=1)
    plot = charts.heat_map(
        names,
        names,
        cells,
        "cosine %{z}",
        colorscale=[[0, charts.CONTRAST], [0.5, "var(--card)"], [1, charts.ACCENT]],
        zmin=-reach,
        zmax=reach,
        hoverongaps=False,
        texttemplate="%{z:.2f}" if len(names) <= _MOST_WITH_FIGURES else "",
    )
    drawn = f"{wording.counted(len(names), 'word')} ({wording.listed(names, most=4)})"
    plot = charts.titled(plot, f"Cosine similarity of {drawn}")
    frame = "square" if len(names) > _MOST_IN_A_TALL_BOX else "tall"
    return blocks.Figure("figure", "The cosine of each pair of words", plot, frame)


def present(result: SimilarityResult, params: SimilarityParams, view: View) -> list[Block]:
    if not result.words:
        return [blocks.Empty("Give two words or more that have vectors; three for an odd one out.")]
    names = [row.word for row in result.words]
    columns: list[Column[ComparedWord]] = [
        Column("Word", lambda row: Word(row.word)),
        Column("Mean cosine to the rest", lambda row: number(row.mean_cosine), True),
    ]
    ranked = blocks.Table("Words", sorted(result.words, key=lambda row: row.mean_cosine), columns)
    pairs = combinations(range(len(names)), 2)
    return [
        _verdict(result),
        notes.on_unseen(word_rows.unseen_among(result.words)),
        blocks.Columns([ranked, _heat_map(names, result.cosines)], "lopsided"),
        blocks.Download(
            "Cosines",
            [{"a": names[i], "b": names[j], "cosine": result.cosines[i][j]} for i, j in pairs],
        ),
        blocks.Download("Words", result.words),
    ]


ANALYSIS = Analysis(
    name="similarity",
    title="Similarity",
    guide="The cosine of every pair in a list of words, and the odd one out: the word with the "
    "lowest mean cosine to the rest.",
    button="Compare the words",
    form_at_side=True,
    params=SimilarityParams,
    result=SimilarityResult,
    compute=compute,
    present=present,
    requires=(("words",),),
)
