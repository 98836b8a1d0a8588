"""Writing a report, and the files that it downloads as."""

import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from hypothesis import given, settings
from hypothesis import strategies as st
from lxml import html

from embeddings.models import Block, Finding, Job, Quota, Report, ReportFile, Usage, VectorSet
from embeddings.models.owned import delete_account
from embeddings.reports import markdown
from embeddings.services.reports import written
from tests import data
from tests.web.reporting import add, link_to, trained, word_file

SCRIPT = {"headers": {"Accept": "application/json"}}


@pytest.fixture
def report(world, owner, work):
    return add(owner, work, world.vectors, "neighbors", "word=apple&top=3", caption="Of *fruit*.")


def write(member, report, text):
    id = member.post(f"/reports/{report.id}/blocks/", **SCRIPT).json()["block"]
    member.post(f"/reports/{report.id}/blocks/{id}/", {"text": text, "revision": 1})
    return Block.objects.get(id=id)


def texts(report):
    return [block.text for block in report.blocks.all()]


def test_a_finding_keeps_its_numbers_when_its_vectors_are_deleted(world, owner, report):
    live = (
        owner.get(f"{world.url}/neighbors/?word=apple&top=3")
        .context["result"]
        .model_dump()["neighbors"]
    )
    page = owner.get(report.get_absolute_url())
    assert "Open the live view" in page.text
    world.vectors.delete()
    world.corpus.delete()
    page = owner.get(report.get_absolute_url())
    (table,) = page.context["document"].entries[0].finding.tables
    assert [row[:2] for row in table.rows] == [[r["word"], f"{r['cosine']:.3f}"] for r in live]
    assert "have been deleted" in page.text
    assert "Open the live view" not in page.text
    assert "Word vectors were trained with" in page.text


def test_a_view_without_an_answer_offers_nothing_to_add(world, owner):
    assert "Add to report" not in owner.get(f"{world.url}/neighbors/").text
    assert "Add to report" not in Client().get(f"{world.shared_url}/neighbors/?word=apple").text
    refused = owner.post(f"{world.url}/findings/", {"tab": "neighbors"})
    assert (refused.status_code, Report.objects.count()) == (409, 0)


def test_a_map_is_added_as_it_is_zoomed(world, owner, work):
    report = add(owner, work, world.vectors, "projection", "", view="-1,0.5,0,2")
    (figure,) = owner.get(report.get_absolute_url()).context["document"].entries[0].finding.figures
    assert [figure.layout[f"{axis}axis"]["range"] for axis in "xy"] == [[-1, 0.5], [0, 2]]


def test_two_tabs_do_not_overwrite_each_other(owner, report):
    block = write(owner, report, "First.")
    address = f"/reports/{report.id}/blocks/{block.id}/"

    def save(text):
        return owner.post(address, {"text": text, "revision": block.revision}, **SCRIPT)

    assert save("From one tab.").json()["revision"] == block.revision + 1
    assert save("From one tab.").status_code == 200
    late = save("From the other.")
    assert (late.status_code, late.json()["theirs"]["text"]) == (422, "From one tab.")
    assert owner.post(f"{address}remove/", {"revision": block.revision}).status_code == 409
    assert texts(report)[1] == "From one tab."

    rename = f"/reports/{report.id}/rename/"
    assert owner.post(rename, {"name": "One", "revision": "Paper"}, **SCRIPT).status_code == 200
    assert (
        "“One”"
        in owner.post(rename, {"name": "Two", "revision": "Paper"}, **SCRIPT).json()["problem"]
    )
    assert Report.objects.get().name == "One"


def test_blocks_move_only_past_the_block_that_the_owner_saw(owner, report):
    a, b = write(owner, report, "a"), write(owner, report, "b")
    move = f"/reports/{report.id}/blocks/{b.id}/move/"
    assert owner.post(move, {"way": "up", "past": a.id}, **SCRIPT).status_code == 200
    assert owner.post(move, {"way": "up", "past": a.id}, **SCRIPT).status_code == 422
    owner.post(f"/reports/{report.id}/blocks/", {"after": b.id})
    assert texts(report) == ["Of *fruit*.", "b", "", "a"]
    for _ in range(2):
        owner.post(move, {"way": "up"})
    assert texts(report) == ["b", "Of *fruit*.", "", "a"]


def test_a_part_can_be_left_out(world, owner, work):
    report = add(owner, work, world.vectors, "word", "word=apple")
    block = report.blocks.get()
    values = {"revision": 1, "parts": ["table-1", "passages-1"], "shown": "table-1"}
    owner.post(f"/reports/{report.id}/blocks/{block.id}/", values)
    for address in ("", "download.html"):
        page = owner.get(report.get_absolute_url() + address).text
        assert ("Strongest contexts" in page, "<mark>" in page) == (True, False)


def test_reports_count_against_the_quota_and_have_limits(owner, report, monkeypatch):
    before = Usage(owner.user.id).bytes
    block = write(owner, report, "é" * 1000)
    assert Usage(owner.user.id).bytes == before + 2000
    address = f"/reports/{report.id}/blocks/{block.id}/"

    def problem(text):
        return owner.post(address, {"text": text, "revision": 2}, **SCRIPT).json().get("problem")

    assert "50,000 characters" in problem("x" * 50_001)
    Quota.objects.create(user=owner.user, storage_mb=0)
    assert "have used" in problem("x" * 3000)
    assert owner.post(f"/reports/{report.id}/copy/").status_code == 409
    assert (Report.objects.count(), texts(report)[1]) == (1, "é" * 1000)
    assert problem("Shorter.") is None
    monkeypatch.setattr("embeddings.accounts.limits.REPORT_BLOCKS", 2)
    assert "2 texts and findings" in owner.post(f"/reports/{report.id}/blocks/").text


def test_no_markup_of_the_owners_runs(owner, report):
    write(
        owner,
        report,
        "<script>alert(1)</script> <img src=x onerror=alert(1)> [a](javascript:alert(1))\n\n"
        "![seen](https://example.org/pixel.png) **bold** \x0b",
    )
    owner.post(f"/reports/{report.id}/rename/", {"name": "</title><script>x"})
    for address in ("", "edit/", "download.html"):
        page = html.fromstring(owner.get(report.get_absolute_url() + address).text)
        assert not page.xpath("//script[not(@src)] | //img | //a[contains(@href, 'script:')]")
    assert page.xpath("//strong/text()") == ["bold"]
    paragraphs = word_file(owner, report.get_absolute_url()).paragraphs
    assert any(each.text.startswith("<script>alert(1)</script>") for each in paragraphs)


MARKUP = st.lists(st.sampled_from([*"<>[]()*_`!#|&\\~$ a\n", "<b>", "](javascript:x)", "&lt;"]))


@settings(derandomize=True, max_examples=150, deadline=None, database=None)
@given(MARKUP.map("".join))
def test_markdown_gives_only_harmless_tags_and_escaping_keeps_text(text):
    made = html.fromstring(f"<div>{markdown.to_html(text)}</div>")
    harmless = "div p em strong s code pre a blockquote ul li hr br h2 h3 h4 h5 h6"
    assert {each.tag for each in made.iter()} <= set(harmless.split())
    assert not any(href.startswith("javascript:") for href in made.xpath("//@href"))
    plain = html.fromstring(markdown.to_html(f"x {markdown.escaped(text)} x"))
    assert plain.text_content().split() == f"x {text} x".split()


def test_the_methods_follow_the_findings_until_they_are_edited(owner, work):
    vectors = trained(owner, work, data.topic_table(300), method="skipgram", seed=7, epochs=1)
    report = add(owner, work, vectors, "groups", "word=the")
    add(owner, work, vectors, "changes", "least=20", report)
    methods = " ".join(owner.get(report.get_absolute_url()).context["document"].methods)
    for said in (
        "seed = 7",
        "lower-cased",
        vectors.record.corpus_checksum[:16],
        "control words of similar frequency",
    ):
        assert said in methods
    assert methods.count("à la carte") == methods.count("Word vectors were trained") == 1
    bibtex = owner.get(f"{report.get_absolute_url()}download.bib").text
    assert re.findall(r"@\w+\{(\w+),", bibtex) == [
        "benjamini1995",
        "chen2010",
        "efron2004",
        "khodak2018",
        "mikolov2013a",
        "mikolov2013b",
        "rodriguez2023",
    ]
    owner.post(f"/reports/{report.id}/methods/")
    page = html.fromstring(owner.get(report.get_absolute_url()).text)
    assert page.xpath("//h2/text()")[-2:] == ["Methods", "References"]
    assert " ".join(page.xpath("//div[@class='written']/p/text()")) == methods


def test_the_html_file_needs_nothing_else(world, owner, work, report):
    add(owner, work, world.vectors, "projection", "", report)
    response = owner.get(f"{report.get_absolute_url()}download.html")
    page = html.fromstring(response.text)
    assert response["Content-Disposition"] == 'attachment; filename="paper.html"'
    assert [source[:18] for source in page.xpath("//@src")] == ["data:image/svg+xml"]
    assert not page.xpath("//link | //script | //a")
    assert "url(" not in response.text


def test_the_word_file_has_real_tables_and_figures_for_print(world, owner, work, report):
    add(owner, work, world.vectors, "similarity", "words=apple+pear+saw", report)
    write(
        owner, report, "# Part\n\n1. one\n   - [deep](https://example.org)\n\n|a|b|\n|-|-|\n|1|2|"
    )
    file = word_file(owner, report.get_absolute_url())
    live = (
        owner.get(f"{world.url}/neighbors/?word=apple&top=3")
        .context["result"]
        .model_dump()["neighbors"]
    )
    assert [cell.text for cell in file.tables[0].columns[0].cells] == [
        "Neighbor",
        *(r["word"] for r in live),
    ]
    assert [cell.text for cell in file.tables[-1].rows[1].cells] == ["1", "2"]
    styles = {each.text: each.style.name for each in file.paragraphs}
    assert [styles[text] for text in ("Part", "one", "deep")] == [
        "Heading 1",
        "List Number",
        "List Bullet 2",
    ]
    (image,) = (part.image for part in file.part.package.image_parts)
    assert image.px_width / file.inline_shapes[0].width.inches == pytest.approx(300, abs=1)


def test_a_file_is_written_once_and_kept_until_it_would_differ(world, owner, work):
    report = add(owner, work, world.vectors, "word", "word=apple")
    address, jobs = f"/reports/{report.id}/download.html", Job.objects.filter(kind="write-report")
    first = owner.get(address).content
    assert (owner.get(address).content, jobs.count()) == (first, 1)
    assert b"<mark>apple" in first
    owner.post(f"/corpora/{world.corpus.id}/delete/")
    assert not ReportFile.objects.exists()
    assert b"<mark>apple" not in owner.get(address).content
    report.blocks.all().delete()
    assert not ReportFile.objects.exists()


def test_a_download_says_so_if_no_worker_writes_it(owner, report, monkeypatch):
    monkeypatch.setattr(written, "_PATIENCE_SECONDS", -1)
    refusal = owner.get(f"/reports/{report.id}/download.docx", follow=True)
    assert "No worker has written this file yet" in refusal.text


def test_a_reports_page_takes_the_same_queries_however_long_it_is(
    world, owner, work, report, django_assert_max_num_queries
):
    add(owner, work, world.vectors, "word", "word=apple", report)
    with django_assert_max_num_queries(20) as few:
        owner.get(report.get_absolute_url())
    queries = len(few)
    for _ in range(5):
        add(owner, work, world.vectors, "word", "word=pear", report)
    with django_assert_max_num_queries(queries):
        owner.get(report.get_absolute_url())


def test_deleting_an_account_deletes_its_reports_and_links(owner, report):
    address = link_to(owner, report)
    delete_account(owner.user)
    assert (Report.objects.count(), Block.objects.count(), Finding.objects.count()) == (0, 0, 0)
    assert Client().get(address).status_code == 404


def test_a_short_text_cannot_make_a_huge_table():
    def table(columns, rows):
        return markdown.to_html("|a" * columns + "\n" + "|-" * columns + "\n|x" * rows)

    assert table(5, 50).count("<td>") == 250
    assert "<table>" not in table(120, 500)


def test_a_comparison_keeps_its_verdict(world, owner, work):
    owner.train(world.corpus, dim=3)
    work()
    question = f"word=apple&others={world.vectors.id}"
    report = add(owner, work, VectorSet.objects.get(dim=3), "compare", question)
    found = owner.get(report.get_absolute_url()).context["document"].entries[0].finding
    (live,) = (
        owner.get(f"{VectorSet.objects.get(dim=3).get_absolute_url()}compare/?{question}")
        .context["result"]
        .model_dump()["alignments"]
    )
    assert found.sentence.startswith("“apple” ")
    assert found.numbers["Alignments"][0]["cosine"] == live["query"]["cosine"]


def test_vectors_of_every_origin_give_findings(world, owner, work):
    file = SimpleUploadedFile("v.vec", owner.get(f"{world.url}/download.vec").getvalue())
    owner.post("/vector-sets/import/", {"files": file})
    owner.post(f"{world.url}/debiased/", {"pairs": "apple saw"})
    owner.train(world.corpus, "ppmi")
    work()
    report = None
    for vectors in VectorSet.objects.exclude(id=world.vectors.id):
        for tab, question in {
            "word": "word=pear",
            "why": "a=pear&b=plum",
            "provenance": "",
        }.items():
            report = add(owner, work, vectors, tab, question, report)
    document = owner.get(report.get_absolute_url()).context["document"]
    assert len(document.findings) == 9
    methods = " ".join(document.methods)
    assert all(said in methods for said in ("read from v.vec", "Bolukbasi", "Church and Hanks"))
    assert len(word_file(owner, report.get_absolute_url()).tables) > 5
