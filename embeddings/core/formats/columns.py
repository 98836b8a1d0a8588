"""Decides which column of a table holds the words, and which hold the vectors."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from statistics import median

from embeddings.core import wording
from embeddings.core.formats.cells import is_number, is_text, numbers, vector_in
from embeddings.core.text.table_shape import Cells

WORD_NAME = re.compile(r"(?i)(word|token|term|lemma|feature|vocab|vocabulary|key)s?")
# gensim calls its words keys, and issue trackers call their tickets' numbers that too.
_KEY = re.compile(r"(?i)keys?")
# The names that pandas, R and people give to a column of row names or row numbers.
ROW_NAME = re.compile(
    r"(?i)|(\w+_)?(id|idx|index)|rn|row[._ ]?(names?)?|unnamed: \d+|__index_level_\d+__|\.\.\.1"
)
_ABOUT_THE_WORD = re.compile(r"(?i)(\w+_)?(counts?|freq|frequency|rank|cluster|label|class)")
_NUMBERED = re.compile(r"(\D{0,40})\d+")
# A number with this many fewer decimals than its neighbors was not written as a coordinate.
_FEWER_DECIMALS = 3
# A shorter column of different whole numbers may be coordinates that are whole by chance.
_ROWS_TO_BE_SURE = 20
# How a coordinate's column is called: V1, dim_0, [,1], x, umap_y, or nothing.
_COORDINATE_NAME = re.compile(r"(?i)|.*\d\W*|(.*[\W_])?[a-z]")
# A cell of this many words is a sentence, not an entry of a vocabulary.
_WORDS_IN_PROSE = 4
# Beside sentences, fewer numbers than this are a record's fields and not an embedding.
_DIMENSIONS_OF_PROSE = 16


@dataclass(frozen=True)
class Columns:
    """Positions in a row. `word` is None for a matrix without words."""

    word: int | None
    values: list[int]
    dim: int
    # Whether `values` is a single column with a whole vector in each cell.
    packed: bool
    notes: list[str]
    # Whether the rows are records, such as tickets, that only happen to have columns of numbers.
    are_records: bool


def counts_up(cells: Sequence[str]) -> bool:
    """Whether the cells are 0, 1, 2… or 1, 2, 3…"""
    spelt = [cell.strip() for cell in cells]
    return any(spelt == [str(n + first) for n in range(len(spelt))] for first in (0, 1))


def _mostly(found: Sequence[object]) -> bool:
    return 2 * sum(map(bool, found)) > len(found)


def _decimals(cell: str) -> int:
    fraction = re.search(r"[.,](\d*)", cell)
    return len(fraction[1]) if fraction else 0


def _are_labels(first: Sequence[str], others: Sequence[str], has_word_file: bool) -> bool:
    """Whether the first column of a table without a header names the rows. The names may be
    numbers, such as years or the nodes of a graph, and then differ from the coordinates in size
    or in the way that they are written."""
    numeric, others = list(filter(is_number, first)), list(filter(is_number, others))
    if 5 * sum(map(is_text, first)) >= len(first) or not numeric:
        return True
    if not others or len(set(first)) < 0.9 * len(first):
        return False
    if has_word_file and len(first) < _ROWS_TO_BE_SURE:
        return False
    decimals, usual = max(map(_decimals, numeric)), median(map(_decimals, others))
    if decimals + _FEWER_DECIMALS <= usual:
        return True
    is_larger = median(numbers(numeric)) > abs(numbers(others)).max()
    return not decimals and usual > 0 and (is_larger or len(first) >= _ROWS_TO_BE_SURE)


def _coordinates(numeric: list[int], names: Cells) -> list[int]:
    """If most columns are numbered alike, as in V1, V2, V3, the others are not coordinates."""
    prefixes = {n: found[1] for n in numeric if (found := _NUMBERED.fullmatch(names[n]))}
    for prefix, count in Counter(prefixes.values()).most_common(1):
        if count > 1 and 2 * count >= len(numeric):
            return [n for n in prefixes if prefixes[n] == prefix]
    return [n for n in numeric if not _ABOUT_THE_WORD.fullmatch(names[n])]


def _are_records(word: str, coordinates: Cells, has_prose: bool) -> bool:
    """`word` and `coordinates` are the names of those columns."""
    is_vocabulary = bool(WORD_NAME.fullmatch(word)) and not (has_prose and _KEY.fullmatch(word))
    if _mostly([_COORDINATE_NAME.fullmatch(name) for name in coordinates]):
        return has_prose and not is_vocabulary and len(coordinates) < _DIMENSIONS_OF_PROSE
    # Dimensions may have names of their own, as in a list of words with their ratings.
    return has_prose or not (is_vocabulary or word == "")


def choose(
    header: Cells | None, rows: list[Cells], has_word_file: bool, typed_text: Collection[int] = ()
) -> Columns:
    """`rows` are a sample, all of one width. `typed_text` are the columns that the file declares
    to be text."""
    columns = list(zip(*rows, strict=True))
    names = [name.strip() for name in header or [""] * len(columns)]
    filled = [n for n, cells in enumerate(columns) if "".join(cells).strip()]
    packed = [n for n in filled if _mostly([vector_in(cell) for cell in columns[n][:20]])]
    plain = [n for n in filled if n not in packed]
    texts = [n for n in plain if n in typed_text or _mostly(list(map(is_text, columns[n])))]
    if header:
        labels = [n for n in plain if ROW_NAME.fullmatch(names[n]) or WORD_NAME.fullmatch(names[n])]
    else:
        others = [cell for n in plain[1:50] for cell in columns[n]]
        # Numbers in front of the words are row numbers or ids.
        is_before_words = plain[1:2] == texts[:1] != []
        leads = plain and (
            packed or is_before_words or _are_labels(columns[plain[0]], others, has_word_file)
        )
        labels = plain[:1] if leads else []

    def can_be_words(n: int) -> bool:
        if WORD_NAME.fullmatch(names[n]) or any(map(is_text, columns[n])):
            return True
        return not (has_word_file or counts_up(columns[n]))

    def promise(n: int) -> tuple[bool, bool, bool, int]:
        is_varied = 2 * len(set(columns[n])) > len(rows)
        return bool(WORD_NAME.fullmatch(names[n])), is_varied, n in texts, len(set(columns[n]))

    candidates = [n for n in sorted({*texts, *labels}) if can_be_words(n)]
    if not (candidates or header or counts_up(columns[labels[0]] if labels else [])):
        candidates = labels
    word = max(candidates, key=promise, default=None)
    if packed:
        lengths = {n: Counter(len(vector_in(cell)) for cell in columns[n]) for n in packed}
        dim, longest = max((lengths[n].most_common(1)[0][0], -n) for n in packed)
        values = [-longest]
    else:
        values = _coordinates([n for n in plain if n not in texts and n not in labels], names)
        dim = len(values)
    used = {word, *values}
    unused = [
        names[n] or f"column {n + 1}"
        for n in filled
        if n not in used and not (n in labels and counts_up(columns[n]))
    ]
    notes = [f"Left out {wording.counted(len(unused), 'column')}: {wording.listed(unused)}."]
    # Beside a key, even two words are a record's title.
    is_keyed = word is not None and _KEY.fullmatch(names[word])
    least = {n: 2 if is_keyed and n != word else _WORDS_IN_PROSE for n in texts}
    has_prose = any(
        _mostly([len(cell.split()) >= least[n] for cell in columns[n] if cell.strip()])
        for n in texts
    )
    are_records = (
        word is not None
        and bool(values and not packed)
        and _are_records(names[word], [names[n] for n in values], has_prose)
    )
    return Columns(word, values, dim, bool(packed), notes if unused else [], are_records)
