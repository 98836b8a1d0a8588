"""Reading in large batches on several threads must store what reading piece by piece does."""

import csv
import io
import json
import tempfile
import threading
from pathlib import Path

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from embeddings.core import limits
from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError, OverLimit, Stopped
from embeddings.core.run import Run
from embeddings.core.text import (
    batches,
    encoder,
    language_model,
    string_table,
    vocabulary,
)
from embeddings.core.text.blocks import Block
from embeddings.core.text.options import TextOptions
from embeddings.core.text.storer import Storer
from tests.languages import STORIES

AWKWARD = """
    the The THE of cat Cat dogs ran IŞIK İyi don't don’t l'homme qu’il col·legi col•legi
    3.14 1,000 v2.1 ERR_503 C++ c# wi-fi #tag @ann ann@example.org 4111111111111111
    http://a.org/b?c=d WWW.x.org www.y.com/(z) bit.ly/x and/or <b>bold</b> &amp; cafÃ©
    café cafe\u0301 ﬁne ΟΔΟΣ x² Ａb 王様 学校で日本語 ฉันกินข้าว किसान 😀 ❤\ufe0f
    \u0643\u0640\u062a\u0627\u0628 \u05e6\u05d4"\u05dc
    \ufffd \x00 \x07 \x1b[32m \u00ad \u200d \ufeff \u0301 . , ., ' " / - _ — ( ) :
"""
WORDS = [*AWKWARD.split(), "x" * 101, "é" * 30]
SPACES = [" "] * 6 + ["", "", "  ", "\n", "\n", "\n\n", "\r\n", "-\n", ". ", ", ", ".\n", "\t"]
SPACES += ["\x0c", "\x1c", "\x85", "\u00a0", "\u2028", "\u3000"]
TEXTS = st.lists(
    st.tuples(st.sampled_from(WORDS) | st.text(max_size=3), st.sampled_from(SPACES)).map("".join),
    min_size=3,
    max_size=30,
).map("".join)
SWITCHES = (
    "lowercase lemmas social_words strip_markup fix_mojibake join_hyphens drop_furniture mask "
    "language_rules drop_boilerplate drop_duplicates drop_stop_words phrases"
)
CHOICES = {
    "tokenizer": ["words", "words", "technical", "letters", "whitespace"],
    "documents": ["auto", "file", "paragraph", "line", "row"],
    "language": ["auto", "en", "fr", "ca", "tr"],
    "web_addresses": ["drop", "whole", "text"],
    "stop_words": ["", "cat, 王様"],
    "replacements": ["", "", "cat = www.cat.org/a; of = out of"],
    **dict.fromkeys(SWITCHES.split(), (False, True)),
}


@st.composite
def options(draw):
    chosen = {name: draw(st.sampled_from(values)) for name, values in CHOICES.items()}
    if chosen["tokenizer"] == "letters":
        chosen |= {"social_words": False, "web_addresses": "text"}
    if chosen["language"] != "en":
        # Each language's dictionary takes a second to load.
        chosen |= {"lemmas": False, "join_hyphens": False}
    return chosen | {"encoding": "utf-8"}


@st.composite
def uploads(draw):
    texts = draw(st.lists(TEXTS, min_size=1, max_size=3))
    texts += texts[:2]
    table = io.StringIO()
    rows = [(number % 2, text) for number, text in enumerate([*texts, "", "?"])]
    csv.writer(table).writerows([("id", "text"), *rows])
    files = {"a.txt": "\n\n".join(texts), "b.csv": table.getvalue(), "c.txt": texts[-1]}
    return dict(draw(st.permutations(list(files.items()))))


def stored(files, chosen, run=None):
    """The bytes of each stored file, or the error's message."""
    with tempfile.TemporaryDirectory() as given_files, tempfile.TemporaryDirectory() as folder:
        sources = [Source(name, Path(given_files, name)) for name in files]
        for source in sources:
            source.path.write_bytes(files[source.name].encode())
        try:
            encoder.encode(sources, TextOptions.parse(chosen), Path(folder), run or Run(threads=2))
        except OverLimit:
            raise
        except InputError as error:
            return {"error": str(error)}
        return {path.name: path.read_bytes() for path in Path(folder).iterdir()}


def piece_by_piece(files, chosen):
    """Looks at every piece in Python, and writes each on its own."""

    def store_each(storer, batch, texts, ids):
        writer = storer.writer
        for utf8, packed, ends, row in zip(texts.strings(), ids.strings(), *batch[1:], strict=True):
            writer.write(utf8, packed)
            if ends and (size := writer.tokens - writer.boundaries[-1]):
                for field, value in row.items():
                    storer.facets.add(field, value, size)
                writer.end_document(row)

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "BATCH_CHARACTERS", 1)
        patch.setattr(Block, "holding", lambda block, signs: range(len(block)))
        patch.setattr(Storer, "_store_all", store_each)
        return stored(files, chosen, Run(threads=1))


def as_if_large(files, chosen, characters=500, remembered=1000, run=None):
    """Gives a small text the threads, the several batches and the look-ups of a large one."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(batches, "BATCH_CHARACTERS", characters)
        patch.setattr(encoder, "BATCH_CHARACTERS", 0)
        patch.setattr(vocabulary, "_LARGE_BLOCK_BYTES", 0)
        patch.setattr(string_table, "_REMEMBERED_STRINGS", remembered)
        return stored(files, chosen, run)


EVERY_WORD = {"a.txt": "\n".join(f"so {word}{space}on" for word in WORDS for space in (" ", ". "))}


@settings(derandomize=True, deadline=None, max_examples=50)
@given(uploads(), options(), st.sampled_from([1, 300, 1000, 10**6]), st.sampled_from([5, 1000]))
@example(EVERY_WORD, {"language": "en", "documents": "line", "encoding": "utf-8"}, 1000, 1000)
@pytest.mark.slow
def test_batches_store_the_same_bytes_as_single_pieces(files, chosen, characters, remembered):
    assert as_if_large(files, chosen, characters, remembered) == piece_by_piece(files, chosen)


@pytest.mark.parametrize("tokenizer", ["words", "technical", "letters", "whitespace"])
@pytest.mark.parametrize("code", ["en", "fr", "tr"])
def test_a_large_text_has_the_tokens_that_a_query_would(read, tokenizer, code):
    # Markup is repaired before it is stored, so the stored text is the one to compare with.
    lines = [f"{word}{end} {other}" for word in WORDS for other in WORDS for end in ("", ".", ",")]
    chosen = {"tokenizer": tokenizer, "language": code, "encoding": "utf-8", "format": "text"}
    text = " ".join(lines) + " "
    corpus = read(text, documents="file", join_hyphens=False, **chosen)
    assert len(text.encode()) > vocabulary._LARGE_BLOCK_BYTES
    tokens = corpus.normalizer.tokens((corpus.folder / "text.txt").read_bytes().decode())
    assert [corpus.words[id] for id in corpus.ids] == [each for each in tokens if len(each) <= 100]


@pytest.mark.slow
def test_a_file_that_breaks_midway_leaves_nothing_but_the_order_of_its_words():
    broken = "text\n" + "so many words\n" * 30_000 + "word5\n" + "x" * 2000
    files = {"broken.csv": broken, "whole.txt": "word2000 word5"}
    limit = csv.field_size_limit(1000)
    try:
        result = as_if_large(files, {}, 10**5)
        assert result == as_if_large(files, {}, 10**7, run=Run(threads=1))
    finally:
        csv.field_size_limit(limit)
    assert json.loads(result["words.json"]) == ["word5", "word2000"]
    assert result["text.txt"] == b"word2000 word5"


def test_a_limit_that_another_thread_meets_ends_the_reading(monkeypatch):
    monkeypatch.setattr(limits, "VOCABULARY", 100)
    with pytest.raises(OverLimit, match="more than 100 distinct tokens"):
        as_if_large({"a.txt": "\n".join(f"word{number}" for number in range(101))}, {})


def test_stopping_leaves_no_thread_behind():
    def stop(run):
        if threading.active_count() > before:
            raise Stopped

    before = threading.active_count()
    with pytest.raises(Stopped):
        as_if_large({"a.txt": "some words\n" * 1000}, {}, run=Run(stop, threads=2))
    assert threading.active_count() == before


def test_long_replacements_get_small_batches():
    chosen = TextOptions(replacements=f"a = {'b ' * 2000}")
    pieces = [("a " * 1000, True, {})] * 100
    assert max(len(batch.texts) for batch in batches.batches_of(pieces, chosen)) == 1


def test_the_kept_language_model_answers_as_the_packaged_one(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    packaged, kept = language_model.load(), language_model.load()
    assert isinstance(kept.tk_nextmove, memoryview)
    texts = list(STORIES.values())
    assert [kept.rank(text) for text in texts] == [packaged.rank(text) for text in texts]
    del kept
    next(tmp_path.rglob("nb_pc.npy")).write_bytes(b"")
    assert language_model.load().rank(texts[0]) == packaged.rank(texts[0])
    assert isinstance(language_model.load().tk_nextmove, memoryview)
