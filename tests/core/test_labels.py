"""Labels: predictions, their confidence, and the documents that a person is shown."""

import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

from embeddings.analyses.registry import ANALYSES
from embeddings.core.documents import predicting
from embeddings.core.errors import InputError
from embeddings.core.questions.subject import Subject
from embeddings.core.statistics import classifiers
from embeddings.core.text.metadata.saved import ColumnValues
from tests.asking import verdict
from tests.planted import Planted

CLEAR, NOISY = Planted(8), Planted(8, stray=0.6)
TOPICS = np.arange(800) % 8
NAMES = np.array([f"topic {n}" for n in range(8)], object)
TRUTH = NAMES[TOPICS]


@pytest.fixture(scope="module")
def clear(read):
    return Subject(CLEAR.vectors, corpus=read("\n".join(CLEAR.texts(TOPICS)), documents="line"))


@pytest.fixture(scope="module")
def noisy(read):
    return Subject(NOISY.vectors, corpus=read("\n".join(NOISY.texts(TOPICS)), documents="line"))


def first(count, values=TRUTH):
    return np.where(np.arange(800) < count, values, None)


def with_columns(subject, **columns):
    saved = [ColumnValues(name, list(values), "category") for name, values in columns.items()]
    return Subject(subject.vectors, corpus=subject.corpus.with_saved(saved))


def labels(subject, descriptions="", **columns):
    """Each column is given to the parameter of its name."""
    analysis, named = ANALYSES["labels"], {name: name for name in columns}
    params = analysis.params.parse(named | {"descriptions": descriptions})
    return analysis.answer(with_columns(subject, **columns), params)


@pytest.mark.parametrize("kind", [np.array, sparse.csr_array])
def test_the_regression_agrees_with_scikit_learns(kind):
    rng = np.random.default_rng(0)
    rows = rng.normal(size=(300, 6)).astype(np.float32) / 6**0.5
    y = (rows[:, :3] + 0.3 * rng.gumbel(size=(300, 3))).argmax(axis=1)
    ours = classifiers.fit(kind(rows), classifiers.one_hot(y, 3)).scores(rows)
    theirs = LogisticRegression(C=20).fit(rows, y).predict_proba(rows)
    assert abs(classifiers.chances(ours) - theirs).mean() < 0.01


def test_given_labels_stay_and_own_ones_overrule_them(clear):
    found = labels(clear, label=first(80), by_hand=first(1, "Topic 5"))
    assert found.column().values == ["topic 5", *TRUTH[1:]]
    assert (found.column().name, sum(found.is_given)) == ("label (predicted)", 80)


def test_descriptions_or_themes_are_enough_but_give_no_confidence(clear):
    described = "\n".join(
        f"{n}: {' '.join(own[:3])}" for n, own in zip(NAMES, CLEAR.words, strict=True)
    )
    for found in (labels(clear, described), labels(clear, themes=TRUTH)):
        assert found.column().values == list(TRUTH)
        assert (found.accuracy, set(found.confidence), any(found.is_given)) == (None, {None}, False)
    with pytest.raises(InputError, match="description of “b”"):
        labels(clear, f"a: {CLEAR.words[0, 0]}\nb: zebra")
    with pytest.raises(InputError, match="two labels"):
        labels(clear, label=first(1))


def test_confidence_matches_accuracy_here_and_on_new_texts(noisy):
    found = labels(noisy, label=first(200))
    is_right = (np.array(found.column().values) == TRUTH)[200:]
    confidence = np.array(found.confidence[200:])
    assert 0.5 < is_right.mean() < 0.9
    for half in (confidence > np.median(confidence), confidence <= np.median(confidence)):
        assert confidence[half].mean() == pytest.approx(is_right[half].mean(), abs=0.08)
    assert found.accuracy.low < is_right.mean() < found.accuracy.high
    new = predicting.of_texts(found.predictor(), NOISY.vectors, NOISY.texts(TOPICS, 1))
    right = np.mean([each.label for each in new] == TRUTH)
    assert np.mean([each.confidence for each in new]) == pytest.approx(right, abs=0.07)


def test_random_labels_give_no_skill_no_confidence_and_no_accusations(clear):
    random = first(400, np.random.default_rng(0).choice(NAMES[:4], 800))
    found = labels(clear, label=random)
    assert (found.wrong_numbers, max(found.confidence[400:]) < 0.4) == ([], True)
    assert "do not rely" in verdict(with_columns(clear, label=random), "labels", label="label")


def test_planted_mistakes_and_strangers_are_found(clear):
    given = np.where(TOPICS == 7, None, first(400))
    given[[8, 17, 26]] = "topic 6"
    found = labels(clear, label=given)
    assert sorted(found.wrong_numbers) == [9, 18, 27]
    strangers = set(np.flatnonzero(TOPICS == 7) + 1)
    assert set(found.misfit_numbers[:100]) == strangers
    assert len(found.misfit_numbers) < 120
    new = predicting.of_texts(found.predictor(), CLEAR.vectors, CLEAR.texts([0, 7], 1))
    assert [each.fits for each in new] == [True, False]
    confirmed = labels(clear, label=given, by_hand=np.where(np.arange(800) == 8, given, None))
    assert sorted(confirmed.wrong_numbers) == [18, 27]


def test_only_the_random_questions_count_towards_the_accuracy(noisy):
    given = first(80)
    before = labels(noisy, label=given)
    asked = [each.number - 1 for each in before.next]
    assert len(set(asked)) == 20
    assert min(asked) >= 80
    assert np.median([before.confidence[n] for n in asked]) < np.median(before.confidence[80:])
    given[asked] = TRUTH[asked]
    assert labels(noisy, label=given).tested == before.tested + 5


def test_a_corpus_larger_than_the_graph_is_labelled_whole(clear, monkeypatch):
    monkeypatch.setattr("embeddings.analyses.labels.compute._IN_GRAPH", 200)
    assert labels(clear, label=first(24)).column().values == list(TRUTH)


def test_files_that_were_labelled_whole_are_held_out_whole(read):
    """Each file has a topic of its own, which says nothing of another file's label."""
    files = [(f"{n}.txt", "\n".join(CLEAR.texts([n] * 20))) for n in range(8)]
    sheet = "file,coin\n" + "".join(f"{n}.txt,{'ab'[n % 2]}\n" for n in range(8))
    subject = Subject(CLEAR.vectors, corpus=read(*files, ("sheet.csv", sheet), documents="line"))
    found = ANALYSES["labels"].answer(subject, ANALYSES["labels"].params(label="coin"))
    assert (found.unit, found.tested, found.tested_units) == ("file", 160, 8)
    assert found.accuracy.low < 0.5
