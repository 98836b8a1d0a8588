"""Repairs UTF-8 that some program read in a legacy code page, which turns café into cafÃ©."""

import re
from collections import Counter

import ftfy
import numpy as np

# ftfy takes about a microsecond for each character, so it gets only lines that have one of these
# pairs. They are how UTF-8 begins in Windows-1252, Mac Roman, Windows-1251 and DOS's code page.
_SIGN = re.compile(
    "[Â-ð][\x80-¿ŒœŠšŸŽžƒˆ˜–—‘-„†-•…‰‹›€™]|[ÃÂ] |‚Ä|[√¬][^ -~]|вЂ|[РС][\x80-¿Ђ-Џђ-џ–-™]|ΓÇ|├[^ -~─]"
)
_LONG_CHARACTERS = 2000


def has_mojibake(text: str) -> bool:
    if text.isascii():
        return False
    if len(text) > _LONG_CHARACTERS:
        # A sign lies in the characters beyond ASCII and those that follow them, which in most
        # languages are few. Picking them out is several times faster than searching all the text.
        codes = np.frombuffer(text.encode("utf-16-le", "replace"), "<u2")
        picked = codes > 127
        picked[1:] |= picked[:-1].copy()
        text = codes[picked].tobytes().decode("utf-16-le")
    return bool(_SIGN.search(text))


def fix_mojibake(text: str, counts: Counter[str]) -> str:
    if not has_mojibake(text):
        return text
    lines = text.split("\n")
    fixed = [ftfy.fix_encoding(line) if has_mojibake(line) else line for line in lines]
    counts["mojibake"] += sum(old != new for old, new in zip(lines, fixed, strict=True))
    return "\n".join(fixed)
