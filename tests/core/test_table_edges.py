"""A row that groups a table's columns, and totals at its foot."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from embeddings.core.text.readers.headers import grouped_header
from tests import files
from tests.core.test_tables import delimited
from tests.files import documents, metadata

HEADER = ["id", "text", "team", "minutes"]
ROWS = [
    ["1", "My card is lost", "cards", "12"],
    ["2", "The app fails at night", "app", "30"],
    ["3", "Where is my new card", "cards", "5"],
]
TEXTS = [row[1].lower() for row in ROWS]
CELLS = [{"id": id, "team": team, "minutes": minutes} for id, _, team, minutes in ROWS]
GROUPS = ["Ticket", "", "Handling", ""]
SAVED = {
    "csv": lambda rows: ("t.csv", delimited(rows)),
    "xlsx": lambda rows: ("t.xlsx", files.xlsx(May=[[cell or None for cell in r] for r in rows])),
}


@pytest.mark.parametrize("format", SAVED)
@pytest.mark.parametrize(
    "top",
    [
        [GROUPS, HEADER],
        [["Ticket", "Ticket", "Handling", "Handling"], HEADER],
        [["", "Asked", "Handling", ""], HEADER],
        [["id", "text", "Handling", ""], ["", "", "team", "minutes"]],
        [["Export of May"], [], GROUPS, HEADER],
        [["Support", "", "", "Costs"], GROUPS, HEADER],
    ],
    ids=["merged", "repeated", "late", "merged downward", "under a title", "two levels"],
)
def test_a_grouping_row_is_neither_header_nor_data(read, format, top):
    corpus = read(SAVED[format]([*top, *ROWS]))
    assert (documents(corpus), metadata(corpus)) == (TEXTS, CELLS)


def test_a_name_that_groups_share_gets_its_groups(read):
    top = [["Ticket", "", "Before", "", "After", ""], ["id", "text", *["stars", "wait"] * 2]]
    corpus = read(SAVED["csv"]([*top, *([*row[:2], "1", "2", "3", "4"] for row in ROWS), *top]))
    assert documents(corpus) == TEXTS
    assert list(metadata(corpus)[0].items())[1:] == [
        ("Before - stars", "1"),
        ("Before - wait", "2"),
        ("After - stars", "3"),
        ("After - wait", "4"),
    ]
    assert "Left out 1 row of groups above the header." in str(corpus.files[0])


@settings(derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from(["", "text", "id", "note"]), min_size=3, max_size=3),
    st.lists(
        st.tuples(
            st.sampled_from(["Thanks", "Bad review", "My card is lost", "NA", "question"]),
            st.sampled_from(["cards", "app", "", "note 3"]),
            st.sampled_from(["1", "2.5", "2024", "", "n/a", "-", "unknown"]),
        ).map(list),
        min_size=2,
    ),
)
def test_data_under_a_header_with_gaps_stays_data(header, rows):
    assert grouped_header([header, *rows]) is None


@pytest.mark.parametrize("format", SAVED)
@pytest.mark.parametrize(
    "foot",
    [
        [["", "Total", "", "47"]],
        [["Total", "3", "", "47"]],
        [[], ["", "GRAND TOTAL:", "", "1,047.50"]],
        [["", "Summe", "", "47"], ["", "Mittelwert", "", "15,7"]],
        [["", "Total: 3 tickets", "", ""]],
        [["", "Total", "", "47"], ["Source: our help desk", "", "", ""]],
    ],
    ids=["label as text", "count as text", "after a gap", "two rows", "count in the label", "note"],
)
def test_totals_are_left_out_and_reported(read, format, foot):
    corpus = read(SAVED[format]([HEADER, *ROWS, *foot]))
    assert (documents(corpus), metadata(corpus)) == (TEXTS, CELLS)
    rows = "2 rows" if "Summe" in foot[0] else "1 row"
    assert f"Left out {rows} of totals." in corpus.files[0].notes


@pytest.mark.parametrize("times", [1, 100])
def test_a_total_in_a_full_row_is_known_by_its_sum(read, times):
    rows = [["text", "minutes"], *[[row[1], row[3]] for row in ROWS] * times]
    assert documents(read(SAVED["csv"]([*rows, ["Total", f"{47 * times:,}"]]))) == TEXTS * times


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        ([HEADER, *ROWS, ["4", "Total", "app", "47"]], "total"),
        ([HEADER, *ROWS, ["", "Total mess", "", "47"]], "total mess"),
        ([HEADER, *ROWS, ["4", "Average", "", "3"]], "average"),
        (
            [["text", "stars"], ["Bad food", "1"], ["Too slow", "1"], ["Average", "3"]],
            "average",
        ),
        ([["text", "count"], ["tea", "3"], ["toast", "9"], ["total", "7"]], "total"),
        ([["text"], ["My card is lost"], ["Total 4"]], "total 4"),
    ],
)
def test_a_last_row_that_only_resembles_totals_is_read(read, rows, last):
    assert documents(read(SAVED["csv"](rows)))[-1] == last


def test_both_guesses_can_be_turned_off(read):
    options = {"header": "single", "drop_furniture": False}
    rows = [GROUPS, HEADER, *ROWS, ["", "Total", "", "47"]]
    assert documents(read(SAVED["csv"](rows), **options)) == ["text", *TEXTS, "total"]
