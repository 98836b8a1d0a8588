import pytest

from embeddings.core.methods import METHODS
from embeddings.core.methods.word2vec import batched
from embeddings.core.run import Run
from embeddings.core.system import folders
from tests import data
from tests.training import train

# The epochs of a distilled run take a second in all, so it keeps no checkpoints.
RUNS = [(name, {}) for name, method in METHODS.items() if method.loss and name != "distilled"] + [
    ("skipgram", {"objective": "hierarchical"}),
    ("skipgram", {"engine": "torch"}),
    ("fasttext", {"engine": "torch"}),
    ("glove", {"engine": "torch"}),
]


@pytest.mark.parametrize(("name", "given"), RUNS)
def test_a_resumed_run_ends_with_the_same_bytes(read, tmp_path, monkeypatch, name, given):
    # So that fastText takes the sparse optimizer, and skip-gram the dense one.
    monkeypatch.setattr(batched, "_DENSE_ROWS", 100)
    corpus, saved = read(data.topic_text(100), documents="line"), []
    given = {"dim": 8, "epochs": 4, "threads": 1, **given}

    def save(write):
        saved.append(tmp_path / str(len(saved)))
        saved[-1].mkdir()
        write(saved[-1])

    whole, first = train(corpus, name, run=Run(checkpoint=save), **given)
    resumed, second = train(corpus, name, run=Run(resume_from=saved[1]), **given)
    assert (len(saved), second.facts["resumed_after_epoch"]) == (3, 2)
    assert resumed.rows.tobytes() == whole.rows.tobytes()
    assert (second.curve, second.epoch_losses) == (first.curve, first.epoch_losses)

    folders.write_manifest(saved[1], "firth-checkpoint", 0)
    assert (
        "resumed_after_epoch"
        not in train(corpus, name, run=Run(resume_from=saved[1]), **given)[1].facts
    )
