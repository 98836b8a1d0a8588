"""Each branch of the verdicts about words, on vectors small enough to work out by hand."""

import numpy as np
import pytest

from embeddings.analyses.debias import ANALYSIS as DEBIAS
from embeddings.analyses.shared.view import View
from embeddings.blocks import Empty, Figure, Note, plain
from embeddings.blocks.kinds import leaves
from embeddings.core.questions.subject import Subject
from embeddings.core.vectors import Vectors
from tests.asking import answered, ask, trained, verdict


def vectors_of(**rows):
    return Vectors(list(rows), np.float32(list(rows.values())))


def shown(kind, subject, name, **params):
    return [each for each in leaves(answered(subject, name, **params)[1]) if isinstance(each, kind)]


# The words from w0 to w7 turn step by step from `home` to `work`.
FAN = vectors_of(home=(1, 0), work=(0, 1), **{f"w{n}": (8 - n, 1 + n) for n in range(8)})
ROYALS = vectors_of(
    man=(1, 0, 0),
    woman=(0, 1, 0),
    he=(4, 0, 1),
    she=(0, 4, 1),
    king=(1, 0, 2),
    queen=(0, 1, 2),
    throne=(1, 1, 9),
)


def weat(x, y):
    return {"preset": "own", "x": f"X: {x}", "y": f"Y: {y}", "a": "A: home", "b": "B: work"}


@pytest.mark.parametrize(
    ("x", "y", "start", "p"),
    [
        ("w0 w1 w2 w3", "w4 w5 w6 w7", "The words of “X” lean to “A”, and away from “B”,", 1 / 70),
        ("w4 w5 w6 w7", "w0 w1 w2 w3", "The lean is the other way round: the words of “Y”", 1 / 70),
        ("w0 w1", "w6 w7", "There is no evidence that “X” leans to “A” more than “Y”", 1 / 6),
    ],
)
def test_the_bias_verdict_follows_the_test(x, y, start, p):
    said = verdict(FAN, "bias", **weat(x, y))
    assert said.startswith(start)
    assert said.endswith(f"one-sided p = {p:.4f}).")


def test_bias_has_no_verdict_on_a_lean_that_it_cannot_measure():
    alike = vectors_of(home=(1, 0), work=(0, 1), p=(1, 1), q=(2, 2), r=(4, 4), s=(8, 8))
    assert verdict(alike, "bias", **weat("p q", "r s")).startswith("Every target leans alike")
    (empty,) = shown(Empty, alike, "bias", **weat("p gone", "r s"))
    assert plain(empty.text).startswith("There is no test")


def test_a_bar_stays_in_its_own_row_when_two_lists_alternate():
    (figure,) = shown(Figure, FAN, "bias", **weat("w0 w2 w4", "w1 w3 w5"))
    assert [trace["y"] for trace in figure.plot["data"]] == [[0, 2, 4], [1, 3, 5]]
    assert all(trace["width"] <= 1 for trace in figure.plot["data"])


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("king queen", "“queen” leans furthest to “she, woman”, and “king” to “he, man”."),
        ("king throne", "“king” leans furthest to “he, man”."),
        ("queen", "“queen” leans to “she, woman”."),
        ("throne", "None of these words leans either way."),
    ],
)
def test_direction_names_each_end_after_all_its_words(words, said):
    assert verdict(ROYALS, "direction", pairs="she he; woman man", words=words) == said


def test_direction_says_when_it_was_projected_out():
    flat = vectors_of(she=(1, 1), he=(-1, 1), a=(0, 1), b=(0, 2), c=(0, -1))
    assert "projected out of these vectors. Only 2 of the 5" in verdict(flat, "direction")


def test_lines_of_pairs_mean_the_same_when_a_link_joins_them():
    lines = ["she-he, woman-man", "queen, king"]
    typed, joined = (ask(ROYALS, "direction", pairs=s.join(lines))["pairs"] for s in ("\n", "; "))
    assert len(typed) == 3
    assert joined == typed


@pytest.mark.parametrize(
    ("clustering", "classifier", "start"),
    [
        (0.5, 0.9, "With the direction gone, a classifier still finds the side of 90% of 400"),
        (0.8, 0.55, "With the direction gone, clustering still puts 80%"),
        (0.55, 0.55, "These checks cannot tell whether a lean is left."),
    ],
)
def test_the_debias_verdict_follows_the_checks_after_it(clustering, classifier, start):
    stages = {"before": (1, 1), "after": (clustering, classifier)}
    result = DEBIAS.result.of(
        explained=1,
        pairs=[{"first": "she", "second": "he", "agrees": True}],
        each_side=250,
        projected_out=False,
        leaning=[250, 250],
        not_equalized=[],
        classified=500,
        trained=100,
        checks=[
            {"stage": stage, "direct": 0, "clustering": a, "classifier": b}
            for stage, (a, b) in stages.items()
        ],
    )
    assert DEBIAS.blocks(result, DEBIAS.params(), View(Subject(ROYALS)))[0].text.startswith(start)


@pytest.mark.parametrize(
    ("name", "params", "said"),
    [
        ("neighbors", {"word": "man", "top": 2}, "The nearest words to “man” are “he” and “king”."),
        ("word", {"word": "man"}, "“man” has a vector of length 1.00."),
        (
            "why",
            {"a": "man", "b": "king"},
            "is 0.447. Among the neighbors of “man”, “king” is number 2.",
        ),
        ("similarity", {"words": "man king"}, "The cosine of “man” and “king” is 0.447."),
        (
            "similarity",
            {"words": "man he woman"},
            "The odd one out is “woman”, by a margin of 0.485.",
        ),
        ("similarity", {"words": "king queen throne"}, "but it is a close call"),
        (
            "analogies",
            {"sum": "he - man + woman"},
            "The nearest word to he − man + woman is “she”.",
        ),
        ("projection", {}, "PCA of the 7 commonest words, holding"),
        (
            "projection",
            {"source": "lists", "lists": "m: man he\nf: woman she"},
            "100% of the words are in the same category as their nearest listed word; chance would "
            "give 33%.",
        ),
    ],
)
def test_the_other_verdicts(name, params, said):
    assert said in verdict(ROYALS, name, **params)


def test_neighbors_of_a_list_are_those_of_its_mean_without_its_words(layout):
    vectors = Vectors(ROYALS.words, layout(ROYALS.rows))
    found = ask(vectors, "neighbors", word="king, queen, gone")
    assert found["query"]["matches"] == ["king", "queen"]
    assert [entry["typed"] for entry in found["missing"]] == ["gone"]
    assert {row["word"] for row in found["neighbors"]} == {"man", "woman", "he", "she", "throne"}
    # The mean lies along (1, 1, 4).
    assert found["neighbors"][0]["cosine"] == pytest.approx(38 / np.sqrt(18 * 83))


def test_a_pattern_weighs_its_words_by_their_counts(layout):
    rows = np.float32([(5, 0), (0, 1), (3, 1), (1, 1)])
    vectors = Vectors(["tax", "taxes", "levy", "fee"], layout(rows), np.array([30, 10, 5, 5]))
    found = ask(vectors, "neighbors", word="Tax*")
    assert (found["query"]["matches"], found["query"]["count"]) == (["tax", "taxes"], 40)
    assert [row["word"] for row in found["neighbors"]] == ["levy", "fee"]
    assert found["neighbors"][0]["cosine"] == pytest.approx(1)
    assert ask(vectors, "neighbors", word="*")["missing"][0]["reason"] == "no match"


@pytest.mark.parametrize(
    ("name", "params"),
    [
        ("neighbors", {"word": "*man"}),
        ("word", {"word": "*man"}),
        ("why", {"a": "king", "b": "*man"}),
        ("similarity", {"words": "king *man"}),
        ("analogies", {"sum": "2*king - *man"}),
        ("direction", {"pairs": "throne, *man"}),
        ("projection", {"source": "near", "word": "*man"}),
        ("projection", {"method": "axes", "x": "king - *man", "y": "queen*2"}),
    ],
)
def test_an_answer_says_which_words_a_pattern_meant(name, params):
    assert not ask(ROYALS, name, **params)["missing"]
    notes = [plain(note.text) for note in shown(Note, ROYALS, name, **params)]
    assert [text for text in notes if "stands for" in text] == ["“*man” stands for man, woman."]


def test_the_evidence_for_a_pattern_is_that_of_all_its_words(read):
    text = "the tax rose\n\nthe taxes fell\n\nthe fee rose\n\nthe fee fell"
    subject = trained(read(("a.txt", text), documents="paragraph"), "ppmi", min_count=1)
    said = "“tax*” occurs 166,666.7 times in a million tokens, in 2 documents."
    assert verdict(subject, "word", word="tax*") == said
    assert [row["match"] for row in ask(subject, "word", word="tax*")["passages"]] == [
        "tax",
        "taxes",
    ]
