"""The studies, against conText's published figures, plain numpy and text with a known answer."""

import json
from dataclasses import replace

import numpy as np
import pytest
from django.core.management import call_command

import firth
from embeddings.core.errors import InputError
from embeddings.core.geometry.alignment import align
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.studies import space, uses
from embeddings.core.vectors import Vectors
from tests import data, files, skipping
from tests.asking import ask
from tests.training import train

BIRDS, TOOLS, FRUIT, RIVERS = (set(data.TOPICS[t]) for t in ("birds", "tools", "fruit", "rivers"))


@pytest.fixture(scope="module")
def speeches(read, topics):
    """The vectors are from another text, and have neither "mouse" nor "bank"."""
    vectors = train(topics, "ppmi-svd", dim=8)[0]
    return Subject(vectors, corpus=read(("speeches.csv", data.speech_table())))


def words(rows):
    return {row["word"] for row in rows}


def test_the_figures_of_context_come_out():
    if not (folder := data.FOLDER / "congress").exists():
        skipping.skip(skipping.DATA, "congress/ is not in FIRTH_TEST_DATA")
    corpus = firth.read(folder / "speeches.csv", tokenizer="whitespace")
    given = {"corpus": corpus, "transform": np.load(folder / "transform.npy"), "window": 6}
    vectors = firth.load(folder / "glove.vec")
    found = firth.ask(
        "groups", vectors, word="immigr*", by="party", words="reform, enforcement", **given
    ).data
    assert found["instances"] == 1337
    cosines = [row["cosine"] for group in found["groups"] for row in group["cosines"]]
    assert cosines == pytest.approx([0.5950, 0.6060, 0.4271, 0.5969], abs=5e-5)
    nearest = {row["word"]: row["cosine"] for row in found["groups"][1]["neighbors"][:5]}
    published = {
        "immigration": 0.843,
        "illegal": 0.768,
        "immigrants": 0.732,
        "illegally": 0.664,
        "amnesty": 0.658,
    }
    assert nearest == pytest.approx(published, abs=5e-4)
    ratios = {row["word"]: row["ratio"] for g in found["groups"] for row in g["distinctive"]}
    assert [ratios["illegal"], ratios["amnesty"], 1 / ratios["broken"]] == pytest.approx(
        [1.1835, 1.1716, 0.7632], abs=5e-5
    )
    fit = firth.ask(
        "regression", vectors, word="immigration", by="party,gender", unit="occurrence", **given
    ).data
    assert (fit["instances"], fit["documents"]) == (924, 286)
    sizes = [term[key] for key in ("squared_norm", "debiased") for term in fit["terms"]]
    assert sizes == pytest.approx([10.139940, 6.908761, 8.668252, 5.154713], abs=5e-5)


def test_a_use_is_the_transform_of_its_mean_context(read):
    corpus = read("a b x c unknown d e f g h i j\nk x y a", documents="line")
    rng, known = np.random.default_rng(0), list("abcdefghijk")
    rows, transform = rng.normal(size=(11, 3)).astype("f4"), rng.normal(size=(3, 3))
    subject = Subject(Vectors(known, rows), corpus=corpus, transform=transform)
    made = space.space_for(subject, 3, Run())

    def expected(*contexts):
        return np.array([transform @ rows[[known.index(w) for w in c]].mean(0) for c in contexts])

    for typed, contexts in {
        "X": ["abcd", "ka"],
        "x y, x": ["abcd", "ka"],
        "b x c": ["ade"],
        "unk*": ["bcdef"],
    }.items():
        found = made.embedded(uses.find(subject, typed)[0])[1]
        assert found == pytest.approx(expected(*contexts), abs=1e-5)
    assert uses.find(subject, "j k, a, [a]*, zz")[1] == ["j k", "[a]*", "zz"]


def test_groups_find_a_planted_difference_and_no_other(speeches):
    found = ask(speeches, "groups", word="bank", by="party", words="nile")
    blue, red = found["groups"]
    assert words(blue["neighbors"][:5]) < RIVERS
    assert words(red["distinctive"][:5]) < FRUIT
    assert blue["cosines"][0]["low"] > red["cosines"][0]["high"]
    assert (blue["instances"], blue["documents"], found["p_value"] < 1e-4) == (120, 60, True)
    assert blue["passages"][0]["match"] == "bank"
    assert found["sentence"].startswith(
        "The contexts of “bank” differ between Blue and Red more than those of words of similar "
        "frequency (p ≤ 0.0001; 240 uses in 120 rows)"
    )
    assert f"nearer to “{red['distinctive'][0]['word']}” and" in found["sentence"]
    assert ask(speeches, "groups", word="the", by="party")["sentence"].startswith("No evidence")
    assert ask(speeches, "groups", word="bank", unit="speaker")["units"] == 30


def test_three_books_a_side_are_too_few_for_a_test(speeches, read):
    rows = data.speech_table(8).splitlines()[1:7]
    books = [(f"{n}.txt", "\n\n".join([row.split(",")[0]] * 20)) for n, row in enumerate(rows)]
    sheet = "file,author\n" + "".join(f"{n}.txt,{'AB'[n // 3]}\n" for n in range(6))
    subject = Subject(speeches.vectors, corpus=read(*books, ("sheet.csv", sheet)))
    found = ask(subject, "groups", word="bank")
    assert (found["documents"], found["smallest_p"]) == (6, pytest.approx(0.1))
    assert "no p-value could be under 0.1" in found["sentence"]
    assert "too few texts" in ask(subject, "changes")["sentence"]
    assert "could be under 0.1" in ask(subject, "regression", word="bank")["sentence"]


def test_nested_folders_are_grouped_by_the_outer_ones(speeches, read):
    texts = [row.split(",")[0] for row in data.speech_table(8).splitlines()[1:]]
    names = [f"{outer}/{inner}/{n}.txt" for outer in ("uk", "us") for inner in "ab" for n in "xy"]
    corpus = read(("all.zip", files.zipped(dict(zip(names, texts, strict=True)))))
    subject = Subject(speeches.vectors, corpus=corpus)
    for by in ("", "folder"):
        found = ask(subject, "groups", word="bank", by=by)["groups"]
        assert [(each["value"], each["instances"]) for each in found] == [("uk", 8), ("us", 8)]
    assert len(ask(subject, "regression", word="bank", by="folder 1")["terms"]) == 1


def test_a_baseline_of_one_speaker_is_not_judged(speeches):
    where = "speaker = speaker 0, speaker 1, speaker 3, speaker 5, speaker 7"
    found = ask(speeches, "regression", word="the,of", by="party", where=where, unit="speaker")
    assert [term["p_value"] for term in found["terms"]] == [None]


def test_the_timeline_finds_the_turn_and_leaves_a_gap(speeches):
    found = ask(speeches, "timeline", word="mouse", period=10, axis="wren-saw", split="party")
    by_label = {row["label"]: row for row in found["periods"]}
    assert (by_label["1870s"]["per_million"], by_label["1870s"]["cosines"]) == (None, [])
    assert words(by_label["1850s"]["neighbors"]) < BIRDS
    assert words(by_label["1930s"]["neighbors"]) < TOOLS
    assert by_label["1850s"]["cosines"][0]["low"] > 0 > by_label["1930s"]["cosines"][0]["high"]
    assert by_label["1850s"]["per_million"] == pytest.approx(1e6 / 78)
    assert (found["turning_point"]["label"], found["p_value"] < 1e-4) == ("1900s", True)
    counts = [[row["instances"] for row in each["periods"]] for each in found["series"]]
    assert list(np.sum(counts, axis=0)) == [row["instances"] for row in found["periods"]]
    assert "No evidence" in ask(speeches, "timeline", word="bank", period=20)["sentence"]
    by_speaker = ask(speeches, "timeline", word="mouse", period=10, unit="speaker")
    assert by_speaker["turning_point"]["label"] == "1900s"


def test_the_ranking_leads_with_the_planted_word(speeches):
    for by, word in {"party": "bank", "date": "mouse"}.items():
        ranking = ask(speeches, "changes", by=by, **{"period": 50} if by == "date" else {})
        found = ranking["words"]
        assert f"The list is led by “{word}”" in ranking["sentence"]
        assert (found[0]["word"], found[0]["q_value"] <= 0.05) == (word, True)
        assert [row["score"] for row in found] == sorted(
            (row["score"] for row in found), reverse=True
        )
        assert min(row["p_value"] for row in found) > 0


@pytest.fixture(scope="module")
def eras(speeches, read):
    """Here the party mostly goes with the century, and so with what "mouse" means."""
    header, *rows = data.speech_table().splitlines()
    cells = [row.split(",") for row in rows]
    for n, row in enumerate(cells):
        is_late = row[1] >= "1900"
        party, era = ("Blue", "Red")[is_late != (n % 5 == 0)], ("early", "late")[is_late]
        row[2:] = party, era, f"c{row[1][:2]}", row[1][:4], str(n % 7)
    header = f"{header.replace('speaker', 'era')},century,year,pages"
    table = "\n".join([header, *map(",".join, cells)])
    return Subject(speeches.vectors, corpus=read(("t.csv", table)))


def test_an_era_is_not_reported_as_a_party(eras):
    asked = {"word": "mouse", "by": "party"}
    found = ask(eras, "groups", **asked, words="saw")
    assert found["p_value"] > 0.05
    assert found["sentence"].endswith("was compared only with texts of the same decade.")
    blue, red = (group["cosines"][0] for group in found["groups"])
    assert red["cosine"] - blue["cosine"] > 0.5
    assert abs(red["corrected"] - blue["corrected"]) < 0.15
    blue, red = (words(group["neighbors"]) for group in found["groups"])
    assert len(blue & red) >= 7
    assert ask(eras, "groups", **asked, ignore_dates=True)["p_value"] < 0.01
    assert ask(eras, "regression", **asked)["terms"][0]["p_value"] == found["p_value"]
    ranking = ask(eras, "changes", by="party")
    assert "mouse" not in words(row for row in ranking["words"] if row["q_value"] <= 0.05)
    assert "same decade" in ranking["sentence"]


def test_groups_that_never_meet_in_time_are_not_compared(eras):
    for name, word in {"groups": {"word": "mouse"}, "changes": {}}.items():
        assert (
            "cannot be told from a change over time"
            in ask(eras, name, by="era", **word)["sentence"]
        )
    found = ask(eras, "regression", word="mouse", by="era, date")
    assert "era cannot be told from date" in found["sentence"]
    assert (found["terms"][0]["p_value"], found["terms"][0]["towards"]) == (None, [])


def test_regression_answers_for_each_column_that_was_asked(eras):
    found = ask(eras, "regression", word="mouse", by="party, date, pages")
    first = found["sentence"].partition(". ")[0]
    assert "they vary with date (p ≤" in first
    assert "Each column was judged with the others held constant." in found["sentence"]
    assert ", judged against those of words of similar frequency: " in first
    assert all(
        f"no evidence that they vary with {name} (p =" in first for name in ("party", "pages")
    )
    party, date, _ = found["terms"]
    assert party["low"] == 0 < date["low"]
    assert set(date["towards"]) < TOOLS
    for by in ("date,year", "party,era,century"):
        with pytest.raises(InputError, match="cannot be told apart here, since they say the same"):
            ask(eras, "regression", word="mouse", by=by)
    with pytest.raises(InputError, match="Choose the columns to fit"):
        ask(eras, "regression", word="mouse")


@pytest.mark.parametrize("period", ["", "1900", "before 1899-06-01"])
def test_one_question_gets_one_test_everywhere(speeches, period):
    asked = {"by": "date", "period": period, "where": "date = 1850..1949"}
    for row in ask(speeches, "changes", **asked)["words"][:3]:
        timeline = ask(speeches, "timeline", word=row["word"], **asked)
        assert {
            timeline["p_value"],
            timeline["turning_point"]["p_value"],
            ask(speeches, "groups", word=row["word"], **asked)["p_value"],
            ask(speeches, "regression", word=row["word"], **asked)["terms"][0]["p_value"],
        } == {row["p_value"]}


def test_before_and_after(speeches):
    years = speeches.corpus.metadata.date.days.astype("datetime64[Y]").astype(int) + 1970
    labels = [f"{years.min()}–1899", f"1900–{years.max()}"]
    found = ask(speeches, "groups", word="mouse", period=1900)
    assert [(each["value"], each["instances"]) for each in found["groups"]] == [
        (labels[0], 2 * np.sum(years < 1900)),
        (labels[1], 2 * np.sum(years >= 1900)),
    ]
    for period in (1900, 100):
        assert ask(speeches, "changes", period=period)["groups"] == labels
    (term,) = ask(speeches, "regression", word="mouse", by="date", period=1900)["terms"]
    assert (term["name"], term["against"], term["per"]) == (f"date = {labels[1]}", labels[0], "")
    for row in ask(speeches, "timeline", word="mouse", period="4 March 1905")["periods"]:
        assert row["label"].endswith(" 1905-03-04")
        assert (
            ask(speeches, "uses", word="mouse", where=row["where"])["instances"] == row["instances"]
        )
    with pytest.raises(InputError, match="1700 leaves nothing on one side"):
        ask(speeches, "timeline", word="mouse", period=1700)


def test_a_word_is_not_its_own_neighbor(speeches):
    found = ask(speeches, "timeline", word="wren, cro*", top=30)
    near = [row["word"] for each in found["periods"] for row in each["neighbors"]]
    near += [*found["turning_point"]["before"], *found["turning_point"]["after"]]
    assert {*near, *words(found["path"]["words"])} & BIRDS == BIRDS - {"wren", "crow"}


def test_a_column_of_many_values_gets_its_largest_groups(speeches, read):
    texts = [row.split(",")[0] for row in data.speech_table(154).splitlines()[1:]]
    rows = [f"{text},k{n % 77}" for n, text in enumerate(texts)] + [f"{texts[0]},k76"] * 3
    subject = Subject(speeches.vectors, corpus=read(("t.csv", "\n".join(["text,kind", *rows]))))
    found = ask(subject, "groups", word="bank", by="kind")
    assert (len(found["groups"]), found["smaller_groups"]) == (60, 17)
    assert "k76" in [group["value"] for group in found["groups"]]
    assert ask(subject, "regression", word="bank", by="kind")["terms"][0]["against"] == "k76"


def test_a_corpus_without_metadata_says_how_to_add_some(speeches, topics):
    for name in ("groups", "timeline", "regression"):
        with pytest.raises(InputError, match="press Metadata"):
            ask(Subject(speeches.vectors, corpus=topics), name, word="apple")


def test_unrelated_spaces_compare_at_chance():
    rng, names = np.random.default_rng(0), [f"w{n}" for n in range(200)]
    found = align(*(Vectors(names, rng.normal(size=(200, 100)).astype("f4")) for _ in range(2)))
    # A cosine in 100 dimensions has a standard deviation of 0.1.
    assert abs(found.fit.mean_cosine) < 4 * 0.1 / 200**0.5
    assert found.fit.chance_high == pytest.approx(0.1645, abs=0.05)


def test_the_command_gives_a_studys_data(speeches, tmp_path, capsys):
    firth.Vectors._of(speeches.vectors).save(vectors := tmp_path / "v.npz")
    (table := tmp_path / "speeches.csv").write_text(data.speech_table())
    np.save(matrix := tmp_path / "matrix.npy", np.eye(8))
    flags = ["--corpus", table, "--word", "bank", "--where", "date < 1900", "--transform", matrix]
    call_command("ask", "groups", vectors, *flags, "--documents", "row")
    expected = ask(
        replace(speeches, transform=np.eye(8)), "groups", word="bank", where="date < 1900"
    )
    found = json.loads(capsys.readouterr().out)
    assert found["sentence"] == expected["sentence"]
    assert found["groups"][0]["neighbors"] == expected["groups"][0]["neighbors"]
