"""The Embedding Projector's pair of TSV files: rows of numbers, and a word a line."""

from collections.abc import Iterator

from embeddings.core.formats import respelling
from embeddings.core.formats.word2vec import row_formatter
from embeddings.core.formats.zipping import zipped
from embeddings.core.vectors import Vectors


def write_rows(vectors: Vectors) -> Iterator[bytes]:
    format_row = row_formatter(vectors.dim, b"\t")
    return (format_row(row) + b"\n" for row in vectors.rows)


def write_words(vectors: Vectors) -> Iterator[bytes]:
    # The Projector expects no header when there is one column.
    words = respelling.respell(vectors.words, respelling.on_one_line)
    return (f"{word}\n".encode() for word in words)


def write_pair(vectors: Vectors) -> Iterator[bytes]:
    return zipped(
        {
            "vectors.tsv": lambda member: member.writelines(write_rows(vectors)),
            "metadata.tsv": lambda member: member.writelines(write_words(vectors)),
        }
    )
