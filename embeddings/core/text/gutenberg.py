"""Drops Project Gutenberg's header, credits and licence. In doubt it keeps the text."""

import re
import string
from collections.abc import Iterable, Iterator

from embeddings.core.text.pieces import peek

_START = re.compile(
    r"\W*\*\*\* ?START OF (THE|THIS) PROJECT GUTENBERG|\*END\*? ?THE SMALL PRINT", re.I
)
_END = re.compile(
    r"\W*(\*\*\* ?END OF (THE |THIS )?|End of (the |this )?)Project Gutenberg(?![.,])", re.I
)
# No marker begins with one of these.
_OTHER_OPENINGS = frozenset(string.ascii_letters) - {"E", "e"}
_MENTION = re.compile(r"gutenberg|\be-?(book|text)s?\b", re.I)
_CREDIT = re.compile(
    r"\W*(?i:((This )?e-?(book|text) (was )?(produced|prepared)|Produced|Transcribed|Scanned) )"
    r"(by|from)\s+((the|an?) )?([A-Z0-9]|anonymous|volunteer|images|scans|page|www)"
)
# A line shorter than this was not wrapped, so it is the last line of the credit.
_WRAPPED_CHARACTERS = 45
_HEADER_CHARACTERS = 30_000
_CREDIT_CHARACTERS = 600
# The licence never goes on for this long without naming the project.
_LICENCE_GAP_CHARACTERS = 4_000


class Boilerplate:
    """Removes boilerplate lines, and counts the words removed. A file may hold several books."""

    def __init__(self) -> None:
        self.words = 0

    def strip(self, lines: Iterable[str]) -> Iterator[str]:
        first, rest = peek(lines, _HEADER_CHARACTERS, len)
        start = next((n for n, line in enumerate(first) if _START.match(line)), None)
        if start is not None and not any(map(_END.match, first[:start])):
            header = next(n for n, line in enumerate(first) if n == start or _MENTION.search(line))
            yield from (next(rest) for _ in range(header))
            yield from self._drop([next(rest) for _ in range(header, start)])
        for line in rest:
            # These two tests are several times faster than matching the patterns.
            if line[:1] not in _OTHER_OPENINGS and (
                "utenberg" in line or "UTENBERG" in line or "SMALL PRINT" in line
            ):
                if _START.match(line):
                    yield from self._after_start(line, rest)
                    continue
                if _END.match(line):
                    yield from self._after_end(line, rest)
                    continue
            yield line

    def _drop(self, lines: list[str]) -> list[str]:
        """Returns their page breaks, which must stay for later pages to be counted right."""
        breaks = ["\f\n" for line in lines for _ in range(line.count("\f"))]
        self.words += sum(len(line.split()) for line in lines)
        lines.clear()
        return breaks

    def _after_start(self, marker: str, rest: Iterator[str]) -> Iterator[str]:
        yield from self._drop([marker])
        # A long title wraps, and then the marker's closing *** is on the next line.
        wrapped = marker.count("***") == 1
        held: list[str] = []
        for line in rest:
            if wrapped and line.rstrip().endswith("***"):
                yield from self._drop([line])
            elif held or line.strip():
                held.append(line)
                if not _CREDIT.match(held[0]) or sum(map(len, held)) > _CREDIT_CHARACTERS:
                    break
                if len(line.strip()) < _WRAPPED_CHARACTERS:
                    yield from self._drop(held)
                    break
            wrapped = False
        yield from held

    def _after_end(self, marker: str, rest: Iterator[str]) -> Iterator[str]:
        held, size, in_paragraph = [marker], 0, True
        yield from self._drop(held)
        yield "\n"
        for line in rest:
            held.append(line)
            size += len(line)
            if _START.match(line):
                yield from self._drop(held[:-1])
                yield from self._after_start(line, rest)
                return
            if _MENTION.search(line):
                yield from self._drop(held)
                size, in_paragraph = 0, True
            elif in_paragraph and line.isspace():
                if size <= _CREDIT_CHARACTERS:
                    yield from self._drop(held)
                in_paragraph = False
            if size > _LICENCE_GAP_CHARACTERS:
                break
        yield from held
