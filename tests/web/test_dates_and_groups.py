"""Plotting and cutting a corpus, its sheet and versions, and opening a passage in its text."""

import html
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from embeddings.models import Corpus, MetadataSheet, ShareLink, Upload, VectorSet
from tests import data, files
from tests.web.test_api import Caller

ABOUT = (
    "file,date,speaker,party,contact\n"
    "a,02/01/1859,Ada Ames,Whig,{long}\n"
    "b,03/05/1861,Bea Bell,Whig,\n"
    "c,04/06/1869,Cy Cole,Tory,\n"
).format(long="private " * 60)
TEXTS = {f"talks/{name}.txt": data.topic_text(40) for name in "abcd"}
TEXTS["talks/b.txt"] += "\nWrite to bea@example.org about the Quince, the quince.\nGood night.\n"


def sent(name, text):
    return SimpleUploadedFile(name, text.encode())


@pytest.fixture
def talks(owner, work):
    owner.upload(files.zipped(TEXTS | {"about.csv": ABOUT}), name="T", mask="on", documents="line")
    work()
    return Corpus.objects.get()


def test_the_page_plots_counts_and_asks(talks, owner):
    url = talks.get_absolute_url()
    page = owner.get(url, {"period": "decade", "group": "party"})
    bars = {
        bar["name"]: dict(zip(bar["x"], bar["y"], strict=True))
        for bar in page.context["split"]["figure"]["data"]
    }
    assert bars == {
        "Whig": {"1850s": 480, "1860s": 490, "no date": 0},
        "Tory": {"1850s": 0, "1860s": 480, "no date": 0},
        "No party": {"1850s": 0, "1860s": 0, "no date": 480},
    }
    assert "1 of 4 files has no date" in page.text
    assert "02/01/1859 may have its day or its month first" in page.text
    assert (
        "only the years are used; set the column types" in owner.get(url, {"period": "month"}).text
    )

    owner.post(f"{url}metadata/", {"column": "date", "type": "day-first"})
    page = owner.get(url, {"period": "month"})
    assert "month first?" not in page.text
    assert list(dict(page.context["split"]["values"])) == ["1859-01", "1861-05", "1869-06", ""]


def test_a_decade_is_cut_and_cut_again(talks, owner, work):
    def cut(corpus, **fields):
        owner.post(f"{corpus.get_absolute_url()}split/", fields)
        work()

    cut(talks, field="date", period="decade", values="1860s")
    cut(Corpus.objects.get(name="T: 1860s"), field="party", values=["Whig", "Tory"])
    cut(talks, field="speaker", values=["Ada Ames", "Cy Cole"], joined="")
    assert {each.name: each.tokens for each in Corpus.objects.exclude(id=talks.id)} == {
        "T: 1860s": 970,
        "T: 1860s: Whig": 490,
        "T: 1860s: Tory": 480,
        "T: Ada Ames, Cy Cole": 960,
    }
    siblings = Corpus.objects.get(name="T: 1860s: Whig").other_parts(Corpus.objects.all())
    assert [each.name for each in siblings] == ["T: 1860s: Tory"]


def test_a_sheet_is_added_replaced_and_removed(talks, owner, work, stored):
    url, before = f"{talks.get_absolute_url()}metadata/", stored()
    sheet = sent("new.csv", "name;side\na.txt;left\nb.txt;<b>right</b>\nlost.txt;left\n")
    page = owner.post(url, {"files": sheet}, follow=True)
    assert page.context["match"].faults == [
        ("Rows of the sheet that match no file", ["lost.txt"]),
        ("Files that have no row in the sheet", [f"file0.txt/talks/{n}.txt" for n in "cd"]),
    ]
    assert "<b>right" not in page.text
    assert stored() == before
    owner.post(f"{talks.get_absolute_url()}split/", {"field": "side", "values": "left"})
    work()
    part = Corpus.objects.get(name="T: left")
    assert part.tokens == 480

    refused = owner.post(url, {"files": sent("x.csv", "a,b\nx,y\n")})
    assert (refused.status_code, "side" in refused.text) == (422, True)
    template = owner.get(f"{talks.get_absolute_url()}metadata.csv").text
    page = owner.post(url, {"files": sent("x.csv", template.replace("left", "up"))}, follow=True)
    assert "Everything is matched" in page.text
    assert Corpus.objects.get(id=talks.id).open().facets["side"]["up"] == 480
    owner.post(url, {"remove": ""})
    part.delete()
    assert not MetadataSheet.objects.exists()


def test_added_files_make_a_version_and_leave_the_old_one(owner, work, stored):
    first = {"files": [sent("a.txt", "one"), sent("b.txt", "two")], "paths": "x/p/a.txt\nx/b.txt"}
    url = owner.post("/corpora/new/", first).url
    work()
    old = Corpus.objects.get()
    again = [sent("a.txt", "one"), sent("b.txt", "changed"), sent("c.txt", "three")]
    owner.post(f"{url}files/", {"files": again, "paths": "x/p/a.txt\nx/b.txt\n../x/c.txt"})
    work()
    new = Corpus.objects.get(name="x, version 2")
    assert [file.name for file in new.open().files] == [
        "x/p/a.txt",
        "x/b.txt",
        "x/b (2).txt",
        "x/c.txt",
    ]
    assert Corpus.objects.get(id=old.id).open().words == ["one", "two"]
    same = owner.post(f"{url}files/", {"files": sent("b.txt", "two"), "paths": "x/b.txt"})
    assert "already has these files" in same.text

    old.delete()
    Upload.discard_unused()
    owner.post(f"{new.get_absolute_url()}readings/", {"documents": "file"})
    work()
    assert [each.tokens for each in Corpus.objects.all()] == [4, 4]
    Corpus.objects.all().delete()
    assert (stored(), Upload.objects.count()) == ([], 0)


def test_a_passage_is_cited_and_opens_under_the_same_rules(talks, owner, stranger, client, work):
    owner.train(talks, dim=4, min_count=1)
    work()
    vectors = VectorSet.objects.get()
    url = f"/vector-sets/{vectors.id}"
    page = owner.get(f"{url}/word/?word=quince").text
    address, citation = re.search(r'<a href="([^"#]+)#passage".*?>(.*?)<', page).groups()
    address = html.unescape(address)
    assert citation == "Bea Bell, Whig, 03/05/1861"
    whole = owner.get(address)
    assert 'Write to [MailAddress] about the <mark id="passage">Quince</mark>,' in whole.text
    parts = whole.context["result"].parts
    assert (
        "".join(parts).split()
        == TEXTS["talks/b.txt"].replace("bea@example.org", "[MailAddress]").split()
    )
    assert "private" in owner.get(f"{url}/source/").text

    for allowed in ({}, {"allow_passages": "on"}):
        owner.post(f"{url}/links/?word=quince", {"tab": "word", **allowed})
        token = ShareLink.objects.latest("id").token
        seen = "".join(
            client.get(f"/s/{token}/{vectors.id}/{view}").text
            for view in (
                address.removeprefix(f"{url}/"),
                "source/",
                "source.csv",
                "word/?word=quince",
            )
        )
        assert [part in seen for part in ("Good night", "Bea Bell", "b.txt")] == [bool(allowed)] * 3
        assert "private private" not in seen

    VectorSet.objects.update(published=True)
    assert "Good night" not in stranger.get(address).text
    Corpus.objects.update(published=True)
    assert "Good night" in stranger.get(address).text
    assert stranger.get(talks.get_absolute_url()).context["split"]["fields"] == [
        *["date", "speaker", "party", "file"]
    ]


def test_the_api(talks, owner, stranger, work):
    api, url = Caller(owner.user), f"corpora/{talks.id}"
    (date,) = (c for c in api("get", f"{url}/metadata").json()["columns"] if c["type"] == "date")
    assert (date["missing"], date["units"], date["doubtful"]) == (1, 4, "02/01/1859")
    changed = api("patch", f"{url}/metadata", {"types": {"date": "month-first"}}).json()
    assert changed["columns"][0]["range"] == ["1 February 1859", "6 April 1869"]
    for types in ({"date": "soon"}, {"nothing": "date"}):
        assert api("patch", f"{url}/metadata", {"types": types}).status_code == 422
    sheet = api("post", f"{url}/sheet", files=sent("s.csv", "party,side\nWhig,left\n")).json()[
        "sheet"
    ]
    assert (sheet["joined_to"], sheet["undescribed"]) == ("party", ["Tory"])
    assert api("get", f"{url}/parts?period=100&where=side = left").json()["parts"] == [
        {
            "label": "1859–1861",
            "where": "side = left; date = 1800..1899",
            "tokens": 970,
            "documents": 82,
        }
    ]
    made = api("post", f"{url}/parts", {"period": 10, "where": "side = left"}).json()
    assert api("post", f"corpora/{made[0]['id']}/cancel", {}).json()["status"] == "cancelled"
    version = api("post", f"{url}/files", files=sent("e.txt", "two more")).json()
    work()
    tokens = [api("get", f"corpora/{each['id']}").json()["tokens"] for each in [*made, version]]
    assert tokens == [0, 490, talks.tokens + 2]

    Corpus.objects.update(published=True)
    other = Caller(stranger.user)
    assert "contact" not in other("get", f"{url}/metadata").text
    assert other("get", f"{url}/parts?by=contact").status_code == 422
    assert other("delete", f"{url}/sheet").status_code == 404
    assert api("delete", f"{url}/sheet").status_code == 204


def test_the_receipt_lists_reprints(owner, work):
    story = (
        "The ferry sank off the point on Tuesday, and all <b>hands</b> were saved by the lifeboat."
    )
    owner.upload(story, data.topic_text(5), story.replace("Tuesday", "Tucsday"), documents="file")
    work()
    corpus = Corpus.objects.get()
    assert (corpus.open().folder / "originals.npy").exists()
    page = owner.get(corpus.get_absolute_url()).text
    assert "It is a copy of file0.txt." in page
    assert "1 document repeats an earlier one" in page
    assert "<b>hands" not in page
    listed = owner.get(f"{corpus.get_absolute_url()}receipt.csv", {"reprints": ""}).text
    assert listed.splitlines()[1:] == ["2,file2.txt,0,file0.txt"]
