"""Conditions, cuts and added sheets. A text is its name, so that a test sees which were read."""

import json

import numpy as np
import pytest

from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.questions import citing
from embeddings.core.questions.records import Cited
from embeddings.core.run import Run
from embeddings.core.text import citations
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.encoder import encode
from embeddings.core.text.metadata.cuts import CutParams
from embeddings.core.text.metadata.sheet import Sheet
from embeddings.core.text.options import TextOptions
from embeddings.core.text.sheets import read_sheet
from tests import files

SPEECHES = [
    dict(zip(["name", "date", "party", "score"], cells, strict=True))
    for cells in [
        ("ada", "31/12/1859", "Whig", "0.3"),
        ("bea", "01/01/1860", "Republican", "1"),
        ("cy", "03/05/1861", "Whig", "2.5"),
        ("di", "31/12/1869", "Whig, and Free; Soil", "10"),
        ("ed", "01/01/1890", "Democrat", "1,200"),
        ("flo", "", "", ""),
    ]
]
TABLE = ("t.csv", files.csv_of([row | {"name": f"{row['name']} " * 9} for row in SPEECHES]))
FOLDER = (
    "s.zip",
    files.zipped(
        {f"{row['name']}.txt": f"{row['name']}\n" * 9 for row in SPEECHES}
        | {"about.csv": files.csv_of(SPEECHES)}
    ),
)


def names(corpus):
    return " ".join(sorted(corpus.words))


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("date = 1860..1869; party = Whig, Republican", "bea cy"),
        ("date < 1860", "ada"),
        ("date <= 1860", "ada bea"),
        ("Year > 1869", "ed"),
        ("date >= 1860 and date < 1861-05-03", "bea"),
        ("date = 1860s", "bea cy di"),
        ("date = 1859, 1870..", "ada ed"),
        ("date = May 3, 1861..December 31, 1869", "cy di"),
        ("date = 03/05/1861", "cy"),
        ("date =", "flo"),
        ("party = Whig, and Free; Soil", "di"),
        ('party = "Whig, and Free; Soil", democrat', "di ed"),
        ("party != Whig; score >= 1", "bea di ed"),
        ("score = 2..1,200", "cy di ed"),
        ("score = 1.0,10", "bea di"),
    ],
)
def test_conditions_select_the_same_from_rows_and_from_files(read, where, expected):
    assert [names(read(each, where=where)) for each in (TABLE, FOLDER)] == [expected] * 2


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ("party = Whig, Republcan", "No document has party = Republcan; choose from “Democrat”"),
        ("colour = red", "no column “colour”; choose from “date”, “party” and “score”"),
        ("party < 5", "neither dates nor numbers"),
        ("date < soon", "“soon” is not one"),
        ("date = 1869..1860", "runs backwards"),
        ("date < 1900; Whig", "“Whig” is not a condition"),
        ("date > 1900", "No document has date > 1900"),
    ],
)
def test_a_faulty_condition_is_explained(read, where, message):
    with pytest.raises(InputError, match=message):
        read(TABLE, where=where)


def test_only_years_can_be_asked_for_until_the_order_is_chosen(read):
    table = ("t.csv", "text,date\nfirst one,03/05/1861\nsecond one,05/03/1862\n")
    assert names(read(table, where="date = 1861")) == "first one"
    with pytest.raises(InputError, match="day or its month first"):
        read(table, where="date = 1861-05")
    chosen = read(table, where="date = 1861-05", column_types="date = day-first")
    assert names(chosen) == "first one"


def test_a_sub_corpus_reads_its_columns_as_the_whole_does(read):
    part = read(TABLE, where="score = 2.5")
    assert str(part.metadata["date"].days[0]) == "1861-05-03"
    shelf = files.zipped({"a/x/1.txt": "one", "a/y/2.txt": "two", "b/x/3.txt": "three"})
    part = read(("s.zip", shelf), where="folder 1 = a")
    assert part.metadata["folder 2"].labels == ["x", "y"]


def test_a_year_takes_its_days_and_a_blank_takes_files_without_the_column(read):
    table = ("t.csv", "text,date\nfirst one,1861\nsecond one,1861-03-05\nthird one,\n")
    assert names(read(table, where="date = 1861")) == "first one second"
    assert names(read(table, "prose", where="date =")) == "one prose third"


@pytest.mark.parametrize(
    ("params", "expected"),
    [
        ({"period": "decade"}, {"1850s": "ada", "1860s": "bea cy di", "1890s": "ed"}),
        ({"period": 30, "start": 1861}, {"1859–1860": "ada bea", "1861–1890": "cy di ed"}),
        ({"period": "quarter", "where": "party = Whig"}, {"1859 Q4": "ada", "1861 Q2": "cy"}),
        ({"period": "week", "where": "date = 1861"}, {"week of 1861-04-29": "cy"}),
        ({"parts": 2, "where": "date < 1870"}, {"1859–1860": "ada bea", "1861–1869": "cy di"}),
        (
            {"by": "score", "period": 2.5, "where": "score < 5"},
            {"0 to under 2.5": "ada bea", "2.5 to under 5": "cy"},
        ),
        (
            {"by": "party", "where": "date = 1861..1869"},
            {"Whig": "cy", "Whig, and Free; Soil": "di"},
        ),
    ],
)
def test_each_part_of_a_cut_reads_as_it_was_counted(read, params, expected):
    cut = read(TABLE).cut(CutParams.parse(params))
    parts = {part.label: (part, read(TABLE, where=cut.where(part))) for part in cut.filled}
    expected = expected if "where" in params else expected | {"": "flo"}
    assert {label: names(corpus) for label, (_, corpus) in parts.items()} == expected
    assert all(part.tokens == corpus.tokens for part, corpus in parts.values())


def test_a_sub_corpus_is_cut_again(read):
    cut = read(FOLDER, where="party = Whig").cut(CutParams(by="date", period="decade"))
    assert cut.where(cut.parts[1]) == "party = Whig; date = 1860..1869"
    assert names(read(FOLDER, where=cut.where(*cut.parts))) == "ada cy"


def test_the_units_are_what_the_metadata_was_given_for(read):
    by_file = read(FOLDER).metadata["party"]
    assert (by_file.given_for, by_file.units.tolist()) == ("file", np.repeat(range(6), 9).tolist())
    table = ("t.csv", 'text,party\n"a b\nc d",Whig\n"e f\ng h",Whig\ni j,Tory\n')
    corpus = read(table, documents="line", text_column="text")
    by_row = corpus.metadata["party"]
    assert (by_row.given_for, by_row.units.tolist()) == ("row", [0, 0, 1, 1, 2])
    # The first release did not number the rows, so neighbors with equal cells count as one.
    path = corpus.folder / "metadata.jsonl"
    lines = [json.dumps(json.loads(line)[:2]) + "\n" for line in path.read_text().splitlines()]
    path.write_text("".join(lines))
    assert Corpus(corpus.folder).metadata["party"].units.tolist() == [0, 0, 0, 0, 1]


def test_an_added_sheet_corrects_columns_and_lists_what_it_misses(read, tmp_path):
    text = "Catalogue\n\nParty;Path\nTory;C:\\texts\\ADA.txt\nLabour;bea\nGreen;zed.txt\n"
    (tmp_path / "sheet").write_text(text, "utf-16")
    corpus = Corpus(read(FOLDER).folder, read_sheet(Source("new.csv", tmp_path / "sheet")))
    assert list(corpus.metadata) == ["Party", "date", "score"]
    kept = {"Democrat", "Whig", "Whig, and Free; Soil"}
    assert set(corpus.facets["Party"]) == {"Labour", "Tory", *kept}
    assert "party" not in corpus.facets
    assert corpus.metadata_of([0])[0]["Party"] == "Tory"
    match = corpus.metadata.match
    assert match.unmatched_rows == ["zed.txt"]
    assert match.undescribed == [f"s.zip/{name}.txt" for name in ("cy", "di", "ed", "flo")]


def test_a_sheet_can_describe_the_values_of_a_column(read, tmp_path):
    sheet = Sheet("sides", [{"Party": "whig", "side": "left"}, {"Party": "Democrat", "side": "x"}])
    (tmp_path / "t").write_text(TABLE[1])
    options = TextOptions(where="side = left")
    part = encode([Source("t.csv", tmp_path / "t")], options, tmp_path, Run(), sheet=sheet)
    assert (names(part), part.metadata["side"].given_for) == ("ada cy", "party")


def test_an_uploaded_sheet_lists_what_it_misses(read):
    sheet = ("about.csv", "file,year\na.txt,1861\nb.txt,1862\nlost.txt,1863\n")
    corpus = read(("a.txt", "one"), ("b.txt", "two"), ("c.txt", "three"), sheet)
    assert corpus.files[-1].warnings[1:] == [
        "Rows of the sheet that match no file: “lost.txt”.",
        "Files that have no row in the sheet: “c.txt”.",
    ]


def test_masking_covers_sheets(read):
    rows = [{"file": "a.txt", "from": "ada@example.org"}, {"file": "b.txt", "from": "Bea"}]
    texts = ("a.txt", "one"), ("b.txt", "two")
    uploaded = read(*texts, ("about.csv", files.csv_of(rows)), mask=True)
    added = Corpus(read(*texts, mask=True).folder, Sheet("about.csv", rows))
    for corpus in (uploaded, added):
        assert corpus.metadata["from"].labels == ["[MailAddress]", "Bea"]


def test_the_pages_of_a_source_are_its_whole_text(read, monkeypatch):
    monkeypatch.setattr(citations, "_PAGE_TOKENS", 40)
    text = "".join(f"Line {n}, with “Word{n}” in it.\n" for n in range(30))
    corpus = read("before", text, "after", documents="line")
    position = corpus.ids.tolist().index(corpus.index["word17"])
    own = citations.page_of(corpus, position, 2)
    assert (own["match"], own["page"], own["pages"]) == ("Word17” in", 3, 5)
    assert (own["previous"], own["next"]) == (0, corpus.tokens - 1)
    pages = [citations.page_of(corpus, position, 2, page) for page in range(1, 6)]
    assert "".join(page["before"] + page["match"] + page["after"] for page in pages) == text


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        ("id,party,year,text\n7,R,1861,one two\n8,R,1862,three\n", "id 7, party R, 1861"),
        ("id,speaker,date,text\n7,Ada,1861-03-05,one two\n8,Bea,,three\n", "Ada, 5 March 1861"),
        ("text\none two\nthree\n", "t.csv, document 1"),
    ],
)
def test_citations(read, table, expected):
    corpus = read(("t.csv", table), text_column="text")
    citing.cite(corpus, row := Cited(position=1))
    assert row.citation == expected


def test_a_file_is_cited_with_the_folder_that_tells_it_apart(read):
    shelf = files.zipped({"all/austen/1.txt": "one", "all/dickens/1.txt": "two"})
    citing.cite(read(("s.zip", shelf), where="folder = dickens"), row := Cited(position=0))
    assert row.citation == "dickens/1.txt"
