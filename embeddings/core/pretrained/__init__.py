"""Transformers that others have trained. This module is light; the others load in workers only."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from embeddings.core import wording
from embeddings.core.errors import InputError


def by_name(sources: Iterable[str]) -> dict[str, str]:
    """People see only the last part of a hub name or a folder's path."""
    return {
        PurePosixPath(source.strip()).name: source.strip() for source in sources if source.strip()
    }


@dataclass(frozen=True)
class Models:
    """The administrator's lists. No other model is ever loaded."""

    contextual: Mapping[str, str] = field(default_factory=dict)
    sentence: Mapping[str, str] = field(default_factory=dict)


def source_of(name: str, offered: Mapping[str, str], field: str = "model") -> str:
    if name not in offered:
        choices = (
            f"choose from {wording.listed(list(offered))}"
            if offered
            else "ask the administrator for one"
        )
        raise InputError(f"This portal offers no such model; {choices}.", field)
    return offered[name]
