import sys
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.special import log_softmax
from scipy.stats import spearmanr

from embeddings.core import limits
from embeddings.core.errors import Diverged, InputError
from embeddings.core.methods import METHODS, engines
from embeddings.core.methods.counting import cooccurrence
from embeddings.core.methods.counting.params import Counted
from embeddings.core.methods.word2vec import batched
from embeddings.core.run import Run
from tests import data
from tests.training import train

ITERATIVE = ["skipgram", "cbow", "fasttext", "glove"]


def agreement(first, second, words=300):
    """Spearman's correlation between two sets' cosines among the commonest words."""

    def cosines(rows):
        units = rows[:words] - rows[:words].mean(0)
        units /= np.linalg.norm(units, axis=1, keepdims=True)
        return (units @ units.T)[np.triu_indices(words, 1)]

    return spearmanr(cosines(first), cosines(second)).statistic


@pytest.fixture(scope="module")
def prose(read, articles_text):
    """Half of the articles. On much less text, torch's large batches make too few steps."""
    return read(articles_text[: len(articles_text) // 2], documents="line")


@pytest.mark.slow
@pytest.mark.parametrize(
    "method",
    [pytest.param(name, marks=[pytest.mark.accept] * (name == "fasttext")) for name in ITERATIVE],
)
def test_torch_learns_as_well_as_the_kernels(prose, method):
    """Judged by the loss, and by agreement with a method that shares no training code."""
    given = {"dim": 16, "window": 2, "min_count": 20}
    # On torch, the loss of fastText stalls for some epochs before it catches up.
    epochs = 16 if method == "fasttext" else 8
    reference, _ = train(prose, "ppmi-svd", **given)
    kernel, first = train(prose, method, engine="compiled", epochs=epochs, **given)
    torch, second = train(prose, method, engine="torch", epochs=epochs, **given)
    assert (first.facts["engine"], second.facts["engine"]) == ("compiled", "torch")
    assert second.epoch_losses[-1] < first.epoch_losses[-1] * 1.05
    # Vectors that are dealt out to the wrong words show how much agreement comes by chance.
    rng = np.random.default_rng(0)
    chance = max(agreement(rng.permutation(torch.rows), reference.rows) for _ in range(10))
    assert agreement(torch.rows, reference.rows) > max(
        chance, agreement(kernel.rows, reference.rows) - 0.1
    )


@pytest.mark.parametrize("method", ["skipgram", "cbow", "fasttext"])
def test_torch_with_sparse_steps(topics, method, monkeypatch):
    monkeypatch.setattr(batched, "_DENSE_ROWS", 0)
    assert (
        data.topic_purity(train(topics, method, engine="torch", epochs=3, dim=16, subsample=0)[0])
        > 0.95
    )


@pytest.mark.parametrize("method", ["skipgram", "cbow"])
@pytest.mark.parametrize(
    ("objective", "engine"), [("hierarchical", "compiled"), ("softmax", "torch")]
)
def test_the_other_objectives_learn(topics, method, objective, engine):
    vectors, run = train(topics, method, objective=objective, epochs=5, dim=16, subsample=0)
    assert run.facts["engine"] == engine
    assert data.topic_purity(vectors) > 0.95
    # Knowing the topic leaves ten words to choose from; knowing nothing, about thirty.
    assert np.log(9) < run.epoch_losses[-1] < np.log(16)


def test_the_softmax_loss_is_the_negative_log_likelihood(topics):
    window = {"window": 2, "window_shape": "fixed", "subsample": 0}
    vectors, run = train(topics, "skipgram", objective="softmax", epochs=5, dim=16, **window)
    pairs = cooccurrence.count(topics, Counted(**window), Run()).toarray()
    expected = -(pairs * log_softmax(vectors.rows @ vectors.context.T, axis=1)).sum() / pairs.sum()
    assert run.epoch_losses[-1] == pytest.approx(expected, rel=0.005)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"objective": "softmax"}, "takes 10 words at most.*raise the minimum count"),
        ({"objective": "softmax", "engine": "compiled"}, "runs on the torch engine"),
        ({"objective": "hierarchical", "engine": "torch"}, "runs on the compiled engine"),
        ({"objective": "hierarchical", "add_context": True}, "no context vectors"),
    ],
)
def test_what_cannot_run_is_refused(topics, given, message, monkeypatch):
    monkeypatch.setattr(limits, "SOFTMAX_WORDS", 10)
    with pytest.raises(InputError, match=message):
        METHODS["skipgram"].resolve(topics, given)


def test_torch_diverges_with_advice(topics):
    with pytest.raises(Diverged) as failure:
        train(topics, "skipgram", engine="torch", adam_rate=50, epochs=3)
    assert failure.value.field == "adam_rate"


@pytest.mark.parametrize("method", ITERATIVE)
def test_auto_takes_the_kernels_for_a_long_run_beside_a_gpu(topics, method, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setitem(sys.modules, "fake.compiled", SimpleNamespace(train=lambda *given: None))
    params, run = METHODS[method].resolve(topics, {"epochs": 1000, "dim": 1000}), Run()
    engines.train_on_engine("fake", topics, params, run)
    assert (run.facts["engine"], params.uses_gpu) == ("compiled", False)
