"""All that the release offered is still there and takes the same calls. Additions are fine."""

import argparse
import copy

import pytest

from tests.release import commands, offered, process, records

pytestmark = pytest.mark.slow

RELEASED = {part: records.read(offered.RECORD / f"{part}.json") for part in offered.PARTS}


@pytest.fixture(scope="module")
def today():
    return offered.describe(process.TODAY)


@pytest.mark.parametrize("part", offered.PARTS)
def test_nothing_released_is_gone_or_changed(today, part):
    if faults := offered.faults(part, RELEASED[part], today[part]):
        pytest.fail("\n".join(["These break the release's promises:", *faults]), pytrace=False)


def test_a_dropped_route_or_choice_is_reported():
    routes = [route for route in RELEASED["routes"] if "healthz" not in route]
    assert offered.faults("routes", RELEASED["routes"], [*routes, "/new/ named new"]) == [
        "routes > /healthz named health is gone"
    ]
    changed = copy.deepcopy(RELEASED["registries"])
    changed["text options"]["tokenizer"].remove("letters")
    assert offered.faults("registries", RELEASED["registries"], changed) == [
        "registries > text options > tokenizer > letters is gone"
    ]


def test_a_changed_api_is_reported_and_an_extended_one_is_not():
    changed = copy.deepcopy(RELEASED["openapi"])
    schemas = changed["components"]["schemas"]
    schemas["Used"]["properties"]["files"] = {"type": "integer"}
    schemas["Used"]["required"].append("files")
    schemas["Training"]["properties"]["method"]["enum"].append("new")
    schemas["NewLink"]["properties"]["days"]["maximum"] += 1
    assert not offered.faults("openapi", RELEASED["openapi"], changed)

    del schemas["Method"]["properties"]["summary"]
    schemas["Training"]["required"].append("name")
    changed["paths"]["/api/v1/usage"]["get"]["operationId"] = "usage"
    del changed["paths"]["/api/v1/links/{id}"]
    faults = offered.faults("openapi", RELEASED["openapi"], changed)
    endings = ["summary is gone", "now requires name", "is now 'usage'", "links/{id} is gone"]
    assert len(faults) == len(endings)
    assert all(any(fault.endswith(ending) for fault in faults) for ending in endings)


def test_a_changed_command_is_reported():
    old, new = argparse.ArgumentParser(), argparse.ArgumentParser()
    old.add_argument("files", nargs="+")
    old.add_argument("--method", choices=["a", "b"])
    old.add_argument("--out")
    new.add_argument("file")
    new.add_argument("--method", choices=["a", "c"])
    new.add_argument("--output", required=True)
    new.add_argument("--quiet", action="store_true")
    released, changed = ({"train": commands.describe_parser(each)} for each in (old, new))
    assert offered.faults("commands", released, changed) == [
        "firth train: argument 1 had nargs '+' and now has None",
        "firth train: --method no longer takes 'b'",
        "firth train: --out is gone",
        "firth train: --output is new and required",
    ]
