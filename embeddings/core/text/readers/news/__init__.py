"""Finds the articles of a news archive's export in the lines that another reader has given."""

import re
from collections.abc import Iterable, Iterator

from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.text.catalog import Row
from embeddings.core.text.pieces import peek
from embeddings.core.text.readers.file import File, Prose, Table
from embeddings.core.text.readers.news import factiva, nexis
from embeddings.core.text.readers.news.article import Layout, Lines, paragraphs_of, row_of

_LAYOUTS = (nexis.OLDER, nexis.CURRENT, factiva.LAYOUT)
# A cover page that lists 500 articles has about half as many characters.
_SAMPLE_CHARACTERS = 2**19
# Nearly every text lacks these, and is then not looked at again.
_HINTS = (
    "Document", "Dokument", "DOCUMENT", "DOKUMENT", "Fin d", "Fine del", "Fim do", "Einde van",
    "Документ", "ドキュメント", "文書", "文件", "Length:", "Job Number:", "Factiva", " words\n",
)  # fmt: skip
_COVER_LINE = re.compile(r"[^\W\d][\w /-]{2,30}:.*|.*\.{4} ?\d+|.*\d words\b.*|.{0,40}")
_LIST_OF_RESULTS = re.compile(r"(?ms)^Job Number: ?\d+$.*?^Client/Matter:")
_SEARCH_SUMMARY = re.compile(
    r"Search Summary|Zusammenfassung der Suche|(Résumé|Récapitulatif) de la recherche"
    r"|Resumen de (la )?búsqueda|Riepilogo (della )?ricerca"
)
_SHORT_CHARACTERS = 500


def _whole_lines(parts: Iterable[str], file: File) -> Iterator[str]:
    """A reader gives a long line in parts. Exports have no-break spaces after their labels."""
    held, size = list[str](), 0
    for part in parts:
        held.append(part)
        file.check_record(size := size + len(part))
        if part.endswith("\n"):
            yield " ".join("".join(held).replace("\ufeff", "").split())
            held, size = [], 0
    yield " ".join("".join(held).split())


def _stretches(lines: Iterable[str], layout: Layout, file: File) -> Iterator[tuple[Lines, bool]]:
    """The lines between each two dividers, and whether a divider follows them."""
    held, size = list[str](), 0
    for line in lines:
        if layout.divider.fullmatch(line):
            yield held, True
            held, size = [], 0
        else:
            held.append(line)
            file.check_record(size := size + len(line) + 1)
    yield held, False


def _is_cover(lines: Lines) -> bool:
    """Whether the lines are few, or are labels and a list of contents, and so can be left out."""
    filled = list(filter(None, lines))
    labels = sum(bool(_COVER_LINE.fullmatch(line)) for line in filled)
    return sum(map(len, filled)) < _SHORT_CHARACTERS or labels > len(filled) / 2


def _is_in(layout: Layout, sample: Lines, file: File) -> bool:
    """An essay that quotes an article must not lose its own text as if that were a cover page."""
    stretches = _stretches(sample, layout, file)
    cover = [] if layout.divider_is_last else next(stretches)[0]
    article = layout.parse(next(stretches, ([], False))[0])
    return article is not None and _is_cover(cover + article[1])


def _rows(lines: Iterator[str], layout: Layout, file: File) -> Iterator[Row]:
    stretches, headless, is_cut = _stretches(lines, layout, file), 0, False
    if not layout.divider_is_last:
        next(stretches)
    for stretch, is_divided in stretches:
        first = next(filter(None, stretch), "")
        article = layout.parse(stretch) if first else None
        if not article and (not first or _SEARCH_SUMMARY.match(first) or "Factiva, Inc" in first):
            continue
        if not is_divided:
            is_cut = layout.divider_is_last or not nexis.has_footer(stretch)
        if article and _is_cover(article[1]):
            yield article[0]
        elif is_divided or not is_cut or sum(map(len, stretch)) > _SHORT_CHARACTERS:
            headless += 1
            yield row_of([], paragraphs_of(stretch))
    file.report.notes.append("Cover pages and the articles' headers and footers are left out.")
    if headless:
        file.report.warnings.append(
            f"The header or the end of {wording.counted(headless, 'article')} was not found, so "
            "all of the lines were read as text, with no date or publication."
        )
    if is_cut:
        file.report.warnings.append(
            "The last article has no end, so the file may be cut short; download it again."
        )


def articles_in(prose: Prose, file: File) -> Prose | Table:
    """A table with a row for each article, or the same prose if it is no such export."""
    first, lines = peek(prose.lines, _SAMPLE_CHARACTERS, len)
    if any(map("".join(first).__contains__, _HINTS)):
        sample = list(_whole_lines(first, file))
        text = "\n".join(sample)
        for layout in _LAYOUTS:
            if layout.sign.search(text) and _is_in(layout, sample, file):
                file.report.format = f"{layout.name} ({file.report.format})"
                rows = _rows(_whole_lines(lines, file), layout, file)
                return Table(rows, text_column="headline, text")
        if _LIST_OF_RESULTS.search(text[:2000]) and _is_cover(sample):
            raise InputError(
                f"{file.name} is a list of Nexis Uni's results without their text; use the files "
                "of the articles."
            )
    return Prose(lines, prose.unit)
