"""Ready-made sets in the library and on the command line."""

from dataclasses import replace

import numpy as np
import pytest

import firth
from embeddings.core import ready_made
from embeddings.core.formats import EXPORTS
from embeddings.core.methods.warm_start import starting
from embeddings.core.run import Run
from embeddings.library.shelf import prior_of
from tests import data

ENTRY = """
[few]
language = "English"
source = "a sentence model"
licence = "Apache 2.0"
model = "sentence-transformers/all-MiniLM-L6-v2"
language_code = "en"
words = 700
"""


@pytest.fixture
def listed(tmp_path, monkeypatch):
    (path := tmp_path / "shelf.toml").write_text(ENTRY)
    monkeypatch.setenv("FIRTH_READY_MADE_FILE", str(path))
    monkeypatch.setattr("embeddings.library.shelf._kept_at", lambda entry: tmp_path / "kept.npz")
    return path


@pytest.mark.slow
def test_a_models_set_gives_every_word_a_start(listed):
    few = firth.ready_made("few")
    assert (len(few), few.words[0], few.dim) == (700, "the", 300)
    assert few.neighbors("mother")[0][0] in ("mom", "father", "parents")
    # The model puts a word of the set where the set has it, so it does so for other words too.
    again = starting._from_model(prior_of(few), ["mother"], Run())[0]
    assert again == pytest.approx(few["mother"], abs=1e-2)
    vectors = firth.train(data.topic_text(200).splitlines(), "skipgram", start_from="few", epochs=1)
    assert (vectors.training.warm_start.given, vectors.dim) == (len(vectors), 300)
    vectors.save(path := listed.with_name("trained.safetensors"))
    assert firth.ask("moved", path).data == firth.ask("moved", vectors).data


def test_an_unknown_start_is_named(listed):
    with pytest.raises(firth.InputError, match="neither a file nor a ready-made set"):
        firth.train(["some words"], start_from="klingon")
    with pytest.raises(firth.InputError, match="no effect without start_from"):
        firth.train(["some more words"], keep_to_start="closely")
    start = firth.Vectors(["some", "words"], np.eye(2))
    assert firth.train(["some more words"], start_from=start).training.warm_start.given == 2


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (ENTRY.replace("licence", "license"), "licence should be given"),
        (ENTRY + "file = 'a.txt'", "either file, or model"),
        (ENTRY.replace("[few]", "['A few']"), "lower-case letters"),
        (ENTRY.replace("[few]", ""), "should be a table"),
        ("[few", "cannot be read"),
    ],
)
def test_a_mistake_in_the_list_is_named(listed, text, problem):
    listed.write_text(text)
    with pytest.raises(firth.InputError, match=problem):
        ready_made.shelf(str(listed))


def test_words_are_spelt_as_people_write_them():
    from embeddings.core.ready_made.building import commonest_words
    from embeddings.core.text.tokenizers import Normalizer

    plain = Normalizer("words", lowercase=True)
    assert {"straße", "wasser"} < commonest_words("de", 1000, plain).keys()
    assert "της" in commonest_words("el", 50, plain)


@pytest.mark.parametrize(
    ("name", "typed", "listed"),
    [
        ("chinese", "學生", "学生"),
        ("romanian", "ACELAŞI", "același"),
        ("romanian", "ţară", "țară"),
        ("turkish", "kiși", "kişi"),
        ("german", "Bahnhofstraße", "bahnhofstrasse"),
        ("german", "Maße", "maße"),
        ("german", "Masse", "masse"),
        ("arabic", "كَلِمَة", "كلمة"),
    ],
)
def test_a_set_finds_words_as_people_type_them(name, typed, listed, tmp_path, monkeypatch):
    def encode(source, words, run):
        return np.random.default_rng(0).normal(size=(len(words), 4)).astype(np.float32)

    monkeypatch.setattr("embeddings.core.pretrained.single_words.encode", encode)
    entry = replace(ready_made.shelf()[name], words=30_000 if name == "german" else 3_000)
    EXPORTS["npz"].save(entry.make(tmp_path, Run()), path := tmp_path / "set.npz")
    vectors = firth.load(path)
    np.testing.assert_array_equal(vectors[typed], vectors.to_numpy()[vectors.words.index(listed)])
    np.testing.assert_array_equal(vectors.embed(typed), vectors.embed(listed))
    assert listed not in dict(vectors.neighbors(typed))
    assert "qzxß" not in vectors


@pytest.mark.parametrize(
    ("language", "text", "kept"),
    [
        ("nb", "katten og hunden", ["katten", "hunden"]),
        ("ro", "pisica și câinele şi calul", ["pisica", "câinele", "calul"]),
        ("zh", "我們 學生 這個", ["學生"]),
    ],
)
def test_stop_words_go_in_each_spelling(language, text, kept):
    assert list(firth.read([text], language=language, drop_stop_words=True)) == [kept]
