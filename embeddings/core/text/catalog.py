"""The metadata of files and documents, by which a corpus can be split into sub-corpora."""

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from pathlib import PurePosixPath

from embeddings.core import limits

Row = dict[str, str]


def key(name: str) -> str:
    """The form in which names that people typed are compared."""
    # macOS stores file names decomposed, and spreadsheets store them composed.
    return unicodedata.normalize("NFC", name).replace("\\", "/").strip().casefold()


def column_name(header: str) -> str:
    """Firth keeps these names for a document's file, its folder and its number of tokens."""
    return f"{header} column" if header in ("file", "folder", "tokens") else header


def names_for(file_name: str) -> list[str]:
    """What someone may call a file: any tail of its path, with or without the extension."""
    parts = key(file_name).split("/")
    tails = ["/".join(parts[n:]) for n in range(len(parts))]
    return [*tails, *(tail.removesuffix(PurePosixPath(tail).suffix) for tail in tails)]


def look_up(by_name: Mapping[str, str], file_name: str) -> str | None:
    keyed = {key(name): value for name, value in by_name.items()}
    return next((keyed[name] for name in names_for(file_name) if name in keyed), None)


def sheet_by_file(rows: Sequence[Row], file_names: Iterable[str]) -> dict[str, Row]:
    """If `rows` is a metadata sheet, in which one column mostly names files, return the other cells
    of each file's row. Otherwise return an empty dict."""
    files = {name: names_for(name) for name in file_names}
    known = {alias for aliases in files.values() for alias in aliases}
    for column in rows[0] if rows else ():
        by_alias = {key(row.get(column, "")): row for row in rows}
        # A bare number such as 1 is more often a row id than a name for the file 1.txt. It counts
        # as a file name only if the column's header suggests that.
        numbers_count = any(word in column.lower() for word in ("file", "name", "path"))
        named = sum(alias in known and (numbers_count or not alias.isdigit()) for alias in by_alias)
        # A catalogue may list more files than were uploaded.
        if 2 * named >= len(rows) or (numbers_count and 2 * named > len(files)):
            matches = {
                name: [by_alias[a] for a in aliases if a in by_alias]
                for name, aliases in files.items()
            }
            return {
                name: {other: cell.strip() for other, cell in found[0].items() if other != column}
                for name, found in matches.items()
                if found
            }
    return {}


def folders_of(file_name: str) -> list[str]:
    return [str(parent) for parent in PurePosixPath(file_name).parents if parent.name]


def folder_names(file_name: str) -> list[str]:
    """What someone may call a folder that holds the file: any tail of its path."""
    parts = key(file_name).split("/")
    return ["/".join(parts[start:end]) for end in range(1, len(parts)) for start in range(end)]


def drop_mere_parents(folders: dict[str, int] | dict[str, list[int]]) -> None:
    """A folder that holds only another folder would make the same sub-corpus."""
    for folder, contents in sorted(folders.items()):
        if folders.get(parent := folder.rpartition("/")[0]) == contents:
            del folders[parent]


def value_of(metadata: Row, field: str) -> str | None:
    if field in metadata:
        return metadata[field]
    return next((value for name, value in metadata.items() if key(name) == key(field)), None)


class Facets:
    """Counts the tokens for each metadata value, in the fields that have few enough values to
    choose among."""

    def __init__(self) -> None:
        self.tokens: dict[str, Counter[str]] = {}
        self.too_varied: set[str] = set()

    def add(self, field: str, value: str, tokens: int) -> None:
        if value and field not in self.too_varied and len(self.tokens) <= limits.FACET_VALUES:
            if (values := self.tokens.get(field)) is None:
                values = self.tokens[field] = Counter()
            values[value] += tokens
            # Files and folders are exempt, because the upload limit already caps their number.
            too_many = len(values) > limits.FACET_VALUES and field not in ("file", "folder")
            if too_many or len(value) > 400 or "=" in field:
                self.too_varied.add(field)
                del self.tokens[field]

    def update(self, other: "Facets") -> None:
        self.too_varied |= other.too_varied
        for field, values in other.tokens.items():
            for value, tokens in values.items():
                self.add(field, value, tokens)

    def choices(self, total: int) -> dict[str, dict[str, int]]:
        """The token counts by field and value, except for values that would select the whole
        corpus."""
        parts = {
            field: {value: tokens for value, tokens in sorted(values.items()) if tokens < total}
            for field, values in self.tokens.items()
            if field not in self.too_varied
        }
        drop_mere_parents(parts.get("folder", {}))
        return {field: values for field, values in parts.items() if values}
