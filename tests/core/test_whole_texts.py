"""Pretrained models read all of a text, with their prompts, or say what they left out."""

import json
import os
import shutil
from dataclasses import replace

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer
from transformers import AutoTokenizer

from embeddings.analyses.registry import ANALYSES
from embeddings.core.errors import InputError
from embeddings.core.pretrained import Models, encoders, loading, whole_texts
from embeddings.core.run import Run
from tests.asking import ask, trained

MINI, GPT = "sentence-transformers/all-MiniLM-L6-v2", "distilbert/distilgpt2"
FILLER = "The committee met again and then went on to the next item. " * 4
ENDINGS = ["Lava poured from the erupting volcano.", "The pianist played a Chopin nocturne."]


def downloaded(source):
    try:
        return list(loading._folders(source, Run()))[-1]
    except InputError as error:
        pytest.skip(str(error))


@pytest.fixture
def copy(tmp_path):
    """A folder of links to a model's files, with some of its JSON replaced."""

    def copy(name="model", source=MINI, **configs):
        folder = tmp_path / name
        shutil.copytree(downloaded(source), folder, copy_function=os.symlink)
        for stem, content in configs.items():
            (folder / f"{stem}.json").unlink()
            (folder / f"{stem}.json").write_text(json.dumps(content))
        return folder

    return copy


@pytest.fixture
def subject(read):
    return trained(read("\n".join(FILLER + end for end in ENDINGS), documents="line"), "ppmi-svd")


@pytest.mark.parametrize("text", [FILLER * 9, "我们在这里" * 90, "x9,;" * 300, "a " * 27 + "b"])
def test_the_parts_fit_with_their_prompt_and_lose_nothing(text):
    tokenizer = AutoTokenizer.from_pretrained(downloaded(MINI))
    parts = [part for part, _ in whole_texts.parts_of(tokenizer, 32, "a prompt: ", text)]
    assert "".join(parts).replace(" ", "") == text.replace(" ", "")
    assert max(len(tokenizer("a prompt: " + part)["input_ids"]) for part in parts) <= 32


def test_search_finds_what_stands_past_the_models_limit(subject, copy):
    short = copy(sentence_bert_config={"max_seq_length": 32})
    subject = replace(subject, models=Models(sentence={"m": str(short)}))
    for query, document in [("eruption", "document 1"), ("piano music", "document 2")]:
        found = ask(subject, "search", query=query, model="m")
        assert found["rankings"][0]["results"][0]["document"].endswith(document)
    assert (found["readings"]["documents"]["in_parts"], found["readings"]["query"]["in_parts"]) == (
        2,
        0,
    )
    typed = ask(
        subject, "sentences", first=FILLER + ENDINGS[0], second=FILLER + ENDINGS[1], model="m"
    )
    assert typed["cosines"][-1]["cosine"] < 0.95


def test_each_role_gets_its_prompt(copy):
    prompts = {"prompts": {"query": "Q: ", "passage": "A passage: "}}
    plain = SentenceTransformer(downloaded(MINI), device="cpu")
    expected = {
        copy(config_sentence_transformers=prompts): ["Q: ", "A passage: ", ""],
        copy("e5-small-v2"): ["query: ", "passage: ", "query: "],
    }
    for folder, starts in expected.items():
        for role, start in zip(("query", "document", "peer"), starts, strict=True):
            (row,) = whole_texts.encode(str(folder), ["a heron"], Run(), role).rows
            np.testing.assert_allclose(row, plain.encode(start + "a heron"), atol=1e-5)


def test_cached_encodings_are_not_used_once_the_models_files_change(subject, copy, tmp_path):
    folder, search = copy(), ANALYSES["search"]
    subject = replace(subject, models=Models(sentence={"m": str(folder)}))

    def limit():
        loading._loaded.clear()
        params, run = search.params(query="lava", model="m"), Run(cache=tmp_path / "cache")
        return search.compute(subject, params, run).readings["documents"].limit

    assert limit() == 256
    shutil.rmtree(folder)
    copy(sentence_bert_config={"max_seq_length": 32})
    assert limit() == 32


@pytest.mark.parametrize("source", [MINI, GPT])
def test_a_folder_without_its_tokenizer_is_refused(copy, source):
    folder = copy(source=source)
    for pattern in ("tokenizer*", "vocab*", "merges*", "special_tokens*"):
        for path in folder.glob(pattern):
            path.unlink()
    with pytest.raises(InputError, match="lacks its tokenizer"):
        whole_texts.encode(str(folder), ["a b"], Run())
    with pytest.raises(InputError, match="lacks its tokenizer"):
        encoders.in_context(str(folder), [("a b", 0, 1)], Run())


def test_what_a_model_could_not_read_is_counted(subject):
    subject = replace(subject, models=Models({"m": downloaded(MINI)}, {"m": downloaded(MINI)}))
    found = ask(subject, "contextual", word="bank", sentences=f"a bank\nbank {'so ' * 510}")
    assert (found["cut"], found["limit"]) == (1, 512)
    assert (
        ask(subject, "contextual", word="bank", sentences=f"a bank\nbank {'so ' * 509}")["cut"] == 0
    )
    found = ask(subject, "sentences", first="😀 😀", second="the item", model="m")
    assert found["reading"]["unknown_share"] == 2 / 8
