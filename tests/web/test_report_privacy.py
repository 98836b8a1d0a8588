"""What a report shows of a text to each kind of reader."""

from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone

from embeddings.models import Finding, Report, ReportLink
from tests import data
from tests.web.reporting import add, everything, link_to, trained, unzipped

pytestmark = pytest.mark.slow

# Passages keep this punctuation, and nothing else in a report has it.
QUOTE = "?!?"
NAMES = ["Whigs", "Tories", "secret-file", "1850"]


def speeches():
    lines = data.topic_text(240).splitlines()
    rows = [
        f"{line.replace(' ', f' {QUOTE} ')},{NAMES[n % 2]},{1850 + n // 6}-03-04,p{n}@example.org"
        for n, line in enumerate(lines)
    ]
    return "\n".join(["text,party,date,mail", *rows])


QUESTIONS = {
    "word": "word=apple",
    "why": "a=apple&b=pear",
    "groups": "word=the&by=party&words=apple&where=date+>+1850",
    "timeline": "word=the&split=party&period=10",
    "regression": "word=the&by=party",
    "changes": "by=party&least=100",
    "uses": "word=apple&where=party+=+Whigs",
    "search": "query=apple",
    "documents": "method=pca&documents=30&clusters=2",
    "labels": "label=party",
    "source": "position=3&length=2",
    "provenance": "",
}


@pytest.fixture
def vectors(owner, work):
    return trained(owner, work, speeches(), "secret-file.csv")


def paper(member, work, vectors, *tabs):
    report = None
    for tab in tabs:
        report = add(member, work, vectors, tab, QUESTIONS[tab], report)
    return report


def numbers(client, address, tab):
    entries = client.get(address).context["document"].entries
    (found,) = (each.finding for each in entries if each.finding and each.finding.analysis == tab)
    rows = [row for table in found.numbers.values() for row in table]
    return [value for row in rows for value in row.values() if isinstance(value, float)]


def test_a_link_without_passages_shows_the_same_numbers_and_nothing_of_the_text(
    owner, work, vectors
):
    owner.post(f"/vector-sets/{vectors.id}/rename/", {"name": "Mine"})
    report = paper(owner, work, vectors, *QUESTIONS)
    address = link_to(owner, report, allow_download="on")
    shown = everything(Client(), address)
    for private in [
        QUOTE,
        *NAMES[:3],
        "> 1850",
        "@example.org",
        "/vector-sets/",
        str(vectors.id),
    ]:
        assert private not in shown, private
    assert "group 2" in shown
    assert "has not been shared with you" in shown
    for tab in ("groups", "timeline", "regression", "changes"):
        assert numbers(Client(), address, tab) == numbers(owner, report.get_absolute_url(), tab)

    shown = Client().get(link_to(owner, report, allow_passages="on")).text
    assert all(each in shown for each in (QUOTE, "Whigs", "1850s"))
    assert "@example.org" not in shown

    vectors.corpus.delete()
    assert QUOTE not in str(list(Finding.objects.values()))
    shown = owner.get(report.get_absolute_url()).text
    assert "Whigs" in shown
    assert "no passage of it is shown" in shown


def test_a_finding_cites_no_column_that_only_the_owner_sees(owner, work):
    lines = [*data.topic_text(60).splitlines(), "kiwi lime fig " * 30]
    rows = [f"{line},zqx{n}@example.org" for n, line in enumerate(lines)]
    vectors = trained(owner, work, "\n".join(["text,from", *rows]))
    result = owner.get(f"{vectors.get_absolute_url()}why/?a=kiwi&b=lime").context["result"]
    assert "zqx60@" in result.sources[0].citation
    assert "zqx60@" in result.shared[0].passages[0].citation
    add(owner, work, vectors, "why", "a=kiwi&b=lime")
    finding = Finding.objects.get()
    assert "100% of the evidence" in finding.named
    assert "zqx" not in finding.quoting + finding.named + finding.anonymous


def test_a_link_has_the_rules_of_other_links(owner, work, vectors, monkeypatch):
    report = paper(owner, work, vectors, "word")
    address, token = link_to(owner, report), ReportLink.objects.get().token
    page = Client().get(address)
    assert page["X-Robots-Tag"].startswith("noindex")
    assert "owner" not in page.text
    assert "Download" not in page.text
    for extension in ("html", "docx", "zip", "bib"):
        assert Client().get(f"{address}download.{extension}").status_code == 403
    assert Client().get(f"/s/{token}/{vectors.id}/neighbors/").status_code == 404

    opened = link_to(owner, report, allow_download="on", allow_passages="on", days=1)
    files = unzipped(Client().get(f"{opened}download.zip?text=on").getvalue())
    assert not [name for name in files if name.startswith("text/")]
    monkeypatch.setattr("embeddings.accounts.limits.LINK_DOWNLOADS_PER_HOUR", 1)
    assert Client().get(f"{opened}download.bib").status_code == 429
    assert owner.get("/links/").text.count(">Paper</a>") == 2

    ReportLink.objects.exclude(expires=None).update(expires=timezone.now() - timedelta(seconds=1))
    owner.post(f"/report-links/{ReportLink.objects.get(token=token).id}/revoke/")
    assert [Client().get(each).status_code for each in (address, opened)] == [404, 404]


def test_passages_follow_the_corpus_and_not_the_report(owner, stranger, work, vectors):
    report = paper(owner, work, vectors, "word", "groups", "uses")
    owner.post(f"/reports/{report.id}/publish/", {"published": "on"})
    assert QUOTE not in everything(stranger, report.get_absolute_url())
    assert not [
        n
        for n in unzipped(stranger.get(f"/reports/{report.id}/download.zip").getvalue())
        if "npz" in n
    ]
    stranger.post(f"/reports/{report.id}/copy/")
    copy = Report.objects.get(owner=stranger.user)
    stranger.post(f"/reports/{copy.id}/copy/")
    for each in Report.objects.filter(owner=stranger.user):
        shown = everything(stranger, each.get_absolute_url())
        shown += stranger.get(f"/reports/{each.id}/edit/").text
        assert not any(private in shown for private in (QUOTE, "Whigs"))
        assert "This fills in once the text is opened to you." in shown

    owner.post(f"/corpora/{vectors.corpus_id}/publish/", {"published": "on"})
    entries = stranger.get(copy.get_absolute_url()).context["document"].entries
    assert [bool(each.finding) for each in entries] == [True] * 3
    assert all(QUOTE in stranger.get(each.get_absolute_url()).text for each in (report, copy))
    # A link never shows another member's text, and only its owner can put it in a zip.
    assert QUOTE not in everything(
        Client(), link_to(stranger, copy, allow_passages="on", allow_download="on")
    )
    files = unzipped(stranger.get(f"/reports/{copy.id}/download.zip?text=on").getvalue())
    assert not [name for name in files if name.startswith("text/")]

    owner.post(f"/corpora/{vectors.corpus_id}/publish/")
    assert QUOTE not in everything(stranger, copy.get_absolute_url())
    shown = stranger.get(copy.get_absolute_url()).text
    assert "The text is not open to" in shown
    assert "Whigs" in shown


def test_citations_never_hold_a_private_column(owner, work, vectors):
    report = add(owner, work, vectors, "groups", "word=the&by=party&unit=mail")
    add(owner, work, vectors, "source", "position=3", report)
    shown = Client().get(link_to(owner, report, allow_passages="on")).text
    assert QUOTE in shown
    assert "@example.org" not in shown


def test_what_the_owner_left_out_reaches_no_other_reader(owner, stranger, work, vectors):
    report = paper(owner, work, vectors, "documents")
    hidden = {"revision": 1, "parts": ["table-1", "passages-1", "passages-2"]}
    owner.post(f"/reports/{report.id}/blocks/{report.blocks.get().id}/", hidden)
    address = link_to(owner, report, allow_passages="on", allow_download="on")
    assert QUOTE not in everything(Client(), address)
    assert "tables/" not in str(list(unzipped(Client().get(f"{address}download.zip").getvalue())))
    for thing in (report, vectors.corpus):
        owner.post(f"{thing.get_absolute_url()}publish/", {"published": "on"})
    stranger.post(f"/reports/{report.id}/copy/")
    copied = str(list(Finding.objects.filter(block__report__owner=stranger.user).values()))
    assert QUOTE not in copied
    assert "Distinctive words" not in copied
