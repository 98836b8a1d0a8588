"""The word2vec text and binary formats: a line with the shape, then a word and its row each."""

from collections.abc import Callable, Iterator

import numpy as np

from embeddings.core.vectors import Vectors

_BLOCK_ROWS = 500


def _blocks(vectors: Vectors, encode_row: Callable[[np.ndarray], bytes]) -> Iterator[bytes]:
    yield f"{len(vectors.words)} {vectors.dim}\n".encode()
    for start in range(0, len(vectors.words), _BLOCK_ROWS):
        block = slice(start, start + _BLOCK_ROWS)
        yield b"".join(
            b"%b %b\n" % (word.encode(), encode_row(row))
            for word, row in zip(vectors.words[block], vectors.rows[block], strict=True)
        )


def write_text(vectors: Vectors) -> Iterator[bytes]:
    # Nine digits bring every float32 back exactly.
    template = b" ".join([b"%.9g"] * vectors.dim)
    return _blocks(vectors, lambda row: template % tuple(row.tolist()))


def write_binary(vectors: Vectors) -> Iterator[bytes]:
    return _blocks(vectors, lambda row: row.astype("<f4").tobytes())
