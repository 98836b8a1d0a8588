"""Respells the words that a format cannot hold, and says which those were."""

import re
from collections.abc import Callable

from embeddings.core import wording

Spelling = Callable[[str], str]

_SPACE = re.compile(r"[ \t\n\r\v\f]")
_BREAK_OR_OUTER_SPACE = re.compile(r"[\t\n\r\v\f]|^ | $")
_ANY_SPACE = re.compile(r"\s")
_NAMED = 5


def without_spaces(word: str) -> str:
    """For formats in which a space ends the word."""
    return _SPACE.sub("_", word)


def on_one_line(word: str) -> str:
    """For the Projector, which skips a line that has only whitespace, of whatever kind."""
    spelt = _BREAK_OR_OUTER_SPACE.sub("_", word)
    return spelt if spelt.strip() else ascii(spelt)


def _changed(words: list[str], spelling: Spelling) -> dict[str, str]:
    """Words that were different stay different."""
    # Most vocabularies have no whitespace, which one pass over them all finds out quickly.
    if len("".join(["x", *words, "x"]).split(maxsplit=1)) == 1:
        return {}
    taken, changed = set(words), {}
    for word in filter(_ANY_SPACE.search, words):
        if (spelt := spelling(word)) != word:
            while spelt in taken:
                spelt += "_"
            taken.add(spelt)
            changed[word] = spelt
    return changed


def respell(words: list[str], spelling: Spelling) -> list[str]:
    changed = _changed(words, spelling)
    return [changed.get(word, word) for word in words]


def described(words: list[str], spelling: Spelling) -> list[str]:
    if not (changed := list(_changed(words, spelling).items())):
        return []
    pairs = [f"“{_visible(old)}” as “{_visible(new)}”" for old, new in changed[:_NAMED]]
    more = f", and {len(changed) - _NAMED:,} more" if len(changed) > _NAMED else ""
    return [
        f"The format respells {wording.counted(len(changed), 'word')}: {', '.join(pairs)}{more}. "
        "The .npz format keeps every spelling."
    ]


def _visible(word: str) -> str:
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in word[:40])
