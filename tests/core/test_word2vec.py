import math

import numpy as np
import pytest

from embeddings.core.errors import Diverged
from embeddings.core.methods import METHODS
from embeddings.core.methods.counting import cooccurrence
from embeddings.core.methods.counting.params import Counted
from embeddings.core.methods.losses import LossTally
from embeddings.core.methods.word2vec.params import Word2VecParams
from embeddings.core.run import Run
from tests.training import train


def expected_loss(corpus, vectors, negatives, **window):
    """The mean loss per pair of fixed vectors, in plain numpy."""
    pairs = cooccurrence.count(corpus, Counted(**window), Run()).toarray()
    scores = vectors.rows.astype(float) @ vectors.context.T
    noise = negatives * np.logaddexp(0, scores) @ vectors.noise
    return ((pairs * np.logaddexp(0, -scores)).sum() + pairs.sum(1) @ noise) / pairs.sum()


@pytest.mark.parametrize(("negatives", "shape"), [(5, "shrinking"), (2, "fixed"), (13, "fixed")])
def test_the_last_loss_is_the_mean_per_pair(topics, negatives, shape):
    window = {"window": 3, "window_shape": shape, "subsample": 0}
    vectors, run = train(topics, "skipgram", epochs=10, negatives=negatives, **window)
    assert run.epoch_losses[-1] == pytest.approx(
        expected_loss(topics, vectors, negatives, **window), rel=0.02
    )
    assert run.epoch_losses[-1] < 0.85 * (negatives + 1) * math.log(2)


def test_the_loss_on_real_text_is_the_mean_per_pair(news):
    window = {"window": 5, "window_shape": "shrinking", "subsample": 0}
    vectors, run = train(news, "skipgram", epochs=20, threads=2, **window)
    assert run.epoch_losses[-1] == pytest.approx(
        expected_loss(news, vectors, 5, **window), rel=0.02
    )
    assert len(run.curve) == 20 * 50


@pytest.mark.parametrize("rare_words", ["gap", "delete"])
@pytest.mark.parametrize("shards", [1, 8])
def test_every_pair_is_trained_once_an_epoch(read, rare_words, shards, monkeypatch):
    monkeypatch.setattr(Word2VecParams, "shards", lambda *_: shards)
    rng = np.random.default_rng(0)
    lines = [" ".join(f"w{n}" for n in rng.zipf(1.3, rng.integers(1, 1500))) for _ in range(30)]
    corpus = read("\n".join(lines), documents="line")
    window = {
        "window": 4,
        "window_shape": "fixed",
        "rare_words": rare_words,
        "min_count": 5,
        "subsample": 0,
    }
    counts, add = [], LossTally.add
    monkeypatch.setattr(
        LossTally, "add", lambda self, *args: (counts.append(args[1]), add(self, *args))
    )
    train(corpus, "skipgram", epochs=1, **window)
    assert sum(counts) == cooccurrence.count(corpus, Counted(**window), Run()).sum()


def test_a_diverging_run_fails_with_advice(topics):
    with pytest.raises(Diverged, match=r"lower the learning rate from 5 to 0\.5"):
        train(topics, "skipgram", rate=5)


def test_a_run_that_ends_worse_than_untrained_has_diverged():
    tally = LossTally(Run(), epochs=1, tokens=10, untrained=4.0, rate=("rate", 0.5))
    tally.add(130.0, 10, 1.0)
    with pytest.raises(Diverged):
        tally.end_epoch()


def test_a_run_of_one_epoch_takes_larger_steps_unless_it_is_told_its_rate(topics):
    def rate(method, **given):
        return METHODS[method].resolve(topics, given).rate

    assert (rate("skipgram"), rate("skipgram", epochs=1)) == (0.025, 0.05)
    assert (rate("cbow", epochs=3), rate("cbow", epochs="2")) == (0.05, 0.1)
    assert rate("skipgram", epochs=1, rate=0.01) == 0.01
