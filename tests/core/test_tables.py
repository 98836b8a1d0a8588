import csv
import io
import json

import pytest

from embeddings.core.errors import InputError
from embeddings.core.text.readers import records
from tests import files
from tests.files import documents

HEADER = ["id", "note", "team"]
ROWS = [
    ["1", 'My card, he said, is "lost"', "cards"],
    ["2", "NA", "app"],
    ["3", "It fails;\nthen it works", "app"],
    ["4", "Where is my new card", "cards"],
]
TEXTS = ["my card he said is lost", "na", "it fails then it works", "where is my new card"]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]
TITLE = [["Export of May"], []]


def delimited(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


TABLES = {
    "comma": delimited([HEADER, *ROWS]),
    "semicolon": delimited([HEADER, *ROWS], ";").encode("utf-8-sig"),
    "tab, UTF-16": delimited([HEADER, *ROWS], "\t").encode("utf-16"),
    "declared": "sep=|\r\n" + delimited([HEADER, *ROWS], "|"),
    "xlsx": files.xlsx(May=[*TITLE, HEADER, *ROWS], Empty=[]),
    "json": json.dumps(RECORDS, indent=1),
    "wrapped json": json.dumps({"count": 4, "tags": ["x"], "data": {"tickets": RECORDS}}),
    "pandas json": json.dumps(
        {name: {n: r[name] for n, r in enumerate(RECORDS)} for name in HEADER}
    ),
    "json lines": "\n".join(map(json.dumps, RECORDS)),
}


@pytest.mark.parametrize("kind", TABLES)
def test_every_kind_of_table_gives_the_same_documents_and_metadata(read, kind):
    corpus = read(("export", TABLES[kind]))
    assert documents(corpus) == TEXTS
    found = corpus.metadata_of(range(len(ROWS))).values()
    assert [(each["id"], each["team"]) for each in found] == [(row[0], row[2]) for row in ROWS]
    assert corpus.facets["team"] == {"app": 6, "cards": 11}


@pytest.mark.parametrize(
    "rows",
    [
        [*TITLE, HEADER, *ROWS],
        [["Export", "", ""], ["", "", ""], HEADER, ROWS[0], [], *ROWS[1:3], HEADER, ROWS[3]],
        ROWS,
        [["", "note"], *(row[:2] for row in ROWS)],
        [["text"], *([row[1]] for row in ROWS)],
        [[row[1]] for row in ROWS],
    ],
    ids=["title", "padded", "no header", "pandas", "one column", "one bare column"],
)
def test_layouts_are_guessed(read, rows):
    assert documents(read(("t.csv", delimited(rows)))) == TEXTS


def test_every_guess_can_be_changed(read):
    table = ("t.csv", "skip;me\na,b;c d\ne,f;g h\n")
    options = {"separator": "semicolon", "title_rows": "1"}
    assert documents(read(table, header="no", text_column="1", **options)) == ["a b", "e f"]
    assert documents(read(table, header="yes", text_column="C D, 1", **options)) == ["g h e f"]
    assert documents(read(("t.csv", TABLES["comma"]), documents="file")) == [" ".join(TEXTS)]
    with pytest.raises(InputError, match="no column “body”; choose from “id”, “note” and “team”"):
        read(("t.csv", TABLES["comma"]), text_column="body")


def test_a_very_long_cell(read):
    assert (
        read(("t.csv", delimited([HEADER, [1, "long cell " * 200_000, "x"], *ROWS]))).tokens
        == 400_017
    )


def test_faulty_quoting_loses_no_text_and_is_reported(read):
    corpus = read(
        (
            "t.csv",
            "id,text,team\n1,plain words here,a\n2,yes, no quotes,b\n"
            '3,more plain words,a\n4,"never closed',
        )
    )
    assert documents(corpus)[1:] == ["yes no quotes", "more plain words", "never closed"]
    assert len(corpus.files[0].warnings) == 2
    bare = read(("t.tsv", 'id\ttext\n1\t"Why not\n2\tsaid he\n3\tat last" then\n'))
    assert documents(bare) == ["why not", "said he", "at last then"]


def test_a_broken_json_line_is_counted(read):
    corpus = read(
        ("t.jsonl", '{"text": "one two"}\n{"text": "cut\n{"text": "three \\ud83d four"}\n')
    )
    assert documents(corpus) == ["one two", "three four"]
    assert "from line 2" in corpus.files[0].warnings[0]


def test_banking77(read, shared):
    corpus = read(shared("banking77_train.csv"))
    assert (corpus.documents, len(corpus.facets["category"])) == (10_003, 77)


@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("t.csv", "text\nHi, you there\nFine, thanks\n", ["hi you there", "fine thanks"]),
        ("t.csv", "1,5;Sehr gut\n2,5;Leider kaputt\n", ["sehr gut", "leider kaputt"]),
        ("t.csv", 'id,text\n1,"Good one\n2,a 5" screen\n', ["good one", "a 5 screen"]),
        ("t.csv", "When,What did you like most?\n9:30,The labs\n9:45,All\n", ["the labs", "all"]),
        ("t.csv", "description,2019\nRed hats,40\nBlue hats,7\n", ["red hats", "blue hats"]),
        ("t.json", '{"pos": ["very good"], "neg": ["so bad"]}', ["very good", "so bad"]),
        ("t.json", '[{"text": "a \\ud83d cat", "score": NaN}]', ["a cat"]),
        ("t.jsonl", '["the", "cat"]\n["a", "big", "dog"]', ["the cat", "a big dog"]),
    ],
    ids=range(8),
)
def test_tables_as_people_and_programs_write_them(read, name, content, expected):
    assert documents(read((name, content))) == expected


@pytest.mark.parametrize("kind", ["json", "wrapped json", "pandas json"])
def test_large_json_is_streamed(read, kind, monkeypatch):
    monkeypatch.setattr(records, "WHOLE_BYTES", 0)
    assert documents(read(("export", TABLES[kind]))) == TEXTS


def test_text_that_begins_late_in_another_column_is_noticed(read):
    rows = [["title", "body"], *[["hi there", ""]] * 600, *[["hi", "many more words here"]] * 900]
    assert "more text in “body”" in read(("t.csv", delimited(rows))).files[0].warnings[0]
