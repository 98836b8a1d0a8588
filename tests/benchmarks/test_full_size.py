"""Quality on wikipedia-16m, against the peers' published scores there."""

import lzma
import re

import pytest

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
        ("glove", {"epochs": 10}, [0.400, 0.185, 0.157]),
    ],
)
def test_scores(wikipedia, method, given, reference):
    vectors, _ = train(wikipedia, method, **given)
    judged = scores(vectors.words, vectors.rows)
    assert all(ours > theirs - 0.02 for ours, theirs in zip(judged, reference, strict=True)), judged
    if method != "fasttext":
        own = ask(vectors, "evaluate")["scores"]
        assert [row["score"] for row in own] == pytest.approx(judged, abs=5e-4)
