import gzip
import io
import random
import tempfile
import tracemalloc
import zipfile
import zlib

import inflate64
import pytest

from embeddings.core import limits
from embeddings.core.archives import deflate64
from embeddings.core.archives.unpacking import zstd
from embeddings.core.errors import InputError, OverLimit
from tests import files
from tests.files import documents

SHELF = {
    "shelf/austen/emma.txt": "handsome clever rich",
    "shelf/dickens/twist.txt.gz": gzip.compress(b"please sir"),
    "shelf/dickens/more.zip": files.zipped({"tale.txt": "best of times"}),
    "__MACOSX/shelf/._emma.txt": b"\0\5\x16\7",
    "shelf/.DS_Store": b"\0\0\0\1Bud1",
}


@pytest.mark.parametrize("compression", [None, "", "gz", "bz2", "xz", "zst", "7z"])
def test_archives_nest_and_litter_is_listed(read, compression):
    members = {
        name: each.encode() if isinstance(each, str) else each for name, each in SHELF.items()
    }
    packers = {
        None: files.zipped,
        "7z": files.seven_zipped,
        "zst": lambda members: zstd.compress(files.tarred(members)),
    }
    pack = packers.get(compression, lambda members: files.tarred(members, compression))
    corpus = read(("all", pack(members)))
    assert documents(corpus) == ["handsome clever rich", "please sir", "best of times"]
    assert corpus.files[2].name == "all/shelf/dickens/more.zip/tale.txt"
    assert [(file.error, "system file" in file.notes[0]) for file in corpus.files[3:]] == [
        ("", True)
    ] * 2


def test_member_names_never_become_paths(read, tmp_path):
    target = tmp_path / "escaped.txt"
    corpus = read(files.tarred({str(target): b"one", f"{'../' * 9}{target}": b"two", "link": None}))
    assert documents(corpus) == ["one", "two"]
    assert "is a link" in corpus.files[2].error
    assert not target.exists()


@pytest.mark.parametrize(
    ("limit", "value", "content", "message"),
    [
        ("CORPUS_BYTES", 2**20, files.zipped({"a": " " * 2**21}), "more than 1 MB"),
        ("CORPUS_BYTES", 2**20, files.docx(" " * 2**21), "more than 1 MB"),
        ("CORPUS_BYTES", 2**20, files.seven_zipped({"a": " " * 2**21}), "more than 1 MB"),
        ("CORPUS_BYTES", 2**20, zstd.compress(b" " * 2**21), "more than 1 MB"),
        ("CORPUS_BYTES", 2**20, zstd.compress(b" " * 2**18) * 8, "more than 1 MB"),
        ("NESTING", 2, zstd.compress(files.seven_zipped({"a": zstd.compress(b"a")})), "2 packings"),
        ("NESTING", 2, gzip.compress(gzip.compress(gzip.compress(b"deep"))), "2 packings deep"),
        ("UPLOAD_FILES", 3, files.zipped(dict.fromkeys("abcd", "word")), "more than 3 files"),
        ("VOCABULARY", 4, "a b c d e", "more than 4 distinct tokens"),
    ],
    ids=range(9),
)
def test_past_a_limit_the_whole_reading_is_refused(
    read, monkeypatch, tmp_path, limit, value, content, message
):
    monkeypatch.setattr(limits, limit, value)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    with pytest.raises(OverLimit, match=message):
        read("a", content)
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (files.seven_zipped({"a": "words"}, password="key"), "locked with a password"),
        (files.seven_zipped({"a": "words"})[:-9], "damaged or cut short"),
        (zstd.compress(b"some words")[:-3], "damaged or cut short"),
    ],
    ids=range(3),
)
def test_an_archive_that_cannot_be_opened_is_named(read, content, message):
    assert message in read(content, "good words").files[0].error


SHEET = ("books.csv", "File,Decade\nemma,1810s\nTWIST.txt.gz,1830s\ntale.txt,1850s\n")


@pytest.mark.parametrize(
    ("where", "expected"),
    [
        ("folder = dickens", ["please sir", "best of times"]),
        ("folder=all/shelf/austen", ["handsome clever rich"]),
        ("file = tale.txt", ["best of times"]),
        ("Decade = 1830s", ["please sir"]),
        ("team = app", ["it fails"]),
    ],
)
def test_sub_corpora(read, where, expected):
    table = ("t.csv", "text,team\nit fails,app\nlost card,cards\n")
    assert documents(read(("all", files.zipped(SHELF)), SHEET, table, where=where)) == expected


def test_a_sheet_that_names_the_files_is_metadata_and_not_text(read):
    corpus = read(("all", files.zipped(SHELF)), SHEET)
    assert corpus.tokens == 8
    assert corpus.facets["Decade"] == {"1810s": 3, "1830s": 2, "1850s": 3}
    assert corpus.facets["folder"]["all/shelf/dickens"] == 5
    with pytest.raises(InputError, match="No document has folder = eliot"):
        read(("all", files.zipped(SHELF)), where="folder = eliot")


def repacked(content, method, packed):
    """A zip of one file whose bytes are `packed`, by a method that zipfile cannot write."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("a.txt", packed)
        member = archive.getinfo("a.txt")
        member.compress_type, member.file_size = method, len(content)
        member.CRC = zlib.crc32(content)
        archive.writestr("b.txt", "next")
    return buffer.getvalue()


def test_deflate64_is_read_and_checked(read):
    # The second half repeats the first from further back than plain Deflate can reach.
    words = [f"w{number * 7919 % 10007}" for number in range(8000)] * 2
    content, deflater = " ".join(words).encode(), inflate64.Deflater()
    packed = deflater.deflate(content) + deflater.flush()
    assert documents(read(("a.zip", repacked(content, 9, packed)))) == [" ".join(words), "next"]
    for damaged in (packed[:-500], packed[:99] + bytes(50) + packed[149:], b"\xff" * 9):
        with pytest.raises(InputError, match="damaged or cut short"):
            read(("a.zip", repacked(content, 9, damaged)))


def test_an_unknown_method_is_named_and_costs_one_file(read):
    corpus = read(("a.zip", repacked(b"some words", 98, b"x")))
    assert "compression method" in corpus.files[0].error
    assert documents(corpus) == ["next"]


def test_deflate64_takes_little_memory():
    content, deflater = random.Random(0).randbytes(2_000_000), inflate64.Deflater()
    packed = repacked(content, 9, deflater.deflate(content) + deflater.flush())
    with zipfile.ZipFile(io.BytesIO(packed)) as archive:
        tracemalloc.start()
        size = sum(map(len, deflate64.blocks(archive, archive.getinfo("a.txt"))))
        _, peak = tracemalloc.get_traced_memory()
        tracemalloc.stop()
    assert (size, peak < size / 4) == (len(content), True)
