import pytest
from threadpoolctl import threadpool_limits

from embeddings.core.methods.counting import svd
from embeddings.core.methods.glove import compiled
from embeddings.core.methods.word2vec import params as word2vec_params
from embeddings.core.run import Run
from embeddings.core.system import folders
from embeddings.core.vector_parts.training_record import TrainingRecord
from tests.training import train

pytestmark = pytest.mark.slow


@pytest.fixture
def stored(news, tmp_path_factory, monkeypatch):
    """Trains, and returns every stored byte and the loss curve. The work is cut into small tasks,
    so that several threads really share it."""
    monkeypatch.setattr(svd, "_SLAB_ROWS", 500)
    monkeypatch.setattr(svd, "_TASK_CELLS", 20_000)
    monkeypatch.setattr(compiled, "_TASK_CELLS", 1000)

    def stored(method, threads, **given):
        with threadpool_limits(threads):
            vectors, run = train(news, method, threads=threads, **given)
        vectors.save(folder := tmp_path_factory.mktemp("vectors"))
        assert run.facts["repeatable"]
        return {path.name: path.read_bytes() for path in folder.iterdir()}, run.curve

    return stored


@pytest.mark.parametrize(
    ("method", "given"),
    [
        ("counts", {"subsample": 1e-3}),
        ("ppmi", {"subsample": 1e-3, "window_shape": "harmonic"}),
        ("ppmi-svd", {}),
        ("lsa", {}),
        ("glove", {"epochs": 2}),
        ("glove", {"epochs": 1, "dim": 16, "engine": "torch"}),
    ],
)
def test_counting_and_glove_repeat_at_any_thread_count(stored, method, given):
    first = stored(method, 1, **given)
    assert first == stored(method, 2, **given) == stored(method, 5, **given)
    assert first != stored(method, 1, seed=1, **given)


@pytest.mark.parametrize(
    ("method", "given"),
    [
        ("skipgram", {}),
        ("skipgram", {"objective": "hierarchical", "rare_words": "gap"}),
        ("cbow", {"negatives": 13}),
        ("fasttext", {}),
    ],
)
@pytest.mark.parametrize("shards", [2, 8])
def test_word2vec_repeats_at_any_thread_count(stored, monkeypatch, method, given, shards):
    monkeypatch.setattr(word2vec_params.Word2VecParams, "shards", lambda *_: shards)
    given = {"epochs": 2, "dim": 20, **given}
    first = stored(method, 1, **given)
    assert first == stored(method, 2, **given) == stored(method, 8, **given)
    assert first != stored(method, 1, seed=1, **given)


@pytest.mark.parametrize("method", ["skipgram", "cbow", "fasttext"])
def test_word2vec_on_torch_repeats_on_one_thread(stored, method):
    given = {"epochs": 1, "dim": 16, "window": 1, "min_count": 20, "engine": "torch"}
    assert (
        stored(method, 1, **given)
        == stored(method, 1, **given)
        != stored(method, 1, seed=1, **given)
    )


def test_torch_takes_one_thread_by_default_and_says_that_two_do_not_repeat(topics):
    given = {"epochs": 1, "engine": "torch"}
    assert train(topics, "skipgram", **given)[0].training.repeatable
    assert not train(topics, "skipgram", threads=2, **given)[0].training.repeatable


@pytest.mark.parametrize(
    ("method", "engine", "repeats"),
    [("cbow", "compiled", False), ("cbow", "torch", True), ("glove", "compiled", True)],
)
def test_a_record_from_the_first_loop_does_not_claim_to_repeat(method, engine, repeats):
    record = TrainingRecord.of({"method": method, "engine": engine, "repeatable": True})
    assert record.repeatable is record["repeatable"] is repeats


@pytest.mark.parametrize("began_earlier", [False, True])
def test_a_resumed_run_repeats_unless_an_older_loop_began_it(news, tmp_path, began_earlier):
    def go(name, resume_from, threads):
        (folder := tmp_path / name).mkdir()
        run = Run(checkpoint=lambda write: any(folder.iterdir()) or write(folder))
        run.resume_from = resume_from
        return train(news, "skipgram", run=run, epochs=10, dim=8, threads=threads)[0], folder

    whole, saved = go("first", None, 1)
    manifest = folders.read_json(saved / folders.MANIFEST)
    if began_earlier:
        del manifest["facts"]["loop_version"]
        folders.write_json(saved / folders.MANIFEST, manifest)
    once, saved_again = go("second", saved, 2)
    twice, _ = go("third", saved_again, 8)
    assert once.training.repeatable is twice.training.repeatable is not began_earlier
    assert whole.rows.tobytes() == once.rows.tobytes() == twice.rows.tobytes()
