"""What the tabs say about debiased, compared and sampled vectors must hold for them."""

import html
import re

import pytest

from embeddings.analyses.compare import compute as compare
from embeddings.models import Corpus, VectorSet
from tests import data

PAIRS = "apple saw\npear file"


def newest():
    return VectorSet.objects.latest("created")


@pytest.fixture
def debiased(world, owner, work):
    """The address holds the lists that were checked last, and the form those on screen."""
    on_screen = {"pairs": PAIRS, "equalize": "wren-nile", "spare": "plum"}
    owner.post(f"{world.url}/debiased/?pairs=crow+rhine", on_screen)
    work()
    return newest().get_absolute_url()


def test_debiasing_saves_and_records_the_lists_on_screen(debiased, owner):
    assert owner.get(f"{debiased}provenance/").context["result"].model_dump()["debiasings"] == [
        {
            "pairs": [["apple", "saw"], ["pear", "file"]],
            "equalized": [["apple", "saw"], ["pear", "file"], ["wren", "nile"]],
            "spared": ["plum"],
        }
    ]


def test_a_debiased_set_is_described_as_one(debiased, owner, work):
    direction = owner.get(f"{debiased}direction/", {"pairs": PAIRS})
    assert {row["word"] for row in direction.context["result"].model_dump()["words"]} <= {
        "wren",
        "nile",
        "plum",
    }
    assert "has been projected out" in direction.text
    for tab, values, sentence in [
        ("debias", {"pairs": PAIRS}, "already been projected out"),
        ("stability", {}, "were debiased after training"),
        ("theory", {}, "Debiasing changed these vectors"),
    ]:
        owner.get(f"{debiased}{tab}/", values)
        work()
        assert sentence in owner.get(f"{debiased}{tab}/", values).text


def test_a_context_opens_as_many_passages_as_it_says(world, owner):
    page = owner.get(f"{world.url}/word/?word=apple").text
    links = re.findall(r'href="([^"]+)" aria-label="(\d+) passages? with', page)
    assert links
    for url, count in links:
        assert owner.get(url.replace("&amp;", "&")).context["result"].occurrences == int(count)


def test_compared_sets_appear_by_name_in_the_order_chosen(world, owner, work):
    owner.upload(data.topic_text(100), documents="line")
    work()
    ids = []
    for name in ("Earlier", "Later"):
        owner.train(Corpus.objects.latest("created"), dim=4)
        work()
        VectorSet.objects.filter(id=newest().id).update(name=name)
        ids.append(newest().id)
    url = f"{world.url}/compare/?word=apple&others={ids[1]},{ids[0]}"
    owner.get(url)
    work()
    page = owner.get(url)
    names = [each.name for each in page.context["result"].sets]
    assert names == [world.vectors.name, "Later", "Earlier"]
    assert "set 2" not in html.unescape(page.text).lower()


@pytest.mark.parametrize(
    ("cosine", "shift", "verdict"),
    [
        (0.3, 0.5, "cannot tell"),
        (0.3, 3, "moved more"),
        (0.7, -3, "moved less"),
        (0.95, 0, "alike"),
    ],
)
def test_a_usual_shift_is_no_evidence_of_an_unchanged_meaning(cosine, shift, verdict):
    assert compare._verdict(cosine, shift) == verdict
