"""What the readers of bibliographies share: the row that a reference becomes."""

import re
from collections.abc import Iterable, Iterator, Mapping

from embeddings.core.text.catalog import Row
from embeddings.core.text.readers.file import File, Table

_COLUMNS = ("title", "abstract", "year", "journal", "authors", "keywords", "type", "doi")
_YEAR = re.compile(r"(?<!\d)\d{4}")
# Scopus and Web of Science end an abstract with its publisher's notice.
_NOTICE = re.compile(r"(?i)(?<=[.?!)] )((crown )?copyright ?(©|\(c\))?|©|\(c\)) ?(19|20)\d\d\b")
_LONGEST_NOTICE = 300


def _rows(references: Iterable[Mapping[str, str]], file: File) -> Iterator[Row]:
    bare = notices = 0
    for reference in references:
        row = {name: " ".join(reference.get(name, "").split()) for name in _COLUMNS}
        row["year"] = year[0] if (year := _YEAR.search(row["year"])) else ""
        abstract = row["abstract"]
        notice = _NOTICE.search(abstract, max(0, len(abstract) - _LONGEST_NOTICE))
        if notice and file.options.drop_furniture:
            row["abstract"] = abstract[: notice.start()].rstrip()
            notices += 1
        bare += not abstract
        yield row
    file.report.left_out(notices, "copyright notice")
    if bare:
        file.report.notes.append(f"Records without an abstract: {bare:,}.")


def table_of(references: Iterable[Mapping[str, str]], file: File) -> Table:
    return Table(_rows(references, file), text_column="title, abstract")
