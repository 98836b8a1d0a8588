"""The signs by which formats with a heavy reader are recognized when a file's name does not say."""

import re
from collections.abc import Callable
from itertools import takewhile

from embeddings.core.text.readers.file import File

# Each comment is matched atomically. Otherwise every way to group the comments would be tried.
_PROLOGUE = r"(?is)\s*+(<\?xml[^>]*>\s*+)?(?><!--.*?-->\s*)*+"
_WHOLE_HTML = re.compile(_PROLOGUE + r"<(!doctype )?html[\s>]")
# <doc> is how WikiExtractor wraps each article, with no root around them.
_HTML_FRAGMENT = re.compile(
    _PROLOGUE + r"<(head|body|meta|title|div|p|h1|article|section|table|doc)[\s>]"
)
_XML = re.compile(r"(?i)\s*<(\?xml|!doctype|tei[\s>.]|teicorpus)")
_MARKDOWN_SIGNS = [
    re.compile(sign, re.M) for sign in (r"^#{1,6} \S", r"\]\([^)\s]{1,2000}+\)", r"^```", r"\*\*\w")
]
_MAIL_HEADER = re.compile(r"([!-9;-~]{1,100}):.*|[ \t].*")
# Letters and memos begin with From, To and Subject too, but have none of these.
_SENT_BY_MAIL = {"message-id", "mime-version", "received", "content-type", "return-path", "path"}
# A bibliography may begin with a few lines about the database that it came from.
_PREAMBLE_CHARACTERS = 300


def of_xml(text: str, file: File) -> bool:
    named = file.source.extension in (".xml", ".tei") and text.lstrip()[:1] == "<"
    return named or bool(_XML.match(text))


def of_html(text: str, file: File) -> bool:
    """XHTML counts as HTML. A mere fragment, such as a <p>, counts only if it is not XML."""
    return bool(_WHOLE_HTML.match(text) or (_HTML_FRAGMENT.match(text) and not of_xml(text, file)))


def of_flat(kind: str) -> Callable[[str, File], bool]:
    """The sign of an OpenDocument file that is saved as plain XML, such as .fodt."""
    declaration = f'office:mimetype="application/vnd.oasis.opendocument.{kind}'
    return lambda text, file: "<office:document" in text[:200] and declaration in text


def of_root(name: str) -> Callable[[str, File], object]:
    """The sign of a kind of XML that has a root element of its own."""
    root = re.compile(_PROLOGUE + rf"(<[?!][^>]*>\s*+)*+<(\w+:)?{name}[\s>]")
    return lambda text, file: root.match(text)


def of_mail(text: str, file: File) -> bool:
    lines = text[:20_000].lstrip().splitlines()
    is_mailbox = bool(lines) and lines[0].startswith("From ")
    headers = takewhile(bool, map(_MAIL_HEADER.fullmatch, lines[is_mailbox:]))
    values = {found[1].lower(): found[0] for found in headers if found and found[1]}
    is_sent = is_mailbox or "@" in values.get("from", "") or _SENT_BY_MAIL & values.keys()
    # Long headers about a message's route can fill the whole sample.
    return bool(is_sent) and len(values) > 1 and ("from" in values or "received" in values)


def _of_records(start: str, record: str) -> Callable[[str, File], bool]:
    """The sign of a bibliography: the start of a record, and little text outside the records. A
    README that says how to cite it has more text of its own."""

    def recognizes(text: str, file: File) -> bool:
        if not (first := re.search(start, text)) or file.source.extension in (".md", ".markdown"):
            return False
        # In a table's cell, a quotation mark comes before the first record.
        if text[: first.start()].rstrip(" \t")[-1:] not in "\r\n":
            return False
        outside = re.sub(f"(?ms)^{record}", "", re.sub(r"\r\n?", "\n", text))
        size = len("".join(outside.split()))
        return size < max(len(text) / 5, min(len(text) / 2, _PREAMBLE_CHARACTERS))

    return recognizes


of_ris = _of_records(r"TY  ?- \w+ *[\r\n]+[A-Z][A-Z\d]  ?-", r"TY  ?- .*?(^ER  ?-|\Z)")
of_medline = _of_records(r"PMID- *\d+ *[\r\n]+[A-Z][A-Z ]{3}-", r"([A-Z][A-Z ]{3}-| {6})[^\n]*")
of_web_of_science = _of_records(r"PT [A-Z] *[\r\n]+[A-Z][A-Z\d] ", r"PT .*?(^ER\b|\Z)")
# A comment, or a block up to the bracket that is followed by a blank line or the next block.
of_bibtex = _of_records(
    r"@\w{1,30}[ \t]*[{(][^,=]{0,300},\s*+[\w-]+\s*=",
    r"[ \t]*+(%[^\n]*|@\w+[ \t]*[{(].*?((\}\)?|^\))[ \t]*+(?=\n[ \t]*+[\n@%])|\Z))",
)


def of_web_of_science_table(text: str, file: File) -> bool:
    tags = re.split(r"[\r\n]", text.lstrip(), maxsplit=1)[0].rstrip().split("\t")
    return {"PT", "TI", "SO"} <= set(tags) and all(len(tag) <= 3 for tag in tags)


def of_telegram(text: str, file: File) -> bool:
    return '<div class="history">' in text and '<div class="message ' in text


def of_markdown(text: str, file: File) -> bool:
    return sum(bool(sign.search(text)) for sign in _MARKDOWN_SIGNS) >= 2
