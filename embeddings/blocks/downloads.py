"""Renders an answer's blocks as plain rows, for CSV files and data frames."""

from collections.abc import Mapping, Sequence
from typing import Any

from embeddings.blocks.kinds import Block, Cell, Download, leaves
from embeddings.blocks.tables import Table
from embeddings.core.questions.records import Record

Rows = list[dict[str, Any]]


def _cells(row: Record | Mapping[str, Cell]) -> dict[str, Any]:
    """A list of words becomes one cell, with spaces between them."""
    values = row.model_dump() if isinstance(row, Record) else row
    lists = {
        key: " ".join(map(str, each)) for key, each in values.items() if isinstance(each, list)
    }
    return {**values, **lists}


def downloads_of(blocks: Sequence[Block]) -> dict[str, Rows]:
    """By their titles, with the main one first. Some may have no rows."""
    found: dict[str, Rows] = {}
    for block in leaves(blocks):
        if isinstance(block, Table) and block.download:
            block = Download(block.download, block.rows)
        if isinstance(block, Download):
            found.setdefault(block.title, []).extend(
                {**block.first, **_cells(row)} for row in block.rows
            )
    return found
