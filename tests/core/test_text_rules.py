"""Stored corpora and vectors go on finding the words that they were stored with."""

import json
from dataclasses import asdict

import numpy as np
import pytest

from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.run import Run
from embeddings.core.text import passages
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.encoder import encode
from embeddings.core.text.options import TextOptions
from embeddings.core.vector_parts.training_record import TrainingRecord
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup


@pytest.mark.parametrize("more", [{}, {"rules": 1, "language_rules": False}])
def test_a_stored_elision_is_still_one_word(read, more):
    folder = read("Voici l'homme et son bateau.", language="fr", language_rules=False).folder
    manifest = json.loads((folder / "manifest.json").read_text())
    del manifest["options"]["language_rules"]
    manifest["options"] |= more
    (folder / "manifest.json").write_text(json.dumps(manifest))
    corpus = Corpus(folder)
    assert passages.quote(corpus, 1)["match"] == "l'homme"

    normalizer = {"tokenizer": "words", "lowercase": True, "language": "fr", **more}
    description = {"normalizer": normalizer, "subwords": None}
    vectors = Vectors.assemble(corpus.words, {"rows": np.eye(5, dtype=np.float32)}, description)
    assert lookup.find(vectors, "L’homme").word == "l'homme"

    record = TrainingRecord.of({"method": "ppmi", "text_options": manifest["options"]})
    assert record.text_options == corpus.options.model_dump()


PERSIAN_BOOK, ARABIC_BOOK = "کتابی", "كتابي"


def vectors_for(words, normalizer):
    rows = {"rows": np.eye(len(words), dtype=np.float32)}
    return Vectors.assemble(words, rows, {"normalizer": normalizer, "subwords": None})


def test_persian_has_one_yeh_and_one_kaf_and_arabic_keeps_its_own(read):
    persian = (
        f"پدرم گفت كه اين {ARABIC_BOOK} برای بچه‌ها خیلی خوب است و ما هر شب {PERSIAN_BOOK} می‌خوانیم."
    )
    arabic = f"هذا {ARABIC_BOOK} الذي اشتريته من المكتبة في يوم الجمعة وهو على الطاولة في غرفتي."
    mixed = read(arabic, persian)
    assert [file.language for file in mixed.files] == ["ar", "fa"]
    assert [mixed.counts[mixed.index[word]] for word in (PERSIAN_BOOK, ARABIC_BOOK)] == [2, 1]
    corpus = read(persian)
    assert passages.quote(corpus, 4)["match"] == ARABIC_BOOK
    vectors = vectors_for(corpus.words, asdict(corpus.normalizer))
    assert lookup.find(vectors, ARABIC_BOOK).word == PERSIAN_BOOK


def test_a_stored_persian_set_keeps_both_spellings():
    stored = {"tokenizer": "words", "lowercase": True, "language": "fa", "language_rules": True}
    vectors = vectors_for([PERSIAN_BOOK, ARABIC_BOOK], stored)
    assert vectors.normalizer.tokens(f"{PERSIAN_BOOK} {ARABIC_BOOK}") == vectors.words


def test_there_is_no_choice_of_rules():
    with pytest.raises(InputError, match="no parameter rules"):
        TextOptions.parse({"rules": 1})


def test_a_further_reading_keeps_the_encoding_that_the_first_one_found(tmp_path):
    # The detector takes this for a code page, because it has so many damaged bytes.
    (tmp_path / "a").write_bytes(("мир труд май ".encode() + b"\xe9 \xe9 ") * 50)
    corpus = encode(
        [Source("a.txt", tmp_path / "a")], TextOptions(), tmp_path, Run(), {"a.txt": "utf-8"}
    )
    assert corpus.words == ["мир", "труд", "май"]
