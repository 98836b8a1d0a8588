"""A page's address selects a mode as the API does, and addresses hold only the values in use."""

from importlib import import_module
from urllib.parse import urlencode

import pytest
from django.apps import apps
from django.test import Client

from embeddings.models import ApiKey, Result, ShareLink

LISTS = {"x": "apple pear", "y": "saw file", "a": "plum", "b": "drill"}
STALE = "typedearlier"


@pytest.fixture
def api(owner):
    return Client(headers={"Authorization": f"Bearer {ApiKey.issue(owner.user)}"})


@pytest.mark.parametrize(
    ("tab", "values", "modes"),
    [
        ("bias", LISTS, {"preset": "own"}),
        ("projection", {"word": "apple", "words": 5}, {"source": "near"}),
        (
            "projection",
            {"lists": "apple pear saw", "x": "apple", "y": "saw", "z": "wren"},
            {"source": "lists", "method": "axes", "view": "3d"},
        ),
    ],
)
def test_a_value_selects_its_mode_on_pages_and_in_links(world, owner, api, tab, values, modes):
    expected = api.get(f"/api/v1{world.url}/{tab}", values | modes).json()
    page = owner.get(f"{world.url}/{tab}/", values)
    assert page.context["result"].model_dump() == expected
    assert all(f'<option value="{mode}" selected>' in page.text for mode in modes.values())

    body = {"vector_set": world.vectors.id, "analysis": tab, "params": values}
    made = api.post("/api/v1/links", body, content_type="application/json").json()
    assert made["params"] == values | modes
    assert Client().get(made["url"], follow=True).context["result"].model_dump() == expected


def test_a_value_outside_the_named_mode_is_refused_or_pointed_out(world, owner, api):
    values = {"preset": "career", "x": "apple"}
    body = {"vector_set": world.vectors.id, "analysis": "bias", "params": values}
    refused = api.post("/api/v1/links", body, content_type="application/json")
    assert refused.status_code == 422
    assert "x has no effect" in refused.text
    page = owner.get(f"{world.url}/bias/", values)
    assert (
        page.context["result"].model_dump()
        == owner.get(f"{world.url}/bias/").context["result"].model_dump()
    )
    assert "The address also gives" in page.text


def test_a_hidden_value_stays_in_its_field_and_goes_nowhere_else(world, owner, work):
    address = f"{world.url}/projection/"
    form = owner.get(address).context["form"].data | {"method": "tsne", "words": 9, "lists": STALE}
    polled = owner.get(address, form).context["url"]
    assert polled == f"{address}?words=9&method=tsne"
    work()
    assert owner.get(polled).status_code == 200
    assert Result.objects.count() == 1
    page = owner.get(address, form).text
    assert page.count(STALE) == page.count(f"{STALE}</textarea>") > 0
    assert "The address also gives" not in page
    owner.post(f"{world.url}/links/?{urlencode(form)}", {"tab": "projection"})
    assert ShareLink.objects.latest("created").params == {"words": 9, "method": "tsne"}


def test_an_older_link_with_hidden_values_opens_on_the_same_view(world, owner, api):
    stored = {"words": 9, "lists": STALE, "perplexity": 8.0}
    ShareLink.objects.update(analysis="projection", params=stored)
    migration = import_module("embeddings.migrations.0014_one_way_to_read_text")
    migration.drop_hidden_values_from_links(apps, None)
    expected = owner.get(f"{world.url}/projection/?words=9").context["result"].model_dump()
    page = Client().get(world.link.get_absolute_url(), follow=True)
    assert page.context["result"].model_dump() == expected
    assert STALE not in page.text
    assert STALE not in owner.get("/links/").text
    assert api.get("/api/v1/links").json()["items"][0]["params"] == {"words": 9}
