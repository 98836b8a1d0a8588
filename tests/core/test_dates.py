"""Dates and numbers as people write them, and the types of columns."""

from datetime import date

import numpy as np
import pytest
from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from embeddings.core.text.metadata import (
    conditions,
    date_styles,
    dates,
    describing,
    file_names,
    numbers,
)
from embeddings.core.text.metadata.cuts import CutParams
from tests.files import csv_of

DAY, MARCH = ("1861-03-05",) * 2, ("1861-03-01", "1861-03-31")
YEAR = ("1861-01-01", "1861-12-31")
SPELLINGS = {
    DAY: [
        *["1861-03-05", "1861/3/5", "1861.03.05", "18610305", "1861年3月5日", "1861-03-05 14:30"],
        *["1861-03-05T23:59:59.5-08:00", "5 March 1861", "March 5, 1861", "5th of March, 1861"],
        *["Tuesday, March 5th 1861", "05-MAR-1861", "5Mar1861", "1861 March 5", "Mar. 5, 1861"],
        *["Tue, 5 Mar 1861 09:00:00 +0000 (GMT)", "Tue Mar 05 20:19:24 +0000 1861", "5. März 1861"],
        *["5 mars 1861", "5 de marzo de 1861", "5 марта 1861 г.", "March 5, 1861 at 9:05 PM EST"],
        *["mar. 5 mars 1861", "[5 March 1861]", " 5\u00a0March  1861 "],
        *["18610305.0", "18610305143000", "1861/03/05/", "1861/03/05/evening", "1861 Mar 5"],
        *["March 5, 1861 Tuesday", "March 5, 1861 Tuesday 10:15 AM GMT", "Dienstag 5. März 1861"],
        *["March 5, 1861, Tuesday, Late Edition", "5 maart 1861", "5 March 1861 (postmark)"],
    ],
    MARCH: ["1861-03", "March 1861", "3/1861", "Mar-1861", "1861-03-00", "1861/03//", "00.03.1861"],
    YEAR: [
        *[
            "1861",
            "1861.0",
            "c. 1861",
            "1861?",
            "[1861]",
            "[ca. 1861]",
            "[1861?]",
            "c1861",
            "©1861",
        ],
        *["1861-00-00", "00/00/1861", "18610000", "1861-XX-XX", "1861///", "1861///Spring"],
        *["1861 (reprint)", "1861 (2nd ed.)", "1861, printed", "1861 Winter", "Summer 1861"],
        *["1861 Fall-Winter", "AD 1861"],
    ],
    ("1861-03-01", "1861-04-30"): ["1861 Mar-Apr", "Mar.-Apr. 1861", "March/April 1861"],
    ("1861-12-01", "1862-01-31"): ["1861 Dec-1862 Jan", "1861 Dec-Jan", "Dec.–Jan. 1862"],
    ("1861-03-05", "1861-03-11"): [
        *["1861 Mar 5-11", "5–11 March 1861", "March 5-11, 1861", "1861-03-05/1861-03-11"]
    ],
    ("1899-01-01", "1900-12-31"): ["1899/00", "1899/1900", "1899 or 1900"],
    ("-0044-01-01", "-0044-12-31"): ["44 BCE", "44 B.C.", "c. 44 BC", "44 v. Chr.", "44 av. J.-C."],
    ("-0044-03-15",) * 2: ["15 March 44 BC", "March 15, 44 BCE", "-0044-03-15"],
    ("-0431-01-01", "-0404-12-31"): ["431–404 BC", "431 BCE-404 BCE"],
    ("-0027-01-01", "0014-12-31"): ["27 BC – AD 14"],
    ("0079-01-01", "0079-12-31"): ["79 CE", "AD 79", "79 n. Chr."],
    ("1860-01-01", "1869-12-31"): ["1860s", "1860-1869", "1860–69", "[186-?]", "186u"],
    ("1861-04-01", "1861-06-30"): ["1861-Q2", "Q2 1861"],
}


def days(period):
    return period and tuple(map(str, period))


@pytest.mark.parametrize("expected", SPELLINGS)
def test_spellings_of_a_date(expected):
    read = {text: days(dates.read(text)) for text in SPELLINGS[expected]}
    assert read == dict.fromkeys(read, expected)


def test_every_month_in_every_language():
    for language in dates._LANGUAGES.split():
        for day in (date(1861, month, 15) for month in range(1, 13)):
            for form in ("full", "d MMM y"):
                assert (
                    days(dates.read(text := format_date(day, form, language))) == (str(day),) * 2
                ), text


def test_what_is_not_wholly_a_date_is_not_read():
    texts = ["May", "12", "March 12", "1861-02-30", "13/13/1861", "1.2.10", "Room 5 1861", "44927"]
    assert [
        text
        for text in [*texts, "", "0000-00-00", "0001-01-01", "9999-12-31", "0 BC"]
        if dates.read(text)
    ] == []


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.dates(date(1400, 1, 1), date(2099, 12, 31)))
def test_dates_that_strftime_wrote_are_read_back(day):
    forms = {"%d/%m/%Y": "day-first", "%m-%d-%Y %H:%M": "month-first", "%d.%m.%Y": "day-first"}
    forms |= dict.fromkeys(["%Y-%m-%d", "%Y%m%d", "%A, %d %B %Y", "%b %d, %Y", "%c"])
    for form, order in forms.items():
        assert days(dates.read(day.strftime(form), dates.Style(order))) == (str(day),) * 2, form


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.integers(-3000, 2999).filter(bool), st.integers(0, 12), st.integers(0, 28))
def test_what_firth_writes_of_a_date_is_read_back(year, month, day):
    period = dates.Period.of(year, month, day)
    for text in (dates.in_words(period), dates.as_typed(period)):
        assert dates.read(text, dates.Style(ancient=True)) == period, text


PIECES = [*"0123-/.,: T+qse²٣年([?", "1861", "2562", "9999", "00", "31", "mar", " BC", "winter"]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES), max_size=7).map("".join), st.booleans())
def test_no_text_raises(text, flag):
    style = dates.Style(None, flag, 1800, flag, flag, flag, expected=True, among_words=True)
    if period := dates.read(text, style):
        assert np.datetime64(str(period.first)) <= np.datetime64(str(period.last))
    date_styles.survey("date", {dates.bare(text): text})
    assert numbers.read(text) is None or isinstance(numbers.read(text), float)


def column(read, name, cells, **options):
    rows = [{"text": "some words to read", name: cell} for cell in cells]
    return read(("t.csv", csv_of(rows)), text_column="text", header="yes", **options).metadata[name]


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("x", ["03/05/1861", "25/12/1862"], ["1861-05-03", "1862-12-25"]),
        ("x", ["03/05/1861", "12/25/1862"], ["1861-03-05", "1862-12-25"]),
        ("x", ["1861", "5 March 1862", "1863-07"], ["1861-01-01", "1862-03-05", "1863-07-01"]),
        ("x", ["1861", "#VALUE!", "n/a"], ["1861-01-01", "NaT", "NaT"]),
        ("Date", ["44927", "45000.5"], ["2023-01-01", "2023-03-15"]),
        ("created_at", ["1672531200", "1672531200000"], ["2023-01-01", "2023-01-01"]),
        ("date", ["25/12/99", "01/02/03"], ["1999-12-25", "2003-02-01"]),
        ("year", ["800", "1066"], ["0800-01-01", "1066-01-01"]),
        ("x", ["2004/05", "2005/06"], ["2004-01-01", "2005-01-01"]),
        ("x", ["2011-12", "2012-13"], ["2011-01-01", "2012-01-01"]),
        ("x", ["1904-06", "1914-18"], ["1904-01-01", "1914-01-01"]),
        ("x", ["1850-51", "1853/4"], ["1850-01-01", "1853-01-01"]),
        ("x", ["1850-99-99", "1851-03-99"], ["1850-01-01", "1851-03-01"]),
        ("year", ["1990", "-99", "-88", "-7"], ["1990-01-01", *["NaT"] * 3]),
        ("x", ["2004-05", "2004-06"], ["2004-05-01", "2004-06-01"]),
        ("x", ["2004/05", "2005/06", "2006/01"], ["2004-05-01", "2005-06-01", "2006-01-01"]),
        ("x", ["23.11.1861", "14.02.63"], ["1861-11-23", "1863-02-14"]),
        ("x", ["30 Dec 1899", "2 Jan 00"], ["1899-12-30", "1900-01-02"]),
        ("x", ["25/12/2020", "25/12/63"], ["2020-12-25", "1963-12-25"]),
        (
            "year",
            ["1894", "0", "9999", "-1", "999", "1902"],
            ["1894-01-01", *["NaT"] * 4, "1902-01-01"],
        ),
        ("x", ["1894", "0", "1902"], ["1894-01-01", "NaT", "1902-01-01"]),
        ("date", ["1894-01-02", *["0000-00-00"] * 3], ["1894-01-02", *["NaT"] * 3]),
        ("year", ["2540", "2562"], ["1997-01-01", "2019-01-01"]),
        (
            "x",
            ["29/02/2563", "5 มี.ค. 2562", "14/03/62"],
            ["2020-02-29", "2019-03-05", "2019-03-14"],
        ),
        ("year", ["-431", "-44", "0", "79"], ["-431-01-01", "-044-01-01", "NaT", "0079-01-01"]),
        ("date", ["44 BC", "79"], ["-044-01-01", "0079-01-01"]),
        ("ts", ["1455181213041", "1.52085E+12"], ["2016-02-11", "2018-03-12"]),
        ("unixReviewTime", ["1234342813", "-1000000000"], ["2009-02-11", "1938-04-24"]),
        ("date", ["1551744000000000000", "1551744000000000"], ["2019-03-05"] * 2),
        (
            "x",
            [str(1551744000 + n * 86400) for n in range(5)],
            [f"2019-03-0{n}" for n in range(5, 10)],
        ),
        ("date", ["printed in 1859", "1860", "after 1861"], ["1859-01-01", "1860-01-01", "NaT"]),
    ],
)
def test_columns_of_dates(read, name, cells, expected):
    found = column(read, name, cells)
    assert (found.kind, list(map(str, found.values))) == ("date", expected)
    assert not found.doubtful_date


@pytest.mark.parametrize(
    ("name", "cells", "expected"),
    [
        ("x", ["1,234.5", "-2", "$3", "4%"], [1234.5, -2, 3, 4]),
        ("x", ["1.234,5", "0,5", "1,250"], [1234.5, 0.5, 1.25]),
        ("x", ["１．５", "1\u202f200"], [1.5, 1200]),
        ("ticket id", ["1861", "1862"], [1861, 1862]),
        ("x", ["1861", "950"], [1861, 950]),
        ("x", [str(1500000000 + n) for n in range(5)], [1500000000 + n for n in range(5)]),
        ("x", ["2540", "2562"], [2540, 2562]),
        ("years", ["-3", "12"], [-3, 12]),
        ("response time", ["4000", "52000"], [4000, 52000]),
    ],
)
def test_columns_of_numbers(read, name, cells, expected):
    found = column(read, name, cells)
    assert (found.kind, found.values.tolist()) == ("number", expected)


def test_categories_and_a_chosen_type(read):
    for cells in (["May", "June"], ["01234", "02139"], ["1.2.10", "2.0.11"], ["Whig", "1861"]):
        assert column(read, "x", cells).kind == "category"
    assert column(read, "x", ["1861", "1862"], column_types="X = category").kind == "category"


@pytest.mark.parametrize("others", [[], ["25/12/1862", "12/25/1862"]])
def test_an_order_that_the_column_does_not_settle_is_not_guessed(read, others):
    found = column(read, "date", ["03/05/1861", *others])
    assert (found.doubtful_date, str(found.days[0])) == ("03/05/1861", "1861-01-01")
    assert "day-first, or month-first" in describing.remarks(found)[0]
    chosen = column(read, "date", ["03/05/1861", *others], column_types="date = Day first")
    assert (chosen.doubtful_date, str(chosen.days[0])) == ("", "1861-05-03")


@pytest.mark.parametrize(
    ("name", "cells", "cause", "kind", "expected"),
    [
        ("x", ["2004/05"], "a month or a span of years", "months", "2004-05-01"),
        ("x", ["14.02.63"], "no date gives its century", "from-1800", "1863-02-14"),
        ("x", ["01.02.63"], "its day or its month first", "day first + from 1800", "1863-02-01"),
        ("year", ["2562"], "Buddhist era", "gregorian", "2562-01-01"),
        ("x", ["1.234", "12", "5.600"], "decimals or for thousands", "decimal-comma", "1234.0"),
        ("x", ["1,234", "5,600"], "decimals or for thousands", "decimal-comma", "1.234"),
    ],
)
def test_an_ambiguous_column_names_the_cause(read, name, cells, cause, kind, expected):
    assert cause in describing.remarks(column(read, name, cells))[0]
    chosen = column(read, name, cells, column_types=f"{name} = {kind}")
    assert (describing.remarks(chosen), str(chosen.values[0])) == ([], expected)


def test_one_plain_number_settles_the_mark(read):
    for cells in (["1.234", "0.250"], ["1.234", "2.5"], ["1.234", "1.234.567"], ["97", "1,280"]):
        assert not describing.remarks(column(read, "x", cells))


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("ISSN", ["1471-2032", "1573-1898"]),
        ("x", ["1471-2032", "1573-1898", "1932-2143"]),
        ("pages", ["1471-1482", "1901-1910"]),
        ("x", ["1346890123456789013", "1346890123456789017"]),
    ],
)
def test_codes_stay_as_they_were_written(read, name, cells):
    found = column(read, name, cells)
    assert (found.kind, list(found.labels)) == ("category", cells)


def table_of(cells, name="date"):
    return "t.csv", csv_of(
        [{"text": f"some words in row r{n}", name: c} for n, c in enumerate(cells)]
    )


ANCIENT = ["431 BCE", "15 March 44 BC", "1 BC", "1 CE", "79", "212 CE"]
VAGUE = ["1861", "1861-01-20", "1861-03", "1861-03-05", "1861-06-01", ""]


@pytest.mark.parametrize(
    ("cells", "params", "expected"),
    [
        (
            ANCIENT,
            {"period": "century"},
            {"431–401 BCE": [0], "100–1 BCE": [1, 2], "1–99 CE": [3, 4], "200–212 CE": [5]},
        ),
        (ANCIENT[2:4], {"period": "year"}, {"1 BCE": [0], "1 CE": [1]}),
        (ANCIENT, {"period": "1 CE"}, {"431–1 BCE": [0, 1, 2], "1–212 CE": [3, 4, 5]}),
        (ANCIENT, {"parts": 2}, {"431–1 BCE": [0, 1, 2], "1–212 CE": [3, 4, 5]}),
        (["15 March 44 BC", "May 44 BC"], {"period": "quarter"}, {"-044 Q1": [0], "-044 Q2": [1]}),
        (
            VAGUE,
            {"period": "month"},
            {"1861-01": [1], "1861-03": [2, 3], "1861-06": [4], "no month": [0, 5]},
        ),
        (
            VAGUE,
            {"period": "day"},
            {"1861-01-20": [1], "1861-03-05": [3], "1861-06-01": [4], "no day": [0, 2, 5]},
        ),
        (
            VAGUE,
            {"period": "1861-04-01"},
            {"before 1861-04-01": [1, 2, 3], "from 1861-04-01": [4], "no date": [0, 5]},
        ),
        (VAGUE, {}, {"1861": [0, 1, 2, 3, 4], "no date": [5]}),
        (["2004/05", "2005/06"], {}, {"2004": [0], "2005": [1]}),
        (["23.11.1861", "14.02.63"], {"period": "year"}, {"1861": [0], "1863": [1]}),
        (["2540", "2562"], {"period": "decade"}, {"1990s": [0], "2010s": [1]}),
    ],
)
def test_a_part_has_the_rows_and_the_dates_that_it_had_in_the_whole(read, cells, params, expected):
    whole = read(table_of(cells))
    cut = whole.cut(CutParams.parse(params))
    assert {cut.name_of(part): part.documents.tolist() for part in cut.filled} == expected
    for part in cut.filled:
        own = read(table_of(cells), where=cut.where(part))
        assert {f"r{n}" for n in part.documents} == {w for w in own.words if w[1:].isdecimal()}
        if "date" in own.metadata:
            assert str(own.metadata["date"].days) == str(
                whole.metadata["date"].days[part.documents]
            )


@settings(derandomize=True, deadline=None, max_examples=15)
@given(
    st.lists(st.sampled_from([*VAGUE, "1860", "1861-02", "1862-05-05"]), min_size=6, unique=True)
)
def test_equal_parts_of_vague_dates_are_what_their_conditions_select(read, cells):
    corpus = read(table_of(cells))
    cut = corpus.cut(CutParams(parts=3))
    for part in cut.parts:
        selected = conditions.select(cut.where(part), corpus.metadata)
        assert np.flatnonzero(selected).tolist() == part.documents.tolist()


def test_rows_without_a_date_are_counted(read):
    found = column(read, "date", ["1861", "1862", "", "spring"])
    assert describing.remarks(found) == ["“date” has no date for 2 of 4 rows, such as “spring”."]
    found = column(read, "price", ["1", "2", "3", "4", "about 5"])
    assert "has no number for 1 of 5 rows, such as “about 5”" in describing.remarks(found)[0]


def test_columns_from_the_names_of_files():
    names = ["/home/2024/a/whig/1841-Harrison.txt", "/home/2024/b/1860/x.txt", "/home/2024/b/y.txt"]
    assert list(file_names.cells_in(names).values()) == [
        {"year": "1841", "folder 1": "a", "folder 2": "whig"},
        {"year": "1860", "folder 1": "b", "folder 2": "1860"},
        {"folder 1": "b"},
    ]
    dated = ["times_1861_03_05.txt", "n18620406p2.txt", "5 March 1863.txt", "1864/07/08/a.txt"]
    read = [dates.read(cells["date"]).first for cells in file_names.cells_in(dated).values()]
    assert list(map(str, read)) == ["1861-03-05", "1862-04-06", "1863-03-05", "1864-07-08"]
    numbered = file_names.cells_in([f"{n:04}.txt" for n in range(1000, 2100)])
    assert not any(numbered.values())
