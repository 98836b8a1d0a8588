"""Studies of a made-up language that drifts as a whole, and in which a few words do more."""

import numpy as np
import pytest

from embeddings.core.questions.subject import Subject
from embeddings.core.vectors import Vectors
from tests.asking import ask

TOPICS, WORDS, DIM = 8, 15, 24


def topic(number):
    return [f"t{number}w{n}" for n in range(WORDS)]


OLD, NEW = topic(TOPICS), topic(TOPICS + 1)


@pytest.fixture(scope="module")
def subject(read):
    """From 1800 to 1999 old words give way to new ones everywhere. Only "mover" changes topic."""
    rng, lines = np.random.default_rng(0), ["text,date"]
    for year in range(1800, 2000):
        words = []
        for number in rng.permutation(TOPICS).tolist():
            is_new = rng.random(20) < (year - 1800) / 200
            fillers = np.where(is_new, rng.choice(NEW, 20), rng.choice(OLD, 20)).tolist()
            extra = {
                "mover": number == (year >= 1900),
                "zeppelin": number == 2 and (1910 <= year < 1920 or year % 25 == 0),
                "radio": number == 3 and year >= 1930,
                "horse": number == 4 and (year < 1900 or year % 4 == 0),
            }
            marked = [word for word, is_used in extra.items() if is_used] * 3
            marked += ["tariff"] * (number == 5) * (90 if year == 1950 else year % 10 == 3)
            words += rng.permutation([*rng.choice(topic(number), 40), *fillers, *marked]).tolist()
        lines.append(f"{' '.join(words)},{year}")
    names = [word for number in range(TOPICS + 2) for word in topic(number)]
    rows = np.repeat(np.eye(DIM)[: TOPICS + 2], WORDS, axis=0)
    vectors = Vectors(names, np.float32(rows + rng.normal(0, 0.1, rows.shape)))
    return Subject(vectors, corpus=read(("t.csv", "\n".join(lines))))


def test_only_the_word_that_outran_the_drift_is_a_discovery(subject):
    found = ask(subject, "changes", top=1000)
    assert [row["word"] for row in found["words"] if row["q_value"] <= 0.05] == ["mover"]
    assert found["sentence"].startswith(f"Of {found['ranked']} words, 1 has contexts that differ")


def test_a_line_leaves_the_band_only_if_its_word_moved(subject):
    def outside(word, axis):
        periods = ask(subject, "timeline", word=word, axis=axis, period=50)["periods"]
        cosines = [row["cosines"][0] for row in periods]
        is_inside = [
            each["usual_low"] <= each["corrected"] <= each["usual_high"] for each in cosines
        ]
        return cosines, is_inside.count(False)

    cosines, _ = outside("t6w0", f"{NEW[0]}-{OLD[0]}")
    raw, corrected = (np.ptp([each[key] for each in cosines]) for key in ("cosine", "corrected"))
    assert corrected < raw / 3 > 0.1
    assert outside("mover", "t1w0-t0w0")[1] == 4
    assert outside("t6w0", "t1w0-t0w0")[1] <= 1


@pytest.mark.parametrize(
    ("word", "said"),
    [
        ("zeppelin", "Its use peaked in the 1910s, at "),
        ("radio", "It is new, and first occurs in the 1930s."),
        ("horse", "Its use fell from "),
        ("tariff", "One text holds 82% of its uses."),
        ("t6w0", ""),
    ],
)
def test_the_timeline_says_what_happened_to_the_frequency(subject, word, said):
    sentence = ask(subject, "timeline", word=word)["sentence"].partition("). ")[2]
    assert sentence.startswith(said) if said else not sentence


def test_the_ranking_lists_the_words_that_rose_fell_or_are_new(subject):
    found = ask(subject, "changes", least=20)
    lists = {name: {row["word"] for row in found[name]} for name in ("rose", "fell", "new")}
    assert lists["new"] == {"radio"}
    assert lists["fell"] == {*OLD, "horse"}
    assert lists["rose"] - {"zeppelin"} == set(NEW)
    (horse,) = (row for row in found["fell"] if row["word"] == "horse")
    assert horse["earlier"] / horse["later"] == pytest.approx(4, rel=0.02)
