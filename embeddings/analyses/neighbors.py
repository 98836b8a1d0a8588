"""Which words are nearest to this one?"""

from embeddings.analyses.shared import notes, word_rows
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.view import View
from embeddings.blocks import Action, Block, Column, Empty, Figure, Note, Table, Verdict, charts
from embeddings.core import wording
from embeddings.core.params import Params
from embeddings.core.questions.fields import top_param, word_param
from embeddings.core.questions.records import Result
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.words import lookup, rare
from embeddings.core.words.records import LeftOut, Neighbor, Query

# Below this count, neighbors change much from one seed to the next.
_RARE = 30


class NeighborsParams(Params):
    word: str = word_param("Word", example="word, immigr* or a list")
    top: int = top_param(15)
    min_count: int = rare.min_count_param()


class NeighborsResult(Result):
    query: Query | None = None
    neighbors: list[Neighbor] = []
    left_out: LeftOut | None = None


def compute(subject: Subject, params: NeighborsParams, run: Run) -> NeighborsResult:
    vectors = subject.vectors
    (found,), missing = lookup.find_each(vectors, params.word)
    if not found:
        return NeighborsResult(missing=missing)
    min_count = rare.settled(vectors, params.min_count)
    around = lookup.Neighborhood(vectors, found.vector)
    neighbors = around.nearest(params.top, [found])
    if (left_out := rare.report(neighbors, vectors, min_count)) and left_out.passed_over:
        neighbors = around.nearest(params.top, [found], rare.common(vectors, min_count))
    query = lookup.describe(vectors, found)
    return NeighborsResult(query=query, neighbors=neighbors, left_out=left_out, missing=missing)


def _verdict(query: Query, neighbors: list[Neighbor], view: View) -> Verdict:
    if not neighbors:
        return Verdict(f"No other word can be compared with “{query.word}”.")
    made, count = view.subject.training.ready_made, ""
    if query.count:
        among = " in a billion words" if made and made.from_model else ""
        occur = "together occur" if query.matches else "occurs"
        count = f", which {occur} {wording.counted(query.count, 'time')}{among},"
    nearest = wording.listed([row.word for row in neighbors[:3]])
    return Verdict(f"The nearest words to “{query.word}”{count} are {nearest}.")


def present(result: NeighborsResult, params: NeighborsParams, view: View) -> list[Block]:
    if not (query := result.query):
        return [] if result.missing else [Empty("Type a word.", offers_words=True)]

    def why(row: Neighbor) -> Action:
        url = view.url("why", {"a": query.word, "b": row.word})
        return Action("Why?", url, f"Why is it close to {row.word}?")

    thin = Note(
        [
            "So few occurrences are thin evidence: another seed or a little more text may give "
            "other neighbors. ",
            Action("Check their stability", view.url("stability", {"word": query.word})),
        ],
        "caution",
    )
    columns = [*word_rows.neighbor_columns(), Column("Evidence", why, True)]
    bars = charts.word_bars(
        [(row.word, row.cosine, "") for row in result.neighbors], "Cosine", [""]
    )
    return [
        _verdict(query, result.neighbors, view),
        notes.on_unseen(word_rows.unseen_among([query])),
        thin if 0 < (query.count or 0) < _RARE else None,
        Table("Neighbors", result.neighbors, columns, download="Neighbors"),
        *word_rows.on_rare_words(result.left_out, view),
        Figure("figure", "Each neighbor's cosine", bars, is_for_library_only=True),
    ]


ANALYSIS = Analysis(
    name="neighbors",
    title="Neighbors",
    guide="The words used most like yours in this text. A cosine of 1 is the same direction and 0 "
    "is unrelated; opposites often come close, since they keep the same company.",
    button="Find neighbors",
    params=NeighborsParams,
    result=NeighborsResult,
    compute=compute,
    present=present,
    requires=(("word",),),
)
