import hashlib
from dataclasses import replace

import pytest

from embeddings.core.errors import InputError
from embeddings.core.text.samples import SAMPLES, Download


def test_wikipedia_is_prose_without_markup(read, tmp_path):
    corpus = read(SAMPLES["wikipedia"].source(tmp_path).path)
    assert corpus.tokens > 350_000
    assert not {"ref", "http", "px", "thumb", "nbsp", "cite", "url"} & set(corpus.words[:3000])


def test_news(read, tmp_path):
    assert read(SAMPLES["news"].source(tmp_path).path, documents="line").documents == 300


@pytest.fixture
def origin(tmp_path):
    return tmp_path / "origin.txt"


@pytest.fixture
def sample(origin):
    download = Download(origin.as_uri(), hashlib.sha256(b"the real text").hexdigest())
    return replace(SAMPLES["tiny-shakespeare"], content=download)


def test_a_download_is_kept(sample, origin, tmp_path):
    origin.write_text("the real text")
    sample.source(tmp_path / "kept")
    origin.unlink()
    assert sample.source(tmp_path / "kept").path.read_text() == "the real text"


def test_a_download_with_the_wrong_checksum_is_not_kept(sample, origin, tmp_path):
    origin.write_text("a captive portal's page")
    with pytest.raises(InputError, match="checksum"):
        sample.source(tmp_path / "kept")
    assert not (tmp_path / "kept").exists()


def test_a_failed_download_says_what_to_do(sample, tmp_path):
    with pytest.raises(InputError, match="upload it"):
        sample.source(tmp_path / "kept")


def test_the_datasets_folder_comes_first(shared, origin, tmp_path):
    path, real = shared("tinyshakespeare.txt"), SAMPLES["tiny-shakespeare"]
    offline = replace(real, content=replace(real.content, url=origin.as_uri()))
    assert offline.source(tmp_path, [path.parent]).path == path
