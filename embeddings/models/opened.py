"""Stored folders never change, so a process keeps the word indexes that it built from them."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from django.core.signals import request_finished
from django.dispatch import receiver

Thing = TypeVar("Thing")

# Enough for a class that each have a vector set open. Arrays are mapped, so only words count.
_MOST_OPEN, _MOST_WORDS = 64, 3_000_000
_open: dict[Path, tuple[Any, int]] = {}


def kept(folder: Path, load: Callable[[Path], Thing], words: int) -> Thing:
    # Taken out and put back, so that the dict runs from the least to the most recently used.
    known = _open.pop(folder, None)
    entry = _open[folder] = known or (load(folder), words)
    total = 0
    for number, (path, (_, size)) in enumerate(reversed(list(_open.items()))):
        if number >= _MOST_OPEN or total > _MOST_WORDS:
            _open.pop(path, None)
        total += size
    thing: Thing = entry[0]
    return thing


def close_all() -> None:
    _open.clear()


@receiver(request_finished)
def close_deleted(**_: object) -> None:
    """A deleted file takes up its disk space for as long as it is mapped."""
    for folder in [folder for folder in list(_open) if not folder.exists()]:
        _open.pop(folder, None)
