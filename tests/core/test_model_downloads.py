"""A model is used whole or not at all, whatever happens to its download."""

import json
import shutil
from pathlib import Path

import huggingface_hub
import numpy as np
import pytest
from sentence_transformers import SentenceTransformer
from transformers import BertConfig, BertModel, BertTokenizer

from embeddings.core import ready_made
from embeddings.core.errors import InputError
from embeddings.core.pretrained import loading, whole_texts
from embeddings.core.pretrained.hub import REVISIONS, repository_and_revision
from embeddings.core.run import Run
from tests import hub

TEXTS = ["a b c", "c a"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """The folder of a tiny sentence model that pools by its first piece, and not by the mean."""
    plain, folder = tmp_path_factory.mktemp("plain"), tmp_path_factory.mktemp("model")
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "a", "b", "c"]
    BertTokenizer({piece: n for n, piece in enumerate(pieces)}).save_pretrained(plain)
    sizes = dict.fromkeys(["vocab_size", "hidden_size", "intermediate_size"], 8)
    BertModel(BertConfig(**sizes, num_hidden_layers=1, num_attention_heads=1)).save_pretrained(
        plain
    )
    SentenceTransformer(str(plain), device="cpu").save(str(folder), create_model_card=False)
    pooling = folder / "1_Pooling/config.json"
    pooling.write_text(json.dumps(json.loads(pooling.read_text()) | {"pooling_mode": "cls"}))
    return folder


@pytest.fixture
def server(model, tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    paths = (path for path in model.rglob("*") if path.is_file())
    files = {path.relative_to(model).as_posix(): path.read_bytes() for path in paths}
    with hub.serving(files, monkeypatch) as server:
        yield server


def encode(source=hub.REPOSITORY):
    loading._loaded.clear()
    return whole_texts.encode(source, TEXTS, Run()).rows


def assert_encodes_as(model):
    expected = SentenceTransformer(str(model), device="cpu").encode(
        TEXTS, normalize_embeddings=True
    )
    np.testing.assert_allclose(encode(), expected, atol=1e-5)


@pytest.mark.parametrize("is_listed", [True, False])
def test_a_model_that_is_partly_cached_is_completed_or_refused(
    server, model, is_listed, monkeypatch
):
    folder = huggingface_hub.snapshot_download(
        hub.REPOSITORY, allow_patterns=["config.json", "model.safetensors", "tokenizer*"]
    )
    if not is_listed:
        shutil.rmtree(Path(folder).parents[1] / "trees")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    with pytest.raises(InputError, match="only a part of it"):
        encode()
    for is_offline in (False, True):
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", is_offline)
        assert_encodes_as(model)


@pytest.mark.parametrize("name", ["modules.json", "1_Pooling/config.json"])
def test_a_folder_without_its_pooling_is_refused(model, tmp_path, name):
    (shutil.copytree(model, tmp_path / "copy") / name).unlink()
    with pytest.raises(InputError, match="needs all of its files"):
        encode(str(tmp_path / "copy"))


def test_a_download_that_breaks_off_is_named_and_can_be_repeated(server, model):
    server.breaks_off = True
    with pytest.raises(InputError, match="could not be downloaded"):
        encode()
    server.breaks_off = False
    assert_encodes_as(model)


@pytest.mark.parametrize(
    "request_", ["GET /api/", "/tree/", f"GET /{hub.REPOSITORY}/resolve/{hub.COMMIT}/modules.json"]
)
@pytest.mark.slow
def test_a_download_that_hangs_is_given_up(server, model, request_, monkeypatch):
    with hub.hanging(server, request_, monkeypatch), pytest.raises(InputError, match="downloaded"):
        encode()
    assert_encodes_as(model)


def test_the_models_of_the_shelf_are_pinned(server, monkeypatch):
    models = {entry.model for entry in ready_made.shelf().values() if entry.model}
    assert {len(repository_and_revision(model)[1]) for model in models} == {40}
    monkeypatch.setitem(REVISIONS, hub.REPOSITORY, hub.COMMIT)
    # The newest revision is looked up at this address, so the model loads only if it is pinned.
    server.hangs_at = f"GET /api/models/{hub.REPOSITORY}/revision/main"
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT", 5)
    assert len(encode()) == len(TEXTS)
