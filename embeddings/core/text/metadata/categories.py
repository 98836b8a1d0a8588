"""Which cells are missing values, and which are one value that is spelt in several ways."""

import unicodedata
from collections.abc import Collection, Sequence

import numpy as np

# What R, pandas, SQL, SAS and spreadsheets write for a missing value. "None" and "unknown" are
# often answers, so they stay.
MISSING = frozenset(
    ["NA", "<NA>", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "NULL", "null", "#NULL!", "\\N", "."]
)
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\u200e\u200f\u2060\ufeff"))
_NARROW = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}
# NA is North America beside these.
_REGIONS = {"EU", "AS", "AF", "SA", "OC", "AN", "UK", "EMEA", "APAC", "LATAM", "ROW"}


def _tidy(label: str) -> str:
    if not label.isascii():
        label = unicodedata.normalize("NFC", label.translate(_INVISIBLE))
    return " ".join(label.split())


def key(label: str) -> str:
    """The same for labels that differ only in letter case or width, spacing, a last full stop or
    the encoding of accents."""
    if not label.isascii():
        label = label.translate(_NARROW).replace("İ", "i")
    return _tidy(label).lower().removesuffix(".") or label.strip()


def are_tidy(labels: Collection[str]) -> bool:
    return MISSING.isdisjoint(labels) and len(set(map(key, labels))) == len(labels)


def has_namibia(labels: Sequence[str]) -> bool:
    """Whether NA stands among the codes of countries or regions."""
    if "NA" not in labels:
        return False
    from babel import Locale

    others = [label for label in labels if label not in MISSING]
    places = {*filter(str.isalpha, Locale("en").territories), *_REGIONS}
    return sum(label in places for label in others) > 0.9 * len(others)


def merged(
    labels: Sequence[str], codes: np.ndarray, units: np.ndarray, keeps_na: bool, keeps_case: bool
) -> tuple[Sequence[str], np.ndarray]:
    """The labels and codes without missing values, and with each value under the spelling that
    most files or rows have."""
    missing = MISSING - {"NA"} if keeps_na else MISSING
    keys = ["" if label in missing else label if keeps_case else key(label) for label in labels]
    if len({"", *keys}) > len(keys):
        return labels, codes
    counts = np.bincount(codes[np.diff(units, prepend=-1) != 0] + 1, minlength=len(labels) + 1)
    spellings: dict[str, list[int]] = {}
    for code, own in enumerate(keys):
        if own:
            spellings.setdefault(own, []).append(code)
    places = {own: place for place, own in enumerate(spellings)}

    def rank(code: int) -> tuple[int, ...]:
        label = labels[code]
        return counts[code + 1], label.isascii(), not label.endswith("."), label.istitle()

    commonest = [
        labels[each[0]] if len(each) == 1 else _tidy(labels[max(each, key=rank)])
        for each in spellings.values()
    ]
    return commonest, np.array([*(places.get(own, -1) for own in keys), -1], codes.dtype)[codes]
