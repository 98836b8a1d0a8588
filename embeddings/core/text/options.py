"""How files become documents and tokens."""

import re
from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import ValidationInfo, field_validator

from embeddings.core import limits
from embeddings.core.params import Params, param
from embeddings.core.text.encoding import known_encoding
from embeddings.core.text.metadata import types

# The clean-ups that are on by default, each with the value that turns it off.
_NO_CLEAN_UPS: dict[str, Any] = {
    "strip_markup": False,
    "fix_mojibake": False,
    "join_hyphens": False,
    "drop_furniture": False,
    "language_rules": False,
    "web_addresses": "text",
}


def pairs_in(text: str) -> dict[str, str]:
    """Reads `left = right`, one pair a line or with semicolons between."""
    pairs = {}
    for entry in filter(None, map(str.strip, re.split(r"[\r\n;]", text))):
        sides = re.split(r"\s*(?:=>|->|→|=|\t)\s*", entry)
        sides = sides if len(sides) > 1 else re.split(r"\s*,\s*", entry)
        if len(sides) != 2 or not all(sides):
            raise ValueError(f"“{entry[:60]}” is not a pair; write each as left = right.")
        pairs[sides[0]] = sides[1]
    return pairs


def _encoding(name: str) -> str:
    if (known := known_encoding(name)) is None:
        raise ValueError(f"“{name}” is not a known encoding; try auto, utf-8, utf-16 or cp1252.")
    return known


def _list(label: str, help: str, group: str) -> Any:
    return param("", label, help, group=group, multiline=True, max_length=limits.LIST_CHARACTERS)


class TextOptions(Params):
    tokenizer: Literal["words", "technical", "letters", "whitespace"] = param(
        "words",
        "Tokenizer",
        "What counts as a word. The last two take the text as it is, without the repairs.",
        group="Words",
        choices={
            "words": "Words in any script",
            "technical": "Technical: ERR_503, v2.1, C++",
            "letters": "Letters a–z, as the textbook",
            "whitespace": "Anything between spaces",
        },
    )
    documents: Literal["auto", "file", "paragraph", "line", "row"] = param(
        "auto",
        "One document is",
        "A context window never reaches from one document into the next.",
        group="Words",
        choices={
            "auto": "Guessed for each file",
            "file": "A whole file",
            "paragraph": "A paragraph",
            "line": "A line",
            "row": "A table's row",
        },
    )
    language: str = param(
        "auto",
        "Language",
        "Found for each file, unless you give a code such as en or tr.",
        group="Words",
    )
    lowercase: bool = param(
        True, "Lower-case", "Count “King” and “king” as one word.", group="Words"
    )
    lemmas: bool = param(
        False,
        "Lemmas",
        "Count “ran” and “running” as “run”, in queries too. Passages show the words as written.",
        group="Words",
    )
    social_words: bool = param(
        False,
        "Emoji, #hashtags and @mentions",
        "Keep each as a word of its own.",
        group="Words",
    )
    web_addresses: Literal["drop", "whole", "text"] = param(
        "drop",
        "Web addresses",
        "What becomes of https://example.org/a. Passages still show it.",
        group="Words",
        choices={"drop": "Left out", "whole": "One word each", "text": "Split like other text"},
    )

    strip_markup: bool = param(
        True,
        "Remove stray markup",
        "HTML tags, entities such as &#39; and escapes such as \\n, in cells and plain text.",
        group="Repairs",
    )
    fix_mojibake: bool = param(
        True, "Repair garbled characters", "Read cafÃ© as café.", group="Repairs"
    )
    join_hyphens: bool = param(
        True,
        "Rejoin hyphenated words",
        "Where a line ends inside a word. Compounds such as well-known keep their hyphen.",
        group="Repairs",
    )
    drop_furniture: bool = param(
        True,
        "Drop page furniture",
        "Footnote marks, page numbers, running heads, hidden HTML, a table's totals, a chat's "
        "notices and subtitles for sounds.",
        group="Repairs",
    )
    language_rules: bool = param(
        True,
        "Follow the language's spelling",
        "Split l'homme, keep col·legi and Hebrew acronyms whole, ignore Arabic tatweel, and spell "
        "Persian's yeh and kaf one way.",
        group="Repairs",
    )

    mask: bool = param(
        False,
        "Mask personal numbers and mail addresses",
        "Phone, card and account numbers too, in words and passages. It does not find names.",
        group="Cleaning",
    )
    drop_boilerplate: bool = param(
        True, "Drop Gutenberg's boilerplate", "Its header, credits and licence.", group="Cleaning"
    )
    drop_quotes: bool = param(
        True,
        "Drop quoted mail",
        "The earlier messages that a mail quotes or forwards, and its signature.",
        group="Cleaning",
    )
    drop_duplicates: bool = param(
        False,
        "Drop duplicates and reprints",
        "Keep the first of any documents that are the same, or the same but for small changes.",
        group="Cleaning",
    )
    drop_stop_words: bool = param(
        False, "Drop stop words", "The language's function words, such as “the”.", group="Cleaning"
    )
    phrases: bool = param(
        False, "Join phrases", "Make one token of fixed pairs, such as new_york.", group="Cleaning"
    )
    stop_words: str = _list("More words to drop", "With spaces or commas between them.", "Cleaning")
    replacements: str = _list(
        "Spellings to replace", "One a line, as in: to-day = today", "Cleaning"
    )
    phrase_threshold: float = param(
        0.6,
        "Phrase threshold",
        "The normalized PMI that a pair needs, from 0 to 1. Lower joins more.",
        group="Cleaning",
        gt=0,
        le=1,
    )

    text_column: str = param(
        "auto",
        "Text column",
        "Its name or number, or several with commas between. The others become metadata.",
        group="Tables",
        max_length=500,
    )
    separator: Literal["auto", "comma", "semicolon", "tab", "pipe"] = param(
        "auto",
        "Separator",
        "What stands between the cells.",
        group="Tables",
        choices={"auto": "Guessed"},
    )
    header: Literal["auto", "yes", "no", "single"] = param(
        "auto",
        "Header",
        "Whether a row names the columns. A survey's further header rows are left out too.",
        group="Tables",
        choices={"auto": "Guessed", "single": "One row, and no more"},
    )
    title_rows: str = param(
        "auto",
        "Title rows",
        "How many rows above the table to skip, blank ones too.",
        group="Tables",
    )
    column_types: str = _list(
        "Types of columns",
        "If a guess is wrong. One a line, as in: date = day-first. The types are category, number, "
        "decimal-comma, date, day-first and month-first.",
        "Tables",
    )

    format: Literal[
        "auto",
        "text",
        "markdown",
        "html",
        "xml",
        "csv",
        "json",
        "subtitles",
        "chat",
        "mail",
        "conll",
        "vertical",
        "labelled",
        "aozora",
    ] = param(
        "auto",
        "Read text files as",
        "If the guess is wrong.",
        group="Files",
        choices={
            "auto": "Guessed for each file",
            "conll": "CoNLL-U",
            "vertical": "One token on each line",
            "labelled": "Lines with __label__",
            "aozora": "Aozora Bunko",
        },
    )
    encoding: str = param(
        "auto",
        "Encoding",
        "Found for each file, unless you name one such as cp1252.",
        group="Files",
        max_length=40,
    )
    file_encodings: str = _list(
        "Encodings of single files", "One a line, as in: anna.txt = koi8-r", "Files"
    )
    where: str = param(
        "",
        "Part to read",
        "As in: folder = austen, or: date = 1860..1869; party = Whig, Republican",
        group="Files",
        max_length=limits.WHERE_CHARACTERS,
    )

    @field_validator("social_words", "web_addresses")
    @classmethod
    def _check_tokenizer_has_them(cls, value: bool | str, info: ValidationInfo) -> bool | str:
        if value in (True, "whole") and info.data.get("tokenizer") == "letters":
            raise ValueError("The letters tokenizer keeps only a–z; choose the words tokenizer.")
        return value

    @field_validator("encoding")
    @classmethod
    def _check_encoding(cls, name: str) -> str:
        return name if name == "auto" else _encoding(name)

    @field_validator("file_encodings")
    @classmethod
    def _check_file_encodings(cls, text: str) -> str:
        return "\n".join(f"{name} = {_encoding(value)}" for name, value in pairs_in(text).items())

    @field_validator("replacements")
    @classmethod
    def _check_replacements(cls, text: str) -> str:
        return "\n".join(f"{old} = {new}" for old, new in pairs_in(text).items())

    @field_validator("language")
    @classmethod
    def _check_language(cls, code: str) -> str:
        if not (match := re.fullmatch(r"(auto|[a-z]{2,3})([-_]\w+)*", code.lower())):
            raise ValueError(f"“{code[:40]}” is not a language code; try auto, en, de or tr.")
        return match[1]

    @field_validator("title_rows")
    @classmethod
    def _check_title_rows(cls, count: str) -> str:
        if not re.fullmatch(r"auto|[0-9]{1,4}", count):
            raise ValueError("Title rows should be auto, or a number such as 2.")
        return count

    @field_validator("where")
    @classmethod
    def _check_where(cls, condition: str) -> str:
        if condition and not re.match(r"[^=]+[=<>≤≥≠]", condition):
            raise ValueError("Say what to read as field = value, such as folder = austen.")
        return condition

    @field_validator("column_types")
    @classmethod
    def _check_column_types(cls, text: str) -> str:
        return types.as_option(types.types_in(text))

    @property
    def takes_text_as_it_is(self) -> bool:
        """`letters` reproduces the textbook, and `whitespace` is for text that is already
        prepared, so neither gets the clean-ups that are on by default."""
        return self.tokenizer in ("letters", "whitespace")

    @property
    def in_effect(self) -> Self:
        """The options by which text is really read."""
        return self.model_copy(update=_NO_CLEAN_UPS) if self.takes_text_as_it_is else self

    @property
    def tokenized(self) -> bool:
        return self.tokenizer == "whitespace"


def from_stored(options: Mapping[str, Any]) -> dict[str, Any]:
    """Today's options for text that is already tokenized, from those in its stored file. A clean-up
    that the file does not name was not done. Some files also have `rules`, which is no option."""
    not_done = _NO_CLEAN_UPS | {"drop_quotes": False}
    named = {name: value for name, value in options.items() if name != "rules"}
    return TextOptions().model_dump() | not_done | named


TEXT_PRESETS: dict[str, dict[str, Any]] = {
    "textbook": {"tokenizer": "letters", "documents": "file", "lowercase": True},
}
