"""Marks the right-to-left text of a Word document.

A browser works out directions from the letters. Word does not: a paragraph runs from the right only
with `w:bidi`, and spaces and punctuation do only in a run with `w:rtl`.
"""

from copy import deepcopy
from itertools import groupby
from typing import Any

import regex
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.text.run import Run

_LEFT, _RIGHT = r"\p{Bidi_Class=L}", r"\p{Bidi_Class=R}\p{Bidi_Class=AL}"
_HAS_RIGHT = regex.compile(f"[{_RIGHT}]")
_BEGINS_RIGHT = regex.compile(f"[^{_LEFT}{_RIGHT}]*[{_RIGHT}]")
# A stretch that runs against its paragraph, from its first letter to its last letter or digit. In
# an English sentence it ends at a quotation mark, so that a list of quoted words keeps its order.
_LEFT_STRETCH = regex.compile(rf"[{_LEFT}](?:[^{_RIGHT}]*[{_LEFT}\d])?")
_RIGHT_STRETCH = regex.compile(rf"[{_RIGHT}](?:[^{_LEFT}“”]*[{_RIGHT}\d])?\p{{M}}*")
# The schema fixes the order of a paragraph's properties, and these are written after `w:bidi`.
_AFTER_BIDI = ("w:spacing", "w:ind", "w:contextualSpacing", "w:jc", "w:outlineLvl", "w:rPr")


def mark(file: Any) -> None:
    paragraphs = [each for each in file.element.iter(qn("w:p")) if _HAS_RIGHT.search(each.text)]
    for paragraph in paragraphs:
        _mark_paragraph(paragraph)
    for element in [*paragraphs, file.styles.element] if paragraphs else ():
        _repeat_for_complex_scripts(element)


def _mark_paragraph(paragraph: Any) -> None:
    runs = list(paragraph.iter(qn("w:r")))
    text = "".join(run.text for run in runs)
    is_right = bool(_BEGINS_RIGHT.match(text))
    if is_right:
        paragraph.get_or_add_pPr().insert_element_before(OxmlElement("w:bidi"), *_AFTER_BIDI)
    directions = [is_right] * len(text)
    for stretch in (_LEFT_STRETCH if is_right else _RIGHT_STRETCH).finditer(text):
        directions[stretch.start() : stretch.end()] = [not is_right] * len(stretch[0])
    remaining = iter(directions)
    for run in runs:
        marked, blank = [(next(remaining), character) for character in run.text], deepcopy(run)
        blank.text = ""
        for runs_right, characters in groupby(marked, lambda pair: pair[0]):
            part = Run(deepcopy(blank), paragraph)
            part.text = "".join(character for _, character in characters)
            part.font.rtl = runs_right or None
            run.addprevious(part.element)
        run.getparent().remove(run)


def _repeat_for_complex_scripts(element: Any) -> None:
    """A right-to-left run ignores bold, italic and size, and reads twins of those properties."""
    for name in ("w:b", "w:i", "w:sz"):
        for setting in list(element.iter(qn(name))):
            if setting.getparent().find(qn(f"{name}Cs")) is None:
                setting.addnext(OxmlElement(f"{name}Cs", dict(setting.attrib)))
