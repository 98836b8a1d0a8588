"""The path that every transformer runs through, beside plain transformers."""

import numpy as np
import pytest
import torch
from transformers import AutoModel, AutoTokenizer

from embeddings.core.errors import InputError, Stopped
from embeddings.core.pretrained import batches, encoders, loading, whole_texts
from embeddings.core.run import Run
from tests import skipping

pytestmark = pytest.mark.slow

MINI, GPT = "sentence-transformers/all-MiniLM-L6-v2", "distilbert/distilgpt2"
ENDINGS = ["closed early", "of the river fell in", "lent them the money", "opened late", "failed"]
TEXTS = [f"The bank {ending}." for ending in ENDINGS]
USES = [(text, 4, 8) for text in TEXTS]


def downloaded(source):
    try:
        return next(loading._folders(source, Run()))
    except InputError as error:
        skipping.skip(skipping.MODELS, error)


@pytest.fixture
def rounding(monkeypatch):
    monkeypatch.setattr(batches, "_ROUNDED_FROM_PIECES", 0)
    monkeypatch.setattr(batches, "has_bfloat16", lambda device: True)


@pytest.mark.parametrize("source", [MINI, GPT])
def test_chosen_layers_are_the_models_own_and_no_later_one_runs(source, monkeypatch):
    folder = downloaded(source)
    tokenizer, plain = (kind.from_pretrained(folder) for kind in (AutoTokenizer, AutoModel))
    expected = []
    for text in TEXTS:
        ids = tokenizer((tokenizer.bos_token or "") + text, return_tensors="pt")["input_ids"]
        with torch.no_grad():
            states = plain(ids, output_hidden_states=True).hidden_states
        expected.append([states[n][0, 2] for n in (0, 3, 2)])
    model = loading.load(folder, encoders._read_contextual, Run())[1]
    monkeypatch.setattr((model.h if source == GPT else model.encoder.layer)[3], "forward", None)
    # A GPU's batches are padded, which must change nothing.
    for plan in (batches.plan, lambda sizes, *_, plan=batches.plan: plan(sizes, 100, True)):
        monkeypatch.setattr(batches, "plan", plan)
        names, vectors, _ = encoders.in_context(folder, USES, Run(threads=2), layers=[0, 3, -5])
        assert names == ["With positions", "Layer 3", "Layer 2"]
        np.testing.assert_allclose(vectors.swapaxes(0, 1), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("marked", "words", "expected"),
    [
        ("One, two; isn't [it] four five six.", 2, "two; isn't [it] four five"),
        ("“One [two], three.”", 1, "“One [two], three.”"),
        ("one [two] three", 0, "[two]"),
        ("我们今天去[银行]取一些钱回来", 1, "天去[银行]取一"),
    ],
)
def test_a_window_has_so_many_words_to_each_side(marked, words, expected):
    plain = marked.replace("[", "").replace("]", "")
    text, start, stop = encoders.around(plain, marked.index("["), marked.index("]") - 1, words)
    assert f"{text[:start]}[{text[start:stop]}]{text[stop:]}" == expected


def test_rounded_vectors_are_close_and_depend_on_neither_company_nor_threads(request):
    source = downloaded(MINI)
    exact = whole_texts.encode(source, TEXTS, Run()).rows
    request.getfixturevalue("rounding")
    one, three = (whole_texts.encode(source, TEXTS, Run(threads=n)).rows for n in (1, 3))
    assert one.tobytes() == three.tobytes()
    assert 1e-5 < np.linalg.norm(one - exact, axis=1).max() < 0.02
    alone = np.vstack([whole_texts.encode(source, [text], Run()).rows for text in TEXTS])
    assert np.linalg.norm(one - alone, axis=1).max() < 0.01


def test_a_stopped_run_leaves_the_model_as_it_was(monkeypatch, request):
    source = downloaded(MINI)
    before = encoders.in_context(source, USES, Run())[1]
    request.getfixturevalue("rounding")

    def stop(run):
        if run.fraction:
            raise Stopped

    with pytest.raises(Stopped):
        encoders.in_context(source, USES, Run(stop, threads=2), layers=[1])
    monkeypatch.undo()
    assert encoders.in_context(source, USES, Run())[1].tobytes() == before.tobytes()
