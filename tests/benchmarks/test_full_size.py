"""Quality on wikipedia-16m, against the peers' published scores there."""

import lzma
import re

import pytest
from django.conf import settings

from embeddings.analyses.contextual.present import BANK
from embeddings.core.archives.unpacking import Source
from embeddings.core.questions import benchmarks
from embeddings.core.questions.subject import Subject
from tests.asking import ask
from tests.benchmarks.contestants import scores
from tests.training import train

pytestmark = pytest.mark.accept


@pytest.fixture(scope="module")
def wikipedia(read, shared):
    """The chapter's token pattern on the raw text, which is what the peers were given."""
    text = lzma.decompress(shared("wikipedia-16m.txt.xz").read_bytes()).decode().lower()
    return read(
        re.sub("[^\0-\x7f]", " ", text), tokenizer="letters", documents="file", format="text"
    )


def test_the_reference_counts(wikipedia):
    words = wikipedia.vocabulary_size(5)
    assert (words, wikipedia.counts[:words].sum()) == (71_620, 15_850_673)


@pytest.mark.parametrize(
    ("method", "given", "reference"),
    [
        ("skipgram", {}, [0.655, 0.313, 0.372]),
        ("cbow", {"rate": 0.025}, [0.594, 0.280, 0.323]),
        ("fasttext", {"epochs": 1}, [0.447, 0.279, 0.466]),
        ("ppmi-svd", {}, [0.643, 0.256, 0.323]),
        ("glove", {"epochs": 10, "first_vectors": "random"}, [0.400, 0.185, 0.157]),
    ],
)
def test_scores(wikipedia, method, given, reference):
    vectors, _ = train(wikipedia, method, **given)
    judged = scores(vectors.words, vectors.rows)
    assert all(ours > theirs - 0.02 for ours, theirs in zip(judged, reference, strict=True)), judged
    if method != "fasttext":
        own = ask(vectors, "evaluate")["scores"]
        assert [row["score"] for row in own] == pytest.approx(judged, abs=5e-4)


def test_sif_beats_the_plain_average_on_sts(wikipedia, shared):
    pairs = benchmarks.read(Source("sts.csv", shared("stsb-en-test.csv")), "STS")
    found = ask(Subject(train(wikipedia, "skipgram")[0], benchmark=pairs), "sentences")
    print(found["scores"])
    plain, sif = (row["score"] for row in found["scores"])
    assert sif > max(plain, 0.55)


def test_elmo_beats_a_unigram_model_on_shakespeare(shakespeare):
    _, run = train(shakespeare, "elmo")
    print(run.facts)
    assert run.facts["perplexity"] < 0.6 * run.facts["unigram_perplexity"]


@pytest.mark.parametrize("model", settings.MODELS.contextual)
def test_bank_parts_in_each_default_model(topics, model):
    subject = Subject(train(topics, "counts")[0], models=settings.MODELS)
    found = ask(subject, "contextual", word="bank", sentences=BANK, model=model, clusters=2)
    assert [p["cluster"] for p in found["passages"]] in ([1] * 4 + [2] * 4, [2] * 4 + [1] * 4)
