"""Masking hides personal numbers and mail addresses everywhere in a corpus."""

from collections import Counter

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from embeddings.core.text.cleaning import masking
from embeddings.core.text.cleaning.masking import mask
from embeddings.core.text.personal import first_certain
from tests.files import documents, table


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("to ann.o'neil+x@mail.example.co.uk.", "to [MailAddress]."),
        ("paid with 4111 1111 1111 1111, twice", "paid with [CardNumber], twice"),
        ("4111-1111-1111-1112 or 378282246310005", "[CardNumber] or [CardNumber]"),
        ("4111 1111 1111 1111 12/27 123", "[CardNumber]"),
        ("card ending in 4242 or **** **** 4242", "card ending in [CardNumber] or [CardNumber]"),
        ("on +44 20 7946 0958 or (202) 555-0143", "on [PhoneNumber] or [PhoneNumber]"),
        ("07700 900123, 01.23.45.67.89", "[PhoneNumber], [PhoneNumber]"),
        ("call 555-0143 on 2024-03-05", "call [PhoneNumber] on 2024-03-05"),
        ("2024-03-05 202-555-0143", "2024-03-05 [PhoneNumber]"),
        ("GB82 WEST 1234 5698 7654 32 and so on", "[AccountNumber] and so on"),
        ("to de89370400440532013000", "to [AccountNumber]"),
        ("account no. 123456", "account no. [AccountNumber]"),
        ("sort code 12-34-56", "sort code [AccountNumber]"),
        ("ref ACC31926819", "ref ACC[AccountNumber]"),
        ("4111111111111111,5500000000000004", "[CardNumber],[CardNumber]"),
        ("4111 1111 1111 1111,5500 0000 0000 0004", "[CardNumber],[CardNumber]"),
        ("4111111111111111.5500000000000004", "[CardNumber]"),
        ("4111  1111  1111  1111 or 4111\t1111\t1111\t1111", "[CardNumber] or [CardNumber]"),
        ("4111,1111,1111,1111 or 4111 1111\r\n1111 1111", "[CardNumber] or [CardNumber]"),
        ("(202)  555  0143 or 202\u202f555\u202f0143", "[PhoneNumber] or [PhoneNumber]"),
        ("10:30,202-555-0143", "10:30,[PhoneNumber]"),
        ("10:30,+44 20 7946 0958", "10:30,[PhoneNumber]"),
        ("10:30,07700 900123 and 7,07700900123", "10:30,[PhoneNumber] and 7,[PhoneNumber]"),
        ("line 1:4111111111111111", "line 1:[CardNumber]"),
        ("2024-03-05 09:14 202-555-0143", "2024-03-05 09:14 [PhoneNumber]"),
    ],
)  # fmt: skip
def test_what_is_masked(text, masked):
    assert mask(text, Counter()) == masked


@pytest.mark.parametrize(
    "text",
    [
        "from 1914-1918 and 1939–1945, or 1861 1862 1863",
        "on 05/03/2024 09:14, 2024-03-05T10:00:00 or 5.3.2024 - 7.3.2024",
        "$12345678, 1,234,567.89, 3.14159265 and 25 000 000",
        "my card 05/03/2024, error 50312, v10.2.13 at 192.168.10.12 @home",
        "the war ending in 1945",
        "3,14159265 or 120,000 150,000 at 09:14:33,123456",
        "1861  1862  1863, 1914 – 1918 and 2024-03-05\t2024-03-06",
        "2001 2002 2003 2002",
    ],
)
def test_dates_amounts_and_versions_are_not_masked(text):
    assert mask(text, Counter()) == text


@settings(max_examples=15, deadline=None, derandomize=True)
@given(st.integers(4060, 4110), st.sampled_from(["words", "letters", "whitespace"]))
def test_no_stored_part_has_a_number_wherever_the_text_is_cut(read, length, tokenizer):
    text = ("so it is " * 500)[:length] + " 4111 1111 1111 1111 " + "so it is " * 500
    corpus = read(text, mask=True, tokenizer=tokenizer)
    assert "11" not in (corpus.folder / "text.txt").read_text()
    assert corpus.normalizer.tokens("[CardNumber]")[0] in corpus.words


def test_metadata_and_the_preview_are_masked_but_ids_and_dates_stay(read):
    rows = (
        "id,date,from,account,text\n10000001,20240305,a@b.org,123456,Ring me on 202-555-0143 now\n"
    )
    corpus = read(("a.csv", rows), mask=True)
    assert documents(corpus) == ["ring me on phonenumber now"]
    assert corpus.files[0].preview == "Ring me on [PhoneNumber] now"
    cells = corpus.metadata_of([0])[0]
    assert [cells[name] for name in ("id", "from", "account")] == [
        "10000001",
        "[MailAddress]",
        "[AccountNumber]",
    ]
    assert "Masked 1 phone number." in corpus.files[0].notes


def test_the_receipt_suggests_masking_only_where_it_would_help(read):
    (warning,) = read(table("My card 4111 1111 1111 1111 failed")).files[0].warnings
    assert "card number" in warning
    assert "masking" in warning
    assert not read(table("Order 10000001 of 1914-1918 failed")).files[0].warnings


@pytest.mark.parametrize("as_table", [False, True])
def test_the_receipt_looks_to_the_end_of_a_long_file(read, as_table):
    lines = ["so it is " * 100] * 2500 + ["and then 5500 0000 0000 0004 12/27 failed"]
    text = ("a.csv", "\n".join(["text", *lines])) if as_table else "\n".join(lines)
    (warning,) = read(text).files[0].warnings
    assert "card number" in warning


def test_two_cards_in_one_cell_of_metadata_are_masked():
    assert mask("4111111111111111 5500000000000004", Counter(), "note") == "[CardNumber]"


def test_a_row_of_figures_is_not_taken_for_a_card_number():
    assert first_certain("March 67 66.4 61 72 41 37 26 88.0") is None


_PIECES = [
    "a",
    "word " * 9,
    "x" * 60,
    " ",
    ".",
    "@",
    "a@b.org",
    "4111 ",
    "**** ",
    "GB82 WEST ",
    "+",
]


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(_PIECES), max_size=14).map("".join))
def test_searching_near_digits_finds_what_searching_everywhere_does(text):
    everywhere = [match.span() for match in masking._CANDIDATE.finditer(text)]
    assert [match.span() for match in masking._candidates(text)] == everywhere


@settings(derandomize=True, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from([*_PIECES, "202-555-0143", "1914 "]), max_size=20).map("".join))
def test_the_quick_search_of_a_whole_text_finds_what_masking_does(text):
    kinds = [kind for _, _, kind, certain in masking.found(text) if certain]
    assert first_certain(text) == next(iter(kinds), None)


def test_a_remark_in_brackets_is_no_part_of_the_number_before_it():
    julian = "set to JD 2443144.5003725 (1 January 1977)"
    assert (first_certain(julian), mask(julian, Counter())) == (None, julian)
    assert mask("+44 (0)20 7946 0958 (9 to 5)", Counter()) == "[PhoneNumber] (9 to 5)"
