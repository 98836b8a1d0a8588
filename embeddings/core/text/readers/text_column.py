"""Chooses the column of a table that holds its text."""

import re
from collections.abc import Collection, Sequence

import regex

from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.text.catalog import Row
from embeddings.core.text.readers.file import File
from embeddings.core.text.tokenizers import UNSPACED

_USUAL_NAME = re.compile(r"(?i)(full.?)?text|body|content|abstract")
_MARKUP = re.compile(r"</?[a-zA-Z][^<>]*+>|https?://\S+")
_WORD = re.compile(r"(?<![\w/.@:-])[^\W\d_]{2,}")
# A word in lower case that follows another word, or one in a script without capitals.
_RUNNING = regex.compile(r"(?<=\p{L},? )\p{Ll}++\b|[\p{Lo}\p{M}]++")
_UNSPACED = regex.compile(rf"{UNSPACED}+")
_SEPARATOR = re.compile(r"[,:()\[\]{}=]|\d+")
_CELL_CHARACTERS = 5000
_LIST_CHARACTERS = 400
# A column with this share of the best one's prose may just as well be the text.
_CLOSE = 0.6


def _letters(cells: Collection[str], characters: int) -> tuple[str, int, int]:
    """The start of each cell, the letters in that, and those of them that are in running text."""
    # Telegrams and old systems write everything in capitals.
    starts = (cell[:characters] for cell in cells)
    text = "\n".join(cell.lower() if cell.isupper() else cell for cell in starts)
    # A character of Chinese says as much as several letters.
    extra = 0 if text.isascii() else 2 * sum(map(len, _UNSPACED.findall(text)))
    letters, running = (sum(map(len, each.findall(text))) + extra for each in (_WORD, _RUNNING))
    return text, max(letters, running), running


def _prose(cells: Collection[str]) -> float:
    """Names and labels count for little. So do lists, such as references, authors and keywords,
    however long they are."""
    text, letters, running = _letters(cells, _CELL_CHARACTERS)
    separators = len(_SEPARATOR.findall(text)) + 3 * (text.count(";") + text.count("|"))
    is_list = separators > max(running / 5, letters / 20)
    if is_list:
        _, letters, running = _letters(cells, _LIST_CHARACTERS)
    return (running + (letters - running) / 4) * (0.5 if is_list else 1)


def prose_in(rows: Sequence[Row]) -> dict[str, float]:
    """How much running text each column has. A value that repeats counts once."""
    values: dict[str, set[str]] = {}
    for row in rows:
        for name, value in row.items():
            values.setdefault(name, set()).add(value[: 2 * _CELL_CHARACTERS])
    return {
        name: _prose([_MARKUP.sub("", cell) for cell in cells])
        * (1.5 if _USUAL_NAME.fullmatch(name) else 1)
        for name, cells in values.items()
    }


def _guessed(sample: Sequence[Row], file: File) -> str:
    amounts = prose_in(sample)
    if not any(amounts.values()):
        raise InputError(
            f"{file.name} has no column of text; name one as the text column, or add some."
        )
    best = max(amounts, key=amounts.__getitem__)
    if blank := [name for name in amounts if name.casefold() == "text" and not amounts[name]]:
        file.report.warnings.append(
            f"The column “{blank[0]}” has no words in its first rows, so the text was taken from "
            f"“{best}”; name the text column if that is wrong."
        )
    close = [name for name, amount in amounts.items() if amount > _CLOSE * amounts[best]]
    if rivals := [name for name in close if name != best]:
        file.report.possible_text_columns = [best, *rivals]
        file.report.warnings.append(
            f"The text was taken from “{best}”, but there is about as much in "
            f"{wording.listed(rivals)}; name the text column, or several to read them all."
        )
    return best


def text_columns(sample: Sequence[Row], file: File, fixed: str = "") -> list[str]:
    """`fixed` names the columns that the format keeps its text in. They also stand in for a named
    column that is missing, since the name was then meant for other files of the upload."""
    wanted = file.options.text_column
    if wanted == "auto":
        return fixed.split(", ") if fixed else [_guessed(sample, file)]
    names = list(dict.fromkeys(name for row in sample for name in row))
    by_name = {str(number): name for number, name in enumerate(names, 1)}
    by_name |= {name.casefold(): name for name in names} | {name: name for name in names}
    asked = (
        [wanted] if wanted.casefold() in by_name else [part.strip() for part in wanted.split(",")]
    )
    for name in asked:
        if name not in by_name and name.casefold() not in by_name:
            if fixed:
                return fixed.split(", ")
            raise InputError(
                f"{file.name} has no column “{name}”; "
                f"choose from {wording.listed(names) or 'none'}.",
                "text_column",
            )
    return list(dict.fromkeys(by_name.get(name) or by_name[name.casefold()] for name in asked))
