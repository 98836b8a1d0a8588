"""The library page: grouping, search, and deleting several things at once."""

import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from embeddings.models import Corpus, Job, ShareLink, Upload, VectorSet


def text(owner, name, of=None, where="", adds_files=False, **more):
    upload = of.upload if of else Upload.objects.create(owner=owner.user)
    if adds_files:
        upload = Upload.objects.create(owner=owner.user, base=upload)
    fields = {"options": {"where": where}, "folder": "corpora/none"} | more
    return Corpus.objects.create(owner=owner.user, name=name, upload=upload, **fields)


def vectors(owner, name, corpus=None, **more):
    return VectorSet.objects.create(
        owner=owner.user, name=name, corpus=corpus, vocabulary=9, dim=2, **more
    )


def outline(member, listing="own", **query):
    """The rows, indented by their depth. A row in brackets is shown only as context."""
    return [
        "-" * depth + (entry.thing.name if entry.matches else f"({entry.thing.name})")
        for group in member.get("/", query).context[listing]["groups"]
        for depth, entry in group.rows
    ]


def names(model):
    return set(model.objects.values_list("name", flat=True))


@pytest.fixture
def speeches(owner):
    speeches = text(owner, "Speeches")
    vectors(owner, "CBOW", speeches)
    vectors(owner, "Imported")
    vectors(owner, "GloVe", text(owner, "Zürich <b>"))
    text(owner, "Lemmas", speeches)
    third = text(owner, "Third", text(owner, "Second", speeches, adds_files=True), adds_files=True)
    vectors(owner, "Early CBOW", text(owner, "1800s", third, where="year < 1900"))
    return speeches


def test_what_was_made_from_a_corpus_stands_beneath_it(owner, speeches):
    family = ["-1800s", "--Early CBOW", "-Third", "-Second", "-Lemmas", "-CBOW"]
    assert outline(owner) == ["Speeches", *family, "Zürich <b>", "-GloVe", "Imported"]
    page = owner.get("/").text
    assert "<b>" not in page
    assert re.findall(r"(?m)^\s*(part|version|reading) ·", page) == [
        "part",
        "version",
        "version",
        "reading",
    ]
    speeches.delete()
    assert outline(owner)[:5] == ["Lemmas", *family[:4]]
    assert outline(owner)[-1] == "CBOW"
    Corpus.objects.filter(options__where="").delete()
    assert outline(owner)[:2] == ["1800s", "-Early CBOW"]


def test_a_search_takes_words_from_a_name_and_those_above_it(owner, speeches):
    assert outline(owner, q="cbow") == ["(Speeches)", "-(1800s)", "--Early CBOW", "-CBOW"]
    assert outline(owner, q=" CBOW  1800 ") == ["(Speeches)", "-(1800s)", "--Early CBOW"]
    assert outline(owner, q="zurich") == outline(owner, q="<B>") == ["Zürich <b>", "-GloVe"]
    for query in ({"q": "%"}, {"q": "\0"}, {"q": "glove speeches"}, {"under": "x"}):
        assert "Nothing found" in owner.get("/", query).text


def test_others_things_are_listed_only_while_they_are_open(owner, stranger, speeches):
    Corpus.objects.filter(name="1800s").update(published=True)
    VectorSet.objects.filter(name__in=["Early CBOW", "GloVe"]).update(published=True)
    vectors(stranger, "Homework", Corpus.objects.get(name="1800s"))
    assert outline(stranger, "others") == ["1800s", "-Early CBOW", "GloVe"]
    assert outline(stranger, "others", q="speeches") == []
    assert outline(stranger) == ["Homework"]
    assert stranger.get("/").text.count('type="checkbox"') == 1
    assert "Homework" not in owner.get("/").text


def test_a_large_library_takes_no_more_queries_and_hides_nothing(owner, stranger):
    def add(count):
        for number in range(count):
            unread = text(owner, f"Text {number}", folder="")
            vectors(owner, f"Set {number}", swept)
            vectors(stranger, "Theirs", text(stranger, "Open", published=True), published=True)
            Job.objects.create(owner=owner.user, kind="train", lane="long", corpus=unread)

    def queries():
        with CaptureQueriesContext(connection) as made:
            owner.get("/")
        return len(made)

    swept = text(owner, "Swept")
    add(3)
    few = queries()
    add(110)
    assert queries() == few
    page = owner.get("/").text
    assert f'href="?under={swept.id}">Show 105 more' in page
    assert "Show 105 more runs" in page
    assert len(outline(owner, under=swept.id)) == 114
    assert len(owner.get("/?runs=all").context["runs"]) == 113
    assert sum(row.startswith("Text") for n in (1, 2) for row in outline(owner, page=n)) == 113
    assert len(outline(owner, "others", shared_page=2)) == 2 * 13


def confirm(member, page, button="confirmed"):
    chosen = re.search(r'name="chosen" value="(.*?)"', page.text)[1]
    return member.post("/library/delete/", {"chosen": chosen, button: ""}, follow=True)


def test_deleting_several_says_what_goes_and_waits_for_a_yes(world, owner, stored):
    owner.train(world.corpus, dim=3)
    page = owner.post("/library/delete/", {"chosen": [world.corpus.id]})
    assert "1 item beneath that corpus will stay" in page.text
    page = confirm(owner, page, "with_beneath")
    for words in ("1 corpus and 1 vector set?", "1 link will stop", "1 unfinished run will fail"):
        assert words in page.text
    assert stored()
    assert "Deleted 1 corpus and 1 vector set" in confirm(owner, page).text
    assert not stored()
    assert not ShareLink.objects.exists()
    assert Job.objects.get().status == "failed"
    assert "deleted already" in confirm(owner, page).text


def test_deleting_what_a_search_found_takes_only_what_was_listed(owner, speeches):
    corpora = names(Corpus)
    page = owner.post("/library/delete/", {"found": "", "q": "cbow"})
    vectors(owner, "Later CBOW", speeches)
    confirm(owner, page)
    assert (names(Corpus), names(VectorSet)) == (corpora, {"Imported", "GloVe", "Later CBOW"})


def test_text_is_said_to_go_only_if_no_reading_keeps_its_files(owner, speeches):
    def goes(*chosen):
        ids = Corpus.objects.filter(name__in=chosen).values_list("id", flat=True)
        return "text is removed" in owner.post("/library/delete/", {"chosen": list(ids)}).text

    assert not goes("Speeches")
    assert not goes("Speeches", "Lemmas", "Second")
    assert goes("Third", "1800s")
    assert goes("Speeches", "Lemmas", "Second", "Third", "1800s")


def test_only_ones_own_things_are_deleted(owner, stranger, speeches):
    Corpus.objects.update(published=True)
    VectorSet.objects.update(published=True)
    before = names(Corpus), names(VectorSet)
    chosen = [speeches.id, *VectorSet.objects.values_list("id", flat=True), "nonsense"]
    chosen.append(vectors(stranger, "Homework", speeches).id)
    page = stranger.post("/library/delete/", {"chosen": chosen, "with_beneath": ""})
    assert "Speeches" not in page.text
    stranger.post("/library/delete/", {"chosen": chosen, "confirmed": ""})
    assert (names(Corpus), names(VectorSet)) == before
    assert "Tick what" in owner.post("/library/delete/", {"confirmed": ""}, follow=True).text
