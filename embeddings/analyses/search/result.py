"""The question and its result."""

from typing import Literal

from embeddings.analyses.shared.texts import ModelReading, Stretch, on_cells
from embeddings.core import limits
from embeddings.core.params import Params, param
from embeddings.core.questions.fields import id_param, top_param, word_param
from embeddings.core.questions.records import Record, Result

COMBINED, MEANING, BM25 = "Combined", "Meaning", "BM25"
# A citation gives these columns in its own words.
_CITED = ("file", "folder", "date")


class SearchParams(Params):
    query: str = param(
        "", "Find documents like", "", max_length=limits.SENTENCE_CHARACTERS, widget="line halves"
    )
    corpus: str = id_param("In the corpus")
    model: str = word_param("Beside a transformer", widget="model", example="Word vectors only")
    top: int = top_param(10)
    ranking: Literal["first", "combined", "meaning", "bm25"] = param(
        "first",
        "Ranking to show",
        "The data and the download have them all.",
        choices={"first": "The first", "combined": COMBINED, "meaning": MEANING, "bm25": BM25},
        widget="hidden",
    )


class SearchHit(Stretch):
    score: float
    metadata: dict[str, str]
    # Its sentence that this ranking scores highest, and what stands around that. These are blank
    # if it is a single sentence.
    before: str = ""
    match: str = ""
    after: str = ""

    @property
    def parts(self) -> tuple[str, str, str]:
        return (self.before, self.match, self.after) if self.match else super().parts

    @property
    def remark(self) -> str:
        cells = [cell for name, cell in self.metadata.items() if name not in _CITED]
        return " · ".join([*on_cells(cells[:5], self.citation), f"score {self.score:.2f}"])


class SearchRanking(Record):
    # A transformer's name, "Combined", "Meaning" or "BM25".
    encoder: str
    results: list[SearchHit]


class SearchResult(Result):
    documents: int = 0
    passages: int = 0
    # Whether any document was cut into passages.
    cut: bool = False
    # How the transformer read the "documents" and the "query".
    readings: dict[str, ModelReading] = {}
    # The one that is usually best comes first.
    rankings: list[SearchRanking] = []
    unseen: list[str] = []
    # Whether the query was read as a sum of words, which only meaning can rank by.
    is_sum: bool = False
