"""Rejoins words that were hyphenated at the end of a line, without fusing true compounds."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property

import regex

from embeddings.core.text import language, lexicon

# OCR programs write a line-end hyphen as ¬, and Fraktur's as ⸗.
LINE_ENDS = ("-\n", "- \n", "\u2010\n", "¬\n", "⸗\n")
_BROKEN = regex.compile(r"(?r)(?<![\p{L}\p{M}])([\p{L}\p{M}]{1,40})([-\u2010¬⸗]) ?\n\Z")
_CONTINUATION = regex.compile(r"\s*([\p{L}\p{M}]+)(\S*) *")
_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)?")
# In "pre- and post-war", the hyphen belongs to the word before the conjunction.
_CONJUNCTIONS = {"and", "or", "und", "oder", "och", "og", "eller"}
# A longer line was not wrapped by a typesetter.
_WRAPPED_CHARACTERS = 200
# A word may go on after a page break, or in double-spaced text.
_MOST_BLANK_LINES = 3


class Hyphens:
    """Decides each break by how the same file spells that word, and otherwise by a dictionary."""

    def __init__(self, sample: str, named_language: str, counts: Counter[str]) -> None:
        self.sample, self.named_language, self.counts = sample, named_language, counts

    @cached_property
    def _language(self) -> str:
        named = self.named_language
        return (language.detect(self.sample) or "en") if named == "auto" else named

    @cached_property
    def _seen(self) -> Counter[str]:
        unbroken = re.sub(r"[-\u2010¬⸗] ?\n\s*\w*", "\0", self.sample.lower())
        return Counter(
            word[0]
            for word in _WORD.finditer(unbroken)
            if unbroken[word.end() : word.end() + 1] != "\0"
        )

    def _is_word(self, word: str) -> bool:
        return word.lower() in self._seen or lexicon.knows(word, self._language)

    def _joint(self, first: str, second: str) -> str:
        """What belongs between the two parts: nothing, a hyphen, or a hyphen and a space."""
        fused, compound = first + second, f"{first}-{second}"
        if second[0].isupper() and not fused.isupper():
            return "-"
        if uses := self._seen[fused.lower()] - self._seen[compound.lower()]:
            return "" if uses > 0 else "-"
        if lexicon.knows(compound, self._language):
            return "-"
        if self._is_word(fused):
            return ""
        if second in _CONJUNCTIONS:
            return "- "
        # German and its neighbors write compounds as one word, which no dictionary lists in full.
        if self._language in ("de", "nl", "sv", "da", "no", "nb", "nn", "fi", "hu"):
            return ""
        # Dictionaries list many syllables as words, so a short part is weak evidence.
        both_words = all(len(part) > 2 and self._is_word(part) for part in (first, second))
        return "-" if both_words else ""

    def rejoin(self, lines: Iterable[str]) -> Iterator[str]:
        rest = iter(lines)
        for line in rest:
            if line.endswith(LINE_ENDS):
                yield from self._from_break(line, rest)
            else:
                yield line

    def _from_break(self, line: str, rest: Iterator[str]) -> Iterator[str]:
        """Move the rest of each broken word up, until a line ends with a whole word."""
        while len(line) < _WRAPPED_CHARACTERS and (broken := _BROKEN.search(line)):
            following = [next(rest, "")]
            while following[-1].isspace() and len(following) <= _MOST_BLANK_LINES:
                following.append(next(rest, ""))
            ending = _CONTINUATION.match(following[-1])
            if not ending or (len(following) > 1 and not ending[1].islower()):
                yield from filter(None, [line, *following[:-1]])
                line = following[-1]
                continue
            joint = self._joint(broken[1], ending[1]) if broken[2] != "¬" else ""
            self.counts["hyphens"] += not joint
            line = line[: broken.end(1)] + joint + ending[1] + ending[2] + "\n"
            # A form feed is kept, since it ends a page.
            if (remainder := following[-1][ending.end() :]).strip() or "\f" in remainder:
                yield line
                line = remainder
        if line:
            yield line
