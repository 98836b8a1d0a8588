"""What a reader is given, and what it gives back."""

import io
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import IO

from embeddings.core import limits, wording
from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError, OverLimit
from embeddings.core.text import catalog
from embeddings.core.text.encoding import guess_encoding, sample_of
from embeddings.core.text.options import TextOptions, pairs_in
from embeddings.core.text.pieces import COLOUR_CODE
from embeddings.core.text.report import FileReport

# How ijson and expat say that a file ends too early.
_ENDS_EARLY = re.compile(r"premature EOF|no element found|unclosed token")


@dataclass(frozen=True)
class Prose:
    """Lines as `pieces.lines_of` gives them, with a blank one between paragraphs."""

    lines: Iterator[str]
    # What counts as one document, such as "paragraph", if the format determines that.
    unit: str | None = None


@dataclass(frozen=True)
class Table:
    rows: Iterator[catalog.Row]
    # Which of the file's tables this is, if it can have several.
    title: str = ""
    # The column that holds the text, if the format determines that. Several have ", " between them.
    text_column: str = ""


class File(ExitStack):
    """One file being read. Anything that a reader opens through it is closed along with it."""

    def __init__(
        self, source: Source, options: TextOptions, report: FileReport, earlier_encoding: str = ""
    ) -> None:
        super().__init__()
        self.source, self.options, self.report = source, options.in_effect, report
        self.name, self.head = source.name, source.head()
        self.earlier_encoding = earlier_encoding
        self._raw: IO[bytes] | None = None
        self._fraction = 0.0
        # How much text the clean-ups took out, so that the receipt can warn if it was most of it.
        self.removed_characters = 0
        self._expanded = 0
        # If the format has pages: the number of the last so far that has text. The reader then puts
        # a form feed between each two pages.
        self.last_page = 0

    @cached_property
    def chosen_encoding(self) -> str | None:
        own = catalog.look_up(pairs_in(self.options.file_encodings), self.name)
        return own or (None if self.options.encoding == "auto" else self.options.encoding)

    @cached_property
    def encoding(self) -> str:
        self.report.encoding = self.encoding_of(sample_of(self.source.path))
        return self.report.encoding

    def encoding_of(self, sample: bytes) -> str:
        """The encoding that the user named, or else a guess. A doubtful guess gets a warning."""
        if self.chosen_encoding:
            return self.chosen_encoding
        guess = guess_encoding(sample)
        encoding = self.earlier_encoding or guess.encoding
        warning = (
            f"The encoding {encoding} is an uncertain guess; check the preview, and name the "
            "encoding if it is wrong."
        )
        if not guess.is_sure and encoding == guess.encoding and warning not in self.report.warnings:
            self.report.warnings.append(warning)
        return encoding

    def open_bytes(self) -> IO[bytes]:
        self._raw = self.enter_context(self.source.path.open("rb"))
        return self._raw

    def open_text(self, newline: str | None = None) -> IO[str]:
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        return self.enter_context(io.TextIOWrapper(self.open_bytes(), encoding, "replace", newline))

    def lines(self) -> Iterator[str]:
        """The file's lines, without their ends, a terminal's colour codes, or a byte-order mark
        left by joining files."""
        for line in iter(partial(self.open_text().readline, limits.CELL_CHARACTERS), ""):
            self.check_record(len(line))
            if "\x1b" in line:
                line = COLOUR_CODE.sub("", line)
            yield line.rstrip("\n").lstrip("\ufeff")

    def check_record(self, size: int) -> None:
        """Refuse a message, page or sentence that is too large to hold in memory."""
        if size >= limits.CELL_CHARACTERS:
            raise InputError(
                f"{self.name} has a line or record of over {wording.size(limits.CELL_CHARACTERS)}; "
                "split it, or set the format to text."
            )

    def charge(self, size: int) -> None:
        """Count text that a format stores once but repeats, which unpacking cannot measure."""
        self._expanded += size
        if self._expanded > limits.CORPUS_BYTES:
            raise OverLimit(
                f"Unpacked, {self.name} is more than {wording.size(limits.CORPUS_BYTES)}; "
                "split it into parts."
            )

    @property
    def fraction(self) -> float:
        """The share of the file that has been read. Readers that open it themselves set it."""
        if self._raw is None:
            return self._fraction
        return self._raw.tell() / max(1, self.source.path.stat().st_size)

    @fraction.setter
    def fraction(self, value: float) -> None:
        self._fraction = value

    @contextmanager
    def blame_file(self) -> Iterator[None]:
        """Report any error of a parser as a damaged file. We cannot list the errors to catch,
        because each parser has its own and they are not all documented."""
        try:
            yield
        except (InputError, MemoryError):
            raise
        except UnicodeError:
            raise InputError(
                f"{self.name} is not in {self.report.encoding}; set the encoding to auto."
            ) from None
        except Exception as error:
            if isinstance(error, OSError) and error.errno not in (None, 22):
                raise
            detail = str(error).strip().partition("\n")[0][:100] or type(error).__name__
            if _ENDS_EARLY.search(detail):
                detail = "it is cut short"
            raise InputError(
                f"{self.name} could not be read as {self.report.format} ({detail}); "
                "save it again, or save its text as a .txt file."
            ) from error
