"""A column that an analysis or a person made, with a value for each document."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from embeddings.core.errors import InputError
from embeddings.core.text import catalog
from embeddings.core.text.metadata import numbers

Value = float | str | None

_LONGEST_NAME = 60
# Conditions and lists of columns are written with these.
_SIGNS = ",;=<>!"


def checked_name(name: str, taken: Sequence[str]) -> str:
    """`taken` are the names that the corpus had before any column was saved."""
    name = " ".join(name.split())
    if not 0 < len(name) <= _LONGEST_NAME or not name.isprintable() or set(name) & set(_SIGNS):
        raise InputError(
            f"Give the column a name of up to {_LONGEST_NAME} characters, without any of "
            f"{' '.join(_SIGNS)}",
            "name",
        )
    if catalog.key(name) in map(catalog.key, [*taken, "file", "folder", "row", "tokens"]):
        raise InputError(f"The corpus already has “{name}”; choose another name.", "name")
    return name


@dataclass(frozen=True, eq=False)
class ColumnValues:
    name: str
    # In the order of the documents, with None for a blank.
    values: Sequence[Value]
    # "number", "category" or "date".
    kind: str

    @cached_property
    def coded(self) -> tuple[list[str], np.ndarray]:
        """The distinct cells as text, and each document's place among them, or -1."""
        places: dict[float | str, int] = {}
        codes = [-1 if v is None else places.setdefault(v, len(places)) for v in self.values]
        labels = [each if isinstance(each, str) else numbers.written(each) for each in places]
        return labels, np.array(codes, np.int32)
