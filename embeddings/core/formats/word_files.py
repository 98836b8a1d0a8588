"""Reads the file that lists the words of a matrix: a word a line, a table, JSON or an array."""

import json
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from embeddings.core import limits, wording
from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.formats import cells, npy, parquet, text_files, workbooks
from embeddings.core.formats.columns import WORD_NAME
from embeddings.core.text.table_shape import Cells

# The word of each row. A row that the file gives no word has None.
Words = list[str | None]

# pandas calls an unnamed column 0, and R calls it x or V1.
_HEADER = re.compile(rf"{WORD_NAME.pattern}|labels?|names?|text|metadata|0|x|v1")
_ROW = re.compile(r"\d{1,15}(\.0)?")
_POSITION = re.compile(r"(?i)(\w+_)?(id|idx|index)|row")
# A vocabulary file as word2vec and GloVe write it has a count after each word.
_WITH_NUMBER = re.compile(r"(.+?) +(\d{1,18}) *")
_MATRIX_ROW = re.compile(r"(?=.*\d\.\d)-?\d[-+\d.eE]*+([ \t,;]-?\d[-+\d.eE]*+)+\s")
_AFTER_NUMBER = re.compile(r"(\d{1,18}) +(\S+) *")


def read(source: Source, rows: int, notes: list[str]) -> Words:
    """`rows` is the height of the matrix, which settles whether the first line is a header. The
    result has another length if the file does not fit."""
    if source.path.stat().st_size > limits.WORD_FILE_BYTES:
        raise InputError(
            f"{source.name} is over {wording.size(limits.WORD_FILE_BYTES)}, too large for a list "
            "of words; keep only the column with the words."
        )
    head = source.head()
    if head.startswith(npy.MAGIC):
        return _of_array(source)
    if parquet.is_parquet(head):
        return _of_table(_limited(parquet.rows_of(source.path, source.name), source), rows, notes)
    if workbooks.kind_of(source):
        with workbooks.opened(source) as sheet:
            table = _limited(sheet, source)
        return _of_table(table, rows, notes) if table else []
    with text_files.open_text(source, notes) as text:
        start = text.read(2**12)
        text.seek(0)
        if "\0" in start or _MATRIX_ROW.match(start):
            raise _not_words(source)
        if source.extension != ".tsv" and text_files.JSON_START.match(start):
            return _of_json(text.read(), source, rows)
        lines = _limited((line.removesuffix("\n") for line in cells.lines_of(text)), source)
    return _of_lines(lines, source.extension, rows, notes)


def _not_words(source: Source) -> InputError:
    return InputError(f"{source.name} is not a list of words; give one with a word on each line.")


def _limited(items: Iterable[Any], source: Source) -> list[Any]:
    # The margin is for a header and blank lines.
    kept = list(islice(items, most := limits.VOCABULARY + 1_000))
    if len(kept) == most:
        raise InputError(f"{source.name} has over {limits.VOCABULARY:,} words; keep fewer.")
    return kept


def _of_array(source: Source) -> Words:
    array = npy.mapped(source.path, source.name)
    if array.dtype.kind not in "US" or array.size != max(array.shape, default=0):
        raise _not_words(source)
    words = _limited(map(array.item, range(array.size)), source)
    return [w.decode(errors="surrogateescape") if isinstance(w, bytes) else w for w in words]


def _of_json(text: str, source: Source, rows: int) -> Words:
    """A list of words, or an object from words to row numbers or the other way round."""
    try:
        value = json.loads(text)
    except (ValueError, RecursionError):
        raise InputError(f"{source.name} is damaged JSON; save it again.") from None
    if isinstance(value, dict) and isinstance(value.get("model"), dict):
        # This is the tokenizer.json of a Hugging Face model.
        value = value["model"].get("vocab")
    if isinstance(value, list) and all(isinstance(word, str) for word in value):
        return list(value)
    if isinstance(value, dict) and all(_ROW.fullmatch(str(row)) for row in value.values()):
        numbered = [(int(float(row)), word) for word, row in value.items()]
    elif isinstance(value, dict) and all(map(_ROW.fullmatch, value)):
        numbered = [(int(float(row)), str(word)) for row, word in value.items()]
    else:
        raise _not_words(source)
    if placed := _placed(numbered, rows):
        return placed
    if len(numbered) == rows:
        raise InputError(
            f"The numbers in {source.name} are not those of {rows:,} rows; give each word the "
            "number of its row, or list the words in order."
        )
    return [word for _, word in numbered]


def _placed(numbered: list[tuple[int, str]], rows: int) -> Words | None:
    """Puts each word at its row number. The numbers may begin at 1. If the matrix is then a row
    longer, its first row is padding, as in Keras."""
    by_row = dict(numbered)
    first = min(by_row, default=-1)
    if first not in (0, 1) or not len(numbered) == len(by_row) == max(by_row) - first + 1:
        return None
    if len(by_row) == rows:
        return [by_row[first + n] for n in range(rows)]
    return [by_row.get(n) for n in range(rows)] if first + len(by_row) == rows else None


def _is_header(line: str) -> bool:
    """Whether a line names several columns, one of them that of the words."""
    names = [name.strip('" ') for name in re.split("[\t,;]", line) if name]
    return len(names) > 1 and any(map(WORD_NAME.fullmatch, names))


def _tables_in(lines: list[str], extension: str) -> Iterator[list[Cells]]:
    """Each way of splitting the lines that gives all of them several cells. A word can hold a comma
    or a space, but not every word of a vocabulary will."""
    is_quoted = all(line.startswith('"') for line in lines)
    is_tabbed = extension == ".tsv" and not (is_quoted or _is_header(lines[0]))
    separators = "\t" if is_tabbed else "\t,; " if is_quoted else "\t,;"
    for separator in separators:
        if all(separator in line for line in lines[1:]) and separator in lines[-1]:
            table = [cells.split(line, separator) for line in lines]
            if len(table[-1]) > 1:
                yield table
    for pattern in () if extension == ".tsv" else (_WITH_NUMBER, _AFTER_NUMBER):
        if all(map(pattern.fullmatch, lines[1:])) and pattern.fullmatch(lines[-1]):
            found = ((line, pattern.fullmatch(line)) for line in lines)
            yield [list(parts.groups()) if parts else line.split(" ") for line, parts in found]


def _of_lines(lines: list[str], extension: str, rows: int, notes: list[str]) -> Words:
    filled = [line for line in lines if line.strip(" \t") and not re.fullmatch("[,;]{2,}", line)]
    if not filled:
        return []
    if (above := len(filled) - rows - 1) > 0 and _is_header(filled[above]):
        notes.append(f"Left out {wording.counted(above, 'row')} above the header of the words.")
        filled = filled[above:]
    if table := next(_tables_in(filled, extension), None):
        return _of_table(table, rows, notes)
    filled = [line for line in lines if line.strip(" \t")]
    if len(filled) < rows <= len(lines) and not "".join(lines[rows:]).strip():
        # A blank line stands for a row too, such as TensorFlow's padding token.
        filled = lines[:rows]
    words = [line.strip(" \t") for line in filled]
    if extension == ".csv" or all(re.fullmatch('".*"', word) for word in words):
        words = [",".join(cells.split(word, ",")) for word in words]
    return list(words[len(words) == rows + 1 and bool(_HEADER.fullmatch(words[0])) :])


def _of_table(table: list[Cells], rows: int, notes: list[str]) -> Words:
    width = max(map(len, table[1:] or table))
    # R writes no name for the column of row names, so its header is one cell short.
    first = [""] * (width - len(table[0])) + [name.strip() for name in table[0]]
    body = [row + [""] * (width - len(row)) for row in table[1:]]
    names_a_column = any(WORD_NAME.fullmatch(name) or _HEADER.fullmatch(name) for name in first)
    # In a table of words and counts, only a header has no number.
    has_numbers = bool(body) and any(map(cells.is_number, body[0]))
    lacks_numbers = has_numbers and not any(map(cells.is_number, first))
    if lacks_numbers or (len(body) == rows and (names_a_column or not has_numbers)):
        names: Cells | None = first
    else:
        names, body = None, [first, *body]
    columns = list(zip(*(row[:width] for row in body), strict=True))

    def promise(n: int) -> tuple[bool, bool, int]:
        is_named = bool(names and WORD_NAME.fullmatch(names[n]))
        return is_named, any(map(cells.is_text, columns[n])), len(set(columns[n]))

    if not columns:
        return []
    chosen = max(range(width), key=promise)
    words = [word.strip(" ") for word in columns[chosen]]
    if not promise(chosen)[0] and sum(promise(n)[1] for n in range(width)) > 1:
        title = f"“{names[chosen][:60]}”" if names and names[chosen] else chosen + 1
        notes.append(f"The words are those of column {title}.")
    for n, column in enumerate(columns):
        if n != chosen and all(re.fullmatch(r"\s*\d{1,18}\s*", cell) for cell in column):
            numbers = list(map(int, column))
            # Counts can run from n down to 1, so a column without a name must also hold a 0.
            is_position = _POSITION.fullmatch(names[n]) if names else 0 in numbers
            if is_position and (placed := _placed(list(zip(numbers, words, strict=True)), rows)):
                return placed
    return list(words)
