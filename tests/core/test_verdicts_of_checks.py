"""The verdicts of the analyses that check vectors, in each of their branches."""

import re
from dataclasses import replace

import numpy as np
import pytest

from embeddings.analyses.registry import ANALYSES
from embeddings.analyses.shared.view import View
from embeddings.blocks import Empty, Note, Verdict, plain
from embeddings.core.questions.benchmarks import WORD_PAIRS, Benchmark
from embeddings.core.questions.subject import Subject
from embeddings.core.vector_parts.training_record import ImportedFile, ShelfOrigin, TrainingRecord
from embeddings.core.vectors import Vectors
from tests.asking import answered, trained, verdict

WORDS = [f"w{n}" for n in range(200)]
ROWS = np.random.default_rng(0).normal(size=(200, 10)).astype("f4")


def subject(rows=ROWS, name="", **more):
    return Subject(Vectors(WORDS[: len(rows)], rows), name=name, **more)


def noisy(noise, seed=1):
    return ROWS + np.random.default_rng(seed).normal(0, noise, ROWS.shape).astype("f4")


def ratings(sign=1):
    units = ROWS / np.linalg.norm(ROWS, axis=1, keepdims=True)
    pairs = [[WORDS[n], WORDS[n + 1], sign * float(units[n] @ units[n + 1])] for n in range(199)]
    return Benchmark("truth", WORD_PAIRS, pairs)


def test_evaluate():
    scored = "These vectors score {} on truth."
    assert verdict(subject(benchmark=ratings()), "evaluate") == scored.format("1.00")
    assert verdict(subject(benchmark=ratings(-1)), "evaluate") == scored.format("−1.00")
    few = verdict(subject(ROWS[:5], benchmark=ratings()), "evaluate")
    assert few == "These vectors cover too little of truth for a score."


@pytest.mark.parametrize(
    ("noises", "start", "end"),
    [
        ((2, 0), "“b” is the best of these runs.", "is more than chance."),
        ((1, 1), "These runs cannot be told apart. “a”", "its lead could be chance."),
        (
            (3, 0, 0),
            "The best runs cannot be told apart. “b”",
            "“c” could be chance. The rest are worse.",
        ),
    ],
)
def test_sweep(noises, start, end):
    first, *others = (
        subject(noisy(noise), name) for noise, name in zip(noises, "abc", strict=False)
    )
    said = verdict(replace(first, others=tuple(others), benchmark=ratings()), "sweep")
    assert said.startswith(start)
    assert said.endswith(end)


def test_stability():
    def shown(*resamples):
        blocks = answered(subject(others=resamples), "stability", word="w150")[1]
        cautions = [b for b in blocks if isinstance(b, Note) and b.tone == "caution"]
        (lead,) = (b for b in blocks if isinstance(b, Verdict | Empty))
        return " ".join(plain(block.text) for block in (lead, *cautions))

    assert shown(subject()) == (
        "On average 10.0 of these 10 neighbors of “w150” come back in a resample of the text."
    )
    assert "Most of them do not come back" in shown(subject(noisy(100)))
    assert "Only 1 of the 2 resamples have the word" in shown(subject(), subject(ROWS[:100]))
    assert shown(subject(ROWS[:100])).startswith("No resample has a vector")
    for word, asks in {"": True, "zebra": False}.items():
        blocks = answered(subject(others=(subject(),)), "stability", word=word)[1]
        assert any(isinstance(block, Empty) for block in blocks) == asks


def test_compare():
    def said(rows, **params):
        both = subject(name="a", others=(subject(rows, "b"),))
        return verdict(both, "compare", **params).removesuffix(" from “a” to “b”.")

    assert said(ROWS) == "No word that is frequent enough moved more than usual"
    assert said(ROWS, word="w7") == "“w7” has much the same vector"
    assert said(ROWS[:100], word="w150") == "“w150” is not among the words that were aligned"
    assert said(ROWS[:5]) == "No word's move can be measured"
    turned = noisy(0.05)
    turned[7] *= -1
    assert said(turned) == "“w7” moved most"
    assert said(turned, word="w7") == "“w7” moved far more than other words"


@pytest.mark.parametrize(
    ("movement", "sentence"),
    [("moved less", "“w7” moved less than"), ("cannot tell", "This test cannot tell whether “w7”")],
)
def test_compare_of_a_word_that_does_not_stand_out(movement, sentence):
    both, analysis = subject(others=(subject(),)), ANALYSES["compare"]
    result = answered(both, "compare", word="w7")[0]
    result.alignments[0].query.verdict = movement
    lead = analysis.blocks(result, analysis.params(word="w7"), View(both))[0]
    assert plain(lead.text).startswith(sentence)


def test_moved():
    def said(start, **params):
        whole = verdict(Vectors(WORDS, ROWS, start=start), "moved", least=1, **params)
        return whole.partition(" In all, ")[0]

    start = ROWS.copy()
    assert said(start) == "No word that is frequent enough moved more than usual."
    start[7], start[8] = -ROWS[7], 0
    assert said(start) == "The text moved “w7” furthest from the start."
    assert said(start, word="w7") == "The text moved “w7”: its cosine with its start is −1.00."
    whole = verdict(Vectors(WORDS, ROWS, start=start), "moved")
    assert whole.endswith("In all, 198 of the 199 words hardly moved.")
    assert said(start, word="w9").startswith("The text hardly moved “w9”")
    assert said(start, word="w8").startswith("“w8” lacks a vector")


def test_each_word_of_a_pattern_is_measured_by_itself():
    turned = ROWS.copy()
    turned[171] *= -1
    moved = answered(Vectors(WORDS, ROWS, start=turned), "moved", word="w17*", least=1)[0]
    both = subject(name="a", others=(subject(turned, "b"),))
    (compared,) = answered(both, "compare", word="w17*", top=20)[0].alignments
    for found in (moved, compared):
        assert [row.word for row in found.matches] == ["w17", *WORDS[170:180]]
        assert [row.word for row in found.matches if row.cosine < 0.9] == ["w171"]
    assert not moved.missing
    assert "“w171” moved far more than other words" in verdict(both, "compare", word="w17*")
    said = verdict(Vectors(WORDS, ROWS, start=turned), "moved", word="w3, w171")
    assert re.match("The text hardly moved “w3”.* The text moved “w171”", said)


def test_theory(topics):
    run = trained(topics, "glove", dim=8, epochs=2)
    result = answered(run, "theory", least=1)[0]
    assert verdict(run, "theory", least=1).endswith(f"is {result.correlation:.3f}.")
    assert verdict(run, "theory", least=result.most_seen).startswith("Too few pairs")
    assert verdict(run, "theory", least=result.most_seen + 1).startswith("No pair is seen")


@pytest.mark.parametrize("name", ["training", "provenance"])
def test_how_they_were_made(topics, name):
    def said(**record):
        return verdict(subject(training=TrainingRecord(**record)), name)

    run = trained(topics, "glove", dim=2, epochs=1)
    assert (
        verdict(run, name) == f"These vectors were trained with GloVe on {topics.tokens:,} tokens."
    )
    assert said() == "These vectors have no record of how they were made."
    assert said(changed="Debiased.").endswith(", and were changed afterwards.")
    assert "were imported" in said(imported=ImportedFile("a.vec", "text"))
    assert "ready-made set “tiny”" in said(ready_made=ShelfOrigin("tiny", "", "", "", False))
