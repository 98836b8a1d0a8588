"""Distilled vectors, with the real English teacher."""

import io
import random
import warnings
import zipfile
from dataclasses import replace

import huggingface_hub
import numpy as np
import pytest
from model2vec import StaticModel
from sentence_transformers import SentenceTransformer
from sklearn.linear_model import Ridge

import firth
from embeddings.core.errors import InputError
from embeddings.core.formats import STATIC_MODEL
from embeddings.core.methods import METHODS, recommended
from embeddings.core.methods.distilled import fitting, teacher, training
from embeddings.core.run import Run
from embeddings.core.text.options import TextOptions
from embeddings.core.text.tokenizers import Normalizer
from tests import skipping

pytestmark = pytest.mark.slow

MINI = "sentence-transformers/all-MiniLM-L6-v2"
OPENINGS = ["Hello,", "Please help:", "Why is it that", "I think", "Since Monday", "Sadly"]
PROBLEMS = [
    "my card was stolen",
    "my card has not arrived",
    "the top up failed",
    "the transfer is still pending",
    "I can't get a refund",
]
ENDINGS = ["today.", "again!", "while abroad?", "at the café."]
TICKETS = [f"{a} {b} {c}" for a in OPENINGS for b in PROBLEMS for c in ENDINGS]
ODD_TEXTS = [
    "",
    "?!",
    "I",
    "TOP  UP,top-up top up up; my card my card",
    "Can’t pay £1,000.50 to amazon.com, see https://example.org/a?b=1 (naïve ﬁrst try™)",
    "trasnfer of a giraffe\u00ads  e-mail ann@example.org #help 😀 l'homme ΟΔΟΣ",
    "x" * 150 + " card",
    "the transfer is still pending " * 300 + "stolen " * 900,
]


def train(corpus, **params):
    try:
        return firth.train(corpus, "distilled", **params)
    except InputError as error:
        if "could not be downloaded" in str(error):
            skipping.skip(skipping.MODELS, error)
        raise


@pytest.fixture(scope="module")
def corpus():
    return firth.read([{"text": text} for text in TICKETS], text_column="text")


@pytest.fixture(scope="module")
def vectors(corpus):
    return train(corpus, dim=64, threads=1)


def test_the_reported_match_is_that_of_texts_that_it_never_saw(vectors):
    new = [f"{a} {b} {c}" for a in ("Hello, I think", "Sadly,") for b in PROBLEMS for c in ENDINGS]
    taught = SentenceTransformer(MINI, device="cpu").encode(new)
    ours, theirs = (rows @ rows.T for rows in (vectors.embed(new), taught - taught.mean(axis=0)))
    assert np.corrcoef(ours.ravel(), theirs.ravel())[0, 1] > 0.9
    facts = vectors.training.facts
    assert (facts["teacher"], facts["passages"], facts["held_out"]) == (MINI.split("/")[1], 120, 12)
    assert facts["unfitted_match"] + 0.1 < facts["match"] < 0.999


def test_the_solver_reaches_scikit_learns_ridge_solution():
    from scipy import sparse

    rng = np.random.default_rng(0)
    bags = sparse.random_array((60, 25), density=0.2, rng=rng, dtype=np.float32).tocsr()
    targets, changes = rng.normal(size=(60, 3)).astype(np.float32), np.zeros((25, 3), np.float32)
    targets[:, 2] = 0
    steps = fitting.ridge_steps(bags, targets, np.full(25, 0.3, np.float32), changes)
    losses = [next(steps) for _ in range(200)]
    peer = Ridge(0.3, fit_intercept=False).fit(bags.toarray(), targets)
    np.testing.assert_allclose(changes, peer.coef_.T, atol=1e-4)
    assert losses[-1] == pytest.approx(((targets - bags @ changes) ** 2).sum() / 60, rel=1e-4)


def test_the_same_seed_gives_the_same_bytes_on_any_threads(corpus, vectors):
    np.testing.assert_equal(train(corpus, dim=64, threads=3)._core.arrays(), vectors._core.arrays())


@pytest.mark.parametrize(
    ("query", "found"),
    [("theft", "stolen"), ("reimbursement", "refund"), ("transferr", "transfer")],
)
def test_words_that_the_text_lacks_still_find_their_tickets(vectors, query, found):
    assert query not in vectors.words
    assert found in TICKETS[np.argmax(vectors.embed(TICKETS) @ vectors.embed(query))]


def test_everything_embeds_a_text_alike(corpus, vectors):
    rows = vectors.embed(TICKETS)
    np.testing.assert_allclose(np.stack(vectors.embed_documents()["embedding"]), rows, atol=1e-6)
    np.testing.assert_array_equal(firth.TextVectorizer(vectors).fit_transform(TICKETS), rows)
    first = firth.ask("search", vectors, query=TICKETS[9]).data["rankings"][0]
    assert first["encoder"] == "Meaning"
    scores = [hit["score"] for hit in first["results"]]
    assert scores == pytest.approx(sorted(rows @ rows[9])[:-11:-1], abs=1e-5)
    high, low = ["stolen", "failed"], ["hello", "refund"]
    column = firth.ask("scores", vectors, corpus=corpus, high=high, low=low).column
    assert "stolen" in TICKETS[column.argmax()] or "failed" in TICKETS[column.argmax()]


def test_a_pair_adds_to_its_words_and_never_spans_two_texts(vectors):
    assert vectors.embed("top up") @ vectors.embed("up top") < 0.9999
    np.testing.assert_array_equal(vectors.embed(["top", "", "up"])[2], vectors.embed("up"))


def test_the_export_gives_the_same_vectors_without_firth(vectors, tmp_path):
    vectors.save_pretrained(tmp_path)
    texts = [*TICKETS, *ODD_TEXTS]
    for model in SentenceTransformer(str(tmp_path)), StaticModel.from_pretrained(tmp_path):
        np.testing.assert_allclose(model.encode(texts), vectors.embed(texts), atol=1e-4)
    archive = zipfile.ZipFile(io.BytesIO(b"".join(STATIC_MODEL.blocks(vectors._core))))
    assert all(archive.read(path.name) == path.read_bytes() for path in tmp_path.iterdir())


@pytest.mark.parametrize(
    "options",
    [
        {"tokenizer": "technical", "web_addresses": "whole", "lowercase": False},
        {"tokenizer": "letters"},
        {"tokenizer": "whitespace"},
        {"social_words": True, "web_addresses": "text"},
    ],
)
def test_the_export_follows_the_text_options(vectors, tmp_path, options):
    normalizer = Normalizer.for_options(TextOptions(**options), "fr")
    core = replace(vectors._core, normalizer=normalizer, stop_words=frozenset({"is", "of"}))
    (changed := firth.Vectors._of(core)).save_pretrained(tmp_path)
    rng, signs = random.Random(0), ["top", "up", "is", "my", "card", "L", "5", *" '’.,-_@#/\né"]
    texts = [*ODD_TEXTS, *("".join(rng.choices(signs, k=12)) for _ in range(300))]
    rows = SentenceTransformer(str(tmp_path)).encode(texts)
    assert [
        t for t, d in zip(texts, rows - changed.embed(texts), strict=True) if d @ d > 1e-6
    ] == []


def test_the_export_says_what_it_cannot_follow(vectors, tmp_path):
    core = replace(vectors._core, normalizer=replace(vectors._core.normalizer, lemmas=True))
    assert "lemmas" in STATIC_MODEL.notes(core)[0]
    with warnings.catch_warnings(action="error"), pytest.raises(InputError, match="Only vectors"):
        firth.Vectors(["a"], np.ones((1, 2))).save_pretrained(tmp_path)


def test_a_file_with_pairs_of_words_that_it_lacks_is_refused(vectors, tmp_path):
    more = replace(vectors._core.distilled, pairs=vectors._core.distilled.pairs + 10**6)
    firth.Vectors._of(replace(vectors._core, distilled=more)).save(tmp_path / "v.npz")
    with pytest.raises(InputError, match="damaged"):
        firth.load(tmp_path / "v.npz")


def test_answers_about_the_text_name_the_teacher(vectors):
    paragraph = firth.ask("provenance", vectors).data["paragraph"]
    assert "all-MiniLM-L6-v2 (Reimers and Gurevych 2019)" in paragraph
    for answer in (
        firth.ask("direction", vectors, high=["stolen"], low=["refund"]),
        firth.ask("uses", vectors, word="card"),
    ):
        assert "distilled from all-MiniLM-L6-v2" in answer._repr_html_()


def test_a_teacher_that_cannot_be_had_is_named(corpus, monkeypatch):
    with pytest.raises(InputError, match="has 384 dimensions"):
        train(corpus, dim=385)
    method, run = METHODS["distilled"], Run(sentence_models={"other": "other"})
    with pytest.raises(InputError, match=r"no teacher all-MiniLM-L6-v2.*“other”"):
        method.train(corpus._encoded, method.resolve(corpus._encoded, {}), run)
    monkeypatch.setattr(huggingface_hub.constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match=r"some/model is not on this server.*still works"):
        firth.train(corpus, "distilled", teacher="some/model")


@pytest.mark.parametrize(
    ("text", "is_english"),
    [
        (" ".join(TICKETS[:9]), True),
        ("Meine Karte wurde gestern gestohlen und ich brauche bitte eine neue.", False),
        ("моя карта", False),
    ],
)
def test_the_language_chooses_the_teacher(text, is_english):
    name = teacher.Teacher.choose("auto", firth.read([text])._encoded, Run()).name
    assert ("multilingual" not in name) == is_english


def test_sentencepiece_pieces_become_word_pieces():
    known = ["<s>", "▁Haus", "▁haus", "tür", "▁", "e", "▁дом", "▁Karte"]
    found = teacher.usable_pieces(known, Normalizer("words", True), set("hausetürk"))
    assert found == {"haus": 2, "##tür": 3, "##e": 5, "e": 5, "karte": 7}


def test_the_teacher_is_given_the_capitals_that_the_text_mostly_has():
    corpus = firth.read(["Die Mutter sah die Katze, die Mutter sah die USA."])._encoded
    assert teacher.capitals_in(corpus) == {"mutter": "Mutter", "katze": "Katze"}


def test_the_sample_is_bounded_and_has_no_repeats():
    long = firth.read([" ".join(TICKETS * 3), *["thanks"] * 500])._encoded
    passages = training.sample(long, 1000, 0)
    assert 1000 <= sum(map(len, passages)) < 1040
    assert len({passage.tobytes() for passage in passages}) == len(passages)


def test_it_is_recommended_for_a_large_table_of_short_texts(corpus):
    rows = [{"text": text} for text in TICKETS * 9]
    assert recommended(firth.read(rows, text_column="text")._encoded).name == "distilled"
    assert recommended(corpus._encoded).name == "skipgram"
