"""One reader for each format, chosen by a file's content, with its extension to settle doubt."""

import pkgutil
import re
from collections.abc import Iterator

from embeddings.core import unpacking
from embeddings.core.errors import InputError
from embeddings.core.text import decoding
from embeddings.core.text.readers import delimited, records
from embeddings.core.text.readers.file import File, Prose, Table
from embeddings.core.unpacking import Source

# A reader is `read(file) -> Iterator[Prose | Table]`. By name, so that the web process loads none.
_READERS = {
    "text": "plain:read",
    "Markdown": "markdown:read",
    "HTML": "html:read",
    "XML": "xml:read",
    "EPUB": "epub:read",
    "DOCX": "docx:read",
    "PDF": "pdf:read",
    "CSV": "delimited:read",
    "XLSX": "xlsx:read",
    "JSON": "records:read",
}
_NOT_READ = {
    b"\xd0\xcf\x11\xe0": "an old or locked Office document",
    b"{\\rtf": "a rich-text document",
    b"\x89PNG": "an image",
    b"\xff\xd8\xff": "an image",
    b"GIF8": "an image",
    b"Rar!\x1a": "a RAR archive",
    b"7z\xbc\xaf": "a 7z archive",
}
_PDF = re.compile(rb"\s*(\xef\xbb\xbf)?%PDF-\d")
_PROLOGUE = r"(?is)\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)*"
_WHOLE_HTML = re.compile(_PROLOGUE + r"<(!doctype )?html[\s>]")
# <doc> is how WikiExtractor wraps each article, with no root around them.
_HTML_FRAGMENT = re.compile(
    _PROLOGUE + r"<(head|body|meta|title|div|p|h1|article|section|table|doc)[\s>]"
)
_XML = re.compile(r"(?i)\s*<(\?xml|!doctype|tei[\s>.]|teicorpus)")
_MARKDOWN_SIGNS = [
    re.compile(sign, re.M) for sign in (r"^#{1,6} \S", r"\]\([^)\s]+\)", r"^```", r"\*\*\w")
]


def _refusal(name: str, kind: str) -> InputError:
    return InputError(
        f"{name} is {kind}, which Firth does not read; use text, DOCX, PDF, EPUB, HTML, a "
        "spreadsheet, or a zip of those."
    )


def check_readable(source: Source, encoding: str = "auto") -> None:
    """Refuse what the first bytes show to be empty or not text. Quick enough for a request."""
    head = source.head()
    if unpacking.is_packed(head) or _PDF.match(head):
        return
    for signature, kind in _NOT_READ.items():
        if head.startswith(signature):
            raise _refusal(source.name, kind)
    text = head.decode(decoding.evident_encoding(head) or "utf-8", "replace")
    if not text.strip() and len(head) == source.path.stat().st_size:
        raise InputError(f"{source.name} is empty; choose a file with some text in it.")
    if not encoding.startswith(("utf-16", "utf-32")) and decoding.is_binary(head):
        raise _refusal(source.name, "a binary file")


def _identify(file: File) -> str:
    check_readable(file.source, file.chosen_encoding or "auto")
    if package := unpacking.package_kind(file.source):
        if package not in _READERS:
            raise _refusal(file.name, f"a file of {package}'s")
        return package
    if _PDF.match(file.head):
        return "PDF"
    if file.options.format != "auto":
        return next(name for name in _READERS if name.lower() == file.options.format)
    text, extension = file.open_text(newline="").read(2**16), file.source.extension
    if extension in (".csv", ".tsv", ".tab") and not records.looks_like_json(text):
        return "CSV"
    # Tokenized text may begin with <s>, <p> or a bracket, and there any string is a token.
    if file.options.tokenized and extension in ("", ".txt"):
        return "CSV" if file.options.text_column != "auto" else "text"
    if extension in (".json", ".jsonl", ".ndjson"):
        return "JSON"
    if records.looks_like_json(text):
        return "JSON"
    if extension in (".md", ".markdown"):
        return "Markdown"
    says_xml = _XML.match(text) or (extension in (".xml", ".tei") and text.lstrip()[:1] == "<")
    if extension in (".html", ".htm", ".xhtml") or _WHOLE_HTML.match(text):
        return "HTML"
    if says_xml:
        return "XML"
    if _HTML_FRAGMENT.match(text):
        return "HTML"
    if delimited.looks_like_table(text, file.options):
        return "CSV"
    return "Markdown" if sum(bool(sign.search(text)) for sign in _MARKDOWN_SIGNS) >= 2 else "text"


def read(file: File) -> Iterator[Prose | Table]:
    file.report.format = _identify(file)
    return pkgutil.resolve_name(f"{__name__}.{_READERS[file.report.format]}")(file)
