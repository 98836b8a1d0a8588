import html
import json
import re
import subprocess
import sys

import plotly.graph_objects as go
import pytest

from embeddings.core.analysis import projection
from embeddings.models import Corpus, Job, VectorSet
from embeddings.pages import PAGES
from tests import data


def figures(response):
    return [
        json.loads(html.unescape(found))
        for found in re.findall(r'data-figure="(.*?)"', response.text)
    ]


@pytest.mark.parametrize("tab", PAGES)
def test_each_tab_is_a_page_and_a_fragment_with_valid_figures(world, owner, work, tab):
    url = f"{world.url}/{tab}/?word=apple&sum=apple%2Bpear&find=plum"
    owner.get(url)
    work()
    page, fragment = (
        owner.get(url),
        owner.get(url, headers={"HX-Request": "true", "HX-Target": "tab"}),
    )
    assert (page.status_code, fragment.status_code) == (200, 200)
    assert "<html" in page.text
    assert "<html" not in fragment.text
    assert "script-src 'self';" in page["Content-Security-Policy"]
    assert not re.search(r"<script(?![^>]* src=\"/static/)", page.text)
    for figure in figures(page):
        go.Figure(figure)
    assert len(owner.get(url.replace("/?", ".csv?")).text.splitlines()) > 3


def test_suggestions_and_did_you_mean(world, owner):
    options = owner.get(f"{world.url}/suggestions/?field=b&b=PE").text
    assert set(re.findall('value="(.*?)"', options)) == {"pear", "peach"}
    page = owner.get(f"{world.url}/analogies/?sum=aple-grape").text
    assert f'href="{world.url}/analogies/?sum=apple-grape"' in page


@pytest.mark.parametrize("query", ["top=0", "top=x", "word=%00", "word=" + "x" * 300])
def test_a_bad_query_is_explained(world, owner, query):
    response = owner.get(f"{world.url}/neighbors/?{query}")
    assert response.status_code == 422
    assert 'class="error"' in response.text


def test_a_projection_is_made_once_by_a_worker(world, owner, work):
    for query in ["", "?find=apple", "?perplexity=7"]:
        assert owner.get(f"{world.url}/projection/{query}").status_code == 202
    work()
    found = figures(owner.get(f"{world.url}/projection/?find=Apple"))[0]["data"][-1]
    assert found["customdata"] == ["apple"]
    assert Job.objects.filter(kind="analyze").count() == 1


def test_a_failed_analysis_waits_to_be_tried_again(world, owner, work, monkeypatch):
    url = f"{world.url}/projection/"
    with monkeypatch.context() as patch:
        patch.setattr(projection, "_pca", lambda _: 1 / 0)
        owner.get(url)
        work()
    assert "Try again" in owner.get(url).text
    assert owner.post(url).status_code == 202
    work()
    assert figures(owner.get(url))


def test_peoples_text_stays_text(owner, work):
    word, name = "<a/href='x'>=1", '<b>"name"\r\nX: y'
    owner.upload(f"{word} b c {word} d b\n" * 9, tokenizer="whitespace", name=name)
    work()
    owner.train(Corpus.objects.get(), "skipgram")
    work()
    url = f"/vectors/{VectorSet.objects.get().id}"
    owner.get(f"{url}/projection/")
    work()
    pages = [
        "/",
        Corpus.objects.get().get_absolute_url(),
        f"{url}/neighbors/?word=b",
        f"{url}/projection/",
    ]
    for response in map(owner.get, [*pages, f"{url}/neighbors/?word=<b>"]):
        assert "<a/href" not in response.text
        assert "<b>" not in response.text
        for trace in (trace for figure in figures(response) for trace in figure["data"]):
            assert "<" not in "".join(trace.get("text", []) + trace.get("hovertext", []))
    header = owner.get(f"{url}/download.bin")["Content-Disposition"]
    assert header == 'attachment; filename="skip-gram-on-bname-x-y.bin"'


VISIT_EVERY_PAGE = """
import sys, django
django.setup()
from django.core.management import call_command
from django.contrib.auth.models import User
from django.test import Client
from embeddings.core.methods import METHODS
from embeddings.models import Corpus, Job, VectorSet
from embeddings.pages import PAGES

client = Client(headers={"host": "localhost"})
if sys.argv[1] == "work":
    from embeddings.jobs.runner import work
    call_command("migrate", verbosity=0)
    client.force_login(User.objects.create_user("u"))
    client.post("/corpora/new/", {"text": sys.stdin.read()})
    work("short")
    for method in METHODS:
        client.post(f"/corpora/{Corpus.objects.get().id}/train/", {"method": method, "epochs": 1})
    work("long")
    assert VectorSet.objects.count() == len(METHODS)
client.force_login(User.objects.get())
corpus = Corpus.objects.get().get_absolute_url()
pages = ["/", "/corpora/new/", corpus, *(f"{corpus}train/?method={name}" for name in METHODS)]
pages += [job.get_absolute_url() for job in Job.objects.all()]
for vectors in VectorSet.objects.all():
    ends = [f"{tab}/?word=aple&sum=pear-plum&find=pear" for tab in PAGES]
    ends += ["download.npz", "links/"]
    pages += [vectors.get_absolute_url() + end for end in ends]
statuses = {client.get(page).status_code for page in pages}
if sys.argv[1] == "work":
    work("short")
else:
    print(statuses, {"torch", "numba", "transformers", "sklearn", "gensim"} & set(sys.modules))
"""


def test_the_web_process_loads_nothing_heavy(tmp_path, monkeypatch):
    monkeypatch.setenv("FIRTH_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "project.settings")
    for role in ("work", "web"):
        command = [sys.executable, "-c", VISIT_EVERY_PAGE, role]
        done = subprocess.run(
            command, cwd=data.ROOT, input=data.topic_text(100), capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
    assert done.stdout == "{200} set()\n"


def test_a_word_beyond_the_map_offers_a_wider_one(world, owner, work):
    url, words = f"{world.url}/projection/?words=5&find=", world.vectors.open().words
    owner.get(url)
    work()
    assert "words=500" in owner.get(url + words[5]).context["wider"]
    assert "wider" not in owner.get(url + words[4]).context
