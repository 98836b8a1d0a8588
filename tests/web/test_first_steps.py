"""From an upload to the first findings, with one button."""

import pytest
from django.test import Client
from django.utils.html import escape

from embeddings.models import Group, Job, Report, ShareLink, VectorSet
from embeddings.services import goals
from tests import data
from tests.web.reporting import trained

PROSE = "The river ran under the old bridge, and the children watched the boats go by.\n\n"
OLD_TABLE = "text,year\n" + f'"{PROSE.strip()}",1850\n' * 1200


@pytest.mark.parametrize(
    ("name", "text", "goal"),
    [
        ("few.txt", PROSE * 3, "learn"),
        ("little.txt", PROSE * 300, "explore"),
        ("much.txt", PROSE * 14_000, "study"),
        ("tickets.csv", data.ticket_table(1200), "search"),
        ("old.csv", OLD_TABLE, "study"),
    ],
    ids=lambda value: value[:12],
)
def test_the_likeliest_goal_suits_the_text(read, name, text, goal):
    corpus = read((name, text))
    assert goals.likeliest(corpus, goals.offered(corpus)) == goal


def test_a_goal_trains_as_it_says_and_opens_its_page(owner, corpus, work):
    job_page = owner.post(f"/corpora/{corpus.id}/start/", {"goal": "learn"}).url
    work()
    vectors = VectorSet.objects.get()
    polled = owner.get(job_page, headers={"HX-Request": "true", "HX-Target": "progress"})
    assert polled["HX-Redirect"] == f"/vector-sets/{vectors.id}/steps/"
    job_page = owner.post(f"/corpora/{corpus.id}/start/", {"goal": "study"}).url
    assert (Job.objects.first().method, Job.objects.first().params["start_from"]) == (
        "skipgram",
        "",
    )
    work()
    assert "/?fresh" in owner.get(job_page).text


def test_the_overview_names_the_texts_own_words_and_works_out_findings_only_if_asked(owner, work):
    rows = (f'"{PROSE.strip()} {word} {word}",{word}' for word in ["zeugma", "heron"] * 60)
    vectors = trained(owner, work, "\n".join(["text,kind", *rows]))
    own = owner.get(vectors.get_absolute_url()).context["own_words"]
    assert own[:2] == ["zeugma", "heron"]
    assert not {"the", "and"} & set(own)
    address, jobs = f"/vector-sets/{vectors.id}/changes/verdict/", Job.objects.count()
    assert "Find out" in owner.get(address).text
    assert Job.objects.count() == jobs
    assert "working this out" in owner.post(address).text
    work()
    sentence = owner.get(f"/vector-sets/{vectors.id}/changes/").context["result"].sentence
    assert escape(sentence) in owner.get(address).text


def test_a_ready_made_set_is_anyones_to_share(world, stranger):
    address, made = f"{world.url}/links/?word=pear", {"tab": "neighbors"}
    VectorSet.objects.update(published=True)
    assert stranger.post(address, made).status_code == 404
    VectorSet.objects.update(ready_made="english", corpus=None)
    stranger.post(address, made)
    link = ShareLink.objects.get(owner=stranger.user)
    assert Client().get(link.get_absolute_url(), follow=True).context["result"].query.word == "pear"
    assert world.link.token not in stranger.get(f"{world.url}/links/").text


def test_the_worksheet_is_opened_to_a_class_as_it_is(owner, stranger):
    owner.post("/groups/", {"name": "Class"})
    (group := Group.objects.get()).members.add(stranger.user)
    assert stranger.post(f"/groups/{group.id}/worksheet/").status_code == 404
    owner.post(f"/groups/{group.id}/worksheet/")
    stranger.post(f"/reports/{Report.objects.get().id}/copy/")
    copy = Report.objects.get(owner=stranger.user)
    assert copy.blocks.count() == 9
    assert "5. Skip-gram" in stranger.get(copy.get_absolute_url()).text


def test_a_report_that_a_class_sees_is_not_added_to_unasked(owner, world):
    owner.post("/groups/", {"name": "Class"})
    Report.objects.all().delete()
    owner.post(f"/groups/{Group.objects.get(name='Class').id}/worksheet/")
    page = owner.get(f"{world.url}/neighbors/?word=pear").text
    assert '<option value="" selected>A new report' in page
    assert "step by step (open to others)" in page
