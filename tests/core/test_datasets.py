"""The samples' and benchmarks' files reach a machine that has no gensim."""

import hashlib
import sys
import zipfile

import pytest

from embeddings.core.errors import InputError
from embeddings.core.text import datasets
from tests.web_folder import web_folder as web_folder

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def files():
    return {name: datasets.path_of(name).read_bytes() for name in datasets.SHA256}


@pytest.fixture
def wheel(files, web_folder, tmp_path, monkeypatch):
    with zipfile.ZipFile(wheel := web_folder.path / "gensim.whl", "w") as archive:
        for name, content in files.items():
            archive.writestr(f"gensim/test/test_data/{name}", content)
    monkeypatch.setitem(sys.modules, "gensim", None)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(datasets, "WHEEL_URL", f"{web_folder.url}/gensim.whl")
    monkeypatch.setattr(datasets, "WHEEL_SHA256", hashlib.sha256(wheel.read_bytes()).hexdigest())
    return wheel


def test_one_download_replaces_a_damaged_file_and_serves_offline(wheel, files):
    datasets.kept_in().mkdir(parents=True)
    (datasets.kept_in() / "simlex999.txt").write_text("cut short")
    datasets.path_of("simlex999.txt")
    wheel.unlink()
    assert {name: datasets.path_of(name).read_bytes() for name in files} == files
    assert {path.name for path in datasets.kept_in().iterdir()} == {*files, wheel.name}


def test_other_content_is_not_kept(wheel):
    wheel.write_text("a captive portal's page")
    with pytest.raises(InputError, match="checksum"):
        datasets.path_of("simlex999.txt")
    assert not any(datasets.kept_in().iterdir())


def test_without_a_network_the_wheel_can_be_saved_by_hand(wheel, files, tmp_path):
    carried = wheel.rename(tmp_path / wheel.name)
    with pytest.raises(InputError, match=r"firth fetch.*save that file in"):
        datasets.path_of("simlex999.txt")
    carried.rename(datasets.kept_in() / wheel.name)
    assert datasets.path_of("simlex999.txt").read_bytes() == files["simlex999.txt"]


def test_an_unusable_cache_says_what_to_set(wheel, tmp_path):
    (tmp_path / "cache").write_text("a file")
    with pytest.raises(InputError, match="XDG_CACHE_HOME"):
        datasets.path_of("simlex999.txt")
