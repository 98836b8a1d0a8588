"""Removes HTML and backslash escapes from cells and plain text."""

import re
from collections import Counter

from ftfy.fixes import unescape_html

from embeddings.core.text.readers import office_escapes
from embeddings.core.text.readers.html import escape_mentions, text_of_fragment

# Only HTML's own tags count, and only with well-formed attributes, so that `List<String>`,
# `<ann@example.org>` and `a<b and c>d` stay as they are. Word writes tags such as <o:p>.
_NAMES = (
    "a|abbr|article|aside|b|big|blockquote|body|br|button|caption|center|cite|code|col|colgroup|dd|"
    "del|div|dl|dt|em|figcaption|figure|font|footer|form|h[1-6]|head|header|hr|html|i|iframe|img|"
    "input|ins|kbd|label|li|link|main|mark|meta|nav|noscript|ol|p|pre|q|s|script|section|small|"
    r"source|span|strike|strong|style|sub|sup|table|tbody|td|tfoot|th|thead|title|tr|tt|u|ul|wbr|"
    r"[ovw]:\w{1,30}"
)
_TAG = (
    rf"(?:/?(?:{_NAMES})(?:\s++(?:hidden|nowrap|[^<>=]{{1,100}}+=[^<>]{{0,100000}}+))?\s*+/?>"
    r"|!--|!doctype)"
)
_TAGS = re.compile(f"<{_TAG}", re.I)
_NOT_A_TAG = re.compile(f"<(?!{_TAG})", re.I)
_ENTITY = re.compile(r"&#?\w{1,24};")
# Some exports replace the ampersand with a space, which leaves "didn #39;t" and " quot;".
_BROKEN_ENTITY = re.compile(r" (#39;)(?=[a-z])|(?<![&;\w])(#\d{2,4};(?=\w)|(?:quot|amp|nbsp);)")

_WINDOWS_PATH = r"(?:\b[A-Za-z]:|(?<!\S)\\(?=\\[a-mo-qsu-z])|%\w+%)\\(?!n[^a-z])\S*"
_ESCAPE = re.compile(
    rf"{_WINDOWS_PATH}|((?:\\{{1,2}}[nrt](?=\\)){{0,50}}\\{{1,2}}(?:n|[rt](?![a-z])))"
    r"|((?:\\u[0-9a-fA-F]{4})+)"
)
# LaTeX, a regular expression or a path. Beside one, `\new` is more likely a name than a line break.
_OTHER_BACKSLASH = re.compile(r"\\(?:[a-mo-qsv-zA-Z]|u(?![0-9a-fA-F]{4}))")
# Each sign has a character that is quick to look for, and a pattern to confirm it.
_SIGNS = {
    "<": _TAGS,
    "&": _ENTITY,
    "#": re.compile(" #39;"),
    "\\": re.compile(r"\\n(?![a-z])", re.I),
    "_": office_escapes.OF_CONTROLS,
}


def has_markup(text: str) -> bool:
    return any(character in text and sign.search(text) for character, sign in _SIGNS.items())


def strip_markup(text: str, counts: Counter[str], is_cell: bool = True) -> str:
    if "_x00" in text and (escapes := office_escapes.OF_CONTROLS.findall(text)):
        counts["office escapes"] += len(escapes)
        text = office_escapes.decoded(text, office_escapes.OF_CONTROLS)
    if "\\" in text:
        text = _unescape(text, counts, is_cell and not _OTHER_BACKSLASH.search(text))
    # Entities in HTML spell text, so `&lt;b&gt;` stays there. Without any HTML around it, it is a
    # tag that was escaped once too often.
    if ";" in text and not _TAGS.search(text):
        text = _read_entities(text, counts)
    if "<" in text and (tags := len(_TAGS.findall(text))):
        counts["tags"] += tags
        counts["entities"] += len(_ENTITY.findall(text))
        text = text_of_fragment(escape_mentions(_NOT_A_TAG.sub("&lt;", text)))
        return _read_entities(text, counts) if "&" in text else text
    return text


def _read_entities(text: str, counts: Counter[str]) -> str:
    text = _BROKEN_ENTITY.sub(lambda broken: f"&{broken[1] or broken[2]}", text)
    # Text that passed through two programs is often escaped twice, as in &amp;#39;.
    for _ in range(2):
        plain = unescape_html(text)
        counts["entities"] += len(_ENTITY.findall(text)) - len(_ENTITY.findall(plain))
        text = plain
    return text


def _unescape(text: str, counts: Counter[str], before_lower_case: bool) -> str:
    def replace(escape: "re.Match[str]") -> str:
        ambiguous = escape[0] == "\\n" and text[escape.end() : escape.end() + 1].islower()
        if not (escape[1] or escape[2]) or (ambiguous and not before_lower_case):
            return escape[0]
        counts["escapes"] += 1
        if escape[1]:
            return "\n" * escape[1].count("n") or " "
        return bytes.fromhex(escape[2].replace("\\u", "")).decode("utf-16-be", "replace")

    return _ESCAPE.sub(replace, text)
