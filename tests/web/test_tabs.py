import html
import json
import re
import subprocess
import sys
from urllib.parse import urlencode

import plotly.graph_objects as go
import pytest
from django.test import Client

from embeddings.analyses.registry import ANALYSES
from embeddings.core.geometry import layouts
from embeddings.models import ApiKey, Corpus, Job, Report, ShareLink, VectorSet
from embeddings.reports import references
from tests import data
from tests.web.questions import question


def figures(response):
    return [
        json.loads(html.unescape(found))
        for found in re.findall(r'data-figure="(.*?)"', response.text)
    ]


@pytest.mark.parametrize("tab", ANALYSES)
@pytest.mark.slow
def test_each_tab_is_a_page_a_table_a_route_a_link_and_a_finding(world, owner, work, tab):
    owner.upload(data.speech_table() if tab == "timeline" else data.topic_table(300))
    work()
    owner.train(
        Corpus.objects.first(),
        "elmo" if tab == "contextual" else "skipgram",
        dim=8,
        epochs=1 if tab == "contextual" else 5,
        start_from=world.vectors.id if tab == "moved" else "",
    )
    work()
    base = VectorSet.objects.get(dim=8).get_absolute_url()
    if ANALYSES[tab].reads_resamples:
        owner.post(f"{base}resamples/", {"runs": 2})
    if tab == "sweep":
        owner.train(Corpus.objects.first(), dim=3)
        work()
    url = f"{base}{tab}/?{question(tab, VectorSet.objects.get(dim=3 if tab == 'sweep' else 4).id)}"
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
    assert not re.search(r"\b(None|nan|NaN)\b", page.text.replace("None that", ""))
    assert len(owner.get(url.replace("/?", ".csv?")).text.splitlines()) > 1
    for address in page.context["tables"].values():
        assert len(owner.get(address).text.splitlines()) > 1
    by_key = Client(headers={"Authorization": f"Bearer {ApiKey.issue(owner.user)}"})
    assert (
        by_key.get(f"/api/v1{url.replace('/?', '?')}").json() == page.context["result"].model_dump()
    )
    owner.post(f"{base}links/?{url.partition('?')[2]}", {"tab": tab, "allow_passages": "on"})
    shared = Client().get(ShareLink.objects.first().get_absolute_url(), follow=True)
    assert shared.context["result"].model_dump() == page.context["result"].model_dump()
    assert "/vector-sets/" not in shared.text
    owner.post(page.context["finding_url"], {"tab": tab})
    report = owner.get(Report.objects.get().get_absolute_url())
    (entry,) = report.context["document"].entries
    assert entry.finding.parts
    assert not re.search(r"\b(None|nan|NaN)\b", report.text)
    assert (
        owner.get(entry.live_url).context["result"].model_dump()
        == page.context["result"].model_dump()
    )
    # Each year in a method belongs to a work that the references list.
    cited = references.cited_in(entry.finding.method)
    assert {work.year for work in cited} == set(
        re.findall(r"\d{4}[ab]?(?=[);])", entry.finding.method)
    )
    file = owner.get(report.context["downloads"]["html"]).text
    assert file.count("data:image/svg+xml") == len(entry.finding.figures)


def test_suggestions_and_did_you_mean(world, owner):
    options = owner.get(f"{world.url}/suggestions/?field=b&b=PE").text
    assert set(re.findall('value="(.*?)"', options)) == {"pear", "peach"}
    page = owner.get(f"{world.url}/analogies/?sum=aple-grape").text
    assert f'href="{world.url}/analogies/?sum=apple-grape"' in page
    assert "Did you mean" not in owner.get(f"{world.url}/direction/?words=saw").text


@pytest.mark.parametrize("query", ["top=0", "top=x", "word=%00", "word=" + "x" * 300])
def test_a_bad_query_is_explained(world, owner, query):
    response = owner.get(f"{world.url}/neighbors/?{query}")
    assert response.status_code == 422
    assert 'class="error"' in response.text


def test_a_projection_is_made_once_by_a_worker(world, owner, work):
    url = f"{world.url}/projection/?method=tsne"
    for query in ["", "&find=apple", "&neighbors=7"]:
        assert owner.get(url + query).status_code == 202
    work()
    found = figures(owner.get(f"{url}&find=Apple"))[0]["data"][-1]
    assert found["customdata"] == ["apple"]
    assert Job.objects.filter(kind="analyze").count() == 1


def test_a_failed_analysis_waits_to_be_tried_again(world, owner, work, monkeypatch):
    url = f"{world.url}/projection/?method=tsne"
    with monkeypatch.context() as patch:
        patch.setattr(layouts, "pca", lambda *_: 1 / 0)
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
    url = f"/vector-sets/{VectorSet.objects.get().id}"
    owner.get(f"{url}/projection/")
    work()
    pages = [
        "/",
        Corpus.objects.get().get_absolute_url(),
        f"{url}/neighbors/?word=b",
        f"{url}/projection/",
        f"{url}/word/?word=b",
        f"{url}/why/?a=b&b=d",
        f"{url}/similarity/?{urlencode({'words': f'{word} b c'})}",
        f"{url}/projection/?{urlencode({'source': 'lists', 'lists': f'<b>: {word} b c'})}",
        f"{url}/projection/?{urlencode({'method': 'axes', 'x': word, 'y': 'b'})}",
        f"{url}/analogies/?{urlencode({'a': word, 'b': 'b', 'c': 'c'})}",
    ]
    for response in map(owner.get, [*pages, f"{url}/neighbors/?word=<b>"]):
        assert "<a/href" not in response.text
        assert "<b>" not in response.text
        for figure in figures(response):
            # Plotly never renders these two.
            figure["layout"].pop("meta", None)
            drawn = [trace | {"customdata": None} for trace in figure["data"]]
            assert not re.search("<a|<b>", json.dumps([drawn, figure["layout"]]))
    header = owner.get(f"{url}/download.bin")["Content-Disposition"]
    assert header == 'attachment; filename="skip-gram-on-bname-x-y.bin"'


VISIT_EVERY_PAGE = """
import sys, django
django.setup()
from django.core.management import call_command
from django.contrib.auth.models import User
from django.test import Client
from embeddings.core.methods import METHODS
from embeddings.models import ApiKey
from embeddings.models import Corpus
from embeddings.models import Job
from embeddings.models import VectorSet
from embeddings.reports import references
from embeddings.analyses.registry import ANALYSES
from tests.web.questions import question

client = Client(headers={"host": "localhost"})
if sys.argv[1] == "work":
    from embeddings.jobs.runner import work
    call_command("migrate", verbosity=0)
    client.force_login(User.objects.create_user("u"))
    client.post("/corpora/new/", {"text": sys.stdin.read(), "text_column": "text"})
    work("short")
    for method in METHODS:
        client.post(f"/corpora/{Corpus.objects.get().id}/train/", {"method": method, "epochs": 1})
    work("long")
    assert VectorSet.objects.count() == len(METHODS)
client.force_login(User.objects.get())
corpus = Corpus.objects.get().get_absolute_url()
pages = ["/", "/corpora/new/", corpus, *(f"{corpus}train/?method={name}" for name in METHODS)]
pages += [job.get_absolute_url() for job in Job.objects.all()]
for vectors in VectorSet.objects.filter(training__method__in=["fasttext", "ppmi", "elmo"]):
    other = VectorSet.objects.exclude(id=vectors.id).first().id
    ends = [f"{tab}/?{question(tab, other)}" for tab in ANALYSES] + ["projection/"]
    ends += ["download.npz", "links/"]
    pages += [vectors.get_absolute_url() + end for end in ends]
distilled = VectorSet.objects.get(training__method="distilled").get_absolute_url()
pages += [distilled + end for end in ("search/?query=an+aple", "training/", "download.model")]
statuses = {client.get(page).status_code for page in pages}
if sys.argv[1] == "work":
    # The three sets' results go through the same code, so each analysis is run for one of them.
    waiting = Job.objects.active().values_list("result__analysis", "id")
    Job.objects.active().exclude(id__in=dict(waiting).values()).delete()
    work("short")
else:
    heavy = {"torch", "numba", "transformers", "sklearn", "gensim", "umap"}
    print(sorted(statuses), heavy & set(sys.modules))
"""


@pytest.mark.slow
def test_the_web_process_loads_nothing_heavy(tmp_path, monkeypatch):
    monkeypatch.setenv("FIRTH_DATA_DIR", str(tmp_path))
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "project.settings")
    for role in ("work", "web"):
        command = [sys.executable, "-c", VISIT_EVERY_PAGE, role]
        done = subprocess.run(
            command, cwd=data.ROOT, input=data.topic_table(100), capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
    assert done.stdout == "[200, 202, 422] set()\n"


def test_a_word_beyond_the_map_offers_a_wider_one(world, owner, work):
    url, words = f"{world.url}/projection/?words=5&find=", world.vectors.open().words
    owner.get(url)
    work()
    assert re.search(r"words=500[^>]*>Draw enough words", owner.get(url + words[5]).text)
    assert "Draw enough words" not in owner.get(url + words[4]).text


def test_the_lasso_keeps_the_method_and_the_categories(world, owner):
    asked = {"lists": "fruit: apple pear\ntool: saw", "x": "apple", "y": "saw"}
    page = owner.get(f"{world.url}/projection/", asked)
    lasso = page.text.partition('id="lasso"')[2].partition("</form>")[0]
    kept = dict(re.findall(r'type="hidden" name="(\w+)" value="(\w+)"', lasso))
    assert kept == {"source": "lists", "method": "axes", "x": "apple", "y": "saw"}
    (figure,) = figures(page)
    assert dict(figure["layout"]["meta"]["categories"])["saw"] == "tool"


def test_debias_keeps_the_pairs_of_direction(world, owner):
    page = owner.get(f"{world.url}/direction/", {"pairs": "apple, saw\npear, file"})
    links = re.findall(r'href="([^"]*/(?:de)?bias/[^"]*)"', page.text)
    opened = [owner.get(link.replace("&amp;", "&")) for link in links]
    by_way_of_bias = re.findall(r'href="([^"]*/debias/[^"]*)"', opened[0].text)
    for link in (links[-1], by_way_of_bias[0]):
        pairs = owner.get(link.replace("&amp;", "&")).context["form"].params.pairs
        assert re.findall(r"\w+", pairs) == ["apple", "saw", "pear", "file"]
