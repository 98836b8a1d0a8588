"""fastText's .bin: its settings, its dictionary, and a table of word rows and n-gram rows."""

import mmap
import struct
from collections.abc import Callable
from pathlib import Path

import numpy as np

from embeddings.core import limits
from embeddings.core.errors import InputError
from embeddings.core.formats.collector import Collector
from embeddings.core.vector_parts.subwords import Subwords, ngram_hashes

MAGIC = (793712314).to_bytes(4, "little")
_BLOCK_WORDS = 5_000
_END_OF_LINE = b"</s>"
_SUPERVISED = 3


def is_unmarked(head: bytes) -> bool:
    """Files from before 2017 have no magic number, only settings of plausible sizes."""
    if len(head) < 48:
        return False
    dim, window, *_, loss, model = struct.unpack_from("<8i", head)
    return (
        0 < dim <= limits.IMPORTED_DIMENSIONS
        and 0 < window < 1000
        and 0 < loss < 5
        and 0 < model < 4
    )


def read(path: Path, out: Collector, report: Callable[[float], None]) -> Subwords | None:
    try:
        spellings, table, min_n, max_n = _parse(path, out.name)
    except (struct.error, ValueError, IndexError, OverflowError):
        raise InputError(
            f"{out.name} is a fastText model, but damaged or cut short; fetch it again."
        ) from None
    out.expect(table.shape[1])
    ngrams = table[len(spellings) :]
    has_ngrams = len(ngrams) > 0 and 0 < max_n >= min_n
    for start in range(0, len(spellings), _BLOCK_WORDS):
        block = spellings[start : start + _BLOCK_WORDS]
        owners = hashes = np.empty(0, np.int64)
        if has_ngrams:
            words = [word[:1000].decode(errors="replace") for word in block]
            owners, hashes = ngram_hashes(words, min_n, max_n, len(ngrams))
        ends = np.searchsorted(owners, np.arange(len(block) + 1))
        for n, word in enumerate(block):
            own = hashes[ends[n] : ends[n + 1] if word != _END_OF_LINE else 0]
            with np.errstate(all="ignore"):
                out.add(word, (table[start + n] + ngrams[own].sum(axis=0)) / (1 + len(own)))
        report(start / len(spellings))
    if not has_ngrams:
        return None
    return Subwords(np.arange(len(ngrams), dtype=np.uint32), ngrams, min_n, max_n, len(ngrams))


def _parse(path: Path, name: str) -> tuple[list[bytes], np.ndarray, int, int]:
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:

        def take(layout: str) -> tuple[int, ...]:
            return struct.unpack(layout, data.read(struct.calcsize(layout)))

        marked = data[:4] == MAGIC
        version = take("<2i")[1] if marked else 0
        *_, model, _, min_n, max_n, _, _ = take("<12id")
        entries, words, _, _ = take("<3iq")
        pruned = take("<q")[0] if marked else 0
        spellings = []
        for _ in range(entries):
            if (end := data.find(b"\0")) < 0:
                raise ValueError
            spellings.append(data.read(end - data.tell()))
            take("<xqb")
        data.seek(8 * max(pruned, 0), 1)
        if marked and take("<?")[0]:
            raise InputError(
                f"{name} is a quantized fastText model; use its full .bin or its .vec."
            )
        shape = take("<2q")
        if shape[0] < words or not 0 <= max_n <= 100:
            raise ValueError
        table = np.memmap(path, "<f4", "r", data.tell(), shape)
    # Supervised models of version 11 store n-gram settings that they never used. fastText itself
    # ignores those settings, and so do we.
    return (
        spellings[:words],
        np.asarray(table),
        max(min_n, 1),
        0 if version == 11 and model == _SUPERVISED else max_n,
    )
