import csv
import hashlib
import zipfile
from dataclasses import replace

import pytest

from embeddings.core.errors import InputError
from embeddings.core.text.samples import SAMPLES, Download
from tests.web_folder import web_folder as web_folder


def test_wikipedia_is_prose_without_markup(articles):
    assert articles.tokens > 350_000
    assert not {"ref", "http", "px", "thumb", "nbsp", "cite", "url"} & set(articles.words[:3000])


def test_news(news):
    assert news.documents == 300


@pytest.fixture
def origin(web_folder):
    return web_folder.path / "origin.txt"


@pytest.fixture
def sample(web_folder):
    download = Download(
        f"{web_folder.url}/origin.txt", hashlib.sha256(b"the real text").hexdigest()
    )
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
    assert not any((tmp_path / "kept").iterdir())


def test_a_failed_download_says_what_to_do(sample, tmp_path):
    with pytest.raises(InputError, match="upload it"):
        sample.source(tmp_path / "kept")


def test_the_datasets_folder_comes_first(sample, tmp_path):
    (path := tmp_path / sample.file_name).write_text("the real text")
    assert sample.source(tmp_path / "kept", [tmp_path]).path == path


def test_the_state_of_the_union_has_a_date_and_a_party_for_each_address(tmp_path):
    with zipfile.ZipFile(SAMPLES["state-of-the-union"].source(tmp_path).path) as archive:
        rows = list(csv.DictReader(archive.read("metadata.csv").decode().splitlines()))
        assert {row["file"] for row in rows} == set(archive.namelist()) - {"metadata.csv"}
    assert (rows[0]["date"], rows[0]["president"]) == ("1790-01-08", "George Washington")
    assert all(row["date"] and row["party"] for row in rows)
