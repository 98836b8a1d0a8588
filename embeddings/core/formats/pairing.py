"""Finds the vectors among several files, and the words for a matrix that has none."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice

import numpy as np

from embeddings.core import wording
from embeddings.core.archives.unpacking import Source, package_kind
from embeddings.core.errors import InputError
from embeddings.core.formats import (
    cells,
    fasttext,
    npy,
    parquet,
    safetensors,
    word_files,
    workbooks,
)
from embeddings.core.formats.collector import Collector

_WORD_FILE_NAME = re.compile(r"(?i)(meta|vocab|word|token|label|term|key|name)[^/]*$")
_SURELY_WORDS = re.compile(r"(?i)(metadata|vocab|vocabulary|labels)\.\w+$")
_MATRIX_NAME = re.compile(r"(?i)(vec|emb|weight|tensor)[^/]*$")
_NUMBER = re.compile(rb"(?<![\w.])\d[\d.]*+(?:[eE][-+]?\d+)?(?!\w)")
_SHAPE = re.compile(rb"(\d{1,12}) (\d{1,9})\s*\n")
_MOST_TRIED = 20


def is_named_like_word_file(name: str) -> bool:
    return bool(_WORD_FILE_NAME.search(name))


def _count_numbers(source: Source) -> float:
    """An estimate from the start of the file."""
    head, size = source.head(2**14), source.path.stat().st_size
    try:
        if head.startswith(npy.MAGIC):
            array = npy.mapped(source.path, source.name)
            return array.size if npy.is_matrix(array) else 0
        if parquet.is_parquet(head):
            return parquet.count_numbers(source.path, source.name)
        if workbooks.kind_of(source):
            with workbooks.opened(source) as rows:
                has_vectors = any(sum(map(cells.is_number, row)) > 1 for row in islice(rows, 20))
            return size / 4 * has_vectors
    except InputError:
        # If there is no better file, this one is read and its fault is reported then.
        return 0.5
    if b"\0" in head and _SHAPE.match(head):
        return size / 4
    is_model = head.startswith(fasttext.MAGIC) or fasttext.is_unmarked(head)
    if is_model or safetensors.is_safetensors(head) or package_kind(source) == "NumPy":
        return size / 4
    # Dropping the NUL bytes makes the digits of UTF-16 text countable.
    return len(_NUMBER.findall(head.replace(b"\0", b""))) * size / max(1, len(head))


def vectors_among(files: list[Source]) -> Source:
    """The file with the most numbers. It need not be the largest, since words take room too."""
    if len(files) == 1:
        return files[0]

    def promise(file: Source) -> tuple[float, ...]:
        count, size = _count_numbers(file), file.path.stat().st_size
        # A word file may have more columns of numbers than a matrix of two or three dimensions.
        is_likely = count > 0 and not _SURELY_WORDS.search(file.name)
        return is_likely, count, bool(_MATRIX_NAME.search(file.name)), size

    if parts := [file for file in files if file.name.endswith("/indptr.npy")]:
        raise InputError(
            f"{parts[0].name.removesuffix('/indptr.npy')} holds a sparse matrix; save it as a "
            "dense one, with toarray(), and give it together with the words."
        )
    return max(files, key=promise)


@dataclass(frozen=True)
class _Pair:
    file: Source
    words: word_files.Words
    matrix: np.ndarray
    notes: list[str]


def _pair(file: Source, matrix: np.ndarray, name: str) -> _Pair:
    # Without its index, pandas still writes the header 0, 1, 2…, which looks like a row.
    may_be_headed = len(matrix) > 1 and np.array_equal(matrix[0], np.arange(matrix.shape[1]))
    for rows in [matrix[1:], matrix] if may_be_headed else [matrix]:
        notes: list[str] = []
        if len(words := word_files.read(file, len(rows), notes)) == len(rows):
            return _Pair(file, words, rows, notes)
    advice = "give a word for each row, in the order of the rows"
    if len(words) == matrix.shape[1]:
        advice = "if the words belong to the columns, transpose the matrix"
    raise InputError(
        f"{name} has {wording.counted(len(matrix), 'row')}, but {file.name} has "
        f"{wording.counted(len(words), 'word')}; {advice}."
    )


def add_words(files: list[Source], out: Collector, report: Callable[[float], None]) -> Source:
    """Gives the collector's matrix the words of one of `files`, and returns that file."""
    matrix = out.take_matrix()
    out.check_size(len(matrix))
    named = [file for file in files if is_named_like_word_file(file.name)]
    problems: list[InputError] = []
    for group in (named, [file for file in files if file not in named]):
        chosen = None
        for file in group[:_MOST_TRIED]:
            try:
                pair = _pair(file, matrix, out.name)
            except InputError as error:
                problems.append(error)
                continue
            if chosen and chosen.words != pair.words:
                raise InputError(
                    f"Both {chosen.file.name} and {file.name} could hold the words of {out.name}; "
                    "give only the right one."
                )
            chosen = chosen or pair
        if chosen:
            _add(chosen, out, report)
            return chosen.file
    raise problems[0]


def _add(pair: _Pair, out: Collector, report: Callable[[float], None]) -> None:
    out.notes += pair.notes
    for number, (word, row) in enumerate(zip(pair.words, pair.matrix, strict=True)):
        if word:
            out.add(word, row)
        else:
            out.reject("with no word", f"row {number + 1}")
        if number % 2_000 == 0:
            report(number / len(pair.words))
