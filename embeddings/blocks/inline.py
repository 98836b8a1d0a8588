"""The pieces of a sentence or a table's cell. A string is always plain text, and never markup."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Word:
    """A word under study. On a page it leads to its neighbors, or to `url` if that is given."""

    text: str
    url: str | None = None


@dataclass(frozen=True)
class Link:
    """Text that stays, without its link, where there is no page to go to."""

    text: str
    url: str
    # What a screen reader says, if the text alone is not enough.
    label: str = ""


@dataclass(frozen=True)
class Action:
    """An offer such as "Include them". It is left out where there is no page to go to."""

    text: str
    url: str
    # What a screen reader says, if the text alone is not enough.
    label: str = ""


@dataclass(frozen=True)
class Quiet:
    text: "Text"


@dataclass(frozen=True)
class Strong:
    text: "Text"


@dataclass(frozen=True)
class Line:
    """Text that begins a new line within its cell."""

    text: "Text"


Text = str | Word | Link | Action | Quiet | Strong | Line | Sequence["Text"]


def words(each: Iterable[str | Word]) -> Text:
    """The words, with commas between them."""
    listed = [Word(word) if isinstance(word, str) else word for word in each]
    return [part for word in listed for part in (", ", word)][1:]


def number(value: float | None, decimals: int = 3) -> str:
    """A whole number gets separators. A missing one is a dash."""
    if value is None:
        return "–"
    return f"{value:,}" if isinstance(value, int) else f"{value:z,.{decimals}f}".replace("-", "−")


def interval(low: float | None, high: float | None, decimals: int = 3) -> str:
    return "" if low is None else f"{number(low, decimals)} to {number(high, decimals)}"


def percent(share: float, decimals: int = 0) -> str:
    return f"{max(0.0, share):.{decimals}%}"


def _flat(text: Text) -> str:
    match text:
        case str():
            return text
        case Word() | Link():
            return text.text
        case Action():
            return ""
        case Quiet() | Strong():
            return _flat(text.text)
        case Line():
            return f" {_flat(text.text)}"
    return "".join(map(_flat, text))


def plain(text: Text) -> str:
    """The text as it is written in a file."""
    return _flat(text).strip()
