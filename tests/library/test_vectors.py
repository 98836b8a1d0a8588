import io
import json

import numpy as np
import pytest
import torch
from gensim.models import FastText, KeyedVectors
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file

import firth
from embeddings.core.formats import EXPORTS, safetensors
from embeddings.core.methods import METHODS
from tests import data


def assert_same_ranking(ours, theirs):
    assert [word for word, _ in ours] == [word for word, _ in theirs]
    assert dict(ours) == pytest.approx(dict(theirs), abs=1e-5)


def test_queries_agree_with_gensim(fresh):
    keyed = fresh.to_gensim()
    assert_same_ranking(fresh.neighbors("Apple", top=20), keyed.most_similar("apple", topn=20))
    assert_same_ranking(
        fresh.analogy("apple", "saw", "wren"), keyed.most_similar(["saw", "wren"], ["apple"])
    )
    mean = fresh[["apple", "saw"]].mean(axis=0)
    assert_same_ranking(fresh.neighbors(mean), keyed.similar_by_vector(mean))
    assert fresh.similarity("nile", "pear") == pytest.approx(
        keyed.similarity("nile", "pear"), abs=1e-6
    )
    assert keyed.get_vecattr("the", "count") == fresh.counts[fresh.words.index("the")]


def test_it_behaves_like_a_collection_of_words(fresh):
    assert ("APPLE" in fresh, "applet" in fresh, 3 in fresh) == (True, False, False)
    assert list(fresh) == fresh.words
    assert fresh[["apple", "applet"]].shape == (2, 16)
    assert repr(fresh) == "<firth.Vectors 'fasttext': 34 words × 16>"
    assert repr(fresh.training) == "<TrainingRecord: fasttext on 4,800 tokens>"
    with pytest.raises(KeyError, match=r"^“aple” is not in the vocabulary. Did you mean apple"):
        firth.Vectors(fresh.words, fresh.to_numpy())["aple"]


def test_round_trips_through_other_libraries(fresh):
    layer = fresh.to_torch()
    np.testing.assert_array_equal(layer(torch.tensor(fresh.words.index("saw"))), fresh["saw"])
    for other in (
        firth.Vectors.from_torch(fresh.words, layer),
        firth.Vectors.from_gensim(fresh.to_gensim()),
        firth.Vectors(fresh.words, fresh.to_scipy()),
    ):
        assert other.words == fresh.words
        np.testing.assert_array_equal(other[fresh.words], fresh.to_numpy())


def test_gensims_ngrams_come_along_and_its_made_up_counts_do_not(fresh, tmp_path):
    lines = [line.split() for line in data.topic_text(50).splitlines()]
    model = FastText(lines, vector_size=8, bucket=500, epochs=1)
    taken = firth.Vectors.from_gensim(model)
    np.testing.assert_allclose(taken["applés"], model.wv["applés"], atol=1e-6)
    assert taken.counts.sum() == 600
    with pytest.warns(UserWarning, match="n-gram table is not part"):
        fresh.save(tmp_path / "v.vec")
    assert (
        firth.Vectors.from_gensim(KeyedVectors.load_word2vec_format(tmp_path / "v.vec")).counts
        is None
    )


@pytest.mark.parametrize(
    ("words", "rows", "message"),
    [
        ("ab", [[1, 2]], "one row for each word"),
        ("aa", [[1], [2]], "“a” is among the words more than once"),
        ("ab", [[1], [np.nan]], "“b” has a number that is not finite"),
    ],
)
def test_a_faulty_matrix_is_refused(words, rows, message):
    with pytest.raises(firth.InputError, match=message):
        firth.Vectors(words, rows)


@pytest.mark.parametrize(
    ("method", "params", "message"),
    [
        ("word2vec", {}, "choose from skipgram"),
        ("skipgram", {"phrases": True}, "pass it to firth.read"),
        ("skipgram", {"size": 5}, "no parameter size"),
        ("skipgram", {"adam_rate": 0.5}, "has no effect"),
    ],
)
def test_bad_training_is_refused(table, method, params, message):
    with pytest.raises(firth.InputError, match=message):
        firth.train(table, method, **params)


@pytest.mark.parametrize("method", METHODS)
def test_a_saved_set_comes_back_whole(method, tmp_path):
    # "xqz" never has a neighbor, so most methods give it a row of zeros, which must stay.
    corpus = firth.read([*data.topic_text(40).splitlines(), "xqz"], stop_words="of")
    fields = METHODS[method].params.model_fields
    vectors = firth.train(corpus, method, **{"epochs": 1} if "epochs" in fields else {})
    for name in ["v.npz"] if METHODS[method].sparse else ["v.npz", "v.safetensors"]:
        vectors.save(tmp_path / name)
        before, after = vectors._core, firth.load(tmp_path / name)._core
        assert (after.words, after.training) == (before.words, before.training)
        assert after.description() == before.description()
        np.testing.assert_equal(after.arrays(), before.arrays())


@pytest.mark.parametrize("extension", [*EXPORTS, "tsv"])
def test_every_format_loads_again(tmp_path, extension):
    vectors = firth.Vectors(["café", "1990", ","], np.random.default_rng(0).normal(size=(3, 4)))
    vectors.save(path := tmp_path / f"v.{extension}")
    again = firth.load(path)
    assert again.words == vectors.words
    np.testing.assert_array_equal(again.to_numpy(), vectors.to_numpy())


def test_a_matrix_is_loaded_with_its_words(tmp_path):
    np.save(matrix := tmp_path / "m.npy", np.eye(2))
    (words := tmp_path / "w.txt").write_text("cat\ndog\n")
    for vectors in (firth.load(matrix, words=words), firth.load([words, matrix])):
        assert vectors["dog"].tolist() == [0, 1]
    with pytest.raises(firth.InputError, match="holds numbers but no words"):
        firth.load(matrix)


def test_saving_warns_of_respelt_words(tmp_path):
    with pytest.warns(UserWarning, match="respells 1 word: “new york” as “new_york”"):
        firth.Vectors(["new york", "oslo"], np.eye(2)).save(tmp_path / "v.bin")


def test_torch_still_loads_a_whole_set_strictly(fresh, tmp_path):
    fresh.save(tmp_path / "v.safetensors")
    layer = torch.nn.Embedding(len(fresh), fresh.dim)
    layer.load_state_dict(load_file(tmp_path / "v.safetensors"))
    np.testing.assert_array_equal(layer.weight.detach(), fresh.to_numpy())


def test_what_does_not_fit_in_safetensors_is_named(fresh, tmp_path, monkeypatch):
    monkeypatch.setattr(safetensors, "_MOST_ARRAY_BYTES", 1000)
    with pytest.warns(UserWarning, match=r"lacks the (context|n-gram).*\.npz"):
        fresh.save(tmp_path / "v.safetensors")
    with pytest.warns(firth.ReadingWarning, match="lacks the (context|n-gram)"):
        loaded = firth.load(tmp_path / "v.safetensors")
    assert loaded.neighbors("apple") == fresh.neighbors("apple")


def test_loaded_vectors_survive_being_saved_over_their_own_file(fresh, tmp_path):
    fresh.save(path := tmp_path / "v.safetensors")
    loaded = firth.load(path)
    path.write_bytes(b"")
    assert loaded.neighbors("applet") == fresh.neighbors("applet")


def _paths(value, path=()):
    yield path
    if isinstance(value, dict):
        for key, inner in value.items():
            yield from _paths(inner, (*path, key))


@pytest.mark.filterwarnings("ignore::firth.ReadingWarning")
@settings(derandomize=True, deadline=None, max_examples=200)
@given(st.data())
@pytest.mark.slow
def test_a_tampered_file_is_refused_or_still_answers(fresh, tmp_path_factory, drawn):
    fresh.save(path := tmp_path_factory.getbasetemp() / "tampered.npz")
    arrays = dict(np.load(io.BytesIO(path.read_bytes())))
    described = json.loads(arrays["firth"].tobytes())
    if drawn.draw(st.booleans()):
        name = drawn.draw(st.sampled_from(sorted(arrays.keys() - {"firth"})))
        array = np.atleast_1d(arrays[name])
        arrays[name] = drawn.draw(
            st.sampled_from([array[:-1], array[..., None], np.zeros_like(array), array.astype(str)])
        )
    else:
        *parents, last = drawn.draw(st.sampled_from(list(_paths(described))[1:]))
        owner = described
        for key in parents:
            owner = owner[key]
        owner[last] = drawn.draw(
            st.sampled_from([None, -1, "x", "\0", [], [[1]], {}, float("nan")])
        )
    np.savez(path, **arrays | {"firth": np.frombuffer(json.dumps(described).encode(), np.uint8)})
    try:
        loaded = firth.load(path)
    except firth.InputError:
        return
    for analysis, params in {
        "neighbors": {"word": "Applet"},
        "provenance": {},
        "training": {},
    }.items():
        answer = firth.ask(analysis, loaded, **params)
        assert answer.data
        assert "\0" not in str(answer.figures)
