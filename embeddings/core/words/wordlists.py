"""Word lists as people type them: words with commas or spaces, and `name:` to open a category."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np

from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.questions.records import Missing
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup
from embeddings.core.words.sum_symbols import is_compound

_COMMAS = re.compile(r"[,;\t，、；،]")
# The colon in 12:30 or std::map does not start a category.
_COLON = r"(?:：|:(?![:/])(?!(?<=\d:)\d))"
_CATEGORY = re.compile(rf"([^,;\t，、；،:：]{{1,60}}?)\s*{_COLON}\s*(.*)")
# A further category on the same line starts after a separator. Without one, its name is one word.
_NEXT_CATEGORY = re.compile(
    rf"[,;\t，、；،]\s*([^,;\t，、；،:：]{{1,60}}){_COLON}|(?<=\s)([^\s,;，、；،:：]{{1,60}}){_COLON}"
)
_BETWEEN_PAIR = re.compile(r"\s+-\s+|\s*(?:<?[-=]>|[–—→↔=:/|])\s*")
# What comes along with a pasted list: a comment, a code fence, Excel's `sep=`, or an empty row.
_NOT_WORDS = re.compile(r"#+ \w.*|```\w*|sep=.?|[,;\s]*")
_BULLET = re.compile(r"^([-*•]|\d{1,3}[.)])\s+(?=[\w\"'“‘])")
# The brackets of a list of strings in Python, R or JSON, and the name that it is assigned to.
_OPENING = re.compile(r"""^(\w+\s*(=|<-)\s*)?(c\(|[\[({]{1,2})\s*(?=["']|$)""")
_CLOSING = re.compile(r"""(?:(?<=["',])|^)[\])}]{1,2},?$""")
_BETWEEN_TUPLES = re.compile(r"""(?<=["'])[\])],\s*[\[(](?=["'])""")
_SPACED_ENTRY = re.compile(r'"[^"]+"(?!\S)|“[^“”]+”(?!\S)|\S+')
_QUOTED = re.compile(r"""(?:"([^"]+)"|'(.+)'|“([^“”]+)”|‘(.+)’)""")


def _lines(text: str) -> Iterator[str]:
    for line in text.replace("\ufeff", "").splitlines():
        line = _CLOSING.sub("", _OPENING.sub("", _BULLET.sub("", line.strip())))
        if not _NOT_WORDS.fullmatch(line):
            yield _BETWEEN_TUPLES.sub("; ", line)


def _unquoted(entry: str, is_word: Callable[[str], bool]) -> str:
    quoted = _QUOTED.fullmatch(entry)
    return quoted[quoted.lastindex or 0] if quoted and not is_word(entry) else entry


def _by_category(line: str, is_word: Callable[[str], bool]) -> Iterator[tuple[str | None, str]]:
    """The parts of a line, each with the category that it opens, or None if it opens none."""

    def is_one_word(start: int) -> bool:
        first = re.split(r"[\s,;]", line[start:], maxsplit=1)[0]
        return ":" in first.rstrip(":") and is_word(first)

    category, at = None, 0
    if (opened := _CATEGORY.fullmatch(line)) and not is_one_word(0):
        category, at = opened[1], opened.start(2)
    for further in _NEXT_CATEGORY.finditer(line, at):
        name = 1 if further[1] else 2
        if not is_one_word(further.start(name)):
            yield category, line[at : further.start()].strip()
            category, at = further[name].strip(), further.end()
    yield category, line[at:].strip()


def parse(text: str, is_word: Callable[[str], bool] = lambda entry: False) -> list[tuple[str, str]]:
    """Returns (category, typed word) pairs in order. Words without commas between them are split
    at spaces, unless `is_word` recognizes them all as one phrase."""
    entries, category = [], ""
    for line in _lines(text):
        for opened, part in _by_category(line, is_word):
            category = opened or category
            words = [entry.strip() for entry in _COMMAS.split(part)]
            if len(words) == 1 and not (" " in part and is_word(part)):
                words = _SPACED_ENTRY.findall(part)
            entries += [(category, _unquoted(word, is_word)) for word in words if word]
    return entries


def parse_for(vectors: Vectors, text: str) -> list[tuple[str, str]]:
    def is_word(entry: str) -> bool:
        if lookup.is_pattern(vectors, entry):
            return False
        spelt = lookup.spelling(vectors, entry)
        joints = spelt.count("_") + spelt.count(" ")
        whole = joints >= entry.count(" ") and (":" in spelt) == (":" in entry)
        return entry in vectors.index or (whole and spelt in vectors.index)

    return parse(text, is_word)


def parse_pairs(vectors: Vectors, text: str, field: str) -> list[tuple[str, str]]:
    """A pair is two words with a comma, a space, a dash or the like between them. Several pairs may
    share a line, as in `she-he, her-his` or `she, he; her, his`."""

    def pair_in(part: str) -> tuple[str, str] | None:
        words = [word for _, word in parse_for(vectors, _BETWEEN_PAIR.sub(",", part))]
        if len(words) == 2:
            return words[0], words[1]
        halves = words[0].split("-") if len(words) == 1 else []
        return (halves[0], halves[1]) if len(halves) == 2 and all(halves) else None

    def is_one_word(part: str) -> bool:
        """Two words with only a space between them, as in "new york", may be an unknown phrase."""
        before, hyphen, after = part.partition("-")
        return (
            part in vectors.index
            or lookup.spelling(vectors, part) in vectors.index
            or bool(re.fullmatch(r"\w+ \w+", part))
            or bool(hyphen and is_compound(vectors, before, after))
        )

    def pairs_on(line: str) -> list[tuple[str, str]]:
        for separator in (";", _COMMAS, r"\s+", "$"):
            parts = [part.strip() for part in re.split(separator, line) if part.strip()]
            found = [pair for part in parts if (pair := pair_in(part))]
            two_words = separator != ";" and len(parts) == 2 and any(map(is_one_word, parts))
            if len(found) == len(parts) and not two_words and (len(parts) > 1 or separator == "$"):
                return found
        return []

    pairs = []
    for line in _lines(text):
        # Lines that were joined into one, as between pages, are first read as they were typed.
        joined = [pairs_on(part) for part in line.split("; ")]
        if not (found := list(chain(*joined)) if all(joined) else pairs_on(line)):
            raise InputError(f"“{line[:60]}” is not a pair; write two words on each line.", field)
        pairs += found
    return pairs


@dataclass(frozen=True)
class Listed:
    """The distinct words of a list that have vectors, and those that are missing."""

    found: list[lookup.Found]
    categories: list[str]
    missing: list[Missing]

    @property
    def words(self) -> list[str]:
        return [found.word for found in self.found]

    @property
    def units(self) -> np.ndarray:
        return np.array([found.unit for found in self.found])


def look_up(vectors: Vectors, text: str, field: str, most: int, seen_only: bool = False) -> Listed:
    """With `seen_only`, a word whose vector would be built from its spelling counts as missing. A
    pattern is replaced by the words that fit it."""

    def check_length(count: int, counting: str = "") -> None:
        if count > most:
            size = wording.counted(count, "word")
            raise InputError(f"This list has {size}{counting}; keep to {most:,}.", field)

    check_length(len(listed := parse_for(vectors, text)))
    entries = []
    for category, typed in listed:
        rows = lookup.matching(vectors, typed) if lookup.is_pattern(vectors, typed) else []
        entries += [(category, word) for word in [vectors.words[row] for row in rows] or [typed]]
        check_length(len(entries), " or more, with those that fit its patterns")
    seen: dict[str, tuple[lookup.Found, str]] = {}
    absent = []
    for category, typed in entries:
        if not (found := lookup.find(vectors, typed)) or (seen_only and found.index is None):
            absent.append(typed)
        elif (first := seen.setdefault(found.word, (found, category))[1]) != category:
            raise InputError(
                f"“{typed}” is under both “{first}” and “{category}”; keep it in one.", field
            )
    return Listed(
        [found for found, _ in seen.values()],
        [category for _, category in seen.values()],
        lookup.explain_all(vectors, absent),
    )
