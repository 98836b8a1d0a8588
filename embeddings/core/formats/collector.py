"""Takes the rows of a vector file as they are parsed, keeps the sound ones and counts the rest."""

import re
from collections import Counter
from pathlib import Path

import numpy as np

from embeddings.core import limits, wording
from embeddings.core.errors import InputError, OverLimit
from embeddings.core.system import folders
from embeddings.core.vectors import Vectors

_LONGEST_WORD = 1_000
# A database or a page cannot hold NUL, or half of a surrogate pair.
_NOT_TEXT = re.compile("[\0\ud800-\udfff]")
_ZEROS = "Kept {rows} of zeros, which no search for neighbors finds"
_CONTROL = re.compile("[\0-\x08\x0e-\x1f]")


class Collector:
    def __init__(self, name: str, path: Path, has_word_file: bool = False) -> None:
        self.name, self.path, self.file = name, path, path.open("wb")
        # Whether another file came along, which may hold the words of a matrix that has none.
        self.has_word_file = has_word_file
        self.is_wordless = False
        self._matrix: np.ndarray | None = None
        self.words: dict[str, None] = {}
        self.dim = self.rows = self.garbled = 0
        self.notes: list[str] = []
        # A reader sets this, in place of adding rows, for a file that holds a whole vector set.
        self.whole: Vectors | None = None
        self._faults: Counter[str] = Counter()
        self._first: dict[str, str] = {}

    def expect(self, dim: int) -> None:
        if not 0 < dim <= limits.IMPORTED_DIMENSIONS:
            raise InputError(
                f"{self.name} has rows of {dim:,} numbers, and Firth takes 1 to "
                f"{limits.IMPORTED_DIMENSIONS:,}; check that it is a file of word vectors."
            )
        self.dim = dim

    def expect_wordless(self, dim: int, matrix: np.ndarray | None = None) -> None:
        """The file is a matrix without words. Give it whole, or row by row to `add_wordless`."""
        if not self.has_word_file:
            raise InputError(
                f"{self.name} holds numbers but no words; give it together with the file that "
                "lists its words, such as metadata.tsv or vocab.txt, or put each word at the "
                "start of its row."
            )
        self.expect(dim)
        self.is_wordless, self._matrix = True, matrix

    def add_wordless(self, row: np.ndarray | None) -> None:
        """A row that could not be read keeps its place, or the later rows would get wrong words."""
        with np.errstate(all="ignore"):
            self.file.write(np.full(self.dim, np.nan if row is None else row, "<f4").data)

    def take_matrix(self) -> np.ndarray:
        """The matrix without words. Its rows can now be added, each with its word."""
        if self._matrix is not None:
            return self._matrix
        self.file.close()
        wordless, self.path = self.path, self.path.with_suffix(".paired")
        self.file = self.path.open("wb")
        return folders.map_raw(wordless, "<f4").reshape(-1, self.dim)

    def check_size(self, rows: int) -> None:
        if rows > limits.VOCABULARY:
            raise OverLimit(
                f"{self.name} has over {limits.VOCABULARY:,} words; keep its first rows only."
            )

    def unusable(self) -> InputError:
        return InputError(
            f"{self.name} holds no usable word vectors; use a word2vec, GloVe or fastText file or "
            "a table with a word and its numbers in each row, or add it as text to train on."
        )

    def not_vectors(self) -> InputError:
        return InputError(
            f"{self.name} looks like a table of records, not of word vectors; add it as text to "
            "train on. If it does hold vectors, keep only a column called “word” and the numbers."
        )

    def reject(self, why: str, word: str | bytes) -> None:
        self.rows += 1
        self._note(f"Left out {{rows}} {why}", word)

    def _note(self, fault: str, word: str | bytes) -> None:
        self._faults[fault] += 1
        shown = word.decode(errors="replace") if isinstance(word, bytes) else word
        self._first.setdefault(fault, "".join(filter(str.isprintable, shown[:40])))

    def add(self, spelt: str | bytes, row: np.ndarray) -> None:
        raw = spelt.decode(errors="surrogateescape") if isinstance(spelt, bytes) else spelt
        # Broken bytes are written out, as in \xe9, so that words that differ only there stay apart.
        word = _NOT_TEXT.sub(lambda odd: f"\\x{ord(odd[0]) & 0xFF:02x}", raw)
        self.garbled += bool(_CONTROL.search(raw))
        with np.errstate(all="ignore"):
            row = np.ascontiguousarray(row, "<f4")
            square = float(row @ row)
        if not 0 < len(word) <= _LONGEST_WORD:
            self.reject("with no word, or one too long to be a word", word)
        elif not square < np.inf:
            self.reject("with numbers that are not finite, or too large", word)
        elif word in self.words:
            self.reject("whose word had a row already", word)
        else:
            self.check_size(len(self.words) + 1)
            if word != raw:
                self._note("Wrote out broken bytes in the word of {rows}", word)
            if not square:
                self._note(_ZEROS, word)
            self.words[word] = None
            self.rows += 1
            self.file.write(row.data)

    def kept_rows(self) -> np.ndarray:
        if not self.file.closed:
            self.file.flush()
        return folders.map_raw(self.path, "<f4").reshape(-1, self.dim)

    def check_count(self, announced: int) -> None:
        if announced != self.rows:
            self.notes.append(
                f"The header announces {announced:,} rows, and the file has {self.rows:,}."
            )

    def vectors(self) -> Vectors:
        self.file.close()
        if self.whole:
            return self.whole
        self.notes += [
            f"{fault.format(rows=wording.counted(count, 'row'))} (first: “{self._first[fault]}”)."
            for fault, count in self._faults.items()
        ]
        malformed = sum(count for fault, count in self._faults.items() if "numbers" in fault)
        if len(self.words) == self._faults[_ZEROS] or malformed > max(3, 4 * len(self.words)):
            raise self.unusable()
        return Vectors(list(self.words), self.kept_rows())
