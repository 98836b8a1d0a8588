import io
from datetime import datetime

import docx
import pytest
from docx.oxml.ns import qn

from embeddings.reports import word
from embeddings.reports.document import Document, Entry


def written(text):
    report = Document("Title", "ada", datetime(2020, 1, 1), [Entry("1", text)])
    return docx.Document(io.BytesIO(word.write(report))).paragraphs[-1]


@pytest.mark.parametrize(
    ("text", "from_the_right", "runs"),
    [
        ("שלום **עולם** טוב.", True, [("שלום ", True), ("עולם", True), (" טוב.", True)]),
        ("قال (New York 12).", True, [("قال (", True), ("New York 12", None), (").", True)]),
        (
            "Near “אב”, “גד הו”.",
            False,
            [("Near “", None), ("אב", True), ("”, “", None), ("גד הו", True), ("”.", None)],
        ),
        ("Plain text.", False, [("Plain text.", None)]),
    ],
)
def test_paragraphs_and_runs_carry_their_direction(text, from_the_right, runs):
    paragraph = written(text)
    assert (paragraph._p.find(f"{qn('w:pPr')}/{qn('w:bidi')}") is not None) == from_the_right
    assert [(run.text, run.font.rtl) for run in paragraph.runs if run.text] == runs


def test_emphasis_and_links_survive():
    paragraph = written("שלום **עולם** [טוב](https://example.org)")
    assert [run.text for run in paragraph.runs if run.font.cs_bold] == ["עולם"]
    assert [(run.text, run.font.rtl) for run in paragraph.hyperlinks[0].runs] == [("טוב", True)]
