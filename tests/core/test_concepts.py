"""A concept's definition, its axis, and its check against ratings."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.linear_model import LinearRegression, RidgeCV

import firth
from embeddings.accounts.visibility import VisibleSubject
from embeddings.analyses.debias import DebiasParams, Plan
from embeddings.blocks import Note, plain
from embeddings.blocks.kinds import leaves
from embeddings.core.concepts import ratings
from embeddings.core.concepts.definition import PRESETS, Concept
from embeddings.core.concepts.documents import Scoring
from embeddings.core.documents.texts import Texts
from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics import means
from embeddings.core.vectors import Vectors
from tests.asking import answered, ask

# The first coordinate is how good a word is. People also mind the second, which the seeds do not.
ROWS = np.random.default_rng(0).normal(size=(600, 20)).astype(np.float32)
ROWS[:8, :2] = [[6, 0]] * 4 + [[-6, 0]] * 4
WORDS = ["good", "fine", "nice", "nicer", "bad", "poor", "vile", "foul"]
WORDS += [f"w{'abcdefghijklmnopqrstuvwxyz'[n // 26]}{chr(97 + n % 26)}" for n in range(592)]
VECTORS, UNITS = Vectors(WORDS, ROWS), unit(ROWS)
PEOPLE = UNITS[:, 0] + UNITS[:, 1]
POLES = {"high": "good, fine, nice", "low": "bad, poor, vile"}
AXIS = unit(UNITS[:3].mean(axis=0) - UNITS[4:7].mean(axis=0))


def notes(name, **params):
    blocks = leaves(answered(VECTORS, name, **params)[1])
    return " ".join(plain(block.text) for block in blocks if isinstance(block, Note))


def cosines(**params):
    found = ask(VECTORS, "direction", words=" ".join(WORDS[300:]), **params)["words"]
    by_word = {row["word"]: row["cosine"] for row in found}
    return np.array([by_word[word] for word in WORDS[300:]])


def rated(values, first=8):
    return "\n".join(
        f"{word} {value:.4f}" for word, value in zip(WORDS[first:], values, strict=False)
    )


def test_the_axis_runs_between_the_means_of_the_poles():
    np.testing.assert_allclose(cosines(**POLES), UNITS[300:] @ AXIS, atol=1e-4)
    alone = unit(UNITS[:2].mean(axis=0) - UNITS.mean(axis=0))
    np.testing.assert_allclose(cosines(high="good fine"), UNITS[300:] @ alone, atol=1e-4)
    np.testing.assert_allclose(cosines(low="good fine"), -UNITS[300:] @ alone, atol=1e-4)


def test_a_pattern_is_one_seed():
    assert ask(VECTORS, "direction", high="nic*, good", low="bad")["concept"]["high"] == [
        "nic*",
        "good",
    ]


def test_every_analysis_takes_the_same_axis():
    text, some = Concept(**POLES).text, WORDS[300:304]
    expected = UNITS[300:304] @ AXIS
    mapped = ask(VECTORS, "projection", method="axes", x=text, y="good")
    np.testing.assert_allclose(
        [point["x"] for point in mapped["points"][300:304]], expected, atol=1e-3
    )
    targets = {"preset": "own", "x": " ".join(some[:2]), "y": " ".join(some[2:])}
    leans = [
        row["association"] for row in ask(VECTORS, "bias", axis=text, **targets)["associations"]
    ]
    np.testing.assert_allclose(unit(np.array(leans)), unit(expected), atol=1e-4)
    after = Plan.of(VECTORS, DebiasParams(axis=text)).apply(VECTORS)
    np.testing.assert_allclose(after.rows[8:] @ AXIS, 0, atol=1e-5)
    assert (after.rows[:3] @ AXIS > 0.5).all()


def test_a_seed_in_the_wrong_pole_is_named():
    question = {"high": "good, fine, nice, foul", "low": "bad, poor, vile"}
    seeds = {row["seed"]: row for row in ask(VECTORS, "direction", **question)["seeds"]}
    assert [seed for seed, row in seeds.items() if row["lean"] <= 0] == ["foul"]
    whole = unit(UNITS[[0, 1, 2, 7]].mean(axis=0) - UNITS[4:7].mean(axis=0))
    assert seeds["foul"]["turn"] == pytest.approx(np.degrees(np.arccos(whole @ AXIS)), abs=0.01)
    assert "“foul” disagrees with the other seeds" in notes("direction", **question)
    assert "Each seed agrees" in notes("direction", **POLES)


def test_random_seeds_are_said_to_share_no_axis():
    rng = np.random.default_rng(0)
    draws = (rng.choice(WORDS[8:], (2, 7), replace=False) for _ in range(10))
    said = [notes("direction", high=" ".join(high), low=" ".join(low)) for high, low in draws]
    assert sum("do not share one axis" in each for each in said) >= 8


def test_suggestions_are_of_their_pole_and_can_be_rejected():
    def first(**more):
        found = ask(VECTORS, "direction", **POLES, **more)["suggestions"]
        return {row["pole"]: row["word"] for row in reversed(found)}

    assert first() == {"high": "nicer", "low": "foul"}
    assert first(rejected="nicer")["high"] != "nicer"


def test_an_interval_is_as_wide_as_the_seeds_standard_error_says():
    order = np.argsort(-UNITS[:, 0])
    ends, word = (order[:40], order[-40:]), order[300]
    high, low = (" ".join(WORDS[n] for n in end) for end in ends)
    (row,) = ask(VECTORS, "direction", high=high, low=low, words=WORDS[word])["words"]
    length = np.linalg.norm(UNITS[ends[0]].mean(axis=0) - UNITS[ends[1]].mean(axis=0))
    error = np.sqrt(sum((UNITS[end] @ UNITS[word]).var() / 40 for end in ends)) / length
    assert row["high"] - row["low"] == pytest.approx(2 * 1.96 * error, rel=0.2)
    assert ask(VECTORS, "direction", pairs="good bad")["words"][0]["low"] is None


def test_angles_are_with_the_askers_other_concepts():
    others = "name: Reversed; high: bad, poor, vile; low: good, fine, nice", "high: absent"
    angle, preset = ask(Subject(VECTORS, concepts=others), "direction", **POLES)["angles"]
    assert angle == {"concept": "Reversed (bad–good)", "degrees": pytest.approx(180, abs=0.1)}
    assert preset["concept"] == "Valence (good–bad)"


def test_ratings_improve_the_axis_as_much_as_is_reported():
    given = rated(PEOPLE[8:208] + np.random.default_rng(1).normal(0, 0.1, 200))
    check = ask(VECTORS, "direction", **POLES, ratings=given)["check"]
    before, after = (
        np.corrcoef(cosines(**POLES, ratings=r), PEOPLE[300:])[0, 1] for r in ("", given)
    )
    assert check["is_improved"]
    assert after > 0.97 > 0.75 > before
    assert [
        each["low"] < r for each, r in zip(check["agreements"], (before, after), strict=True)
    ] == [True] * 2
    assert "The ratings have improved it" in notes("direction", **POLES, ratings=given)


def test_ratings_that_mean_nothing_seldom_agree_or_change_the_axis():
    rng = np.random.default_rng(1)
    draws = [
        ratings.checked(UNITS[8:68], AXIS, rng.normal(size=60), np.arange(60)) for _ in range(30)
    ]
    assert sum(each.check.is_improved for each in draws) <= 2
    assert np.mean([each.check.agreements[1].pearson for each in draws]) < 0.05


@pytest.mark.parametrize(
    ("values", "said"),
    [
        ([], "This axis is unchecked"),
        ([1, 2, 3], "needs 10 ratings that vary, and it has 3 rated words"),
        (UNITS[8:28, 0], "This axis agrees with your 20 rated words"),
        (-UNITS[8:28, 0], "runs against your 20 rated words"),
        (-UNITS[8:108, 0], "They run against the seeds"),
        (np.arange(20) % 2, "There is no evidence that this axis agrees"),
    ],
)
def test_the_answer_says_how_it_stands_with_people(values, said):
    assert said in notes("direction", **POLES, ratings=rated(values))


def test_the_fit_is_scikit_learns_ridge_on_what_the_axis_leaves():
    rows, wanted = UNITS[8:108], PEOPLE[8:108] + np.random.default_rng(2).normal(0, 0.3, 100)
    first = LinearRegression().fit((rows @ AXIS)[:, None], wanted)
    rest = RidgeCV(np.logspace(-1, 3, 9)).fit(rows, wanted - first.predict((rows @ AXIS)[:, None]))
    fit = ratings.Fit.of(rows, AXIS, wanted)
    expected = first.predict((UNITS @ AXIS)[:, None]) + rest.predict(UNITS)
    np.testing.assert_allclose(fit.offset + UNITS @ fit.weights(AXIS), expected, atol=1e-4)


def test_an_agreement_is_pearsons_and_its_interval_counts_units():
    x, y = UNITS[8:208, 0], PEOPLE[8:208]
    ours, theirs = ratings.agreement("seeds", x, y, np.arange(200)), stats.pearsonr(x, y)
    assert ours.pearson == pytest.approx(theirs.statistic, abs=1e-5)
    assert (ours.low, ours.high) == pytest.approx(theirs.confidence_interval(), abs=0.03)
    copied = ratings.agreement(
        "seeds", np.repeat(x, 9), np.repeat(y, 9), np.repeat(np.arange(200), 9)
    )
    assert (copied.low, copied.high) == pytest.approx((ours.low, ours.high), abs=1e-4)


def test_means_are_compared_as_scipy_does():
    samples = [
        np.random.default_rng(size).normal(mean, scale, size)
        for mean, scale, size in ((0, 1, 9), (1, 3, 30), (1, 1, 15))
    ]
    found = [means.Mean.of(each, np.arange(len(each))) for each in samples]
    assert means.p_value(found) == pytest.approx(stats.f_oneway(*samples, equal_var=False).pvalue)
    assert found[0].interval == pytest.approx(
        stats.ttest_1samp(samples[0], 0).confidence_interval()
    )
    copied = means.Mean.of(np.repeat(samples[0], 5), np.repeat(np.arange(9), 5))
    assert copied.interval == pytest.approx(found[0].interval)


@pytest.mark.parametrize(
    ("params", "message"),
    [
        ({"high": "zzz yyy", "low": "bad"}, "No seed of the high pole has a vector"),
        ({"high": "good fine", "low": "Fine, good"}, "“fine” and “good” are in both poles"),
        ({"high": ", ,"}, "Both poles are empty"),
        ({**POLES, "ratings": "waa 5\nwab 5\nwac 5"}, "All 3 ratings are 5"),
        ({**POLES, "ratings": "waa,6.2,2.4"}, "a number that belongs to no word"),
        ({**POLES, "ratings": "waa, wab"}, "Write a word and its rating"),
        ({**POLES, "ratings": f"Survey 2013\n{rated(range(12))}"}, "“Survey” has 2013"),
    ],
)
def test_a_faulty_concept_gets_a_clear_message(params, message):
    with pytest.raises(InputError, match=message):
        ask(VECTORS, "direction", **params)


@pytest.mark.parametrize(
    "text",
    [
        "word,valence\rcalm,6.9\rangry,2",
        "6.9,calm\n2,angry",
        "calm,6.9E+00\nangry,２\nodd,#DIV/0!",
        "# Exported: 2015-01-24\ncalm\t6,9\nangry\t2\nTotal\t8,9",
    ],
)
def test_ratings_are_read_as_spreadsheets_write_them(text):
    assert ratings.parse(text, "ratings") == {"calm": 6.9, "angry": 2}


word = st.from_regex(r"[a-zé][a-zé0-9'-]{0,6}[a-z]( [a-z]{2,5})?", fullmatch=True)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.dictionaries(word, st.integers(-900, 900).map(lambda n: n / 100), min_size=1, max_size=6),
    st.sampled_from([" ", "\t", ",", ", ", ";", ": ", " = ", " | "]),
    st.sampled_from(["\n", "\r\n", "\n\n", "; "]),
    st.sampled_from(["", "word\trating\n", "\ufeff"]),
    st.booleans(),
    st.booleans(),
)
def test_ratings_are_read_however_they_are_parted(given, within, between, header, comma, quoted):
    def written(word, number):
        number = str(number).replace(".", ",") if comma and "," not in within else number
        return f'"{word}"{within}"{number}"' if quoted else f"{word}{within}{number}"

    text = header + between.join(written(*each) for each in given.items())
    assert ratings.parse(text, "ratings") == given


@settings(max_examples=40, derandomize=True, deadline=None)
@given(
    st.lists(word, min_size=1, max_size=4),
    st.lists(word, max_size=4),
    st.sampled_from([", ", "\n"]),
)
def test_a_concept_is_read_back_from_its_text(high, low, between):
    concept = Concept("A: name", between.join(high), between.join(low), ratings="calm 6.9\nangry 2")
    assert Concept.parse(concept.text).text == concept.text
    assert Concept.parse(concept.text).high.replace("; ", "\n") == concept.high


def test_only_a_presets_own_seeds_are_cited():
    assert Concept.parse("Valence").citation == "Turney and Littman 2003"
    assert Concept.parse(PRESETS["gender"].text).citation == "Bolukbasi et al. 2016"
    assert Concept("Valence", high="good", low="bad").citation == ""


@pytest.mark.parametrize(("may_quote", "spelt", "share"), [(True, "zebra", 1), (False, "z", 0.5)])
def test_seeds_find_words_without_a_vector_only_for_a_reader_of_the_text(may_quote, spelt, share):
    corpus = firth.read(["good zebra", "bad vile"])._encoded
    scoring = Scoring(Texts(VisibleSubject(VECTORS, corpus=corpus, may_quote=may_quote), Run()))
    assert scoring.spelt_out(["z*", "g*"]) == [spelt, "good"]
    scoring.seed_words = ["good", "zebra"], ["bad"]
    assert scoring.by_counting().tolist() == [share, -0.5]
