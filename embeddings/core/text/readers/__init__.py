"""The registry of text formats, and the choice of a reader for each file."""

import pkgutil
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

from embeddings.core.archives import unpacking
from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.text.encoding import Guess, guess_encoding
from embeddings.core.text.readers import (
    aozora,
    chat_lines,
    conll,
    delimited,
    labelled,
    news,
    old_office,
    records,
    signs,
    slack,
    speeches,
    subtitles,
    tweets,
    vertical,
)
from embeddings.core.text.readers.file import File, Prose, Table


@dataclass(frozen=True)
class Format:
    # The module whose `read(file)` yields `Prose` or `Table`. It is imported only when needed, so
    # that the web process loads no parser.
    reader: str
    extensions: tuple[str, ...] = ()
    # Whether the start of a text is in this format. It is asked if no format has the extension.
    recognizes: Callable[[str, File], object] = lambda text, file: False
    # A pattern for the first bytes of a binary format.
    signature: bytes = b""
    # Whether it is looked for in a .txt file even if the tokenizer takes the text as it is.
    basic: bool = False
    # Whether `recognizes` is so sure that it is asked first, whatever the file's extension.
    unmistakable: bool = False
    # Whether the reader also has `grids(file)`, which yields each sheet's cells.
    has_sheets: bool = False
    # Whether news archives save their articles in this format.
    may_be_news: bool = False


# The first format that recognizes a text gets it. The formats that are zip files are recognized
# by `unpacking.package_kind`, which must keep them from being unpacked as archives. DOC and XLS
# are recognized by `old_office`.
FORMATS = {
    "PDF": Format("pdf", signature=rb"\s*(\xef\xbb\xbf)?%PDF-\d"),
    "EPUB": Format("epub"),
    "DOCX": Format("docx", may_be_news=True),
    "XLSX": Format("xlsx", has_sheets=True),
    "PowerPoint": Format("pptx"),
    "ODT": Format("odt", (), signs.of_flat("text"), may_be_news=True),
    "ODP": Format("odt", (), signs.of_flat("presentation")),
    "ODS": Format("ods", (), signs.of_flat("spreadsheet"), has_sheets=True),
    "XLS": Format("xls", has_sheets=True),
    "DOC": Format("doc", may_be_news=True),
    "RTF": Format("rtf", signature=rb"(\xef\xbb\xbf)?\s*\{\\rtf", may_be_news=True),
    "Parquet": Format("parquet", signature=rb"PAR1[\x00-\x08\x15-\x1f]"),
    "Slack": Format("slack", (), slack.recognizes, unmistakable=True),
    # Programs often save JSON under another extension.
    "JSON": Format(
        "records",
        (".json", ".jsonl", ".ndjson"),
        lambda text, file: records.looks_like_json(text),
        basic=True,
        unmistakable=True,
    ),
    "X archive": Format("tweets", (), tweets.recognizes, unmistakable=True),
    "RIS": Format("tagged", (".ris",), signs.of_ris, unmistakable=True),
    "MEDLINE": Format("tagged", (".nbib",), signs.of_medline, unmistakable=True),
    "Web of Science": Format("tagged", (".ciw",), signs.of_web_of_science, unmistakable=True),
    "Web of Science table": Format("tagged", (), signs.of_web_of_science_table, unmistakable=True),
    "BibTeX": Format("bibtex", (".bib", ".bibtex"), signs.of_bibtex, unmistakable=True),
    "Telegram": Format("telegram", (), signs.of_telegram, unmistakable=True),
    "CoNLL": Format("conll", (".conllu", ".conllx"), conll.recognizes, unmistakable=True),
    "subtitles": Format("subtitles", (".srt", ".vtt", ".sbv"), subtitles.recognizes),
    "mail": Format("mail", (".eml", ".emlx", ".mbox"), signs.of_mail),
    "chat": Format("chat", (), chat_lines.recognizes),
    "labelled": Format("labelled", (), labelled.recognizes),
    "MediaWiki": Format("mediawiki", (), signs.of_root("mediawiki")),
    "ALTO": Format("alto", (), signs.of_root("alto")),
    "PAGE": Format("page_xml", (), signs.of_root("PcGts")),
    "TEI speeches": Format("speeches", (), speeches.recognizes),
    "vertical": Format("vertical", (".vrt", ".vert", ".conll"), vertical.recognizes),
    "HTML": Format(
        "html", (".html", ".htm", ".xhtml"), signs.of_html, basic=True, may_be_news=True
    ),
    "XML": Format("xml", (), signs.of_xml, basic=True),
    "CSV": Format(
        "delimited",
        (".csv", ".tsv", ".tab"),
        lambda text, file: delimited.looks_like_table(text, file.options),
        basic=True,
    ),
    "Markdown": Format(
        "markdown", (".md", ".markdown"), signs.of_markdown, basic=True, may_be_news=True
    ),
    "Aozora": Format("aozora", (), aozora.recognizes),
    "text": Format("plain", (), lambda text, file: True, basic=True, may_be_news=True),
}
_NOT_READ = {
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF8": "an image",
    b"Rar!\x1a": "a RAR archive",
}


def _refusal(name: str, kind: str) -> InputError:
    return InputError(
        f"{name} is {kind}, which Firth does not read; use text, DOCX, PDF, EPUB, HTML, a "
        "spreadsheet, or a zip of those."
    )


def _by_signature(head: bytes) -> str | None:
    signed = (name for name, each in FORMATS.items() if each.signature)
    return next((name for name in signed if re.match(FORMATS[name].signature, head)), None)


def is_binary(head: bytes, guess: Guess) -> bool:
    """Text with colour codes, control characters or a padding of zeros still counts as text, as
    long as it is mostly letters."""
    if not guess.looks_binary:
        return False
    text = (head.rstrip(b"\0") or head).decode("utf-8", "replace")
    unprintable = sum(not (c.isprintable() or c.isspace() or c in "\x1a\x1b") for c in text)
    letters = sum(c.isalpha() or c == " " for c in text)
    return unprintable > max(2, len(text) // 50) and (
        text.count("\ufffd") > 1 or letters < 0.7 * len(text)
    )


def check_readable(source: Source, encoding: str = "auto") -> None:
    """Refuse a file whose first bytes show it to be empty or not text. This is quick enough to do
    during a request."""
    head = source.head()
    if head.startswith(old_office.SIGNATURE):
        old_office.format_of(source)
    elif not (unpacking.is_packed(head) or _by_signature(head)):
        _check_text(source, head, encoding)


def _check_text(source: Source, head: bytes, encoding: str) -> None:
    for signature, kind in _NOT_READ.items():
        if head.startswith(signature):
            raise _refusal(source.name, kind)
    guess = guess_encoding(head)
    if (
        len(head) == source.path.stat().st_size
        and not head.decode(guess.encoding, "replace").strip()
    ):
        raise InputError(f"{source.name} is empty; choose a file with some text in it.")
    if not encoding.startswith(("utf-16", "utf-32")) and is_binary(head, guess):
        raise _refusal(source.name, "a binary file")


def _binary_format(file: File) -> str | None:
    check_readable(file.source, file.chosen_encoding or "auto")
    kind = unpacking.package_kind(file.source) or _by_signature(file.head)
    if file.head.startswith(old_office.SIGNATURE):
        kind = old_office.format_of(file.source)
    if kind and kind not in FORMATS:
        raise _refusal(file.name, f"in the {kind} format")
    return kind


def _text_format(file: File) -> str:
    options, extension = file.options, file.source.extension
    if options.format != "auto":
        return next(name for name in FORMATS if name.lower() == options.format)
    text, is_bare = file.open_text(newline="").read(2**16), extension in ("", ".txt")
    # Tokenized text may begin with <s>, <p> or a bracket, which are tokens there and not markup.
    if options.tokenized and is_bare:
        return "CSV" if options.text_column != "auto" else "text"
    as_it_is = is_bare and options.takes_text_as_it_is
    formats = [(name, each) for name, each in FORMATS.items() if each.basic or not as_it_is]
    return next(
        chain(
            (name for name, each in formats if each.unmistakable and each.recognizes(text, file)),
            (name for name, each in formats if extension in each.extensions),
            (
                name
                for name, each in formats
                if not each.unmistakable and each.recognizes(text, file)
            ),
        )
    )


def _function(format: str, name: str) -> Any:
    return pkgutil.resolve_name(f"{__name__}.{FORMATS[format].reader}:{name}")


def read(file: File) -> Iterator[Prose | Table]:
    file.report.format = _binary_format(file) or _text_format(file)
    parts, options = _function(file.report.format, "read")(file), file.options
    as_it_is = file.report.format == "text" and options.takes_text_as_it_is
    if FORMATS[file.report.format].may_be_news and options.format == "auto" and not as_it_is:
        return (news.articles_in(prose, file) for prose in parts)
    return parts


def first_sheet(file: File) -> Iterator[list[str]] | None:
    """The cells of a spreadsheet's first visible sheet, or None for any other file."""
    format = _binary_format(file)
    if not (format and FORMATS[format].has_sheets):
        return None
    return next(_function(format, "grids")(file), ("", iter(())))[1]
