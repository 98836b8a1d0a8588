"""With real small models, which are downloaded once."""

import json
import shutil
from dataclasses import replace
from itertools import combinations

import huggingface_hub
import numpy as np
import pytest
import torch
from sklearn.metrics import silhouette_score
from transformers import AutoModel, AutoTokenizer

from embeddings.analyses.contextual.present import BANK
from embeddings.analyses.registry import ANALYSES
from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.pretrained import Models, encoders, loading, whole_texts
from embeddings.core.questions import benchmarks
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vectors import Vectors
from tests import data, skipping
from tests.asking import ask, trained

pytestmark = pytest.mark.slow

MINI, GPT = "sentence-transformers/all-MiniLM-L6-v2", "distilbert/distilgpt2"
MODELS = Models({"mini": MINI, "gpt": GPT}, {"mini": MINI})
BARE = Subject(Vectors(["x"], np.ones((1, 2), np.float32)), models=MODELS)


@pytest.fixture(scope="module", autouse=True)
def downloaded():
    try:
        return {name: list(loading._folders(name, Run()))[-1] for name in (MINI, GPT)}
    except InputError as error:
        skipping.skip(skipping.MODELS, error)


def test_the_senses_of_bank_part_in_the_upper_layers():
    found = ask(BARE, "contextual", word="Bank", sentences=f"{BANK}\nNo such word here.")
    clusters = [passage["cluster"] for passage in found["passages"]]
    assert clusters in ([1] * 4 + [2] * 4, [2] * 4 + [1] * 4)
    static, placed, *_, last = found["layers"]
    assert (static["mean_cosine"], np.abs(static["points"]).max()) == (pytest.approx(1), 0)
    assert placed["silhouette"] < last["silhouette"]
    assert found["without_word"] == ["No such word here."]


def test_the_silhouettes_are_scikit_learns_on_the_models_own_states(downloaded):
    tokenizer, model = (
        kind.from_pretrained(downloaded[MINI]) for kind in (AutoTokenizer, AutoModel)
    )
    batch = tokenizer(BANK.splitlines(), padding=True, return_tensors="pt")
    is_bank = batch["input_ids"] == tokenizer.convert_tokens_to_ids("bank")
    with torch.no_grad():
        states = model(**batch, output_hidden_states=True).hidden_states
    senses = ["river"] * 4 + ["money"] * 4
    expected = [silhouette_score(layer[is_bank], senses, metric="cosine") for layer in states]
    _, *layers = ask(BARE, "contextual", word="bank", sentences=BANK)["layers"]
    assert [layer["silhouette"] for layer in layers] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("source", [MINI, GPT])
def test_a_word_in_pieces_is_their_mean_at_every_layer(source, downloaded):
    text = "A tall zyzzyvologist came in."
    names, vectors, (pieces,) = encoders.in_context(source, [(text, 7, 20)], Run())
    tokenizer, model = (
        kind.from_pretrained(downloaded[source]) for kind in (AutoTokenizer, AutoModel)
    )
    ids = tokenizer(text if source == MINI else tokenizer.bos_token + text, return_tensors="pt")[
        "input_ids"
    ]
    own = slice(3, 3 + len(pieces))
    with torch.no_grad():
        last = model(ids).last_hidden_state[0, own].mean(0)
        static = model.get_input_embeddings().weight[ids[0, own]].mean(0)
    assert len(pieces) > 2
    assert tokenizer.decode(ids[0, own]).strip() == "zyzzyvologist"
    assert len(names) == len(vectors) == 8
    np.testing.assert_allclose(vectors[[0, -1], 0], [static, last], atol=1e-3)


@pytest.mark.parametrize("source", [MINI, GPT])
@pytest.mark.parametrize("before", [0, 900, 1800])
def test_a_passage_past_the_models_limit_is_read_around_the_word(source, before):
    text = "so " * before + "river" + " so" * (1800 - before)
    _, vectors, (pieces,) = encoders.in_context(source, [(text, 3 * before, 3 * before + 5)], Run())
    assert "".join(pieces).endswith("river")
    assert np.isfinite(vectors).all()


def test_occurrences_come_from_the_corpus_even_of_a_word_too_rare_for_a_vector(read):
    corpus = read(data.topic_text(50) + "\n" + BANK, documents="line")
    subject = replace(trained(corpus, "counts", min_count=10), models=MODELS)
    found = ask(subject, "contextual", word="bank", occurrences=6)
    assert (found["total"], len(found["passages"])) == (8, 6)
    assert all(p["before"] + p["match"] + p["after"] in BANK for p in found["passages"])


@pytest.fixture(scope="module")
def subject(read):
    return replace(trained(read(BANK, documents="line"), "ppmi-svd"), models=MODELS)


def test_a_sentence_transformer_gives_its_own_librarys_cosines(subject, downloaded):
    from sentence_transformers import SentenceTransformer

    items = [[a, b, float(n)] for n, (a, b) in enumerate(combinations(BANK.splitlines(), 2))]
    pairs = benchmarks.Benchmark("own", benchmarks.SENTENCE_PAIRS, items)
    found = ask(replace(subject, benchmark=pairs), "sentences", model="mini")
    peer = SentenceTransformer(downloaded[MINI], device="cpu")
    expected = [float(peer.similarity(*peer.encode(item[:2]))) for item in items]
    assert [pair["mini"] for pair in found["pairs"]] == pytest.approx(expected, abs=1e-3)


@pytest.mark.accept
def test_a_sentence_transformer_reaches_its_published_score(subject, shared):
    pairs = benchmarks.read(Source("sts.csv", shared("stsb-en-test.csv")), "STS")
    scores = ask(replace(subject, benchmark=pairs), "sentences", model="mini")["scores"]
    # The figure that the model's makers publish for this split.
    assert scores[-1]["score"] == pytest.approx(0.820, abs=0.005)


def test_a_sentence_transformer_searches_and_keeps_its_encodings(subject, tmp_path, monkeypatch):
    search, run = ANALYSES["search"], Run(cache=tmp_path)
    params = search.params(query="a robbery", model="mini")
    first = search.compute(subject, params, run)
    assert first.rankings[0].results[0].text.startswith("Thieves")
    monkeypatch.setattr("embeddings.core.documents.texts.Texts.text", lambda *_: "")
    assert (
        search.compute(subject, params, run).rankings[0].results[0].score
        == first.rankings[0].results[0].score
    )


def test_a_folder_loads_but_not_its_pickle_or_its_code(downloaded, tmp_path):
    for name in ("plain", "pickled", "coded"):
        shutil.copytree(downloaded[MINI], tmp_path / name)
    torch.save(
        AutoModel.from_pretrained(downloaded[MINI]).state_dict(),
        tmp_path / "pickled/pytorch_model.bin",
    )
    (tmp_path / "pickled/model.safetensors").unlink()
    config = {"model_type": "custom", "auto_map": {"AutoConfig": "own.C", "AutoModel": "own.M"}}
    (tmp_path / "coded/config.json").write_text(json.dumps(config))
    (tmp_path / "coded/own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")

    assert encoders.in_context(str(tmp_path / "plain"), [("a b", 0, 1)], Run())[2] == [["a"]]
    for name in ("pickled", "coded"):
        with pytest.raises(InputError, match="could not be loaded"):
            encoders.in_context(str(tmp_path / name), [("a b", 0, 1)], Run())
        with pytest.raises(InputError, match="could not be loaded"):
            whole_texts.encode(str(tmp_path / name), ["a b"], Run())
    assert not (tmp_path / "ran").exists()


def test_a_model_stored_in_half_precision_is_run_in_full(downloaded, tmp_path):
    folder = shutil.copytree(downloaded[MINI], tmp_path / "half")
    AutoModel.from_pretrained(downloaded[MINI]).half().save_pretrained(folder)
    half, full = (whole_texts.encode(source, ["a b"], Run()).rows for source in (str(folder), MINI))
    assert half.dtype == np.float32
    np.testing.assert_allclose(half, full, atol=1e-3)
    assert encoders.in_context(str(folder), [("a b", 0, 1)], Run())[1].dtype == np.float32


def test_without_a_network_a_kept_model_works_and_an_absent_one_is_named(monkeypatch):
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    assert encoders.in_context(MINI, [("a b", 0, 1)], Run())[2] == [["a"]]
    with pytest.raises(InputError, match=r"some/model is not on this server.*internet"):
        encoders.in_context("some/model", [("a b", 0, 1)], Run())


def test_a_model_that_knows_the_marks_gets_them_and_averages_the_passage(downloaded, tmp_path):
    tokenizer, model = (
        kind.from_pretrained(downloaded[MINI]) for kind in (AutoTokenizer, AutoModel)
    )
    tokenizer.add_tokens(["<t>", "</t>"])
    model.resize_token_embeddings(len(tokenizer), mean_resizing=False)
    for part in (tokenizer, model):
        part.save_pretrained(tmp_path)
    found = encoders.in_context(str(tmp_path), [("the river bank fell", 10, 14)], Run(), [-1])[1]
    with torch.no_grad():
        states = model(**tokenizer("the river <t>bank</t> fell", return_tensors="pt"))
    np.testing.assert_allclose(found[0, 0], states.last_hidden_state[0].mean(0), atol=1e-4)
