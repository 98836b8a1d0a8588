"""The studies' false alarms and discoveries, on the State of the Union and on rated words."""

import csv

import numpy as np
import pytest

import firth
from embeddings.core.questions.subject import Subject
from tests import data, skipping
from tests.benchmarks import studies

pytestmark = pytest.mark.accept


@pytest.fixture(scope="module")
def corpus():
    if not studies.SPEECHES.exists():
        skipping.skip(skipping.DATA, "state-of-the-union.zip is not in FIRTH_TEST_DATA")
    return firth.read(studies.SPEECHES)


@pytest.fixture(scope="module")
def subject(corpus):
    return Subject(firth.train(corpus, "skipgram")._core, corpus=corpus._encoded)


def dealt(subject, kind, rng):
    corpus = subject.corpus
    files = np.arange(len(corpus.files))
    labels, units = rng.permutation(files) % 2, None
    if kind == "by era":
        is_late = (
            np.bincount(
                corpus.metadata.files,
                corpus.metadata.date.days >= np.datetime64("1900"),
                len(files),
            )
            > 0
        )
        labels = (rng.random(len(files)) < np.where(is_late, 0.85, 0.15)).astype(int)
    elif kind == "six long texts":
        units = np.where(labels == 1, len(files) + rng.integers(6, size=len(files)), files)
    elif kind == "twelve speeches":
        labels = (rng.permutation(files) < 12).astype(int)
    return studies.relabelled(subject, labels, units, dated=kind == "by era")


@pytest.mark.parametrize("kind", ["at random", "by era", "six long texts", "twelve speeches"])
def test_labels_that_mean_nothing_give_false_alarms_at_the_stated_rate(subject, kind):
    shares, with_discoveries = [], 0
    for seed in range(100, 110):
        labelled = dealt(subject, kind, np.random.default_rng(seed))
        found = studies.asked(labelled, "changes", by="half", top=10_000)
        shares.append(np.mean([row["p_value"] < 0.05 for row in found["words"]]))
        with_discoveries += bool(found["discoveries"])
    print(f"{kind}: under 0.05: {np.round(shares, 3)}. Runs with a discovery: {with_discoveries}.")
    assert 0.02 <= np.mean(shares) <= 0.08
    # If one run in twenty has a discovery, three or more of ten do so once in ninety times.
    assert with_discoveries <= 2


def test_the_drift_of_the_whole_language_is_no_finding(subject):
    found = studies.asked(subject, "changes", by="date", top=10_000)
    p_values = {row["word"]: row["p_value"] for row in found["words"]}
    print(found["sentence"], np.mean(np.array(list(p_values.values())) <= 0.05))
    assert 0 < found["discoveries"] <= found["ranked"] / 4
    assert p_values["economy"] <= 0.05
    for word in ("the", "and", "of", "which"):
        study = studies.asked(subject, "timeline", word=word, axis="she-he")
        assert study["p_value"] == p_values[word] > 0.05
        cosines = [row["cosines"][0] for row in study["periods"]]
        assert all(
            each["usual_low"] <= each["corrected"] <= each["usual_high"]
            for each in cosines
            if each["corrected"] is not None
        )


def test_immigration_does_not_differ_by_party_within_a_decade(subject):
    found = studies.asked(subject, "groups", word="immigr*", by="party")
    assert (found["held_within"], found["p_value"] > 0.05) == ("decade", True)


def test_words_that_people_rate_as_stable_are_seldom_discoveries():
    if not (folder := data.FOLDER / "rated").exists():
        skipping.skip(skipping.DATA, "rated/ is not in FIRTH_TEST_DATA")
    with (folder / "word-change.csv").open() as file:
        rated = {row["word"]: float(row["change"]) for row in csv.DictReader(file)}
    corpus, vectors = firth.read(folder / "dated-uses.csv"), firth.ready_made("english")
    found = firth.ask("changes", vectors, corpus=corpus, by="period", top=10_000).data["words"]
    flagged = {
        r["word"]: rated[r["word"]] for r in found if r["word"] in rated and r["q_value"] <= 0.05
    }
    print(flagged)
    # These two kept their meaning and came up in new topics, which this test cannot tell apart.
    assert {word for word, change in flagged.items() if change < 0.1} <= {"chairman", "risk"}
    assert sum(change > 0.45 for change in flagged.values()) >= 3


def test_swapped_words_lead_the_ranking(subject):
    found = {
        share: [studies.planted_in_top(subject, share, seed) for seed in range(5)]
        for share in (0.5, 0.3)
    }
    print(f"Of 20 swapped words, in the top 20: {found}")
    assert np.mean(found[0.5]) >= 14
