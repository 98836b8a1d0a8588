"""The blocks that go with a word and its neighbors."""

from collections.abc import Sequence

from embeddings.analyses.shared.view import View
from embeddings.blocks import Action, Block, Column, Method, Note, Word, number, words
from embeddings.core.questions.subject import Subject
from embeddings.core.words.records import LeftOut, Neighbor, Query

NOT_SHARED = Note("The owner has not shared passages of the text.")


def unseen_among(queries: Sequence[Query | None]) -> list[str]:
    return [query.word for query in queries if query and query.unseen]


def neighbor_columns() -> list[Column[Neighbor]]:
    return [
        Column("Neighbor", lambda row: Word(row.word)),
        Column("Cosine", lambda row: number(row.cosine), True, bar=lambda row: row.cosine),
        Column("Count", lambda row: number(row.count) if row.count else "", True),
    ]


def on_no_contexts(subject: Subject) -> Note:
    """Why a word that has a vector has no contexts or passages."""
    training = subject.training
    if subject.corpus:
        least = training.params.get("min_count", 1)
        often = f", which occur at least {least} times" if least > 1 else ""
        text = f"Contexts and passages are shown only for words of the vocabulary{often}."
        return Note(text, "notice")
    cause = "The corpus of these vectors was deleted, or its owner has withdrawn it"
    if training.ready_made:
        cause = "Ready-made vectors come without their text"
    elif training.imported:
        cause = "These vectors were imported without their text"
    return Note(f"{cause}, so there are no contexts or passages to show.", "notice")


def on_rare_words(left_out: LeftOut | None, view: View) -> list[Block]:
    if not left_out or not left_out.words:
        return []
    rare = f"Words that occur fewer than {left_out.min_count:,} times"
    examples = [", such as ", words(left_out.passed_over[:3])] if left_out.passed_over else ""
    offer = Action("Include them", view.changed_url(min_count=1))
    return [
        Note([f"{rare} are left out", examples, ". ", offer]),
        Method(f"{rare} were not listed."),
    ]
