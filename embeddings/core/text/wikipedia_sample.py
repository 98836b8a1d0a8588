"""The sample of Wikipedia articles, made from one known dump.

The reader of users' dumps needs a parser that not every Python has a wheel for, and takes ten times
as long. These few patterns are enough here, because a line that they leave markup in is dropped.
"""

import bz2
import html
import io
import re
import zipfile

from defusedxml import ElementTree

from embeddings.core.text import datasets

_TABLE = re.compile(r"(?ms)^:*\{\|.*?^\|\}")
_INNERMOST_TEMPLATE = re.compile(r"\{\{(?:[^{}]++|\{[^{}]*+\})*+\}\}")
_HIDDEN = re.compile(r"(?s)<!--.*?-->|<(ref|math|nowiki)\b[^>]*?(/>|>.*?</\1>)")
_TAG = re.compile(r"<[^>]*>")
_CATEGORY = re.compile(r"\[\[Category:[^\]]*\]\]")
_OUTER_LINK = re.compile(r"\[\w+://[^ \]]*( [^\]]*)?\]")
# Without its target and settings, a link to a picture leaves the caption.
_LINK_TARGET = re.compile(r"\[\[[^\[\]]*\|")
_BRACKET_OR_EMPHASIS = re.compile(r"[\[\]]|'{2,}")
_NOT_PROSE = re.compile(r"^[*#=!;:]|[|{}]|\w=|\dpx|http")


def articles() -> dict[str, str]:
    """Each article's paragraphs, one a line, without markup, tables or lists of references."""
    with bz2.open(datasets.path_of(datasets.WIKIPEDIA_DUMP)) as dump:
        pages = ElementTree.parse(dump).iterfind("{*}page[{*}ns='0']")
    texts = {
        page.findtext("{*}title"): _prose(page.findtext("{*}revision/{*}text")) for page in pages
    }
    return {title: text for title, text in texts.items() if text}


def packed() -> bytes:
    """A zip file with a file for each article, so that evidence can be counted by article."""
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for title, text in articles().items():
            archive.writestr(f"{title}.txt", text)
    return file.getvalue()


def _prose(page: str) -> str:
    lines = map(str.strip, _without_markup(page).splitlines())
    kept = (line for line in lines if len(line.split()) >= 8 and not _NOT_PROSE.search(line))
    return "\n".join(kept)


def _without_markup(page: str) -> str:
    page, removed = html.unescape(_TABLE.sub("", page)), 1
    while removed:
        page, removed = _INNERMOST_TEMPLATE.subn("", page)
    for pattern in (_HIDDEN, _TAG, _CATEGORY, _LINK_TARGET):
        page = pattern.sub("", page)
    return _BRACKET_OR_EMPHASIS.sub("", _OUTER_LINK.sub(r"\1", page))
