"""Tells the Latin code pages apart, by which of them spells the text in its language's letters.

Statistics on bytes cannot: a few accents among ASCII fit all of them about equally well.
"""

from embeddings.core.text import language

_PUNCTUATION = "‘’‚“”„«»‹›–—…•·°§©®™€£¥¢¿¡ºª×÷±²³µ´\u00a0\u00ad"
_WESTERN: tuple[tuple[str, ...], str] = (
    ("cp1252", "iso8859-15", "mac-roman", "cp850"),
    "àáâãäåæçèéêëìíîïðñòóôõöøùúûüýþÿœß",
)
_CENTRAL, _BALTIC = ("cp1250", "iso8859-2"), ("cp1257",)
_BY_LANGUAGE: dict[str, tuple[tuple[str, ...], str]] = {
    "cs": (_CENTRAL, "áčďéěíňóřšťúůýž"),
    "sk": (_CENTRAL, "áäčďéíĺľňóôŕšťúýž"),
    "pl": (_CENTRAL, "ąćęłńóśźż"),
    "hu": (_CENTRAL, "áéíóöőúüű"),
    "ro": (_CENTRAL, "ăâîşţ"),
    **dict.fromkeys(["hr", "bs", "sr", "sl"], (_CENTRAL, "čćđšž")),
    **dict.fromkeys(["tr", "az"], (("cp1254",), "âçğıîöşûüİ")),
    "lt": (_BALTIC, "ąčęėįšųūž"),
    "lv": (_BALTIC, "āčēģīķļņšūž"),
    "et": (_BALTIC, "äõöüšž"),
}
LATIN = {page for pages, _ in [_WESTERN, *_BY_LANGUAGE.values()] for page in pages}


def latin_code_page(sample: bytes) -> tuple[str, float]:
    """The best code page, and the share of the bytes beyond ASCII that still look wrong in it."""
    own = _WESTERN
    for page in ("cp1250", "cp1254", "cp1257"):
        found = _BY_LANGUAGE.get(language.detect(sample.decode(page, "replace")))
        if found and page in found[0]:
            own = found
            break
    beyond_ascii = bytes(byte for byte in sample if byte > 127)
    strange = {
        page: sum(
            character not in known and character.lower() not in known
            for character in beyond_ascii.decode(page, "replace")
        )
        # The commonest page of the text's own language comes first, and so wins a tie.
        for pages, letters in (own, _WESTERN)
        for known in [set(letters + _PUNCTUATION)]
        for page in pages
    }
    best = min(strange, key=strange.__getitem__)
    return best, strange[best] / len(beyond_ascii)
