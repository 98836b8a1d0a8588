"""Each of Firth's three users, from an empty account to their result. The engineer's second round
is the example of docs/api.md, which tests/faults/test_deployment.py runs."""

import json
import re
import shutil

import pytest
import torch
from playwright.sync_api import expect
from safetensors import safe_open

from tests import data, files
from tests.browser.steps import (
    act,
    ask,
    button,
    choose_method,
    field,
    figure,
    link,
    neighbors,
    open_tab,
    saved,
    sign_up,
    train,
    upload,
)
from tests.core.test_chapter import LOSSES, PPMI_NEIGHBORS
from tests.core.test_cleaning import FOOTER, HEADER
from tests.languages import STORIES
from tests.servers import wait_for


def shelf_of(**texts):
    """A zip with a folder for each text, which is cut into three books in Gutenberg's wrapping."""
    books = {}
    for folder, text in texts.items():
        for number in range(3):
            book = "\n\n".join(text.splitlines()[number::3])
            books[f"{folder}/{number}.txt"] = HEADER + book + FOOTER
    return {"name": "shelf.zip", "mimeType": "application/zip", "buffer": files.zipped(books)}


def test_the_researcher(page, new_page, portal, news_file, articles_text):
    upload(page, shelf_of(news=news_file.read_text(), articles=articles_text))
    expect(page.locator(".receipt[aria-label=Files] li")).to_have_count(6)
    expect(page.locator(".receipt[aria-label=Files]")).to_contain_text(
        "Project Gutenberg's boilerplate"
    )
    page.get_by_text("Cut into sub-corpora").click()
    button(page, "Make sub-corpora").click()
    link(page, "shelf: news").wait_for()
    # A sibling is offered for training only once it has been read.
    portal.wait_until_idle()
    link(page, "shelf: news").click()
    choose_method(page, "PPMI + SVD")
    page.get_by_label("Train “shelf: articles” too").check()
    expect(page.locator("#estimate")).to_contain_text("2 runs")
    button(page, "Train").click()
    expect(page.locator("#library a[href^='/vector-sets/']")).to_have_count(2)
    link(page, "PPMI + SVD on shelf: news").click()

    open_tab(page, "Compare")
    page.get_by_label("shelf: articles").check()
    answer = ask(page, "Compare", word="south")
    news, articles = (
        set(answer.locator(".many section").nth(n).locator("td a").all_inner_texts())
        for n in (0, 1)
    )
    assert len(news) == len(articles) == 10
    assert "wales" in news - articles
    expect(
        answer.get_by_role("table", name="Words that moved most").locator("tbody tr")
    ).to_have_count(20)

    page.get_by_text("Share this view").click()
    page.get_by_label("Let them read passages").check()
    button(page, "Create link").click()
    guest = new_page()
    guest.goto(field(page, "The link").input_value())
    link(guest, "Look it up").last.click()
    expect(guest.locator(".passages li").first).to_contain_text("articles/")

    link(page, "Look it up").first.click()
    expect(page.locator(".passages li").first).to_contain_text("news/")
    assert {mark.lower() for mark in page.locator("mark").all_inner_texts()} == {"south"}
    open_tab(page, "Stability")
    expect(page.get_by_text("A resample is a run of this same training")).to_be_visible()
    field(page, "Word").fill("police")
    button(page, "Start the runs").click()
    expect(page.locator("#answer tbody tr").first).to_contain_text(re.compile(r"in \d+ of 10 runs"))

    ask(page, "Projection", source="near", word="south", words=40)
    page.locator("#projection .textpoint").first.wait_for()
    assert ">south<" in saved(page, button(page, "SVG")).read_text()


@pytest.mark.parametrize(
    ("language", "word"),
    [
        pytest.param("ru", "сказал", marks=pytest.mark.accept),
        ("hi", "घर"),
        pytest.param("zh", "朋友", marks=pytest.mark.accept),
    ],
)
def test_the_researchers_other_languages(page, language, word):
    text = "\n\n".join([STORIES[language]] * 30).encode()
    upload(page, {"name": "story.txt", "mimeType": "text/plain", "buffer": text})
    expect(page.locator(".receipt[aria-label=Files]")).to_contain_text(f"language {language}")
    train(page)
    assert len(neighbors(page, word)) == 15
    expect(open_tab(page, "Word").locator("mark").first).to_have_text(re.compile(f"{word}", re.I))


def reproduce_the_textbooks_skipgram(page):
    train(page, preset="textbook")
    losses = (
        open_tab(page, "Training")
        .get_by_role("table", name="Loss by epoch")
        .locator("td")
        .all_inner_texts()
    )
    assert list(map(float, losses)) == pytest.approx(LOSSES, abs=0.02)
    open_tab(page, "Theory")
    expect(figure(page, "Pairs seen 30+ times")).to_have_text("2,476")
    assert float(figure(page, "Correlation").inner_text()) >= 0.97


@pytest.mark.parametrize("torch_run", [False, pytest.param(True, marks=pytest.mark.accept)])
def test_the_teacher_reproduces_the_textbook(page, portal, shakespeare_file, torch_run):
    shutil.copy(shakespeare_file, portal.env["FIRTH_DATASETS_DIR"])
    page.get_by_role("button", name="Tiny Shakespeare").click()
    expect(figure(page, "Tokens")).to_have_text("203,839")
    corpus = page.url
    train(page, "PPMI + SVD", "textbook")
    expect(page.locator(".kind")).to_contain_text("3,322 words")
    assert {word: " ".join(neighbors(page, word)[:6]) for word in PPMI_NEIGHBORS} == PPMI_NEIGHBORS
    open_tab(page, "Training")
    expect(figure(page, "Non-zero counts")).to_have_text("264,272")

    # This run takes a minute, and tests/core/test_chapter.py checks its figures too.
    if torch_run:
        page.goto(corpus)
        reproduce_the_textbooks_skipgram(page)


@pytest.mark.accept
def test_the_teacher(page, new_page, portal):
    page.get_by_role("button", name="Wikipedia articles").click()
    page.get_by_role("heading", name="Train vectors").wait_for()
    corpus = page.url
    train(page)

    lists = "kin: father mother son daughter brother\nmonth: april june july december\n"
    lists += "number: two three four five"
    answer = ask(page, "Projection", source="lists", lists=lists, method="tsne", perplexity=4)
    # Chance puts a third of these words beside one of their kind. The share must be nearer to all.
    assert int(re.search(r"(\d+)%", answer.locator(".finding").inner_text())[1]) > (100 + 33) / 2
    expect(ask(page, "Why close?", a="king", b="queen", probes="france england")).to_contain_text(
        "Probe k"
    )
    expect(ask(page, "Analogies", a="he", b="she", c="his", expected="her")).to_contain_text(
        "Third word only"
    )
    expect(open_tab(page, "Evaluate")).to_contain_text("of 999")
    own = {
        "x": "army war battle power",
        "y": "love family child home",
        "a": "he his man",
        "b": "she her woman",
    }
    expect(ask(page, "Association test", preset="own", **own)).to_contain_text("effect size")
    expect(open_tab(page, "Debias")).to_contain_text("Can the lean still be recovered?")
    expect(ask(page, "In one vector", word="apollo").locator("tbody tr")).to_have_count(5)
    expect(
        ask(page, "Sentences", first="The king is dead", second="The president was killed")
    ).to_contain_text("SIF")

    # The word of an earlier page has come along, and the example is offered only without one.
    open_tab(page, "In context", starts=False)
    page.goto(page.url.partition("?")[0])
    answer = act(page, page.get_by_role("link", name="“bank” in eight sentences").click)
    expect(answer.locator("#contextual .point")).to_have_count(8)
    field(page, "Layer").press("Home")
    expect(answer.locator("output:visible")).to_contain_text("Static input")
    expect(page).to_have_url(re.compile("layer=0"))
    dots = page.locator("#contextual .point")
    wait_for(
        lambda: (
            len(set(dots.evaluate_all("all => all.map((a) => a.getAttribute('transform'))"))) == 1
        )
    )

    page.goto(corpus)
    page.get_by_text("Publish", exact=True).click()
    button(page, "Publish to members").click()
    page.locator(".username").click()
    link(page, "Account and API keys").click()
    button(page, "Make an invitation").click()
    student = new_page()
    student.goto(field(page, "The invitation").input_value())
    sign_up(student)
    for window in (2, 10):
        link(student, "Library").click()
        link(student, "Wikipedia articles").click()
        train(student, window=window, epochs=3)
    open_tab(student, "Compare")
    student.get_by_label("window 2").check()
    answer = ask(student, "Compare", word="water")
    expect(
        answer.get_by_role("table", name="Settings that differ").locator("tbody tr")
    ).to_have_text([re.compile(r"Window\s*10\s*2")])
    expect(student.locator("#loss .scatterlayer path.js-line")).to_have_count(2)


def test_the_engineer(page):
    def join_phrases():
        page.get_by_text("Text options").click()
        page.get_by_text("Cleaning", exact=True).click()
        page.get_by_label("Join phrases").check()

    tickets = data.ticket_table().encode()
    upload(
        page,
        {"name": "tickets.csv", "mimeType": "text/csv", "buffer": tickets},
        choose=join_phrases,
    )
    expect(page.locator(".receipt[aria-label=Files]")).to_contain_text("“category” became metadata")
    train(page, "fastText", epochs=20, dim=100)
    assert "transfer" in neighbors(page, "transfr")[:5]
    expect(page.locator("#answer")).to_contain_text("built from spelling alone")
    neighbors(page, "exchange rate")
    expect(page.locator(".finding")).to_contain_text("exchange_rate")

    expect(
        ask(page, "Search", query="my new card has not arived").locator(".passages")
    ).to_contain_text("card_arrival")
    expect(page.locator("#answer .caution")).to_contain_text("arived")
    scores = open_tab(page, "Downstream").locator("tbody tr").first
    # The accuracy must be nearer to perfect than to guessing.
    assert float(scores.locator("td").nth(1).inner_text()) > (1 + 1 / len(data.INTENTS)) / 2

    page.get_by_text("Download", exact=True).click()
    with safe_open(saved(page, page.get_by_role("link", name=".safetensors")), "pt") as file:
        words, layer = (
            json.loads(file.metadata()["words"]),
            torch.nn.Embedding.from_pretrained(file.get_tensor("weight")),
        )
    transfer, transfers, pin = layer(
        torch.tensor([words.index(word) for word in ("transfer", "transfers", "pin")])
    )
    assert torch.cosine_similarity(transfer, transfers, 0) > torch.cosine_similarity(
        transfer, pin, 0
    )
