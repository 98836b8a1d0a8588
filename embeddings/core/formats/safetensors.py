"""safetensors: the tensor `weight`, as `torch.nn.Embedding` names it, and the words as metadata.

Written here because the library builds the whole file in memory, where a download streams.
"""

import json
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from embeddings.core.errors import InputError
from embeddings.core.formats.collector import Collector
from embeddings.core.vectors import Vectors

VERSION = 1
_BLOCK_ROWS = 5_000
_MOST_HEADER_BYTES = 10**8


def write(vectors: Vectors) -> Iterator[bytes]:
    count = len(vectors.words)
    words = json.dumps(vectors.words, ensure_ascii=False, separators=(",", ":"))
    header = json.dumps(
        {
            "__metadata__": {"format": "pt", "version": str(VERSION), "words": words},
            "weight": {
                "dtype": "F32",
                "shape": [count, vectors.dim],
                "data_offsets": [0, 4 * count * vectors.dim],
            },
        },
        ensure_ascii=False,
    ).encode()
    header += b" " * (-len(header) % 8)
    yield len(header).to_bytes(8, "little") + header
    for start in range(0, count, _BLOCK_ROWS):
        yield vectors.rows[start : start + _BLOCK_ROWS].astype("<f4").tobytes()


def is_safetensors(head: bytes) -> bool:
    return head[8:10] == b'{"' and int.from_bytes(head[:8], "little") <= _MOST_HEADER_BYTES


def read(path: Path, out: Collector) -> str:
    try:
        with path.open("rb") as file:
            header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            weight, words = header["weight"], json.loads(header["__metadata__"]["words"])
            dtype = {"F16": "<f2", "F32": "<f4", "F64": "<f8"}[weight["dtype"]]
            start = file.tell() + weight["data_offsets"][0]
        rows = np.memmap(path, dtype, "r", start, (len(words), weight["shape"][1]))
    except (LookupError, ValueError, TypeError, OverflowError):
        raise InputError(
            f"{out.name} lacks a whole tensor called weight with its words in the metadata; "
            "use a file that Firth exported, or another format."
        ) from None
    out.expect(rows.shape[1])
    for word, row in zip(words, rows, strict=True):
        out.add(str(word), row)
    return "safetensors"
