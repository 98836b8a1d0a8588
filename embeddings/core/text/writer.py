"""Writes a corpus folder as documents stream in. The latest writes can be rolled back."""

import hashlib
import json
from array import array
from collections.abc import Sequence
from contextlib import ExitStack
from itertools import compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from embeddings.core import limits, wording
from embeddings.core.errors import OverLimit
from embeddings.core.text.blocks import Block
from embeddings.core.text.catalog import Row
from embeddings.core.text.phrases import join_phrases

_BLOCK_TOKENS = 2**18


class Mark(NamedTuple):
    tokens: int
    text_bytes: int
    metadata_bytes: int
    boundaries: int
    anchors: int
    pages: int


class Writer(ExitStack):
    def __init__(self, folder: Path) -> None:
        super().__init__()
        self.folder = folder
        self._ids, self._text, self._metadata = (
            self.enter_context((folder / name).open("wb", buffering=2**18))
            for name in ("ids.i32", "text.txt", "metadata.jsonl")
        )
        self.tokens = self.text_bytes = self._metadata_bytes = 0
        self._row: Row | None = None
        self._rows = 0
        self.boundaries = array("q", [0])
        self.anchors = array("q", [0, 0])
        self.pages = array("q")

    def write(self, utf8: bytes, packed_ids: bytes) -> None:
        self.text_bytes += self._text.write(utf8)
        if packed_ids:
            self.tokens += self._ids.write(packed_ids) // 4
            self.anchors.extend((self.tokens, self.text_bytes))
        else:
            self.anchors[-1] = self.text_bytes
        self._check_size()

    def write_block(self, texts: Block, packed_ids: Block) -> np.ndarray:
        """Does what `write` does for each text. Returns the number of tokens after each."""
        starts = self.text_bytes + texts.offsets.astype(np.int64)
        tokens = self.tokens + packed_ids.offsets.astype(np.int64) // 4
        self.text_bytes += self._text.write(texts.data)
        self.tokens += self._ids.write(packed_ids.data) // 4
        # A text without tokens goes with the one before it, so an anchor's byte offset is where the
        # next text with tokens starts.
        filled = np.flatnonzero(np.diff(tokens))
        offsets = np.append(starts[filled], self.text_bytes)
        self.anchors[-1] = offsets[0]
        self.anchors.frombytes(np.column_stack([tokens[filled + 1], offsets[1:]]).tobytes())
        self._check_size()
        return tokens[1:]

    def _check_size(self) -> None:
        # The limit on unpacked size is not enough, because a small spreadsheet can refer to one
        # stored string a million times.
        if self.text_bytes + self._metadata_bytes > 2 * limits.CORPUS_BYTES:
            raise OverLimit(
                f"There is more than {wording.size(limits.CORPUS_BYTES)} of text; split it up."
            )

    def end_document(self, metadata: Row) -> None:
        """The documents of one table row must be given the same `metadata` object."""
        self.end_documents([self.tokens], [metadata])

    def end_documents(self, boundaries: Sequence[int], metadata: Sequence[Row]) -> None:
        """End a document after each of these numbers of tokens."""
        lines = []
        for document, row in compress(enumerate(metadata, len(self.boundaries) - 1), metadata):
            self._rows += row is not self._row
            self._row = row
            lines.append(json.dumps([document, row, self._rows]) + "\n")
        self._metadata_bytes += self._metadata.write("".join(lines).encode())
        self.boundaries.extend(boundaries)
        self._check_size()

    def add_pages(self, starts: Sequence[int]) -> None:
        """For the file that was just written. See `Corpus.pages`."""
        for number, start in enumerate(starts, 1):
            self.pages.extend((start, number))
        self.pages.extend((self.tokens, 0))

    def mark(self) -> Mark:
        return Mark(
            self.tokens,
            self.text_bytes,
            self._metadata_bytes,
            len(self.boundaries),
            len(self.anchors),
            len(self.pages),
        )

    def take_back(self, mark: Mark) -> None:
        self.tokens, self.text_bytes, self._metadata_bytes = mark[:3]
        del self.boundaries[mark.boundaries :], self.anchors[mark.anchors :]
        del self.pages[mark.pages :]
        self.anchors[-1] = self.text_bytes
        sizes = (4 * self.tokens, self.text_bytes, self._metadata_bytes)
        for file, size in zip((self._ids, self._text, self._metadata), sizes, strict=True):
            file.truncate(file.seek(size))

    def finish(self, words: list[str], phrase_threshold: float | None) -> tuple[np.ndarray, str]:
        """Write the remaining parts. Returns the documents' final boundaries, and the checksum."""
        self.close()
        boundaries, anchors = np.asarray(self.boundaries), np.asarray(self.anchors).reshape(-1, 2)
        pages = np.asarray(self.pages).reshape(-1, 2)
        if phrase_threshold:
            joined = join_phrases(self.folder / "ids.i32", words, boundaries, phrase_threshold)
            boundaries -= np.searchsorted(joined, boundaries)
            for rows in (anchors, pages):
                rows[:, 0] -= np.searchsorted(joined, rows[:, 0])
        np.save(self.folder / "anchors.npy", anchors)
        if len(pages):
            np.save(self.folder / "pages.npy", pages)
        return boundaries, write_vocabulary(self.folder, words, boundaries)


def write_vocabulary(folder: Path, words: list[str], boundaries: np.ndarray) -> str:
    """Give the folder's tokens their final ids, and return the corpus's checksum."""
    checksum = hashlib.sha256(boundaries.data)
    words, counts = _sort_by_frequency(folder / "ids.i32", words, checksum)
    # `json.dumps` is several times faster than `json.dump`.
    (folder / "words.json").write_text(json.dumps(words, ensure_ascii=False), "utf-8")
    np.save(folder / "counts.npy", counts)
    np.save(folder / "boundaries.npy", boundaries)
    return checksum.hexdigest()


def _sort_by_frequency(
    path: Path, words: list[str], checksum: "hashlib._Hash"
) -> tuple[list[str], np.ndarray]:
    """Renumber the ids in place, a block at a time, and add the result to `checksum`."""
    counts = np.zeros(len(words), np.int64)
    with path.open("r+b") as file:
        while block := file.read(4 * _BLOCK_TOKENS):
            counts += np.bincount(np.frombuffer(block, "<i4"), minlength=len(words))
        order = np.argsort(-counts, kind="stable")
        rank = np.empty(len(words), "<i4")
        rank[order] = np.arange(len(words))
        file.seek(0)
        while block := file.read(4 * _BLOCK_TOKENS):
            renumbered = rank.take(np.frombuffer(block, "<i4")).data
            file.seek(-len(block), 1)
            file.write(renumbered)
            checksum.update(renumbered)
    order = order[: np.count_nonzero(counts)]
    words = [words[i] for i in order.tolist()]
    checksum.update("\n".join(words).encode())
    return words, counts[order]
