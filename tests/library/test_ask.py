import re
from dataclasses import replace

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline

import firth
from embeddings.analyses.registry import ANALYSES
from embeddings.core.questions.subject import Subject
from embeddings.library.figures import COLOURS
from tests import data
from tests.library.questions import QUESTIONS


@pytest.fixture(scope="module")
def loaded(fresh, tmp_path_factory):
    fresh.save(path := tmp_path_factory.mktemp("saved") / "fasttext.safetensors")
    return firth.load(path)


@pytest.fixture(scope="module")
def foreign(fresh):
    """In another order than the corpus has its words, and without one of them."""
    words = sorted(set(fresh.words) - {"of"})
    return firth.Vectors(words, fresh[words])


# These two need a warm start and dates, and have tests of their own.
@pytest.mark.parametrize("name", [name for name in ANALYSES if name not in ("moved", "timeline")])
@pytest.mark.slow
def test_every_analysis_answers_on_fresh_loaded_and_foreign_vectors(
    name, fresh, loaded, foreign, table
):
    params = QUESTIONS[name] | ({"others": foreign} if name == "compare" else {})
    params |= {"others": firth.train(table, "ppmi")} if name == "sweep" else {}
    answer = firth.ask(name, fresh, **params)
    assert firth.ask(name, loaded, corpus=table, **params).data == answer.data
    assert not answer.table.empty or name == "debias"
    assert all(figure.data for figure in answer.figures.values())
    assert "var(--" not in "".join(figure.to_json() for figure in answer.figures.values())
    assert "\n" not in repr(answer)
    if name in ("theory", "stability", "synonyms"):
        with pytest.raises(firth.InputError, match="train"):
            firth.ask(name, foreign, corpus=table, **params)
    elif name != "sweep":
        assert (
            ANALYSES[name].title in firth.ask(name, foreign, corpus=table, **params)._repr_html_()
        )


def test_a_slow_result_is_used_again_only_for_the_same_inputs(loaded, foreign, table, monkeypatch):
    computed, corpus = [], firth.read(table)

    def compute(subject, params, run):
        computed.append(params)
        return downstream.compute(subject, params, run)

    downstream = ANALYSES["downstream"]
    monkeypatch.setitem(ANALYSES, "downstream", replace(downstream, compute=compute))
    for features in ("random", "tfidf"):
        found = firth.ask("downstream", loaded, corpus, confusion=features).data
        (score,) = (each for each in found["scores"] if each["features"] == features)
        assert np.trace(found["matrix"]) / found["held_out"] == pytest.approx(score["accuracy"])
    assert len(computed) == 1
    firth.ask("downstream", foreign, corpus)
    firth.ask("downstream", loaded, corpus, label=found["label"])
    firth.ask("downstream", loaded, firth.read(table), label=found["label"])
    assert len(computed) == 4


@pytest.mark.parametrize("name", ANALYSES)
def test_an_estimate_never_refuses_a_question(name, foreign):
    analysis = ANALYSES[name]
    faulty = {"word": "a", "first": "a", "query": "a", "model": "none", "atoms": 999, "pairs": "a"}
    params = analysis.params.parse(
        {k: v for k, v in faulty.items() if k in analysis.params.model_fields}
    )
    assert analysis.seconds(Subject(foreign._core), params) >= 0


def test_contexts_in_a_corpus_that_the_vectors_were_not_trained_on(foreign):
    texts = ["saw of unheard apple pear", "pear apple wren", "apple pear"] * 3
    answer = firth.ask("word", foreign, corpus=texts, word="apple", passages=20)
    assert dict(answer.table[["word", "together"]].values)["pear"] == 9
    assert [row["match"] for row in answer.data["passages"]] == ["apple"] * 9
    absent = firth.ask("word", foreign, corpus=texts, word="nile").data
    assert (absent["contexts"], absent["passages"]) == ([], [])


@pytest.mark.parametrize(
    ("name", "params", "message"),
    [
        ("nearest", {}, "choose from neighbors"),
        ("neighbors", {"topn": 3}, "no parameter topn"),
        ("search", {"query": "apple"}, "give it as `corpus`"),
        ("neighbors", {"corpus": "apple"}, "needs `word`"),
        ("theory", {"corpus": ["apple pear"]}, "not the one that the vectors were trained on"),
        (
            "stability",
            {"word": "a", "corpus": ["apple pear"]},
            "not the one that the vectors were trained on",
        ),
        ("compare", {}, "needs `others`"),
        ("bias", {"preset": "math", "x": "apple"}, "x has no effect while preset is math"),
    ],
)
def test_bad_questions_name_their_cause(loaded, name, params, message):
    with pytest.raises(firth.InputError, match=message):
        firth.ask(name, loaded, **params)


def test_an_answer_without_its_corpus_says_what_it_lacks(loaded):
    with pytest.warns(UserWarning, match="Without `corpus`"):
        assert firth.ask("word", loaded, word="apple").data["query"]["count"] > 0


def test_debiased_vectors_have_no_part_along_the_direction_and_say_so(fresh):
    debiased = fresh.debiased(pairs=[("apple", "saw")])
    units = fresh[["apple", "saw"]] / np.linalg.norm(fresh[["apple", "saw"]], axis=1)[:, None]
    assert debiased["pear"] @ (units[0] - units[1]) == pytest.approx(0, abs=1e-5)
    assert "apple–saw" in firth.ask("provenance", debiased).data["paragraph"]


def test_words_stay_text_in_a_notebook():
    words = ["<b>x</b>", "var(--ink)", "plain"]
    vectors = firth.Vectors(words, np.eye(3) + 0.1)
    answer = firth.ask("projection", vectors, find="<i>")
    assert not re.search("<b>x|<i>", answer._repr_html_())
    assert answer.figure.data[0].text == ("&lt;b&gt;x&lt;/b&gt;", "var(--ink)", "plain")


def test_figures_have_the_portals_colours():
    light = (data.ROOT / "static/firth.css").read_text().partition("@media")[0]
    assert COLOURS.items() <= dict(re.findall(r"--([\w-]+): (#\w+);", light)).items()


def test_the_vectorizer_is_the_sentence_tabs_average(fresh):
    texts = ["an apple of the nile", "pear, plum and heron"]
    expected = [
        row["cosine"]
        for row in firth.ask("sentences", fresh, first=texts[0], second=texts[1]).data["cosines"]
    ]
    for weighting, cosine in zip(("mean", "sif"), expected, strict=True):
        a, b, nothing = firth.TextVectorizer(fresh, weighting).fit_transform(iter([*texts, None]))
        assert (a @ b, nothing.any()) == (pytest.approx(cosine, abs=1e-5), False)


def test_in_a_pipeline_it_carries_labels_to_words_that_the_classifier_never_saw(fresh):
    pipeline = make_pipeline(firth.TextVectorizer(fresh), LogisticRegression())
    search = GridSearchCV(pipeline, {"textvectorizer__weighting": ["sif", "mean"]}, cv=2)
    seen, unseen = (
        [w for words in data.TOPICS.values() for w in words[part]]
        for part in (slice(4), slice(4, 8))
    )
    labels = np.repeat(list(data.TOPICS), 4)
    assert search.fit(seen, labels).predict(unseen).tolist() == labels.tolist()
