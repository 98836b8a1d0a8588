"""Stored options and stored vectors go on tokenizing as they did when they were stored."""

import json

from embeddings.core.run import Run
from embeddings.core.text.encoder import encode
from embeddings.core.text.options import BEFORE_THEY_EXISTED, TextOptions
from embeddings.core.unpacking import Source
from tests import data


def test_every_later_option_says_how_text_was_read_before_it():
    (stored,) = (data.ROOT / "tests/release/surface").glob("*openapi*")
    released = json.dumps(json.loads(stored.read_text()))
    later = {name for name in TextOptions.model_fields if f'"{name}"' not in released}
    assert later <= BEFORE_THEY_EXISTED.keys()


def test_a_new_default_does_not_reach_stored_options():
    class Later(TextOptions):
        rules: int = 2

    assert (Later().rules, Later.stored({"lowercase": False}).rules) == (2, 1)


def test_a_further_reading_keeps_the_encoding_that_the_first_one_found(tmp_path):
    # The detector takes this for a code page, because it has so many damaged bytes.
    (tmp_path / "a").write_bytes(("мир труд май ".encode() + b"\xe9 \xe9 ") * 50)
    corpus = encode(
        [Source("a.txt", tmp_path / "a")], TextOptions(), tmp_path, Run(), {"a.txt": "utf-8"}
    )
    assert corpus.words == ["мир", "труд", "май"]
