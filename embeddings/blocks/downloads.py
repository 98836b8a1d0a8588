"""Renders an answer's blocks as plain rows, for CSV files and data frames."""

from collections.abc import Sequence
from typing import Any

from embeddings.blocks.kinds import Block, Download, leaves
from embeddings.blocks.tables import Table
from embeddings.core.questions.records import Record

Rows = list[dict[str, Any]]


def downloads_of(blocks: Sequence[Block]) -> dict[str, Rows]:
    """By their titles, with the main one first. Some may have no rows."""
    found: dict[str, Rows] = {}
    for block in leaves(blocks):
        if isinstance(block, Table) and block.download:
            block = Download(block.download, block.rows)
        if isinstance(block, Download):
            found.setdefault(block.title, []).extend(
                {**block.first, **(row.model_dump() if isinstance(row, Record) else row)}
                for row in block.rows
            )
    return found
