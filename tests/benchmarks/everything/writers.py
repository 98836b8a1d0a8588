"""A writer for each format that Firth reads. Each takes a list of `Item` and gives a whole file."""

import json
import textwrap
from html import escape

from tests import exports, files, office_files


def _each(items, pattern):
    """The pattern, once for each item, with its text escaped for XML."""
    return "".join(pattern.format(escape(each.text), each=each) for each in items)


def _rows(items):
    return [{"text": each.text, "date": str(each.day), "source": each.source} for each in items]


def _grid(items):
    return [["text", "date", "source"], *(list(row.values()) for row in _rows(items))]


def _in_parts(items, size):
    return [items[start : start + size] for start in range(0, len(items), size)]


def _paragraphs(container):
    return lambda items: exports.CONTAINERS[container]([each.text for each in items])


def _pdf(items):
    def lines(page):
        text = " ".join(each.text for each in page).encode("ascii", "ignore").decode()
        return textwrap.wrap(text.translate(dict.fromkeys(b"()\\")), 90)

    return files.pdf(*map(lines, _in_parts(items, 4)))


def _old_word_files(items):
    """The tests' writer makes only short files, so this is a zip of many."""
    texts = (each.text[:1000] + "\r" for each in items)
    return files.zipped({f"{n}.doc": office_files.doc(text) for n, text in enumerate(texts)})


def _ods(items):
    cell = "<table-cell><p>{}</p></table-cell>"
    rows = ("".join(cell.format(escape(each)) for each in row) for row in _grid(items))
    table = "".join(f"<table-row>{row}</table-row>" for row in rows)
    return office_files.open_document("spreadsheet", f"<table>{table}</table>")


def _word_by_word(items, word, around):
    def words(text):
        return "".join(word.format(each, n=n) for n, each in enumerate(text.split(), 1))

    return "".join(around.format(words(escape(each.text))) for each in items)


def _subtitles(items):
    lines = (line for each in items for line in textwrap.wrap(each.text, 80))
    clock = "{0[0]:02}:{0[1]:02}:{0[2]:02}".format
    times = (clock((n // 3600, n // 60 % 60, n % 60)) for n in range(10**9))
    cues = enumerate(zip(lines, times, strict=False), 1)
    return "".join(f"{n}\n{at},000 --> {at},900\n{line}\n\n" for n, (line, at) in cues)


_MAIL = (
    "From a@example.org Mon Jan  1 00:00:00 2024\nFrom: a@example.org\nSubject: {each.title}\n"
    "Date: {each.day:%a, %d %b %Y} 09:00:00 +0000\n\n{each.text}\n\n"
)
_TELEGRAM = (
    '<div class="message default"><div class="pull_right date details" '
    'title="{each.day:%d.%m.%Y} 09:14:05"></div><div class="from_name">{each.source}</div>'
    '<div class="text">{}</div></div>'
)
_WIKI_PAGE = (
    "<page><title>{each.title}</title><ns>0</ns><revision><text>{}</text></revision></page>"
)
_PAGE_REGION = (
    "<TextRegion><TextLine><TextEquiv><Unicode>{}</Unicode></TextEquiv></TextLine></TextRegion>"
)

WRITERS = exports.BIBLIOGRAPHIES | {
    "PDF": _pdf,
    "EPUB": lambda items: files.epub(*(_each(part, "<p>{}</p>") for part in _in_parts(items, 50))),
    "DOCX": _paragraphs("docx"),
    "XLSX": lambda items: files.xlsx(Sheet=_grid(items)),
    "PowerPoint": lambda items: office_files.pptx(
        *(
            f"<sld>{_each(part, '<sp><p><r><t>{}</t></r></p></sp>')}</sld>"
            for part in _in_parts(items, 4)
        )
    ),
    "ODT": lambda items: office_files.open_document("text", _each(items, "<p>{}</p>")),
    "ODP": lambda items: office_files.open_document(
        "presentation", _each(items, "<page><p>{}</p></page>")
    ),
    "ODS": _ods,
    "XLS": lambda items: office_files.xls(_grid(items)),
    "DOC": _old_word_files,
    "RTF": _paragraphs("rtf"),
    "Parquet": lambda items: files.parquet(
        {name: cells for name, *cells in zip(*_grid(items), strict=True)}
    ),
    "Slack": lambda items: json.dumps(
        [
            {"type": "message", "user": each.source, "ts": "1707815645.000100", "text": each.text}
            for each in items
        ]
    ),
    "JSON": lambda items: json.dumps(_rows(items)),
    "X archive": exports.tweets,
    "Telegram": lambda items: f'<html><div class="history">{_each(items, _TELEGRAM)}</div></html>',
    "CoNLL": lambda items: _word_by_word(items, "{n}\t{0}\t{0}\tX\tX\t_\t0\troot\t_\t_\n", "{}\n"),
    "subtitles": _subtitles,
    "mail": lambda items: _each(items, _MAIL),
    "chat": lambda items: _each(items, "{each.day:%d/%m/%Y}, 09:14 - {each.source}: {each.text}\n"),
    "labelled": lambda items: _each(items, "__label__{each.source} {each.text}\n"),
    "MediaWiki": lambda items: f"<mediawiki>{_each(items, _WIKI_PAGE)}</mediawiki>",
    "ALTO": lambda items: "<alto>{}</alto>".format(
        _word_by_word(
            items, '<String CONTENT="{}"/>', "<TextBlock><TextLine>{}</TextLine></TextBlock>"
        )
    ),
    "PAGE": lambda items: f"<PcGts><Page>{_each(items, _PAGE_REGION)}</Page></PcGts>",
    "TEI speeches": lambda items: exports.sittings(
        [each._replace(text=escape(each.text), title="") for each in items]
    ),
    "vertical": lambda items: _word_by_word(items, "{0}\t{0}\tX\n", "<s>\n{}</s>\n"),
    "HTML": _paragraphs("html"),
    "XML": lambda items: f'<?xml version="1.0"?><book>{_each(items, "<p>{}</p>")}</book>',
    "CSV": lambda items: files.csv_of(_rows(items)),
    "Markdown": lambda items: _each(items, "# {each.title}\n\n**Note** {each.text}\n\n"),
    "Aozora": lambda items: _each(items, "漢字《かんじ》{each.text}\n"),
    "text": _paragraphs("txt"),
}


def written(format, items):
    content = WRITERS[format](items)
    return content if isinstance(content, bytes) else content.encode()
