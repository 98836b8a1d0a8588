"""Themes: finding them, editing them, and their shares by group."""

import numpy as np
import pytest
from scipy.cluster import hierarchy
from scipy.stats import binomtest
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors

from embeddings.analyses.documents import figures
from embeddings.analyses.registry import ANALYSES
from embeddings.core.documents import clusters, predicting
from embeddings.core.errors import InputError
from embeddings.core.geometry import layouts
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics import means
from embeddings.core.text.metadata.saved import ColumnValues
from tests.asking import ask, verdict
from tests.planted import Planted

WORLD = Planted(12)
TOPICS = np.arange(600) % 12
TEXTS = WORLD.texts(TOPICS)


@pytest.fixture(scope="module")
def subject(read):
    return Subject(WORLD.vectors, corpus=read("\n".join(TEXTS), documents="line"))


def themes(subject, run=None, **params):
    analysis = ANALYSES["documents"]
    question = analysis.params.parse({"method": "pca", "documents": 50} | params)
    return analysis.answer(subject, question, run)


def with_column(subject, cells):
    column = ColumnValues("moved", [cells.get(n) for n in range(600)], "category")
    return Subject(subject.vectors, corpus=subject.corpus.with_saved([column]))


def test_wards_method_agrees_with_scipys_on_repeated_points():
    rng = np.random.default_rng(0)
    points, sizes = rng.normal(size=(30, 5)), rng.integers(1, 6, 30)
    tree = hierarchy.ward(np.repeat(points, sizes, axis=0))
    for count in (2, 7, 20):
        ours = np.repeat(clusters.cut(points, sizes, count), sizes)
        assert adjusted_rand_score(ours, hierarchy.fcluster(tree, count, "maxclust")) == 1


def test_the_nearest_of_many_rows_are_scikit_learns():
    rows = unit(np.random.default_rng(0).normal(size=(1015, 8)))
    expected = NearestNeighbors(n_neighbors=3).fit(rows).kneighbors()[1]
    assert (layouts.nearest(rows, 3)[0] == expected).all()


def test_every_document_gets_its_planted_theme_and_related_ones_nest(subject):
    found = themes(subject)
    assert (found.suggested, len(found.points), found.drawn) == (12, 50, 600)
    assert adjusted_rand_score(TOPICS, found.column().values) == 1
    families = [TOPICS[theme.typical[0].number - 1] // 4 for theme in found.clusters]
    assert adjusted_rand_score(families, [theme.broader for theme in found.clusters]) == 1
    for theme in found.clusters:
        assert set(theme.words[:3]) <= set(WORLD.words[TOPICS[theme.typical[0].number - 1]])


def test_documents_beyond_the_sample_and_new_texts_get_the_same_themes(subject, monkeypatch):
    monkeypatch.setattr(clusters, "SAMPLE", 300)
    monkeypatch.setattr("embeddings.core.documents.texts._BATCH", 64)
    found, again = (themes(subject, Run(threads=n), clusters=12) for n in (1, 3))
    assert found.model_dump_json() == again.model_dump_json()
    assert adjusted_rand_score(TOPICS, values := found.column().values) == 1
    new = predicting.of_texts(found.predictor(), WORLD.vectors, [*WORLD.texts(range(12), 1), "?"])
    assert [each.label for each in new] == [*values[:12], None]


def test_shuffled_words_have_no_themes(read):
    words = np.random.default_rng(0).permutation(" ".join(TEXTS).split()).reshape(600, -1)
    shuffled = read("\n".join(map(" ".join, words)), documents="line")
    subject = Subject(WORLD.vectors, corpus=shuffled)
    assert (themes(subject).suggested, len(themes(subject, clusters=5).clusters)) == (1, 5)
    assert "no themes to speak of" in verdict(subject, "documents", method="pca", clusters=5)


def test_edits_rename_merge_and_split(subject):
    before = np.array(themes(subject, clusters=12).column().values)
    a, b, c = before[:3]
    edits = f"{a} => First\n{b} => first\n{c} => Third\nsplit Nothing"
    found = themes(subject, clusters=12, edits=edits)
    renamed = {a: "First", b: "First", c: "Third"}
    assert found.column().values == [renamed.get(name, name) for name in before]
    assert found.skipped == ["split Nothing"]
    split = themes(subject, clusters=12, edits=f"{edits}\nsplit First").column().values
    assert adjusted_rand_score(TOPICS, split) == 1
    with pytest.raises(InputError, match="is not an edit"):
        themes(subject, edits="merge these")


def test_a_moved_document_follows_its_theme_through_later_edits(subject):
    a, b, c = themes(subject, clusters=12).column().values[:3]
    moved = with_column(subject, {3: a, 4: "Odd ones", 5: "Odd ones"})
    edits = f"{a} => {b}\n{b} => Both\nOdd ones => Rare"
    found = themes(moved, clusters=12, edits=edits, by_hand="moved")
    assert found.column().values[:6] == ["Both", "Both", c, "Both", "Rare", "Rare"]
    assert (found.moved, found.clusters[-1].size, found.skipped) == (3, 2, [])


def test_documents_without_a_known_word_and_outside_the_condition(read):
    rows = [f"{text},{'ab'[n % 2]}" for n, text in enumerate(["zebra", *TEXTS[:59]])]
    corpus = read(("t.csv", "\n".join(["text,side", *rows])), text_column="text")
    values = themes(Subject(WORLD.vectors, corpus=corpus), where="side = a").column().values
    assert values[0] == "no known word"
    assert [value is None for value in values] == [False, True] * 30


def test_long_documents_are_shared_among_themes_and_count_once(read):
    """Early speeches are a quarter about the second topic, and late ones three quarters."""
    world, rows = Planted(2, length=200), []
    for n in range(12):
        topics = [0, 1, *[n // 6] * 2]
        rows.append(f"{' '.join(world.texts(topics, n))},{'early' if n < 6 else 'late'}")
    corpus = read(("t.csv", "\n".join(["text,age", *rows])), text_column="text")
    found = themes(Subject(world.vectors, corpus=corpus), clusters=2)
    assert adjusted_rand_score(np.arange(12) // 6, found.themes) == 1
    early, late = found.clusters[found.themes[0] - 1].groups
    assert (early.mean, early.units, late.mean) == (0.75, 6, 0.25)
    assert early.low < 0.75 < early.high


def test_the_interval_of_a_share_is_wilsons_and_holds_at_zero():
    for hits in (0, 120):
        mean = means.Mean.of((np.arange(400) < hits).astype(float), np.arange(400))
        exact = binomtest(hits, 400).proportion_ci(0.95, "wilson")
        assert mean.interval_of_share() == pytest.approx(exact, abs=5e-4)


def test_a_rare_theme_seldom_differs_between_groups_by_chance():
    rng, rows, alarms = np.random.default_rng(0), np.arange(1200), 0
    for _ in range(100):
        values = (rng.random(1200) < 0.02).astype(float)
        whole = means.Mean.of(values, rows)
        groups = [means.Mean.of(values[own], own) for own in np.split(rows, [30, 100, 200, 400])]
        alarms += means.p_value([each.at_least_as_noisy_as(whole) for each in groups]) < 0.05
    assert alarms <= 8


@pytest.mark.parametrize("method", ["pca", "tsne"])
def test_the_dots_of_a_theme_lie_together_and_name_their_documents(subject, method):
    found = themes(subject, clusters=12, documents=125, method=method)
    content = figures.dots_file(found, ANALYSES["documents"].params(), subject.corpus)
    places = np.frombuffer(content, "<f4").reshape(7, -1)[:2].T
    positions, _, numbers, of_dot = np.frombuffer(content, "<u4").reshape(7, -1)[3:]
    assert (numbers.tolist(), of_dot.tolist()) == (list(range(1, 601)), found.themes)
    assert positions.tolist() == subject.corpus.boundaries[:-1].tolist()
    planted = TOPICS if method == "tsne" else TOPICS // 4
    middles = np.array([places[planted == n].mean(axis=0) for n in np.unique(planted)])
    nearest = np.linalg.norm(places[:, None] - middles, axis=2).argmin(axis=1)
    assert np.mean(nearest == planted) > 0.85
    assert "kept" not in ask(subject, "documents", method="pca", documents=5)
