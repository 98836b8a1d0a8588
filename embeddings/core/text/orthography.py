"""How some languages write apostrophes, dots and quotation marks inside words."""

import re

TATWEEL = "\u0640"
# Arabic keyboards and Windows-1256 give Persian the Arabic yeh, alef maksura and kaf.
PERSIAN_LETTERS = str.maketrans("\u064a\u0649\u0643", "\u06cc\u06cc\u06a9")
# In UTF-8, every Hebrew letter begins with this byte.
HEBREW_QUOTE = b'"\xd7'
# French also has words with an apostrophe of their own, such as aujourd'hui and quelqu'un, so
# only these words are split off. In Italian and Catalan every apostrophe marks an elision.
_FRENCH = re.compile(r"(?i)(?<![\w'’])((?:[cdjlmnst]|(?:jus|lors|puis|quoi)?qu)['’])+(?=[^\W\d_])")
_ELISIONS = {
    "fr": _FRENCH,
    "it": re.compile(r"(?<=[^\W\d_])['’](?!s\b)(?=[^\W\d_])"),
    "ca": re.compile(r"(?<=[^\W\d_])['’](?=[^\W\d_])"),
    # A text too short to have a known language is safe with the French rule, which is narrow.
    "": _FRENCH,
}
# Catalan's l·l is also typed with a bullet or a hyphenation point. NFKC turns ŀ into l·.
_CATALAN_DOT = re.compile("(?<=[lL])[\u2022\u2027\u2219\u22c5](?=[lL])")
# A quotation mark inside a Hebrew word marks an acronym, unless it opens a quotation after a
# prefix such as "in" or "the".
_GERSHAYIM = re.compile(
    r"""(?<=[א-ת])(?:["”“]|'')(?=[א-ת]{1,2}(?![א-ת]))"""
    r"""|(?<=[א-ת])(?<!\b[ובלמכשה])(?<!\b[וש][בלמכה])(?:["”“]|'')(?=[א-ת])"""
)
_MAY_CHANGE = re.compile(f"[{TATWEEL}\u05f3\u2022\u2027\u2219\u22c5א-ת]")


def elisions(language: str) -> "re.Pattern[str] | None":
    return _ELISIONS.get(language)


def split_elisions(text: str, language: str) -> str:
    if "'" not in text or (pattern := elisions(language)) is None:
        return text
    return pattern.sub(lambda elided: elided[0].replace("'", " "), text)


def standard_signs(text: str) -> str:
    """Spell each sign one way, and take out tatweel, which only stretches an Arabic word."""
    if not _MAY_CHANGE.search(text):
        return text
    text = _CATALAN_DOT.sub("·", text.replace(TATWEEL, "").replace("\u05f3", "'"))
    return _GERSHAYIM.sub("\u05f4", text)


def may_have_acronym(text: str) -> bool:
    """Whether an ASCII quotation mark stands before a Hebrew letter."""
    return '"' in text and HEBREW_QUOTE in text.encode(errors="replace")
