"""Bibliographies whose fields have short tags: RIS, MEDLINE and Web of Science, with rispy."""

import csv
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain

import rispy

from embeddings.core import wording
from embeddings.core.text.readers import references
from embeddings.core.text.readers.file import File, Table

_MEDLINE_FIELD = re.compile(r"(?=.{4}-)([A-Z]{2,4}) *-(.*)")
# A tag as a web page or a word processor may leave it, with other spaces or another dash.
_RETYPED_TAG = re.compile(r"([A-Z][A-Z\d])\s{1,2}[-–](?=\s|$)")


class _MedlineParser(rispy.RisParser):  # type: ignore[misc]
    START_TAG = "PMID"

    def parse_line(self, line: str) -> tuple[str | None, str]:
        field = _MEDLINE_FIELD.match(line)
        return (field[1], field[2].strip()) if field else (None, line.strip())


@dataclass(frozen=True)
class _Dialect:
    parser: type[rispy.RisParser]
    # How a record's first line begins, and the line that ends a record for the parser.
    start: str
    end: str
    # For each column, its tags. The first that a record has is used.
    tags: dict[str, str]
    # The columns in which each line is an item. In the others, a line continues the one before.
    lists: tuple[str, ...] = ("authors", "keywords")

    def reference(self, fields: Mapping[str, list[str]]) -> dict[str, str]:
        reference = {}
        for column, tags in self.tags.items():
            given = (list(filter(None, fields.get(tag, ()))) for tag in tags.split())
            lines = next(filter(None, given), [])
            reference[column] = ("; " if column in self.lists else " ").join(lines)
        return reference


_RIS = _Dialect(
    rispy.RisParser,
    "TY  -",
    "ER  -",
    {
        "title": "TI T1 CT BT",
        "abstract": "AB N2",
        "year": "PY Y1 DA",
        "journal": "JF T2 JO JA J2 J1",
        "authors": "AU A1",
        "keywords": "KW",
        "type": "TY",
        "doi": "DO",
    },
)
_MEDLINE = _Dialect(
    _MedlineParser,
    "PMID-",
    "ER  -",
    {
        "title": "TI BTI TT",
        "abstract": "AB OAB",
        "year": "DP",
        "journal": "JT TA",
        "authors": "FAU AU CN",
        "keywords": "OT MH",
        "type": "PT",
        "doi": "AID LID",
    },
    ("authors", "keywords", "type", "doi"),
)
_WEB_OF_SCIENCE = _Dialect(
    rispy.WokParser,
    "PT ",
    "ER",
    {
        "title": "TI",
        "abstract": "AB",
        # A paper in early access has no year of publication yet.
        "year": "PY EY EA",
        "journal": "SO",
        "authors": "AF AU",
        "keywords": "DE ID",
        "type": "DT PT",
        "doi": "DI",
    },
    ("authors",),
)


def _records(dialect: _Dialect, file: File) -> Iterator[list[str]]:
    """The lines from the start of each record to the start of the next. rispy would hold a whole
    file in memory, and would join a record that has lost its end to the next one."""
    lines, size = list[str](), 0
    for line in file.lines():
        if dialect is not _WEB_OF_SCIENCE and (tag := _RETYPED_TAG.match(line)):
            line = f"{tag[1]}  -{line[tag.end() :]}"
        if line.startswith(dialect.start):
            if lines:
                yield lines
            lines, size = [line], 0
        elif lines:
            lines.append(line)
            file.check_record(size := size + len(line) + 1)
    if lines:
        yield lines


def _has_line(lines: list[str], *starts: str) -> bool:
    return any(line.startswith(starts) for line in reversed(lines))


def _references(dialect: _Dialect, file: File) -> Iterator[dict[str, str]]:
    tags = [dialect.parser.START_TAG, *" ".join(dialect.tags.values()).split()]
    parser = dialect.parser(
        mapping={tag: tag for tag in tags},
        list_tags=tags,
        delimiter_tags_mapping={},
        skip_unknown_tags=True,
    )
    # MEDLINE has no end tag. An article's last field is its source, and a book has no source.
    ends = ("SO  -", "BTI -") if dialect is _MEDLINE else (dialect.end,)
    unfinished, number, lines = [], 0, list[str]()
    for number, lines in enumerate(_records(dialect, file), 1):
        if not _has_line(lines, *ends):
            unfinished.append(number)
        (fields,) = parser.parse_lines(chain(lines, [dialect.end]))[:1]
        fields[parser.START_TAG] = [parser.parse_line(lines[0])[1]]
        reference = dialect.reference(fields)
        if dialect is _MEDLINE:
            doi = re.search(r"(\S{1,300}) \[doi\]", reference["doi"])
            reference["doi"] = doi[1] if doi else ""
        yield reference
    if not number:
        raise ValueError(f"no line begins with “{dialect.start.strip()}”")
    # Some programs that write MEDLINE never give the source.
    if unfinished and not (dialect is _MEDLINE and len(unfinished) == number > 1):
        file.report.warnings.append(
            f"Found no end to {wording.counted(len(unfinished), 'record')} (first: record "
            f"{unfinished[0]:,}), so the file may be damaged or cut short; export it again."
        )
    elif dialect is _WEB_OF_SCIENCE and not _has_line(lines, "EF"):
        file.report.warnings.append(
            "Its last line, “EF”, is missing, so the file may be cut short; export it again."
        )


def _tab_delimited(file: File) -> Iterator[dict[str, str]]:
    """Web of Science quotes nothing in this form, so a quotation mark is part of the text. A
    spreadsheet that saved the file again has added quotes of its own."""
    lines = filter(str.strip, file.lines())
    header, short = next(lines).rstrip().split("\t"), 0
    for line in lines:
        cells = [_unquoted(cell) for cell in line.split("\t")]
        # Exports that were joined into one file repeat the header.
        if cells[: len(header)] != header:
            short += len(cells) < len(header) and "UT" in header[len(cells) :]
            fields = {tag: [cell] for tag, cell in zip(header, cells, strict=False)}
            yield _WEB_OF_SCIENCE.reference(fields)
    if short:
        file.report.warnings.append(
            f"Cells are missing from {wording.counted(short, 'record')}, so the file may be "
            "damaged or cut short; export it again."
        )


def _unquoted(cell: str) -> str:
    is_quoted = cell.startswith('"') and re.fullmatch(r'"(?:[^"]|"")*+"', cell)
    return next(csv.reader([cell]))[0] if is_quoted else cell


def read(file: File) -> Iterator[Table]:
    dialect = {"RIS": _RIS, "MEDLINE": _MEDLINE}.get(file.report.format, _WEB_OF_SCIENCE)
    is_table = file.report.format == "Web of Science table"
    found = _tab_delimited(file) if is_table else _references(dialect, file)
    yield references.table_of(found, file)
