"""Saved concepts and saved columns, in the pages and the API."""

import io
import json
from urllib.parse import parse_qs, urlsplit

import pandas as pd
import pytest
from django.test import Client
from lxml import html

from embeddings.models import Corpus, Result, SavedColumn, ShareLink, Usage, WordList
from tests import data
from tests.web.reporting import add, everything, link_to, run_notebook, trained, unzipped
from tests.web.test_api import Caller

POLES = "high=apple,pear&low=saw,file"


@pytest.fixture
def vectors(owner, work):
    return trained(owner, work, data.topic_table(200))


def answer(member, work, address):
    if (page := member.get(address)).status_code == 202:
        work()
        page = member.get(address)
    return page


def saved_scores(member, vectors, name="tone", question=POLES):
    member.post(f"/vector-sets/{vectors.id}/columns/?{question}", {"tab": "scores", "name": name})
    return SavedColumn.objects.get(owner=member.user, name=name)


def publish(owner, vectors):
    for route in (f"corpora/{vectors.corpus_id}", f"vector-sets/{vectors.id}"):
        owner.post(f"/{route}/publish/", {"published": "on"})


def link_query(page, **attribute):
    ((name, value),) = attribute.items()
    (address,) = html.fromstring(page.text).xpath(f"//a[@{name.replace('_', '-')}='{value}']/@href")
    return {name: each for name, (each,) in parse_qs(urlsplit(address).query).items()}


def test_a_concept_is_saved_offered_and_published(owner, stranger, vectors):
    form = {"tab": "direction", "name": "Fruitiness", "high": "apple\r\npear", "low": "saw"}
    assert "Saved as “Fruitiness”" in owner.post("/lists/concepts/", form).text
    asked = owner.post("/lists/concepts/", form | {"low": "drill"}, headers={"HX-Request": "true"})
    assert "Replace it" in asked.text
    assert "saw" in WordList.objects.get().text
    page = html.fromstring(owner.get(f"/vector-sets/{vectors.id}/scores/").text)
    fields = json.loads(page.xpath("//select[@data-fills-form]/option/@value")[1])
    assert fields == {
        "name": "Fruitiness",
        "high": "apple\npear",
        "low": "saw",
        "pairs": "",
        "word_ratings": "",
    }
    api, route = Caller(owner.user), f"vector-sets/{vectors.id}/direction"
    assert api("get", f"{route}?axis=Fruitiness").json()["concept"]["high"] == ["apple", "pear"]
    assert api("get", f"{route}?high=wren").json()["angles"][0]["concept"].startswith("Fruitiness")
    owner.post(f"/vector-sets/{vectors.id}/links/?high=wren", {"tab": "direction"})
    assert (
        "Fruitiness" not in Client().get(f"/s/{ShareLink.objects.get().token}/", follow=True).text
    )
    assert "Fruitiness" not in Caller(stranger.user)("get", "concepts").text
    owner.post(f"/lists/{WordList.objects.get().id}/publish/", {"published": "on"})
    assert Caller(stranger.user)("get", "concepts").json()[0]["name"] == "Fruitiness"


def test_a_concept_is_built_by_links_and_goes_with_the_reader(owner, vectors):
    address = f"/vector-sets/{vectors.id}/direction/"
    page = owner.get(address, {"pairs": "apple saw\npear file", "name": "Mine", "rating_next": 1})
    result = page.context["result"]
    word = result.suggestions[0].word
    added = link_query(page, aria_label=f"Add {word}")
    assert (added["high"], added["low"]) == (
        f"apple, pear, {word}",
        "saw, file",
    )
    assert "pairs" not in added
    assert link_query(page, aria_label=f"Reject {word}")["rejected"] == word
    assert link_query(page, aria_label="Remove apple–saw")["pairs"] == "pear, file"
    later = owner.get(address, link_query(page, id="rate-7"))
    assert later.context["result"].check.rated == 1
    assert later.context["result"].to_rate != result.to_rate
    carried = link_query(later, id="tab-scores")
    assert (carried["name"], carried["word_ratings"]) == ("Mine", f"{result.to_rate} 7")


def test_a_saved_column_serves_the_studies_and_follows_its_edits(owner, work, vectors):
    address = f"/vector-sets/{vectors.id}/groups/?word=the&by=topic"
    answer(owner, work, address)
    column, used = saved_scores(owner, vectors), Usage(owner.user.id).bytes
    assert owner.get(address).status_code == 200
    assert '<option value="tone"' in owner.get(address).text

    def uses():
        return answer(owner, work, f"{address}&where=tone>-2").context["result"].instances

    before = uses()
    cells = {f"value-{n}": "-5,50000012" for n in range(1, 26)}
    assert owner.post(f"/columns/{column.id}/", cells | {"value-26": "x"}).status_code == 422
    assert uses() == before
    owner.post(f"/columns/{column.id}/", cells)
    assert uses() < before
    assert Usage(owner.user.id).bytes > used
    rows = pd.read_csv(io.BytesIO(owner.get(f"/corpora/{vectors.corpus_id}/rows.csv").getvalue()))
    assert list(rows) == ["document", "file", "text", "tokens", "topic", "tone"]
    assert (rows["tone"][:25] == -5.50000012).all()
    assert rows[25:].groupby("topic")["tone"].mean().idxmax() == "fruit"
    again = owner.post(
        f"/vector-sets/{vectors.id}/columns/?{POLES}",
        {"tab": "scores", "name": "Tone"},
        headers={"HX-Request": "true"},
    )
    assert "You already have a column “tone”" in again.text
    owner.post(f"/columns/{column.id}/delete/")
    assert not [each for each in Result.objects.all() if "columns" in each.described]
    assert "There is no column" in owner.get(f"{address}&where=tone>-2").text


def test_a_saved_column_cuts_sub_corpora_which_can_be_cut_again(owner, work, vectors):
    api, whole = Caller(owner.user), vectors.corpus
    cells = {str(n): "early" for n in range(1, 41)}
    api("post", f"corpora/{whole.id}/columns", {"name": "era", "kind": "category", "cells": cells})
    assert '<option value="era"' in owner.get(whole.get_absolute_url()).text
    owner.post(f"/corpora/{whole.id}/split/", {"field": "era", "values": "early"})
    work()
    part = Corpus.objects.get(options__where="era = early")
    text, first = whole.open(), whole.open().ids[: whole.open().boundaries[40]]
    assert [part.open().words[id] for id in part.open().ids] == [text.words[id] for id in first]
    api("post", f"corpora/{part.id}/parts", {"by": "topic", "values": ["fruit"]})
    work()
    topics = text.metadata["topic"]
    fruit = sum(topics.written(n) == "fruit" for n in range(40))
    assert Corpus.objects.get(options__where="era = early; topic = fruit").documents == fruit > 0


def test_a_column_on_anothers_corpus_is_its_makers_own(owner, stranger, vectors):
    publish(owner, vectors)
    saved_scores(owner, vectors, "teachers")
    theirs = saved_scores(stranger, vectors, "students", "high=wren")
    address = f"/vector-sets/{vectors.id}/scores/?{POLES}&by="
    assert [stranger.get(address + name).status_code for name in ("students", "teachers")] == [
        200,
        200,
    ]
    assert owner.get(f"{address}students").status_code == 422
    assert "students" not in owner.get(f"/corpora/{vectors.corpus_id}/columns/").text
    assert owner.get(f"/columns/{theirs.id}/").status_code == 404
    header = stranger.get(f"/corpora/{vectors.corpus_id}/rows.csv").getvalue().splitlines()[0]
    assert header.endswith(b"document,file,tokens,topic,teachers,students")
    owner.post(f"/corpora/{vectors.corpus_id}/publish/")
    assert stranger.get(f"/columns/{theirs.id}/").status_code == 404
    assert (
        Caller(stranger.user)("get", f"vector-sets/{vectors.id}/scores?{POLES}").json()["scores"]
        == []
    )
    assert "students" in stranger.get("/lists/").text


@pytest.mark.parametrize("field", ["by=", "where=", "ratings="])
def test_a_private_column_is_refused_however_large_the_table(
    owner, stranger, work, monkeypatch, field
):
    rows = (f"{line},{n}.5" for n, line in enumerate(data.topic_text(250).splitlines()))
    vectors = trained(owner, work, "\n".join(["text,salary", *rows]))
    publish(owner, vectors)
    monkeypatch.setattr("embeddings.core.text.corpus.Corpus.has_quick_metadata", False)
    column = "salary>9" if field == "where=" else "salary"
    address = f"/vector-sets/{vectors.id}/scores/?{POLES}&{field}{column}"
    assert answer(owner, work, address).status_code == 200
    assert "There is no column" in answer(stranger, work, address).text


def test_a_link_opens_only_the_columns_of_its_view(owner, vectors):
    saved_scores(owner, vectors, "shown"), saved_scores(owner, vectors, "private", "high=wren")
    # The link's condition has this word too, but as a value.
    saved_scores(owner, vectors, "fruit", "high=saw")
    owner.post(
        f"/vector-sets/{vectors.id}/links/?{POLES}&by=shown&where=topic != fruit",
        {"tab": "scores", "allow_passages": "on"},
    )
    page = Client().get(f"/s/{(token := ShareLink.objects.get().token)}/", follow=True)
    assert page.context["result"].by_group.by == "shown"
    assert "private" not in page.text
    for name in ("private", "fruit"):
        assert Client().get(f"/s/{token}/{vectors.id}/scores/?{POLES}&by={name}").status_code == 422


def rate(member, vectors, count):
    """Rates fruit high, as a reader would."""
    address = f"/corpora/{vectors.corpus_id}/ratings/"
    page = member.get(address, {"column": "mine"})
    for _ in range(count):
        is_fruit = set(page.context["text"].split()) & set(data.TOPICS["fruit"])
        step = {"column": "mine", "place": page.context["place"], "choice": 7 if is_fruit else 2}
        page = member.post(address, step)
    return page


def test_documents_are_rated_on_the_page_and_can_be_rated_again(owner, vectors):
    page = rate(owner, vectors, 12)
    assert page.context["is_enough"]
    assert rate(owner, vectors, 0).context["place"] == 12
    back = {"column": "mine", "place": 12, "choice": "back"}
    assert owner.post(f"/corpora/{vectors.corpus_id}/ratings/", back).context["given"] in (2, 7)
    check = (
        owner.get(f"/vector-sets/{vectors.id}/scores/?{POLES}&ratings=mine").context["result"].check
    )
    assert check.rated == 12
    assert check.agreements[0].pearson > 0.6


def test_columns_through_the_api(owner, vectors):
    api, route = Caller(owner.user), f"corpora/{vectors.corpus_id}/columns"
    body = {"analysis": "scores", "params": {"high": "apple", "low": "saw"}}
    made = api("post", f"vector-sets/{vectors.id}/columns", body).json()
    assert (made["name"], made["made"]["params"]) == ("score", body["params"])
    assert (
        api("patch", f"columns/{made['id']}", {"cells": {"2": None, "1": 3}}).json()["edited"] == 2
    )
    assert api("get", f"columns/{made['id']}").json()["values"][:2] == [3, None]
    by_hand = {"name": "coded", "kind": "category", "cells": {"1": "a", "999": "b"}}
    assert "There is no document 999" in api("post", route, by_hand).text
    assert [each["name"] for each in api("get", route).json()] == ["score"]
    assert api("post", route, by_hand | {"cells": {"1": "a"}}).status_code == 201
    assert api("delete", f"columns/{made['id']}").status_code == 204
    rows = api("get", f"corpora/{vectors.corpus_id}/rows.parquet").getvalue()
    assert pd.read_parquet(io.BytesIO(rows))["coded"].dropna().tolist() == ["a"]


@pytest.mark.slow
def test_a_reports_notebook_makes_its_columns_again(owner, work, vectors, tmp_path):
    rate(owner, vectors, 40)
    column = saved_scores(owner, vectors, "tone", f"{POLES}&ratings=mine")
    owner.post(f"/columns/{column.id}/", {"value-1": "123.25"})
    rate(owner, vectors, 5)
    report = add(owner, work, vectors, "scores", "high=wren&where=tone>3&ratings=mine")
    assert "The column “tone” was computed with" in owner.get(f"/reports/{report.id}/").text
    assert "123.25" not in everything(Client(), link_to(owner, report, allow_download="on"))
    files = unzipped(owner.get(f"/reports/{report.id}/download.zip?text=on").getvalue())
    ran = run_notebook(files, tmp_path / "zip")
    assert "The same numbers: [1]. Skipped: []." in ran.stdout, ran.stderr


def test_only_its_maker_is_told_the_question_behind_a_column(owner, stranger, vectors):
    saved_scores(owner, vectors, "tone", "high=wren")
    publish(owner, vectors)
    route = f"corpora/{vectors.corpus_id}/columns"
    assert "wren" in Caller(owner.user)("get", route).text
    (listed,) = Caller(stranger.user)("get", route).json()
    assert (listed["name"], listed["made"]) == ("tone", None)


def test_a_saved_column_of_mail_addresses_is_as_private_as_any_other(owner, stranger, vectors):
    publish(owner, vectors)
    route = f"corpora/{vectors.corpus_id}"
    for member, name in ((owner, "ann"), (stranger, "bob")):
        cells = {"1": f"{name}@example.org"}
        body = {"name": f"sent to {name}", "kind": "category", "cells": cells}
        Caller(member.user)("post", f"{route}/columns", body)
    assert b"ann@" in owner.get(f"/{route}/rows.csv").getvalue()
    rows = stranger.get(f"/{route}/rows.csv").getvalue()
    assert (b"ann@" in rows, b"bob@" in rows) == (False, True)
    assert "ann@" not in Caller(stranger.user)("get", f"{route}/parts?by=sent to ann").text


def test_a_sub_corpus_previews_only_its_own_documents(owner, work, vectors):
    api, route = Caller(owner.user), f"corpora/{vectors.corpus_id}"
    api("post", f"{route}/columns", {"name": "consent", "kind": "category", "cells": {"9": "yes"}})
    api("post", f"{route}/parts", {"by": "consent", "values": ["yes"]})
    work()
    (file,) = Corpus.objects.get(options__where="consent = yes").open().files
    assert file.preview == data.topic_text(9).splitlines()[8]


def test_a_link_has_no_column_that_a_reader_would_lack(owner, work):
    vectors, seen = trained(owner, work, data.topic_table(201)), {}
    for name, ending, count in (("few", "", 2), ("mail", "@example.org", 2), ("many", "", 201)):
        cells = {n + 1: f"team{n % count}{ending}" for n in range(201)}
        body = {"name": name, "kind": "category", "cells": cells}
        Caller(owner.user)("post", f"corpora/{vectors.corpus_id}/columns", body)
        view = {"tab": "scores", "allow_passages": "on"}
        owner.post(f"/vector-sets/{vectors.id}/links/?{POLES}&by={name}", view)
        page = Client().get(ShareLink.objects.get(params__by=name).get_absolute_url(), follow=True)
        seen[name] = page.status_code, "team1" in page.text
    assert seen == {"few": (200, True), "mail": (422, False), "many": (422, False)}


def test_a_reports_notebook_does_not_list_a_private_column(owner, work, vectors):
    cells = {n + 1: "ann@example.org" if n < 9 else "nobody" for n in range(200)}
    body = {"name": "sent", "kind": "category", "cells": cells}
    Caller(owner.user)("post", f"corpora/{vectors.corpus_id}/columns", body)
    report = add(owner, work, vectors, "scores", f"{POLES}&where=sent = nobody")
    link = link_to(owner, report, allow_download="on", allow_passages="on")
    notebook = unzipped(Client().get(f"{link}download.zip").getvalue())["replication.ipynb"]
    assert (b"sent = nobody" in notebook, b"ann@" in notebook) == (True, False)
