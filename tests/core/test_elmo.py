import math
from collections import Counter

import numpy as np
import pytest
import torch

from embeddings.core.methods import METHODS
from embeddings.core.methods.elmo.training import LanguageModel
from embeddings.core.questions.subject import Subject
from embeddings.core.vectors import Vectors
from tests import data
from tests.asking import ask, trained


@pytest.mark.slow
def test_it_beats_a_unigram_model_and_its_layers_part_a_words_senses(read, tmp_path):
    text = data.topic_text(1200).replace("apple", "crane").replace("wren", "crane")
    subject = trained(read(text, documents="line"), "elmo", dim=24, epochs=4)
    # A line's words are drawn evenly from ten, so no model that does not cheat can go under 10.
    assert 10 < subject.training["perplexity"] < 0.6 * subject.training["unigram_perplexity"]

    subject.vectors.save(tmp_path)
    sentences = [
        "pear plum crane lemon",
        "grape melon crane peach",
        "crow gull crane finch",
        "heron eagle crane robin",
    ]
    found = ask(
        Subject(Vectors.load(tmp_path)),
        "contextual",
        word="crane",
        clusters=2,
        sentences="\n".join(sentences),
    )
    assert [passage["cluster"] for passage in found["passages"]] in ([1, 1, 2, 2], [2, 2, 1, 1])
    assert [layer["name"] for layer in found["layers"]] == [
        "Static input",
        "LSTM layer 1",
        "LSTM layer 2",
    ]
    assert found["layers"][0]["mean_cosine"] == pytest.approx(1, abs=1e-4)


@pytest.fixture
def model(read):
    corpus = read(data.topic_text(100) + "\nrare once\n" + "pear " * 90, documents="line")
    model = LanguageModel(
        corpus, METHODS["elmo"].resolve(corpus, {"min_count": 2}), torch.device("cpu")
    )
    model.network.eval()
    return model


def test_the_unigram_baseline_sees_only_the_training_part(model):
    def words(runs):
        ids = [
            model.corpus.ids[at : at + n]
            for at, n in zip(model.starts[runs], model.lengths[runs], strict=True)
        ]
        return np.minimum(np.concatenate(ids), model.size).tolist()

    seen, held = Counter(words(model.training)), words(model.held_out)
    chances = [(seen[word] + 1) / (seen.total() + model.size + 1) for word in held]
    assert not set(model.training) & set(model.held_out)
    assert model.perplexities()[1] == pytest.approx(math.exp(-np.mean(np.log(chances))))


def test_each_direction_is_a_distribution_that_does_not_see_its_word_or_the_padding(model):
    def losses(*rows):
        ids = torch.tensor([row + [0] * (5 - len(row)) for row in rows])
        return model.losses((ids, torch.tensor([len(row) for row in rows]))).detach()

    # The middle one of three words, forwards and then backwards. The last id is a rare word.
    chances = (
        torch.stack([losses([3, word, 7])[[1, 4]] for word in range(model.size + 1)]).neg().exp()
    )
    assert chances.sum(0).tolist() == pytest.approx([1, 1], abs=1e-4)
    np.testing.assert_allclose(
        losses([3, 4, 7], [1, 2, 3, 4, 5])[[0, 1, 2, 8, 9, 10]], losses([3, 4, 7]), atol=1e-5
    )


def test_whole_files_are_held_out(read):
    texts = [(f"{n}.txt", "\n".join([f"name{n} " * 40] * 3)) for n in range(80)]
    corpus = read(*texts, documents="line")
    model = LanguageModel(corpus, METHODS["elmo"].resolve(corpus, {}), torch.device("cpu"))
    held, seen = (set(corpus.ids[model.starts[runs]]) for runs in (model.held_out, model.training))
    assert (len(held), len(seen)) == (4, 76)
