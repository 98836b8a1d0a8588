"""A downloaded set answers in the library, and in another account, as it did in the portal."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

import firth
from embeddings.analyses.registry import ANALYSES
from embeddings.library.arguments import as_params
from embeddings.models import ApiKey, Corpus, ShareLink, VectorSet
from tests import data
from tests.library.questions import QUESTIONS

pytestmark = pytest.mark.slow


@pytest.fixture
def trained(owner, work):
    owner.upload(data.topic_table(200), replacements="secret = apple", stop_words="of hidden")
    work()
    owner.train(Corpus.objects.get(), "fasttext", dim=16, epochs=3)
    work()
    return VectorSet.objects.get()


def download(client, url, path):
    path.write_bytes(b"".join(client.get(f"{url}/download{path.suffix}").streaming_content))
    return path


def test_the_library_gives_the_apis_data(trained, owner, work, tmp_path):
    api = Client(headers={"Authorization": f"Bearer {ApiKey.issue(owner.user)}"})
    url = f"/api/v1/vector-sets/{trained.id}"
    vectors = firth.load(download(api, url, tmp_path / "v.npz"))
    (tmp_path / "file0.txt").write_text(data.topic_table(200))
    api.post(f"{url}/resamples", {"runs": 2}, content_type="application/json")
    work()
    # These need dates, or a model or a second set, which the library names in its own way.
    for name in ANALYSES.keys() - {"contextual", "compare", "sweep", "moved", "timeline"}:
        given = {key: value for key, value in QUESTIONS[name].items() if key != "runs"}
        query = as_params(ANALYSES[name].params, given).model_dump(exclude_defaults=True)
        api.get(f"{url}/{name}", query)
        work()
        with pytest.MonkeyPatch.context() as patch:
            patch.chdir(tmp_path)
            ours = firth.ask(name, vectors, corpus="file0.txt", **QUESTIONS[name]).data
        assert ours == api.get(f"{url}/{name}", query).json(), name


def test_an_import_keeps_the_parts_and_the_record(trained, owner, stranger, work, tmp_path):
    path = download(owner, f"/vector-sets/{trained.id}", tmp_path / "v.safetensors")
    stranger.post("/vector-sets/import/", {"files": SimpleUploadedFile("v", path.read_bytes())})
    work()
    copy = VectorSet.objects.get(owner=stranger.user)
    assert copy.open().parts == trained.open().parts
    page = stranger.get(f"/vector-sets/{copy.id}/training/").text
    assert "Imported from" in page
    assert "fastText" in page


@pytest.mark.parametrize("name", ["v.npz", "v.safetensors"])
def test_a_link_without_passages_downloads_no_private_option(trained, owner, tmp_path, name):
    owner.post(f"/vector-sets/{trained.id}/links/", {"tab": "neighbors", "allow_download": "on"})
    own = download(owner, f"/vector-sets/{trained.id}", tmp_path / name).read_bytes()
    url = f"/s/{ShareLink.objects.get().token}/{trained.id}"
    shared = download(Client(), url, tmp_path / name).read_bytes()
    for private in (b"secret", b"hidden"):
        assert private in own
        assert private not in shared
    assert firth.load(tmp_path / name).training.method == "fasttext"
