"""safetensors: the tensor `weight`, as `torch.nn.Embedding` names it, and the words as metadata.

`Embedding.load_state_dict` refuses a file with any other tensor, so the other parts of a vector set
go into the metadata too, as far as the format's limit on the header allows.

We write the format ourselves because the safetensors library builds the whole file in memory, and
a download has to stream.
"""

import base64
import io
import json
import math
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.formats import whole
from embeddings.core.formats.collector import Collector
from embeddings.core.vectors import Vectors

VERSION = 1
_BLOCK_ROWS = 5_000
_MOST_HEADER_BYTES = 10**8
# The header is built in memory, and base64 makes the arrays in it a third larger.
_MOST_ARRAY_BYTES = 48 * 2**20
# The parts that can be large, in the order that they are left out.
_LARGE_PARTS = {
    "context": "context vectors",
    "network": "network",
    "subwords": "n-gram table",
    "distilled": "pairs and word pieces",
}


def _fitted(vectors: Vectors) -> tuple[Vectors, list[str]]:
    """The vectors without the parts that do not fit in the header, and those parts' names."""
    word_bytes = sum(len(word.encode()) + 5 for word in vectors.words)
    room = min(_MOST_ARRAY_BYTES, 0.7 * (_MOST_HEADER_BYTES - word_bytes))
    left_out = []
    for part, title in _LARGE_PARTS.items():
        size = sum(array.nbytes for array in whole.optional_arrays(vectors).values())
        if size > room and part in vectors.parts:
            vectors = replace(vectors, **{part: None})  # type: ignore[arg-type]
            left_out.append(title)
    return vectors, left_out


def losses(vectors: Vectors) -> list[str]:
    return [whole.lacks(part) for part in _fitted(vectors)[1]]


def _other_parts(vectors: Vectors) -> dict[str, str]:
    if not whole.has_more_than_rows(vectors):
        return {}
    vectors, left_out = _fitted(vectors)
    metadata = {"firth": whole.describe(vectors, left_out)}
    for name, array in whole.optional_arrays(vectors).items():
        np.save(file := io.BytesIO(), array, allow_pickle=False)
        metadata[f"firth.{name}"] = base64.b64encode(file.getbuffer()).decode()
    return metadata


def write(vectors: Vectors) -> Iterator[bytes]:
    count = len(vectors.words)
    words = json.dumps(vectors.words, ensure_ascii=False, separators=(",", ":"))
    header = json.dumps(
        {
            "__metadata__": {"format": "pt", "version": str(VERSION), "words": words}
            | _other_parts(vectors),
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


def _largest_matrix(header: dict[str, Any], out: Collector) -> dict[str, Any]:
    matrices = [name for name, tensor in header.items() if len(tensor["shape"]) == 2]
    name = max(matrices, key=lambda name: (name == "weight", math.prod(header[name]["shape"])))
    if others := [other for other in matrices if other != name]:
        out.notes.append(f"Read the tensor “{name[:60]}”, and left out {wording.listed(others)}.")
    return header[name]


def read(path: Path, out: Collector) -> str:
    """A file from another program has no words, so it needs a word file."""
    try:
        with path.open("rb") as file:
            header = json.loads(file.read(int.from_bytes(file.read(8), "little")))
            metadata = header.pop("__metadata__", {})
            weight = _largest_matrix(header, out)
            dtype = {"F16": "<f2", "F32": "<f4", "F64": "<f8"}[weight["dtype"]]
            start = file.tell() + weight["data_offsets"][0]
        rows = np.asarray(np.memmap(path, dtype, "r", start, tuple(weight["shape"])))
        words = json.loads(metadata["words"]) if "words" in metadata else None
        if words is not None and len(words) != len(rows):
            raise ValueError
        arrays = {
            name.removeprefix("firth."): np.load(io.BytesIO(base64.b64decode(text)))
            for name, text in metadata.items()
            if name.startswith("firth.")
        }
    except (LookupError, ValueError, TypeError, AttributeError, OverflowError, EOFError):
        raise InputError(
            f"{out.name} is damaged, or lacks a whole matrix of float16, float32 or float64 "
            "numbers; save it again with one."
        ) from None
    if words is None:
        out.expect_wordless(rows.shape[1], rows)
    elif described := metadata.get("firth"):
        out.whole, out.notes = whole.restore(out.name, words, arrays | {"rows": rows}, described)
    else:
        out.expect(rows.shape[1])
        for word, row in zip(words, rows, strict=True):
            out.add(str(word), row)
    return "safetensors"
