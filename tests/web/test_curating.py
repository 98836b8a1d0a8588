"""Changing themes, giving labels, and applying both to new texts, by the page and by the API."""

import json
from urllib.parse import parse_qsl, urlsplit

import numpy as np
import pytest
from django.test import Client
from django.urls import reverse
from lxml import html

from embeddings.models import Corpus, Report, SavedColumn, ShareLink
from tests import data
from tests.web.reporting import add, trained
from tests.web.test_api import Caller
from tests.web.test_concepts import answer, publish

THEMES = "clusters=4&method=pca&documents=20"
HTMX = {"HX-Request": "true"}
TOPIC_OF = [line.split(",")[1] for line in data.topic_table(120).splitlines()[1:]]


@pytest.fixture
def vectors(owner, work):
    return trained(owner, work, data.topic_table(120))


def keep(member, work, vectors, query, **sent):
    """Makes a change as the page does, and returns the query of the view that it leads to."""
    address = f"/vector-sets/{vectors.id}/keep/?{query}"
    response = member.post(address, {"tab": "documents", "name": "theme"} | sent, headers=HTMX)
    if "HX-Location" not in response:
        work()
        form = html.fromstring(response.text)
        response = member.post(form.get("hx-post"), dict(form.fields), headers=HTMX)
    return urlsplit(json.loads(response["HX-Location"])["path"]).query


def values(name):
    return SavedColumn.objects.get(name=name).open().values


def test_changes_to_themes_are_kept_and_reach_links_and_reports(owner, work, vectors):
    url = f"/vector-sets/{vectors.id}"
    before = answer(owner, work, f"{url}/documents/?{THEMES}").context["result"].column().values
    other = next(n for n, name in enumerate(before) if name != before[0])
    query = keep(
        owner, work, vectors, f"{THEMES}&theme={before[0]}", change="rename", value="<Mine>"
    )
    query = keep(owner, work, vectors, query, change="move", documents=other + 1, value="<Mine>")
    expected = ["<Mine>" if was == before[0] or n == other else was for n, was in enumerate(before)]
    assert values("theme") == expected

    resumed = owner.get(f"{url}/documents/").url
    assert dict(parse_qsl(urlsplit(resumed).query)).items() < dict(parse_qsl(query)).items()
    owner.post(f"{url}/links/?{query}", {"tab": "documents", "allow_passages": "on"})
    shared = Client().get(ShareLink.objects.get().get_absolute_url(), follow=True)
    assert shared.context["result"].column().values == expected
    assert "<Mine>" not in shared.text
    assert "/keep/" not in shared.text
    add(owner, work, vectors, "documents", query)
    assert "1 document was moved by hand" in owner.get(Report.objects.get().get_absolute_url()).text
    assert owner.get(f"{Report.objects.get().get_absolute_url()}download.docx").status_code == 200

    keep(owner, work, vectors, f"{THEMES}&theme={before[0]}", change="split")
    assert (values("theme"), len(set(values("theme 2")))) == (expected, 5)
    for wrong in (
        {"change": "rename", "value": " "},
        {"change": "move", "documents": 121, "value": "a"},
    ):
        refused = owner.post(f"{url}/keep/?{THEMES}", {"tab": "documents"} | wrong, headers=HTMX)
        assert refused.status_code == 422
    assert SavedColumn.objects.count() == 3


def test_the_map_fetches_its_dots_and_texts_only_where_passages_are_shared(owner, work, vectors):
    url = f"/vector-sets/{vectors.id}"
    answer(owner, work, f"{url}/documents/?{THEMES}")
    dots = owner.get(f"{url}/documents.dots?{THEMES}&label=topic").content
    shades = np.frombuffer(dots, "<f4").reshape(7, -1)[2]
    assert [sorted(data.TOPICS)[int(shade)] for shade in shades] == TOPIC_OF
    passage = "passage.json?position=12&length=12"
    assert owner.get(f"{url}/{passage}").json()["text"] == data.topic_text(2).split("\n")[1]
    assert owner.get(f"{url}/passage.json?position=99999").status_code == 404
    owner.post(f"{url}/links/", {"tab": "neighbors"})
    shared = f"/s/{ShareLink.objects.get().token}/{vectors.id}"
    for address in (passage, f"documents.dots?{THEMES}", "labels/?label=topic"):
        refused = Client().get(f"{shared}/{address}")
        assert refused.status_code >= 400
        assert "has not shared" in refused.text


def test_labelling_on_the_page_gives_an_accuracy_and_a_predicted_column(owner, work, vectors):
    described = "descriptions=" + "%0A".join(
        f"{name}: {own[0]}" for name, own in data.TOPICS.items()
    )
    query, url = described, f"/vector-sets/{vectors.id}/labels/"
    for _ in range(2):
        result = answer(owner, work, f"{url}?{query}").context["result"]
        assert result.accuracy is None
        for each in result.next:
            sent = {"column": "mine", "documents": each.number, "choice": TOPIC_OF[each.number - 1]}
            owner.post(f"/corpora/{vectors.corpus_id}/labels/", sent)
        query = keep(
            owner, work, vectors, query, tab="labels", name="label (predicted)", by_hand="mine"
        )
    assert "right for 100%" in owner.get(url, follow=True).text
    assert values("label (predicted)") == TOPIC_OF
    assert (
        "80 labels were predicted from 40" in SavedColumn.objects.get(made__gt="").recipe.described
    )


def test_answers_apply_to_new_texts_and_to_another_corpus(owner, stranger, work, vectors):
    api, url = Caller(owner.user), f"vector-sets/{vectors.id}"
    body = {"params": {"label": "topic"}, "input": ["apple pear plum", "zebra"]}
    assert api("post", f"{url}/predictions", body).status_code == 202
    work()
    fruit, unknown = api("post", f"{url}/predictions", body).json()["predictions"]
    assert (fruit["label"], fruit["confidence"] > 0.9, unknown["label"]) == ("fruit", True, None)
    assert Caller(stranger.user)("post", f"{url}/predictions", body).status_code == 404
    tried = owner.post(f"/{url}/apply/?label=topic", {"tab": "labels", "text": "apple pear"})
    assert "fruit" in tried.text

    for member in (owner, stranger):
        member.upload("apple pear\nzebra", documents="line")
    work()
    own, theirs = (Corpus.objects.get(owner=each.user, documents=2) for each in (owner, stranger))
    body = {"analysis": "labels", "params": {"label": "topic"}}
    assert api("post", f"{url}/columns", body | {"apply_to": str(theirs.id)}).status_code == 404
    made = api("post", f"{url}/columns", body | {"apply_to": str(own.id)}).json()
    assert values("topic (predicted)") == ["fruit", None]
    assert "on another corpus" in made["made"]["method"]


def test_saving_other_themes_does_not_replace_renamed_ones(owner, work, vectors):
    url = f"/vector-sets/{vectors.id}"
    first = answer(owner, work, f"{url}/documents/?{THEMES}").context["result"].clusters[0].name
    query = keep(owner, work, vectors, f"{THEMES}&theme={first}", change="rename", value="Mine")
    sent = {"tab": "documents", "name": "theme"}
    assert "You already have" in owner.post(f"{url}/columns/?{THEMES}", sent).text
    assert "Mine" in values("theme")
    assert owner.post(f"{url}/columns/?{query}", sent).status_code == 302
    keep(owner, work, vectors, query, change="undo")
    assert "Mine" not in values("theme")


def test_a_student_who_adds_to_the_teachers_labels_keeps_them(owner, stranger, vectors):
    Corpus.objects.update(published=True)
    for member, number, value in ((owner, "1", "a"), (stranger, "2", "b")):
        sent = {"column": "coded", "documents": number, "value": value}
        member.post(reverse("label", args=[vectors.corpus_id]), sent)
    theirs, own = (SavedColumn.objects.get(owner=each.user) for each in (owner, stranger))
    assert (theirs.open().values[:2], own.open().values[:2]) == (["a", None], ["a", "b"])


def test_labels_from_a_private_column_stay_private(owner, stranger, work):
    rows = (f"{line},client{n % 201}" for n, line in enumerate(data.topic_table(402).split("\n")))
    other = trained(owner, work, data.topic_table(20), "other.csv")
    vectors = trained(owner, work, "\n".join(rows).replace("client0", "client", 1))
    api = Caller(owner.user)
    for label in ("client", "topic"):
        answer(owner, work, f"/vector-sets/{vectors.id}/labels/?label={label}")
        for corpus in (None, str(other.corpus_id)):
            body = {"analysis": "labels", "params": {"label": label}, "apply_to": corpus}
            assert api("post", f"vector-sets/{vectors.id}/columns", body).status_code == 201
    for label, value in (("client", "client7"), ("topic", TOPIC_OF[0])):
        sent = {"column": f"{label} by hand", "documents": 1, "choice": value}
        owner.post(reverse("label", args=[vectors.corpus_id]), sent, headers=HTMX)
    assert SavedColumn.objects.count() == 6

    for each, shared in (
        (vectors, ["topic (predicted)", "topic by hand"]),
        (other, ["topic (predicted)"]),
    ):
        publish(owner, each)
        route = f"corpora/{each.corpus_id}"
        listed = Caller(stranger.user)("get", f"{route}/columns").json()
        assert [column["name"] for column in listed] == shared
        assert b"client" not in stranger.get(f"/{route}/rows.csv").getvalue()
        assert b"client (predicted)" in owner.get(f"/{route}/rows.csv").getvalue()
