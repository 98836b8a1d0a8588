"""The grammar of sums, word lists and pairs."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from embeddings.blocks import Figure
from embeddings.blocks.kinds import leaves
from embeddings.core.errors import InputError
from embeddings.core.text.tokenizers import Normalizer
from embeddings.core.vectors import Vectors
from embeddings.core.words import sums, wordlists
from tests.asking import answered, ask

WORDS = [
    "king", "man", "woman", "queen", "to", "morrow", "night", "2", "1990", "she", "he", "her",
    "his", "c++", "well-known", "new_york", "(man", "woman)", "-man", "today",
]  # fmt: skip
ROWS = np.random.default_rng(0).normal(size=(len(WORDS), 8)).astype(np.float32)
VECTORS = Vectors(WORDS, ROWS, normalizer=Normalizer("words", True, "en", "to-day = today"))
UNITS = dict(zip(WORDS, ROWS / np.linalg.norm(ROWS, axis=1, keepdims=True), strict=True))


@pytest.mark.parametrize(
    ("text", "terms"),
    [
        ("king - (man - woman)", {"king": 1, "man": -1, "woman": 1}),
        ("king-(man-woman)", {"king": 1, "man": -1, "woman": 1}),
        ("king-man+woman", {"king": 1, "man": -1, "woman": 1}),
        ("king -man", {"king": 1, "man": -1}),
        ("2*king - man", {"king": 2, "man": -1}),
        ("0,5 × king − 1/4*man", {"king": 0.5, "man": -0.25}),
        ("-2(king - [man + woman]/4)", {"king": -2, "man": 0.5, "woman": 0.5}),
        ("1990 - 2", {"1990": 1, "2": -1}),
        ("Well-known + night", {"Well-known": 1, "night": 1}),
        ("king-well-known+c++", {"king": 1, "well-known": -1, "c++": 1}),
        ("to-day + night", {"to-day": 1, "night": 1}),
        ("New York - “to-morrow”", {"new_york": 1, "to-morrow": -1}),
    ],
)
def test_what_a_sum_means(text, terms):
    assert sums.parse(VECTORS, text) == [(weight, word) for word, weight in terms.items()]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("to-morrow + night", "“to-morrow” is not one word.*write to - morrow"),
        ("king - (man", "never closes"),
        ("king - queen)", "never opened"),
        ("king * man", "only by a number"),
        ("2 king - man", r"Write 2\*king"),
        ("king / 0", "A weight should be"),
        ("1000*(1000*king)", "A weight should be"),
        ("~king", "cannot use “~”"),
        ("man : woman :: king", "cannot use “:”"),
        ("king + ()", "missing before “\\)”"),
        ("king = man + woman", "Only one word can follow"),
    ],
)
def test_anything_else_gets_a_message(text, message):
    with pytest.raises(InputError, match=message):
        ask(VECTORS, "analogies", sum=text)


EXPRESSIONS = st.recursive(
    st.sampled_from(["king", "queen", "night", "she"]),
    lambda inner: st.one_of(
        st.builds("{}{}{}".format, inner, st.sampled_from([" + ", " - "]), inner),
        st.builds("({})".format, inner),
        st.builds("-({})".format, inner),
        st.builds("{}*({})".format, st.sampled_from([2, 0.5]), inner),
        st.builds("({})/2".format, inner),
    ),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(EXPRESSIONS, st.booleans())
def test_a_sum_is_what_python_makes_of_it(text, spaced):
    terms = sums.parse(VECTORS, text if spaced else text.replace(" ", ""))
    total = sum(weight * UNITS[word] for weight, word in terms)
    np.testing.assert_allclose(total, eval(text, dict(UNITS)), atol=1e-5)


@settings(derandomize=True, deadline=None, max_examples=400)
@given(st.lists(st.sampled_from([*'+-*/()= ".,0', "king", "man", "2", "c++"]), max_size=12))
def test_any_text_gives_an_answer_or_a_message(parts):
    try:
        found = ask(VECTORS, "analogies", sum="".join(parts))
    except InputError:
        return
    assert found["terms"] or found["missing"] or not "".join(parts).strip()


def test_a_hyphen_that_may_not_have_been_a_minus_sign_is_pointed_out():
    sums_typed = ["night-man + king", "night-man+king", "well-known + king"]
    found = [ask(VECTORS, "analogies", sum=text)["split_hyphens"] for text in sums_typed]
    assert found == [["night-man"], [], []]


def test_weights_and_the_expected_word_reach_the_answer():
    found = ask(VECTORS, "analogies", sum="2*king - man = Queen", top=1)
    total = 2 * UNITS["king"] - UNITS["man"]
    cosines = {word: unit @ total for word, unit in UNITS.items() if word not in ("king", "man")}
    ranked = sorted(cosines, key=lambda word: -cosines[word])
    assert found["3cosadd"][0]["word"] == ranked[0]
    assert found["rules"][0]["expected_rank"] == ranked.index("queen") + 1
    with pytest.raises(InputError, match="leave out “= queen”"):
        ask(VECTORS, "projection", method="axes", x="king = queen", y="man")
    with pytest.raises(InputError, match="not both"):
        ask(VECTORS, "analogies", sum="king", a="man")


def test_an_expected_word_that_lost_is_not_drawn_as_the_answer():
    ranked = [row["word"] for row in ask(VECTORS, "analogies", sum="king - man + woman")["3cosadd"]]
    blocks = answered(VECTORS, "analogies", sum="king - man + woman", expected=ranked[-1])[1]
    (traces,) = (block.plot["data"] for block in leaves(blocks) if isinstance(block, Figure))
    drawn = {trace.get("name"): trace.get("customdata") for trace in traces}
    assert (drawn["Answer"], drawn["Expected"]) == (ranked[:1], ranked[-1:])


@pytest.mark.parametrize(
    "text",
    [
        "kin: a, b; rank: c",
        "kin: a b; rank: c",
        "kin: a, b, rank: c",
        "kin: a b rank: c",
        "kin:a,b;rank:c;",
        "kin:\na\tb\trank: c",
    ],
)
def test_several_categories_on_a_line(text):
    assert wordlists.parse(text) == [("kin", "a"), ("kin", "b"), ("rank", "c")]


def test_words_before_a_category_do_not_become_its_name():
    assert wordlists.parse("a b; high rank: c") == [("", "a"), ("", "b"), ("high rank", "c")]


@pytest.mark.parametrize(
    "text",
    [
        "she, he\nher his", "she-he\nher - his", "she-he, her-his", "she-he her-his",
        "she, he; her, his",
        "she he; her his", "she/he\nher: his", "she -> he\nher\this\n\n", "she;he\nher;his",
    ],
)  # fmt: skip
def test_pairs_as_people_type_them(text):
    assert wordlists.parse_pairs(VECTORS, text, "pairs") == [("she", "he"), ("her", "his")]


def test_a_word_with_a_hyphen_or_a_space_is_one_half_of_a_pair():
    text = "well-known, to-morrow\nNew York, Los Angeles"
    assert wordlists.parse_pairs(VECTORS, text, "pairs") == [
        ("well-known", "to-morrow"),
        ("New York", "Los Angeles"),
    ]
    with pytest.raises(InputError, match="“she, he, it” is not a pair"):
        wordlists.parse_pairs(VECTORS, "she, he, it", "pairs")
