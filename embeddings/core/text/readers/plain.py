from collections.abc import Iterator
from functools import partial

from embeddings.core.text.pieces import PIECE_CHARACTERS
from embeddings.core.text.readers.file import File, Prose


def read(file: File) -> Iterator[Prose]:
    yield Prose(iter(partial(file.open_text().readline, PIECE_CHARACTERS), ""))
