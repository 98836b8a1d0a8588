"""The records for a word and its neighbors."""

from embeddings.core.questions.records import Record, optional


class Entry(Record):
    word: str
    # None if the vectors came without counts.
    count: int | None
    # Only after a warm start.
    hardly_moved: bool | None = optional()


class Query(Entry):
    """A word that was asked about."""

    rank: int | None
    # Whether training never met it, so that its vector is built from its spelling.
    unseen: bool
    # The words that were meant by a pattern or a list.
    matches: list[str] | None = optional()


class Neighbor(Entry):
    cosine: float


class LeftOut(Record):
    """The rare words that a list leaves out."""

    min_count: int
    words: int
    passed_over: list[str]
