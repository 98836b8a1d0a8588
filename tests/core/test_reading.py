import bz2
import gzip
import lzma
import re
from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from embeddings.core import limits
from embeddings.core.errors import InputError
from embeddings.core.system import folders
from embeddings.core.text import pieces
from embeddings.core.text.corpus import Corpus
from tests.files import documents
from tests.languages import STORIES


@settings(derandomize=True, deadline=None, max_examples=40)
@given(st.text("abC' .\n", max_size=90), st.integers(1, 300))
def test_ids_are_the_chapters_tokens_wherever_pieces_are_cut(read, text, repeats):
    text = f"x {text} " * repeats
    expected = re.findall(r"[a-z]+(?:'[a-z]+)?", text.lower())
    corpus = read(text, tokenizer="letters", documents="file")
    assert [corpus.words[i] for i in corpus.ids] == expected
    assert list(zip(corpus.words, corpus.counts, strict=True)) == Counter(expected).most_common()


@pytest.mark.parametrize("separator", [" ", ","])
def test_no_line_is_too_long(read, separator):
    words = [f"w{n % 1000}x" for n in range(300_000)]
    assert documents(read(separator.join(words))) == [" ".join(words)]


@pytest.mark.parametrize(
    ("unit", "expected"),
    [("line", ["a b", "c", "d"]), ("paragraph", ["a b c", "d"]), ("file", ["a b c d"])],
)
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_documents(read, unit, expected, newline):
    corpus = read("a b\nc\n \n\n...\n\nd".replace("\n", newline), "next file", documents=unit)
    assert documents(corpus) == [*expected, "next file"]


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        (("word " * 14 + "\n") * 50, "file"),
        ((("word " * 14 + "\n") * 4 + "\n") * 20, "paragraph"),
        (("word " * 80 + "\n") * 20, "line"),
        ("".join("word " * (2 + n % 12) + "\n" for n in range(100)), "line"),
    ],
    ids=["wrapped", "paragraphs", "long lines", "tickets"],
)
def test_the_document_is_guessed(read, text, unit):
    assert read(text).files[0].unit == unit


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"]
)
@pytest.mark.parametrize("compress", [bytes, gzip.compress, bz2.compress, lzma.compress])
def test_encodings_and_compression(read, encoding, compress):
    text = "The naïve garçon at the café said that it wasn’t über good.\n"
    expected = ["the naïve garçon at the café said that it wasn't über good"]
    assert documents(read(compress(text.encode(encoding)))) == expected


def test_an_encoding_that_shows_late_in_the_file(read):
    assert read(b"plain words\n" * 30_000 + "déjà vu".encode("cp1252")).words[-2] == "déjà"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (b"\xef\xbb\xbf \n", "is empty"),
        (np.random.default_rng(0).bytes(5000), "binary file"),
        (bytes(5000), "binary file"),
        (b"\x89PNG\r\n\x1a\n", "an image"),
        (b"... !!!", "holds no words"),
        (gzip.compress(b"word " * 1000)[:-12], "cut short"),
    ],
    ids=range(7),
)
def test_unusable_files_are_named(read, content, message):
    with pytest.raises(InputError, match=f"file0.txt .*{message}"):
        read(content)


def test_a_damaged_file_leaves_nothing_and_the_others_go_on(read):
    damaged = gzip.compress(" ".join(f"w{n}" for n in range(100_000)).encode())[:-50]
    corpus = read("a b", damaged, "c a", encoding="utf-8", documents="file")
    assert documents(corpus) == ["a b", "c a"]
    assert corpus.words == ["a", "b", "c"]
    assert [bool(file.error) for file in corpus.files] == [False, True, False]


def test_overlong_tokens_are_reported(read):
    corpus = read(f"a {'x' * 101} b")
    assert documents(corpus) == ["a b"]
    assert "1 token of more than 100" in corpus.files[0].warnings[0]


def test_too_much_text_is_refused(read, monkeypatch):
    monkeypatch.setattr(limits, "CORPUS_BYTES", 2**20)
    with pytest.raises(InputError, match="more than 1 MB"):
        read(gzip.compress(b"word " * 10**6))


def test_every_token_leads_back_to_its_passage(read):
    corpus = read("--\n\n" + "".join(f"Wörd{n}, " + "\n\n" * (n % 900 == 0) for n in range(5000)))
    for position in [0, 1, 899, 900, 901, 2500, 4999]:
        piece = corpus.piece_at(position)
        assert f"Wörd{position}," in corpus.text_of(piece, piece + 1)
        assert len(corpus.text_of(piece, piece + 1)) <= 2 * pieces.PIECE_CHARACTERS


def test_a_newer_format_is_refused(read):
    folder = read("a b").folder
    manifest = folders.read_json(folder / folders.MANIFEST)
    folders.write_json(folder / folders.MANIFEST, manifest | {"version": 99})
    with pytest.raises(InputError, match="upgrade Firth"):
        Corpus(folder)


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("ru_anna_karenina.txt", "cp1251"),
        ("ru_anna_karenina.txt", "koi8_r"),
        ("zh_xiyouji_pg23962.txt", "big5"),
        ("zh_xiyouji_pg23962.txt", "gb18030"),
        ("ja_omedetaki_pg31757.txt", "shift_jis"),
        ("ja_omedetaki_pg31757.txt", "euc_jp"),
        ("ja_omedetaki_pg31757.txt", "iso2022_jp"),
    ],
)
def test_legacy_encodings_of_real_texts(read, shared, name, encoding):
    content = shared(f"uploads/{name}").read_text("utf-8")[2000:8000].encode(encoding, "ignore")
    assert documents(read(content)) == documents(read(content.decode(encoding)))


@pytest.mark.parametrize(
    ("language", "encodings"),
    [("ru", "cp1251 koi8_r"), ("zh", "big5 gb18030"), ("ja", "shift_jis euc_jp iso2022_jp")],
)
def test_legacy_encodings(read, language, encodings):
    text = STORIES[language]
    for encoding in encodings.split():
        assert documents(read(text.encode(encoding))) == documents(read(text)), encoding


def test_an_encoding_can_be_named_for_one_file(read):
    corpus = read("déjà", ("old.txt", "мир".encode("cp866")), file_encodings="OLD.txt = cp866")
    assert [(file.encoding, file.preview) for file in corpus.files] == [
        ("utf-8", "déjà"),
        ("cp866", "мир"),
    ]


@pytest.mark.parametrize(
    ("text", "encodings"),
    [
        ("Praha je hlavní a současně největší město České republiky.", "cp1250 iso8859-2"),
        ("Wczoraj poszliśmy do ogrodu, gdzie rosną piękne żółte róże.", "cp1250 iso8859-2"),
        ("Tegnap este a gyűlésen először beszéltünk a jövő évi tervekről.", "cp1250"),
        ("Dün akşam arkadaşlarımla birlikte dışarıda yemeğe çıktık.", "cp1254"),
        ("La città è molto bella, però non ci sono più andato da allora.", "cp1252"),
        ("Ma sœur a le cœur léger, et elle a déjà fini son œuvre à Noël.", "cp1252 iso8859-15"),
    ],
)
def test_latin_code_pages_are_told_by_the_language(read, text, encodings):
    for encoding in encodings.split():
        assert documents(read(text.encode(encoding))) == documents(read(text))


def test_a_guess_on_little_evidence_says_so(read):
    assert "uncertain guess" in read("Привет, мир".encode("koi8_r")).files[0].warnings[0]
