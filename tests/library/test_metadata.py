import gc
import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import firth
from embeddings.core.text import passages
from tests import data, files

FRAME = pd.DataFrame(
    {
        "text": ["the first one", "the second one", "the third one"],
        "when": pd.to_datetime(["1859-12-31 10:00", "1861-03-05 11:30", "1872-01-01 00:00"]),
        "speaker": ["Ada", "Bea", "Ada"],
        "votes": [3, 4.5, None],
    }
)


def test_a_data_frame_keeps_its_types():
    frame = firth.read(FRAME).metadata
    assert frame["when"].tolist() == FRAME["when"].dt.normalize().tolist()
    assert frame[["speaker", "votes"]].equals(FRAME[["speaker", "votes"]])


def test_cutting_and_cutting_again_outlive_the_whole():
    adas = firth.read(FRAME).where("speaker = Ada")
    gc.collect()
    assert {label: list(part) for label, part in adas.cut("when", period=10).items()} == {
        "1850s": [["the", "first", "one"]],
        "1870s": [["the", "third", "one"]],
    }


def test_a_sheet_is_added_later_and_its_faults_are_warnings():
    sheet = pd.DataFrame({"speaker": ["Ada", "Cy"], "born": ["01/02/1815", "03/04/1820"]})
    with pytest.warns(firth.ReadingWarning) as warned:
        corpus = firth.read(FRAME).with_metadata(sheet)
    said = " ".join(str(warning.message) for warning in warned)
    assert all(part in said for part in ("no value: “Cy”", "sheet: “Bea”", "its month first"))
    with pytest.warns(firth.ReadingWarning):
        settled = corpus.with_metadata(types={"born": "day-first"})
    assert settled.where("born = 1815-02").documents == 2
    with pytest.raises(firth.InputError, match="No column of the data frame names the files"):
        corpus.with_metadata(pd.DataFrame({"a": ["x"], "b": ["y"]}))


@pytest.fixture
def speeches(tmp_path):
    folder = tmp_path / ("a-long-name-for-a-folder-" * 3)
    folder.mkdir()
    for year in range(1861, 1866):
        (folder / f"speech-{year}.txt").write_text("some words")
    return folder


def dates_of(corpus):
    return [str(day) for day in corpus._encoded.metadata.date.days]


@pytest.mark.filterwarnings("ignore::firth.ReadingWarning")
@pytest.mark.parametrize("dated_by", ["names", "sheet"])
@pytest.mark.parametrize("is_uploaded", [False, True])
def test_a_sheet_that_dates_some_files_leaves_the_others_their_dates(
    speeches, dated_by, is_uploaded
):
    expected = [f"{year}-01-01" for year in range(1861, 1866)]
    if dated_by == "sheet":
        rows = "".join(f"speech-{1861 + n}.txt,{5 * n + 1}/02/{1861 + n}\n" for n in range(5))
        (speeches / "all.csv").write_text(f"file,date\n{rows}")
        expected = [f"{1861 + n}-02-{5 * n + 1:02}" for n in range(5)]
    few = pd.DataFrame({"file": ["speech-1862", "speech-1863"], "date": ["1900-03-04", ""]})
    if is_uploaded:
        few.to_csv(speeches / "few.csv", index=False)
    corpus = firth.read(speeches, metadata=None if is_uploaded else few)
    expected[1] = "1900-03-04"
    assert dates_of(corpus) == expected
    assert dates_of(corpus.where("date < 1864")) == [expected[0], expected[2]]


@pytest.mark.filterwarnings("ignore::firth.ReadingWarning")
def test_a_sheet_may_write_its_dates_and_numbers_in_another_way():
    frame = pd.DataFrame({"text": "some words", "key": list("abcde")})
    frame["date"] = ["25/12/1861", "03/05/1861", "04/05/1861", "05/06/1861", "06/07/1861"]
    frame["score"] = ["1,5", "2,25", "3,5", "4,5", "5,5"]
    sheet = {"key": ["d", "e"], "date": ["12/25/1900", "03/05/1900"], "score": ["1,234.5", "0.125"]}
    corpus = firth.read(frame, text_column="text").with_metadata(pd.DataFrame(sheet))
    assert dates_of(corpus)[1:] == ["1861-05-03", "1861-05-04", "1900-12-25", "1900-03-05"]
    assert corpus.metadata["score"].tolist() == [1.5, 2.25, 3.5, 1234.5, 0.125]


def test_a_few_dates_of_another_kind_do_not_date_the_corpus_and_long_paths_differ(speeches):
    sheet = pd.DataFrame({"file": ["speech-1862.txt"], "reprinted": ["1950-01-02"]})
    with pytest.warns(firth.ReadingWarning) as warned:
        corpus = firth.read(speeches).with_metadata(sheet)
    assert any("speech-1865.txt”" in str(warning.message) for warning in warned)
    assert dates_of(corpus) == [f"{year}-01-01" for year in range(1861, 1866)]


@pytest.mark.parametrize("change", [Path.unlink, lambda path: path.write_text("other words")])
def test_a_sub_corpus_is_never_made_of_other_text(speeches, change):
    early = firth.read(speeches).where("year < 1864")
    change(speeches / "speech-1862.txt")
    assert [words for part in early.cut("year", period=1).values() for words in part] == list(early)


@pytest.mark.parametrize("where", ["party = Red", "date >= 1900; party = Blue", "file = b.csv"])
@pytest.mark.parametrize("documents", ["row", "line"])
def test_a_part_is_what_reading_it_from_the_files_gives(tmp_path, where, documents):
    table = pd.read_csv(io.StringIO(data.speech_table(24)))
    table["text"] = table["text"].str.replace(" saw ", " saw.\n— Ça, ").str.slice(0, 9000)
    for name, rows in {"a": table[::2], "b": table[1::2]}.items():
        rows.to_csv(tmp_path / f"{name}.csv", index=False)
    whole, read = (firth.read(tmp_path, documents=documents, where=w) for w in ("", where))
    for file in tmp_path.iterdir():
        file.unlink()
    part = whole.where(where)
    assert (part.checksum, part.options) == (read.checksum, read.options)
    pd.testing.assert_frame_equal(part.metadata, read.metadata)
    assert part._encoded.facets == read._encoded.facets
    assert part._encoded.metadata.rows.tolist() == read._encoded.metadata.rows.tolist()
    for position in (0, part.tokens // 3, part.tokens - 1):
        assert passages.quote(part._encoded, position) == passages.quote(read._encoded, position)


def test_a_part_of_a_pdf_keeps_its_pages(tmp_path):
    pages = [[f"word{page} line{n} of it." for n in range(3)] for page in "abcde"]
    for name, content in {
        "a.txt": b"before",
        "b.pdf": files.pdf(*pages),
        "c.txt": b"after",
    }.items():
        (tmp_path / name).write_bytes(content)
    for unit, step in (("line", 1), ("line", 2), ("line", 4), ("file", 1)):
        whole = firth.read(tmp_path, documents=unit)
        kept = [n // step % 2 for n in range(len(whole))]
        part = whole.with_column("kept", kept).where("kept = 1")._encoded
        positions = np.flatnonzero(np.repeat(kept, whole._encoded.sizes)).tolist()
        expected = list(map(whole._encoded.page_at, positions))
        assert list(map(part.page_at, range(part.tokens))) == expected
        assert max(expected) >= 4
