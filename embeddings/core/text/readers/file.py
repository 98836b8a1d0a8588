"""What a reader is given, and what it gives back."""

import io
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cached_property
from typing import IO

from embeddings.core.errors import InputError
from embeddings.core.text import catalog, decoding
from embeddings.core.text.options import TextOptions, pairs_in
from embeddings.core.text.report import FileReport
from embeddings.core.unpacking import Source


@dataclass(frozen=True)
class Prose:
    """Lines as `pieces.lines_of` gives them, with a blank one between paragraphs."""

    lines: Iterator[str]
    # The natural document, if the format tells it.
    unit: str | None = None


@dataclass(frozen=True)
class Table:
    rows: Iterator[catalog.Row]
    # Which of the file's tables this is, if it can have several.
    title: str = ""


class File(ExitStack):
    """One file being read. Whatever a reader opens through it closes with it."""

    def __init__(self, source: Source, options: TextOptions, report: FileReport) -> None:
        super().__init__()
        self.source, self.options, self.report = source, options, report
        self.name, self.head = source.name, source.head()
        self._raw: IO[bytes] | None = None
        self._fraction = 0.0

    @cached_property
    def chosen_encoding(self) -> str | None:
        own = catalog.look_up(pairs_in(self.options.file_encodings), self.name)
        return own or (None if self.options.encoding == "auto" else self.options.encoding)

    @cached_property
    def encoding(self) -> str:
        if self.chosen_encoding:
            self.report.encoding = self.chosen_encoding
        else:
            self.report.encoding, sure = decoding.find_encoding(self.source.path, self.head)
            if not sure:
                self.report.warnings.append(
                    f"The encoding {self.report.encoding} is an uncertain guess; check the "
                    "preview, and name the encoding if it is wrong."
                )
        return self.report.encoding

    def open_text(self, newline: str | None = None) -> IO[str]:
        self._raw = self.enter_context(self.source.path.open("rb"))
        encoding = "utf-8-sig" if self.encoding == "utf-8" else self.encoding
        return self.enter_context(io.TextIOWrapper(self._raw, encoding, "replace", newline))

    @property
    def fraction(self) -> float:
        """How far the reading has come. A reader that opens no text sets it."""
        if self._raw is None:
            return self._fraction
        return self._raw.tell() / max(1, self.source.path.stat().st_size)

    @fraction.setter
    def fraction(self, value: float) -> None:
        self._fraction = value

    @contextmanager
    def blame_file(self) -> Iterator[None]:
        """Each parser has its own errors for a damaged file, and they are not all documented."""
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
            raise InputError(
                f"{self.name} could not be read as {self.report.format} ({detail}); "
                "save it again, or save its text as a .txt file."
            ) from error
