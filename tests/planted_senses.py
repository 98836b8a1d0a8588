"""A stand-in for a transformer, whose vectors have the senses that a test plants."""

import zlib

import numpy as np

from embeddings.core.pretrained import Models
from tests.data import TOPICS

MODELS = Models({"planted": "planted", "planted-multilingual": "planted-multilingual"})
_DIM = 32


def _direction(text):
    return np.random.default_rng(zlib.crc32(text.encode())).normal(size=_DIM)


def plant(monkeypatch):
    """A use's vector follows its spelling and the topic of the next word. A topic moves a word
    that is called "crane" or "bank", and hardly any other. Returns the passages that were read."""
    from embeddings.core.pretrained import encoders

    read, topic_of = [], {word: topic for topic, words in TOPICS.items() for word in words}

    def in_context(source, occurrences, run, **options):
        run.begin("Reading the passages")
        rows = []
        for text, start, stop in occurrences:
            word, following = text[start:stop], [*text[stop:].split(), ""][0]
            topic = _direction(topic_of.get(following.strip(".,"), ""))
            pull = 1.5 if word.lower().startswith(("crane", "bank")) else 0.05
            rows.append(1.5 * _direction(word) + pull * topic + 0.7 * _direction(text + str(start)))
        read.extend(occurrences)
        static = [_direction(text[start:stop]) for text, start, stop in occurrences]
        pieces = [[text[start:stop]] for text, start, stop in occurrences]
        return ["Static input", "Layer 1"], np.array([static, rows], np.float32), pieces

    monkeypatch.setattr(encoders, "in_context", in_context)
    return read


def table(rows=120, seed=0, marker=""):
    """A dated row for each speech. "crane" is a bird, and from 1900 a tool in every other speech.
    "bank" follows the party. "stone" has one sense, though its topic changes in 1900."""
    rng, lines = np.random.default_rng(seed), ["text,date,party"]
    for number in range(rows):
        year, party = 1840 + number * 120 // rows, ("Blue", "Red")[number // 2 % 2]
        topics = {
            "crane": "tools" if year >= 1900 and number % 2 else "birds",
            "bank": "rivers" if party == "Blue" else "fruit",
            "stone": "rivers" if year < 1900 else "fruit",
        }
        sentences = [
            f"The {' '.join(rng.choice(TOPICS[topic], 4))} {marker} {word} "
            f"{' '.join(rng.choice(TOPICS[topic], 5))}."
            for word, topic in topics.items()
        ]
        lines.append(f"{' '.join(sentences)},{year}-03-04,{marker}{party}")
    return "\n".join(lines)
