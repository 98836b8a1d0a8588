"""Small files that could cost far more than their size. No test here reads a clock: each file is
so large that reading it in more than linear time would not end within the suite's time."""

import io
import json
import zipfile
import zlib

import openpyxl
import pytest

from embeddings.core import limits
from tests import files
from tests.files import documents


def pdf_of(*contents):
    """A PDF with a page for each content stream. PDFium rebuilds the missing index."""
    kids = " ".join(f"{4 + 2 * n} 0 R" for n in range(len(contents)))
    objects = [
        b"<</Type/Catalog/Pages 2 0 R>>",
        f"<</Type/Pages/Kids[{kids}]/Count {len(contents)}>>".encode(),
        b"<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
    ]
    for content in contents:
        packed = zlib.compress(b"BT /F 9 Tf 12 TL 9 700 Td " + content + b" ET")
        page = b"<</Type/Page/Parent 2 0 R/MediaBox[0 0 612 792]/Resources<</Font<</F 3 0 R>>>>"
        objects.append(page + b"/Contents %d 0 R>>" % (len(objects) + 2))
        objects.append(
            b"<</Length %d/Filter/FlateDecode>>stream\n%b\nendstream" % (len(packed), packed)
        )
    body = b"".join(b"%d 0 obj\n%b\nendobj\n" % each for each in enumerate(objects, 1))
    return b"%PDF-1.4\n" + body + b"trailer<</Root 1 0 R>>"


def test_a_pdf_page_past_the_limit_is_named_and_the_next_file_is_read(read, monkeypatch):
    monkeypatch.setattr(limits, "PDF_PAGE_BYTES", 50 * 2**20)
    dense = pdf_of(b"(first page) '", b"(many words on one line) '\n" * 500_000)
    corpus = read(("dense.pdf", dense), ("plain.pdf", pdf_of(b"(a plain page) '")))
    assert "Page 2 of dense.pdf holds too much: a page may take 50 MB" in corpus.files[0].error
    assert documents(corpus) == ["a plain page"]


@pytest.mark.parametrize("numbers_first", [True, False])
def test_a_column_of_embeddings_beside_the_text(read, numbers_first):
    cells = [" ".join(["0.125"] * 50_000) + " 1.2e-05", "my card never came in the post"]
    rows = [["embedding", "message"], *[cells] * 3]
    table = "\n".join(",".join(row if numbers_first else row[::-1]) for row in rows)
    assert documents(read(("t.csv", table))) == [cells[1]] * 3


def test_a_sheet_whose_last_row_number_is_enormous(read):
    book, saved, changed = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    for number, text in {1: "text", 2: "the first row", 77777: "the last row"}.items():
        book.active.cell(number, 1, text)
    book.save(saved)
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(changed, "w") as target:
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(b"77777", b"2000000000000"))
    assert documents(read(("t.xlsx", changed.getvalue()))) == ["the first row", "the last row"]


@pytest.mark.slow
def test_tags_that_never_close(read):
    corpus = read(("t.html", "<p>shown</p>" + "<nav></i>" * 200_000))
    assert documents(corpus) == ["shown"]


def test_a_text_that_begins_with_many_comments(read):
    assert documents(read("<!-- note -->" * 100 + " words")) == ["words"]


@pytest.mark.parametrize("stray", [b"\xa0", b"\xff", b"\xd0"])
@pytest.mark.parametrize(
    "text", ["паром ушёл рано утром", "το πλοίο έφυγε νωρίς", "船 很 早 就 离开 了 港口 和 码头"]
)
def test_a_stray_byte_leaves_the_rest_of_utf8_as_it_is(read, text, stray):
    corpus = read(text.encode() + b" " + stray + b" ")
    assert list(map(str.split, files.documents(corpus))) == [text.split()]
    assert "1 character came out unreadable" in " ".join(corpus.files[0].warnings)


def test_offices_escapes_are_characters(read):
    cell = "one_x000B_two_x000D_\nthree_x0009_four_x001f_ five"
    workbook = files.xlsx(a=[["text", "place"], [cell + " caf_x00E9_", "New_x0020_York"]])
    corpus = read(("a.xlsx", workbook), header="yes")
    assert files.documents(corpus) == ["one two three four five café"]
    assert files.metadata(corpus) == [{"place": "New York"}]
    for other in (files.table(cell), cell):
        assert files.documents(read(other, documents="file")) == ["one two three four five"]


@pytest.mark.parametrize("mask", [False, True])
def test_markup_and_mojibake_are_repaired_far_from_the_start(read, mask):
    text = "a clean line\n" * 30_000 + "the <b>cafÃ©</b> didn&#39;t open\n"
    assert documents(read(text, mask=mask))[-1] == "the café didn't open"


def test_the_encoding_is_found_after_much_ascii(read, monkeypatch):
    monkeypatch.setattr("embeddings.core.text.encoding.SAMPLE_BYTES", 1000)
    ending = "le café était fermé et les élèves étaient déjà partis à la fête"
    corpus = read(("a clean line\n" * 400 + ending).encode("cp1252"))
    assert documents(corpus)[-1] == ending


def test_a_large_json_file_gives_every_list_of_records(read, monkeypatch):
    parts = {"train": ["the first of them", "the second one"], "test": ["a third"]}
    whole = {name: [{"text": text, "n": [1, [2]]} for text in parts[name]] for name in parts}
    file = ("a.json", json.dumps({"tags": ["x"], "parts": whole, "users": [{"name": "Ann Lee"}]}))
    loaded = read(file)
    monkeypatch.setattr("embeddings.core.text.readers.records.WHOLE_BYTES", 0)
    streamed = read(file)
    assert documents(streamed) == [*parts["train"], *parts["test"]]
    assert files.metadata(streamed) == files.metadata(loaded)


@pytest.mark.parametrize("stray", ['<div style="display:none">', "<!--"])
def test_a_stray_tag_that_never_closes_hides_no_text(read, stray):
    text = f"<b>one</b> two\n\n{stray} three\n\nfour"
    assert documents(read(files.table(text)))[0].endswith("two three four")
