import gc
import io
import pickle

import numpy as np
import pandas as pd
import pytest

import firth

DOCUMENTS = [["the", "café", "opened"], ["it", "closed", "at", "five"]]
TEXTS = ["The café opened.", "It closed,\nat five."]


@pytest.fixture
def folder(tmp_path):
    for name, text in zip(("a.txt", "b c.txt"), TEXTS, strict=True):
        (tmp_path / name).write_text(text.replace("\n", " "), "utf-8")
    return tmp_path


@pytest.mark.parametrize(
    "given",
    [
        lambda folder: folder,
        lambda folder: str(folder),
        lambda folder: f"{folder}/*.txt",
        lambda folder: sorted(map(str, folder.iterdir())),
        lambda folder: iter(sorted(folder.iterdir())),
        lambda folder: io.StringIO("The café opened.\nIt closed at five."),
        lambda folder: TEXTS,
        lambda folder: (text for text in TEXTS),
        lambda folder: DOCUMENTS,
        lambda folder: pd.Series([TEXTS[0], None, TEXTS[1]]),
        lambda folder: pd.DataFrame({"id": [1, 2, 3], "body": [TEXTS[0], None, TEXTS[1]]}),
        lambda folder: [{"id": n, "body": text} for n, text in enumerate(TEXTS)],
    ],
)
def test_every_kind_of_input_gives_the_same_documents(folder, given):
    assert list(firth.read(given(folder))) == DOCUMENTS


def test_a_frames_other_columns_are_metadata_as_a_person_would_write_them():
    frame = pd.DataFrame(
        {
            "text": [*TEXTS, "x y"],
            "year": [1861, 1862, None],
            "day": pd.date_range("2020", periods=3),
        },
        index=pd.Index(["p", "q", "r"], name="who"),
    )
    facets = firth.read(frame, text_column="text")._encoded.facets
    assert {name: list(values) for name, values in facets.items()} == {
        "who": ["p", "q", "r"],
        "year": ["1861", "1862"],
        "day": ["2020-01-01", "2020-01-02", "2020-01-03"],
    }


def test_options_take_lists_and_dicts():
    corpus = firth.read(TEXTS, stop_words=["the", "it"], replacements={"five": "5"})
    assert list(corpus) == [["café", "opened"], ["closed", "at", "5"]]
    assert repr(corpus) == "<firth.Corpus: 5 tokens in 2 documents>"


@pytest.mark.parametrize(
    ("given", "options", "message"),
    [
        ("absent.txt", {}, "no file absent.txt"),
        (["absent.txt", "gone.csv"], {}, "no file absent.txt"),
        ("Some words to read", {}, "put it in a list"),
        ([], {}, "nothing to read"),
        ({"a": "text"}, {}, "cannot read an object of type dict"),
        (["text", 5], {}, "one has the type int"),
        ([("a text", "its label")], {}, "give a data frame or dicts"),
        ("a/b\n" * 9999, {}, "^.{,200}$"),
        (pd.DataFrame(), {}, "data frame has no rows"),
        (TEXTS, {"stop_words": "english"}, "drop_stop_words=True"),
        (TEXTS, {"where": 5}, "^where: Part to read"),
        (TEXTS, {"lower": True}, "no parameter lower"),
        (TEXTS, {"preset": "other"}, "choose from textbook"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_bad_input_names_its_cause(given, options, message):
    with pytest.raises(firth.InputError, match=message):
        firth.read(given, **options)


def test_a_missing_file_among_real_ones_is_not_taken_for_text(folder):
    with pytest.raises(firth.InputError, match="no file"):
        firth.read([str(folder / "b c.txt"), str(folder / "d e.txt")])


def test_a_skipped_file_gives_a_warning_and_a_row_of_the_receipt(folder):
    (folder / "empty.txt").touch()
    with pytest.warns(firth.ReadingWarning, match="empty.txt is empty"):
        corpus = firth.read(folder)
    assert corpus.receipt["tokens"].tolist() == [3, 4, 0]


def test_the_temporary_folder_lasts_as_long_as_it_is_needed():
    vectors = firth.train(TEXTS, "counts")
    folder = vectors._corpus._encoded.folder
    copy = pickle.loads(pickle.dumps(vectors))
    gc.collect()
    assert firth.ask("word", vectors, word="closed").data["passages"]
    del vectors
    gc.collect()
    assert not folder.exists()
    assert "closed" in copy


@pytest.mark.parametrize(
    "cell",
    [
        np.array,
        pd.Series,
        lambda tokens: np.array(tokens, object).reshape(-1, 10),
        lambda tokens: " ".join(tokens).encode(),
    ],
)
def test_a_cell_of_many_tokens_is_read_whole(cell):
    tokens = ["café", "and", "tea", "at", "five"] * 300
    frame = pd.DataFrame({"tokens": pd.Series([cell(tokens), None, cell(tokens)], dtype=object)})
    assert list(firth.read(frame)) == list(firth.read(frame.to_dict("records"))) == [tokens] * 2


def test_a_column_of_arrays_is_read_as_lists_of_tokens():
    column = pd.Series([np.array(["New", "York"]), None, np.array(["c++"])], dtype=object)
    assert list(firth.read(column)) == [["New", "York"], ["c++"]]
