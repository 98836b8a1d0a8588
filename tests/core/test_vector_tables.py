"""Vectors in tables, as R, pandas and spreadsheets save them."""

import csv

import numpy as np
import pandas as pd
import pytest
import wordfreq
from hypothesis import example, given, settings
from hypothesis import strategies as st

from embeddings.core.errors import InputError
from tests import files, office_files
from tests.vector_files import ROWS, WORDS, assert_holds, load, saved

FRAME = pd.DataFrame(ROWS, index=WORDS)
NAMED = FRAME.add_prefix("dim_").rename_axis("word").reset_index()
PACKED = pd.DataFrame({"token": WORDS, "embedding": ROWS})

R_TABLES = {
    "write.table": '"V1" "V2" "V3"\n"cat" 0.5 0.25 1\n"dog" 0.75 0.5 -1\n',
    "no header": '"cat" 0.5 0.25 1\n"dog" 0.75 0.5 -1\n',
    "no quotes": "V1 V2 V3\ncat 0.5 0.25 1\ndog 0.75 0.5 -1\n",
    "tabs": '"V1"\t"V2"\t"V3"\n"cat"\t0.5\t0.25\t1\n"dog"\t0.75\t0.5\t-1\n',
    "numbered": '"1" "2" "3"\n"cat" 0.5 0.25 1\n"dog" 0.75 0.5 -1\n',
    "write.csv": '"","V1","V2","V3"\n"cat",0.5,0.25,1\n"dog",0.75,0.5,-1\n',
    "write.csv2": '"";"V1";"V2";"V3"\n"cat";0,5;0,25;1\n"dog";0,75;0,5;-1\n',
    "data frame": '"word" "X1" "X2" "X3"\n"1" "cat" 0.5 0.25 1\n"2" "dog" 0.75 0.5 -1\n',
    "data frame, no header": '"1" "cat" 0.5 0.25 1\n"2" "dog" 0.75 0.5 -1\n',
    "printed": "    [,1] [,2] [,3]\ncat 0.50 0.25    1\ndog 0.75 0.50   -1\n",
    "exponents": '"V1" "V2" "V3"\n"cat" 5e-01 2.5e-01 1e+00\n"dog" 7.5e-01 5e-01 -1e+00\n',
}
OTHER_TABLES = {
    "pandas": FRAME.to_csv(),
    "no header": FRAME.to_csv(header=False),
    "tabs": FRAME.to_csv(sep="\t"),
    "spaces": FRAME.to_csv(sep=" "),
    "named index": FRAME.rename_axis("term").to_csv(),
    "reset index": FRAME.reset_index().to_csv(index=False),
    "row numbers": NAMED.to_csv(),
    "row numbers, no header": NAMED.to_csv(header=False),
    "words last": NAMED[[*NAMED.columns[1:], "word"]].to_csv(index=False),
    "words last, numbered": pd.DataFrame(ROWS).assign(word=WORDS).to_csv(index=False),
    "all quoted": FRAME.to_csv(quoting=csv.QUOTE_ALL),
    "decimal commas": FRAME.to_csv(sep=";", decimal=","),
    "quoted decimal commas": FRAME.to_csv(decimal=","),
    "lists": PACKED.to_csv(index=False),
    "arrays": PACKED.assign(embedding=list(np.array(ROWS))).to_csv(),
    "declared separator": "sep=;\r\n" + FRAME.to_csv(sep=";", lineterminator="\r\n"),
    "empty rows": FRAME.to_csv().replace("\n", "\n,,,\n\n"),
    "UTF-16": FRAME.to_csv(sep="\t").encode("utf-16"),
    "byte-order mark": FRAME.to_csv().encode("utf-8-sig"),
    "Excel": saved(FRAME.to_excel),
    "XLS": office_files.xls([["word", "x", "y", "z"], *NAMED.to_numpy().tolist()]),
    "Parquet": saved(FRAME.rename(columns=str).to_parquet),
    "Parquet, named": saved(NAMED.to_parquet),
    "Parquet, lists": saved(PACKED.to_parquet),
    "Parquet, float16": saved(PACKED.assign(embedding=list(np.float16(ROWS))).to_parquet),
    "Parquet, categories": saved(NAMED.astype({"word": "category"}).to_parquet),
}


@pytest.mark.parametrize("kind", R_TABLES)
def test_tables_from_r(kind):
    assert_holds(load(R_TABLES[kind]))


@pytest.mark.parametrize("kind", OTHER_TABLES)
def test_tables_from_pandas_and_spreadsheets(kind):
    assert_holds(load(OTHER_TABLES[kind]))


def test_r_escapes_a_quote_with_a_backslash():
    table = '"V1" "V2"\n"new york" 1 2\n"\\"" 3 4\n"6\\" nail" 5 6\n"NA" 7 8\n'
    assert load(table).vectors.words == ["new york", '"', '6" nail', "NA"]


@settings(derandomize=True, deadline=None, max_examples=100)
@given(
    st.lists(
        st.sampled_from(
            ["a", "1", "3.5", "NA", "null", "word", ",", ";", '"', "a,b", "new york", '"hi"', "é王"]
        ),
        unique=True,
    ),
    st.integers(2, 12),
    st.sampled_from(",;\t"),
    st.booleans(),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC, csv.QUOTE_ALL]),
)
@example([], 2, "\t", True, csv.QUOTE_MINIMAL)
def test_what_pandas_writes_is_read_back(odd_words, dim, separator, header, quoting):
    words = [*odd_words, *WORDS]
    rows = np.random.default_rng(dim).normal(size=(len(words), dim)).astype(np.float32)
    table = pd.DataFrame(rows, index=words).to_csv(sep=separator, header=header, quoting=quoting)
    assert_holds(load(table), words, rows)


def test_long_arrays_that_numpy_wrapped_over_lines():
    rows = np.random.default_rng(0).integers(1, 99, size=(2, 60)) / 64
    assert_holds(load(PACKED.assign(embedding=list(rows)).to_csv(index=False)), WORDS, rows)


@pytest.mark.parametrize("separator", ["\t", ";"])
@pytest.mark.parametrize(
    "spelt", ["−1234.5", "(1234.5)", "1234.5-", "-1,234.5", "-1.234,5", "-1 234,5"]
)
def test_number_formats_of_spreadsheets(separator, spelt):
    table = f"cat|{spelt}|０.５\ndog|{spelt}|2\n".replace("|", separator)
    assert_holds(load(table), WORDS, [[-1234.5, 0.5], [-1234.5, 2]])


@pytest.mark.parametrize("separator", "\t;")
def test_a_table_in_the_encoding_of_windows(separator):
    words = ["café", "élève", "français", "déjà", "fenêtre"]
    table = pd.DataFrame([ROWS[0]] * 5, words).to_csv(sep=separator, header=False)
    assert_holds(load(table.encode("cp1252")), words, [ROWS[0]] * 5, notes=1)


def test_unreadable_numbers_do_not_become_part_of_the_word():
    with pytest.raises(InputError, match="no usable word vectors"):
        load("cat 0.5% 0.25% 1\ndog 0.75% 0.5% -1\n")


def test_a_title_and_other_columns_are_left_out_and_named():
    table = NAMED.assign(count=[9, 4], tag=["noun", "noun"])
    imported = load("My vectors\n\n" + table.to_csv(index=False))
    assert_holds(imported, notes=2)
    assert "“My vectors”" in imported.notes[0]
    assert "“count” and “tag”" in imported.notes[1]


def test_a_row_with_a_missing_number_is_left_out_and_named():
    imported = load(R_TABLES["write.table"] + '"eel" 1 NA 2\n')
    assert_holds(imported, notes=1)
    assert "“eel”" in imported.notes[0]


@pytest.mark.parametrize("separator", " ,\t")
def test_words_may_be_numbers(separator):
    words, rows = ["1990", "1850", "2001"], np.random.default_rng(0).normal(size=(3, 4))
    assert_holds(load(pd.DataFrame(rows, words).to_csv(sep=separator, header=False)), words, rows)


def test_an_index_of_any_name_above_numbered_columns():
    rows = np.random.default_rng(0).normal(size=(2, 10))
    assert_holds(load(pd.DataFrame(rows, WORDS).rename_axis("mot").to_csv()), WORDS, rows)


def test_a_first_vector_that_counts_up_is_not_a_header():
    rows = np.arange(20).reshape(2, 10)
    table = pd.DataFrame(rows, WORDS).to_csv(sep=" ", header=False)
    assert_holds(load(table), WORDS, rows)


@pytest.mark.parametrize(
    "content",
    [
        "id,text,stars\n1,Late again,2\n2,Lovely,5\n3,Broken lid,1\n",
        saved(pd.DataFrame({"text": ["Late again", "Lovely"]}).to_parquet),
        saved(PACKED[:0].to_parquet),
        files.xlsx(Empty=[]),
        files.docx("<w:p><w:t>Dear Sir</w:t></w:p>"),
    ],
    ids=["reviews", "texts", "no rows", "empty sheet", "letter"],
)
def test_other_tables_are_refused(content):
    with pytest.raises(InputError, match="no usable word vectors"):
        load(content)


def test_a_refusal_says_that_only_the_first_sheet_was_read():
    with pytest.raises(InputError, match="its first sheet"):
        load(files.xlsx(About=[["Our vectors"]], Vectors=NAMED.to_numpy().tolist()))


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.sampled_from([*R_TABLES.values(), *OTHER_TABLES.values()]),
    st.floats(0, 1),
    st.binary(max_size=3) | st.sampled_from([b'"', b",", b"\n", b" ", b"["]),
    st.integers(0, 9),
)
def test_a_damaged_table_loads_soundly_or_is_refused(table, place, inserted, removed):
    content = table.encode() if isinstance(table, str) else table
    at = int(place * len(content))
    try:
        vectors = load(content[:at] + inserted + content[at + removed :]).vectors
    except InputError:
        return
    assert len(set(vectors.words)) == len(vectors.rows) > 0
    assert np.isfinite(vectors.rows).all()


TICKETS = pd.DataFrame(
    {
        "id": [101, 102, 103],
        "text": ["the printer is on fire", "my card has not arrived", "I cannot sign in today"],
        "priority": [1, 3, 2],
        "hours": [2.5, 0.5, 4.0],
    }
)


@pytest.mark.parametrize(
    "content",
    [
        TICKETS.to_csv(index=False),
        TICKETS.to_csv(),
        TICKETS.to_csv(index=False, header=False),
        TICKETS.drop(columns="id").to_csv(index=False, header=False, sep="\t"),
        TICKETS.assign(text=["打印机坏了", "卡还没到", "无法登录"]).to_csv(index=False),
        TICKETS.assign(Key=["A-1", "A-2", "A-3"]).to_csv(index=False),
        TICKETS.set_axis(["id", "comment", "q1", "q2"], axis=1).to_csv(index=False),
        TICKETS.set_axis(["key", "summary", "p1", "p2"], axis=1).to_csv(index=False, sep=";"),
        "key;summary;p1;p2\nA-1;Printer broken;1;2\nA-2;Card late;3;1\nA-3;No login;2;2\n",
        saved(TICKETS.to_parquet),
        saved(TICKETS.to_excel, index=False),
    ],
    ids=range(11),
)
def test_a_table_of_records_is_not_taken_for_vectors(content):
    with pytest.raises(InputError, match=r"table of records.*add it as text"):
        load(content)


def test_named_dimensions_and_embedded_sentences_are_vectors():
    assert_holds(load("word,valence,arousal,power\ncat,0.5,0.25,1\ndog,0.75,0.5,-1\n"))
    assert_holds(load("Wort,x,y,z\ncat,0.5,0.25,1\ndog,0.75,0.5,-1\n"))
    rows = np.random.default_rng(0).normal(size=(3, 32)).round(3)
    assert_holds(load(pd.DataFrame(rows, TICKETS.text).to_csv()), list(TICKETS.text), rows)


@pytest.mark.parametrize(("name", "how"), [("Total", "sum"), ("Average:", "mean")])
def test_a_row_that_sums_up_the_table_is_no_word(name, how):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(4, 5)))
    table.index = ["cat", "dog", "total", "mean"]
    table.loc[name] = table.agg(how).round(3)
    imported = load(table.to_csv())
    assert imported.vectors.words == ["cat", "dog", "total", "mean"]
    assert name in imported.notes[0]


@pytest.mark.parametrize(("language", "commonest"), [("en", "the"), ("fr", "de")])
def test_words_in_alphabetical_order_come_commonest_first(language, commonest):
    words = sorted(filter(str.isalpha, wordfreq.top_n_list(language, 1500)))
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(len(words), 4)), words)
    vectors = load(table.to_csv()).vectors
    assert (vectors.words[0], sorted(vectors.words)) == (commonest, words)
    assert np.allclose(vectors.rows, table.loc[vectors.words])


def test_sorted_names_that_are_no_words_keep_their_order():
    names = [f"node{n:04}" for n in range(1500)]
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(1500, 4)), names)
    assert load(table.to_csv()).vectors.words == names
