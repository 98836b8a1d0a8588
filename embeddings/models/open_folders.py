"""A cache of open corpora and vector sets. Stored folders never change, so it is never stale."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from django.core.signals import request_finished
from django.dispatch import receiver

Thing = TypeVar("Thing")

# This is enough for every student of a class to have a vector set open. The arrays are
# memory-mapped, so we measure size in words.
_MOST_OPEN, _MOST_WORDS = 64, 3_000_000
_open: dict[Path, tuple[Any, int, object]] = {}


def cached(
    folder: Path, load: Callable[[Path], Thing], words: int, variant: object = None
) -> Thing:
    """`variant` stands for whatever else `load` uses. If it changes, the folder is loaded again."""
    # Removing and adding the entry keeps the dict ordered from least to most recently used.
    known = _open.pop(folder, None)
    entry = _open[folder] = (
        known if known and known[2] == variant else (load(folder), words, variant)
    )
    total = 0
    for number, (path, (_, size, _)) in enumerate(reversed(list(_open.items()))):
        if number >= _MOST_OPEN or total > _MOST_WORDS:
            _open.pop(path, None)
        total += size
    thing: Thing = entry[0]
    return thing


@receiver(request_finished)
def close_deleted(**_: object) -> None:
    """A deleted file takes up its disk space for as long as it is mapped."""
    for folder in [folder for folder in list(_open) if not folder.exists()]:
        _open.pop(folder, None)
