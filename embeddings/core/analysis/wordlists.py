"""Word lists as people type them: words with commas or spaces, and `name:` to open a category."""

import re
from dataclasses import dataclass

import numpy as np

from embeddings.core import wording
from embeddings.core.analysis import lookup
from embeddings.core.analysis.analysis import Row
from embeddings.core.errors import InputError
from embeddings.core.vectors import Vectors

_COMMAS = re.compile(r"[,;\t，、；،]")
# A colon inside a word, as in 12:30 or std::map, opens no category.
_CATEGORY = re.compile(r"([^,:：]{1,60}?)\s*(?::(?=\s|$)|：)\s*(.*)")


def parse(text: str) -> list[tuple[str, str]]:
    """(category, typed word) in order. Where a line has commas, an entry may be a phrase."""
    entries, category = [], ""
    for line in map(str.strip, text.splitlines()):
        if opened := _CATEGORY.fullmatch(line):
            category, line = opened[1], opened[2]
        words = _COMMAS.split(line) if _COMMAS.search(line) else line.split()
        entries += [(category, word.strip()) for word in words if word.strip()]
    return entries


def _entries(vectors: Vectors, text: str) -> list[tuple[str, str]]:
    """A line without commas is one entry if the vectors know it as a phrase."""
    lines = [
        f"{line},"
        if " " in line.strip() and lookup.find(vectors, line.strip()) and _plain(line)
        else line
        for line in text.splitlines()
    ]
    return parse("\n".join(lines))


def _plain(line: str) -> bool:
    return all(part.isalnum() for part in line.split())


@dataclass(frozen=True)
class Listed:
    """The words of a list that have vectors, each once, and those that have none."""

    found: list[lookup.Found]
    categories: list[str]
    missing: list[Row]

    @property
    def words(self) -> list[str]:
        return [found.word for found in self.found]

    @property
    def units(self) -> np.ndarray:
        return np.array([found.unit for found in self.found])


def look_up(vectors: Vectors, text: str, field: str, most: int) -> Listed:
    entries = _entries(vectors, text)
    if len(entries) > most:
        raise InputError(
            f"This list has {wording.counted(len(entries), 'word')}; keep to {most:,}.", field
        )
    seen: dict[str, tuple[lookup.Found, str]] = {}
    absent = []
    for category, typed in entries:
        if found := lookup.find(vectors, typed):
            seen.setdefault(found.word, (found, category))
        else:
            absent.append(typed)
    return Listed(
        [found for found, _ in seen.values()],
        [category for _, category in seen.values()],
        lookup.explain_all(vectors, absent),
    )
