"""Stores a file's batches as documents, and leaves out those that are empty or duplicates."""

from collections.abc import Iterator
from itertools import compress

import numpy as np

from embeddings.core.text.batches import Batch
from embeddings.core.text.blocks import Block
from embeddings.core.text.catalog import Facets, Row
from embeddings.core.text.documents import ENDS_PAGE
from embeddings.core.text.writer import Writer


class Storer:
    def __init__(self, writer: Writer, facets: Facets, drop: Iterator[bool] | None) -> None:
        """`drop` says for each document whether to leave it out. It is None if all are kept."""
        self.writer, self.facets, self.drop = writer, facets, drop
        self.duplicates = 0
        # The position of the first token of each of the file's pages.
        self.page_starts = [writer.tokens]
        self._start = writer.mark()

    def store(self, batch: Batch, texts: Block, packed_ids: Block) -> None:
        if self.drop is None:
            self._store_all(batch, texts, packed_ids)
            return
        # A duplicate is taken back at its end, so we go piece by piece.
        for piece in zip(texts.strings(), packed_ids.strings(), *batch[1:], strict=True):
            self._store_if_new(self.drop, *piece)

    def _store_all(self, batch: Batch, texts: Block, packed_ids: Block) -> None:
        last_pieces = np.flatnonzero(batch.ends_document)
        after = self.writer.write_block(texts, packed_ids)
        self.page_starts += [
            int(after[n]) for n, row in enumerate(batch.metadata) if row is ENDS_PAGE
        ]
        ends = after[last_pieces]
        sizes = np.diff(ends, prepend=self.writer.boundaries[-1])
        filled = sizes > 0
        metadata = [batch.metadata[piece] for piece in last_pieces[filled].tolist()]
        for row, size in compress(zip(metadata, sizes[filled].tolist(), strict=True), metadata):
            self._count(row, size)
        self.writer.end_documents(ends[filled].tolist(), metadata)

    def _store_if_new(
        self, drop: Iterator[bool], utf8: bytes, packed: bytes, is_last: bool, metadata: Row
    ) -> None:
        writer = self.writer
        writer.write(utf8, packed)
        if metadata is ENDS_PAGE:
            self.page_starts.append(writer.tokens)
        if not (is_last and (size := writer.tokens - writer.boundaries[-1])):
            return
        if next(drop, False):
            writer.take_back(self._start)
            self.duplicates += 1
            if self.page_starts[-1] > writer.tokens:
                self.page_starts = [min(start, writer.tokens) for start in self.page_starts]
        else:
            self._count(metadata, size)
            writer.end_document(metadata)
        self._start = writer.mark()

    def _count(self, metadata: Row, tokens: int) -> None:
        for field, value in metadata.items():
            self.facets.add(field, value, tokens)
