"""No private string reaches someone who may not read the text, by any tab, table or download.

Every private string holds MARKER. The owner makes the same requests, to show that the search for
the marker would find it.
"""

import html
import io
import re
import zipfile
from urllib.parse import parse_qsl

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from embeddings.analyses.registry import ANALYSES
from embeddings.core.formats import EXPORTS
from embeddings.models import ApiKey, Corpus, Result, ShareLink, VectorSet
from tests import data, files
from tests.web.questions import question
from tests.web.reporting import add, everything

pytestmark = pytest.mark.slow

MARKER = "zqx"
HELD_OUT = f"{MARKER}.zip/{MARKER}-test.csv"
# Smaller questions than the usual ones, since only their words matter here.
QUICKER = {"projection": "method=pca", "documents": "method=pca&documents=20", "sentences": ""}


def newest(model):
    return model.objects.order_by("created").last()


def table(rows):
    """The category values, the other cells and a word that occurs only once are all private."""
    header, *lines = data.topic_table(rows).splitlines()
    cells = (line.split(",") for line in lines)
    marked = (
        f"{text} {MARKER}old {MARKER}stop {MARKER}{rows}x{n},{MARKER}{topic},{MARKER}{rows}x{n}"
        for n, (text, topic) in enumerate(cells)
    )
    return "\n".join([f"{header},email", *marked])


@pytest.fixture
def text(owner, work):
    archive = files.zipped({f"{MARKER}-train.csv": table(210), f"{MARKER}-test.csv": table(40)})
    options = {
        "replacements": f"{MARKER}old = apple",
        "stop_words": f"{MARKER}stop",
        "file_encodings": f"{HELD_OUT} = utf-8",
        "where": f"folder = {MARKER}.zip",
        "text_column": "text",
    }
    owner.post("/corpora/new/", {"files": SimpleUploadedFile(f"{MARKER}.zip", archive), **options})
    work()
    assert MARKER in newest(Corpus).name
    assert HELD_OUT in newest(Corpus).open().facets["file"]
    return newest(Corpus)


class Maker:
    """Makes each kind of vector set, and gives it a name that may be shown."""

    def __init__(self, owner, stranger, text, work):
        self.owner, self.stranger, self.text, self.work = owner, stranger, text, work

    def _made(self):
        before = VectorSet.objects.count()
        self.work()
        assert VectorSet.objects.count() == before + 1
        VectorSet.objects.update(name="Vectors")
        return newest(VectorSet)

    def _import(self, content):
        archive = files.zipped({f"{MARKER}-vectors": content, f"{MARKER}-other.txt": "x"})
        upload = SimpleUploadedFile(f"{MARKER}.zip", archive)
        self.owner.post("/vector-sets/import/", {"files": upload})
        return self._made()

    def _file(self, extension):
        return self.owner.get(f"/vector-sets/{self.trained().id}/download.{extension}").getvalue()

    def debias(self, member, source):
        lists = {"pairs": "apple saw\npear file", "spare": f"plum {MARKER}typed"}
        url = f"/api/v1/vector-sets/{source.id}/debiased"
        by_key(member).post(url, lists, content_type="application/json")
        return self._made()

    def trained(self):
        self.owner.train(self.text, dim=4, min_count=5)
        return self._made()

    def sparse(self):
        self.owner.train(self.text, "ppmi", min_count=5)
        return self._made()

    def imported(self):
        return self._import(self._file("txt") + f"{MARKER}broken 1\n".encode())

    def imported_whole(self):
        return self._import(self._file("npz"))

    def debiased(self):
        return self.debias(self.owner, self.trained())

    def debiased_import(self):
        return self.debias(self.owner, self.imported())

    def corpus_deleted(self):
        vectors = self.trained()
        self.text.delete()
        return vectors


@pytest.fixture
def make(owner, stranger, text, work):
    return Maker(owner, stranger, text, work)


def by_key(member):
    return Client(headers={"Authorization": f"Bearer {ApiKey.issue(member.user)}"})


def everything_in(response):
    body = response.getvalue()
    if zipfile.is_zipfile(io.BytesIO(body)):
        with zipfile.ZipFile(io.BytesIO(body)) as archive:
            body = b"".join(name.encode() + archive.read(name) for name in archive.namelist())
    # NumPy stores strings with four bytes for each character.
    return str(response.headers) + body.replace(b"\0", b"").decode(errors="replace")


def is_marked(client, address, work):
    response = client.get(address, follow=True)
    if response.status_code == 202:
        work()
        response = client.get(address, follow=True)
    assert response.status_code in (200, 409, 422), address
    seen = str(response.redirect_chain) + everything_in(response)
    for table_address in re.findall(r'href="([^"]+\.csv[^"]*)"', seen):
        seen += everything_in(client.get(html.unescape(table_address)))
    return MARKER in seen


def marked_views(client, base, other, work, end="/"):
    views = {
        tab: f"{base}/{tab}{end}?{QUICKER.get(tab, question(tab, other.id))}" for tab in ANALYSES
    } | {extension: f"{base}/download.{extension}" for extension in EXPORTS}
    if end:
        views["suggestions"] = f"{base}/suggestions/?word={MARKER[0]}"
    return {name for name, address in views.items() if is_marked(client, address, work)}


def share(member, vectors, tab, query="", **options):
    response = member.post(f"/vector-sets/{vectors.id}/links/?{query}", {"tab": tab, **options})
    assert response.status_code == 302
    return newest(ShareLink)


@pytest.mark.parametrize(
    "kind",
    [
        "trained",
        "imported",
        *(
            pytest.param(kind, marks=pytest.mark.accept)
            for kind in ("sparse", "debiased", "debiased_import", "corpus_deleted")
        ),
        "imported_whole",
    ],
)
def test_no_view_of_any_kind_of_set_shows_a_private_string(make, owner, stranger, work, kind):
    other = make.trained()
    vectors = getattr(make, kind)()
    url = f"/vector-sets/{vectors.id}"
    marked = marked_views(owner, url, other, work)
    assert marked >= {"training", "provenance", "npz"}
    # Compare names the corpus in its heading alone, and a heading names no deleted corpus.
    assert "compare" in marked or kind == "corpus_deleted"
    assert "safetensors" in marked or kind == "sparse"

    link = share(owner, vectors, "compare", f"others={other.id}", allow_download="on")
    assert not marked_views(Client(), f"/s/{link.token}/{vectors.id}", other, work)
    VectorSet.objects.update(published=True)
    assert not marked_views(stranger, url, other, work)
    assert not marked_views(by_key(stranger), f"/api/v1{url}", other, work, end="")


@pytest.mark.parametrize("kind", ["trained", "imported"])
def test_a_held_out_file_is_shown_by_its_number(make, owner, text, work, kind):
    vectors = getattr(make, kind)()
    query = f"test_file={HELD_OUT}&label=topic" + f"&corpus={text.id}" * (kind == "imported")
    assert is_marked(owner, f"/vector-sets/{vectors.id}/downstream/?{query}", work)
    own = owner.get(f"/vector-sets/{vectors.id}/downstream/?{query}").context["result"]

    address = share(owner, vectors, "downstream", query).get_absolute_url()
    assert not is_marked(Client(), address, work)
    page = Client().get(address, follow=True)
    assert page.context["result"].scores == own.scores
    assert Result.objects.count() == 1
    number = dict(parse_qsl(page.request["QUERY_STRING"]))["test_file"]
    assert f'<option value="{number}" selected>' in page.text
    assert "drawn at random" not in page.text.partition('id="answer"')[2]

    # The release sent visitors to an address with the name in it, which they may have kept.
    kept = Client().get(f"{address}{vectors.id}/downstream/?{query}")
    assert f'<option value="{number}" selected>' in kept.text
    address = share(owner, vectors, "downstream", query, allow_passages="on").get_absolute_url()
    assert f'<option value="{HELD_OUT}" selected>' in Client().get(address, follow=True).text


def test_a_link_with_passages_names_no_file_of_another_members_table(make, stranger, text, work):
    Corpus.objects.update(published=True)
    stranger.upload(data.topic_text(100))
    work()
    stranger.train(newest(Corpus), dim=4)
    work()
    query = f"corpus={text.id}&test_file={HELD_OUT}"
    link = share(stranger, newest(VectorSet), "downstream", query, allow_passages="on")
    assert not is_marked(Client(), link.get_absolute_url(), work)


def test_a_deleted_corpus_leaves_nothing_private_in_a_students_download(stranger, text, work):
    Corpus.objects.update(published=True)
    stranger.train(text, dim=4, min_count=5)
    work()
    VectorSet.objects.update(name="Vectors")
    address = f"/vector-sets/{newest(VectorSet).id}/download.npz"
    assert is_marked(stranger, address, work)
    text.delete()
    assert not is_marked(stranger, address, work)


@pytest.mark.parametrize("kind", ["imported", "imported_whole"])
def test_a_students_debiased_copy_holds_nothing_private(make, stranger, work, kind):
    source = getattr(make, kind)()
    VectorSet.objects.update(published=True)
    url = make.debias(stranger, source).get_absolute_url()
    for view in ("training/", "provenance/", "download.npz", "download.safetensors"):
        assert not is_marked(stranger, url + view, work)


def test_a_published_set_names_its_start_only_if_that_is_published(world, owner, stranger, work):
    VectorSet.objects.update(name="zqx")
    owner.train(world.corpus, "glove", start_from=world.vectors.id, epochs=1)
    work()
    started = newest(VectorSet)
    Corpus.objects.update(published=True)
    VectorSet.objects.filter(id=started.id).update(published=True)
    url = started.get_absolute_url()

    def names_it(member):
        pages = [member.get(url + each) for each in ("provenance/", "training/", "stability/")]
        file = zipfile.ZipFile(io.BytesIO(member.get(f"{url}download.npz").getvalue()))
        content = b"".join(map(file.read, file.namelist())).replace(b"\0", b"")
        return {*("zqx" in page.text for page in pages), b"zqx" in content}

    assert (names_it(owner), names_it(stranger)) == ({True}, {False})
    report = add(owner, work, started, "provenance", "")
    assert "zqx" not in everything(owner, report.get_absolute_url())
    VectorSet.objects.update(published=True)
    assert names_it(stranger) == {True}
