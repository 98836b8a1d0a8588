"""Says where each passage of a result is from."""

from collections.abc import Iterator

from embeddings.core.questions.records import Cited, Record
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.metadata import describing


def cited_in(value: object) -> Iterator[Cited]:
    if isinstance(value, Cited):
        yield value
    elif isinstance(value, Record | dict):
        for each in dict(value).values():
            yield from cited_in(each)
    elif isinstance(value, list) and value and not isinstance(value[0], float):
        for each in value:
            yield from cited_in(each)


def cite(corpus: Corpus | None, result: Record) -> None:
    """Give a `citation` to each record in the result that has a token's `position`."""
    placed = [(row, row.position) for row in cited_in(result) if row.position is not None]
    if corpus is None or not corpus.has_text or not placed:
        return
    metadata = corpus.metadata if corpus.has_quick_metadata else None
    columns = describing.cited_columns(metadata) if metadata else []
    for row, position in placed:
        document = corpus.document_at(position)
        cited = metadata and describing.citation(metadata, columns, document)
        row.citation = cited or describing.short_name(metadata, corpus.document_name(document))
        if page := corpus.page_at(position):
            row.citation += f", p. {page}"
