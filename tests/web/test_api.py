import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client

from embeddings.core.geometry import layouts
from embeddings.models import ApiKey, Benchmark, Quota, Report, SavedColumn, ShareLink, WordList
from embeddings.services import groups
from embeddings.services.reports import editing
from tests import data


class Caller:
    def __init__(self, user):
        self.secret = ApiKey.issue(user)
        self.client = Client(
            enforce_csrf_checks=True, headers={"Authorization": f"Bearer {self.secret}"}
        )

    def __call__(self, verb, path, json=None, **form):
        sent = (
            {"data": json, "content_type": "application/json"}
            if json is not None
            else {"data": form}
        )
        return getattr(self.client, verb)(
            f"/api/v1/{path}", **(sent if json is not None or form else {})
        )


@pytest.fixture
def api(owner):
    return Caller(owner.user)


def problem(response):
    (error,) = response.json().values()
    assert set(error) == {"code", "message", "fields"}
    assert error["message"]
    return response.status_code, error["code"], list(error["fields"])


def test_from_files_to_neighbors(api, work):
    corpus = api(
        "post", "corpora", files=SimpleUploadedFile("t.csv", data.topic_table(200).encode())
    ).json()
    job = api(
        "post", "jobs", {"corpus": corpus["id"], "method": "ppmi-svd", "params": {"dim": 4}}
    ).json()
    assert (corpus["status"], job["status"], job["vector_set"]) == ("queued", "queued", None)
    work()
    corpus, job = (
        api("get", f"corpora/{corpus['id']}").json(),
        api("get", f"jobs/{job['id']}").json(),
    )
    assert (corpus["status"], corpus["tokens"], corpus["options"]["lowercase"]) == (
        "done",
        2400,
        True,
    )
    assert (job["status"], job["params"]["dim"], job["params"]["min_count"]) == ("done", 4, 2)
    near = api("get", f"vector-sets/{job['vector_set']}/neighbors?word=apple&top=3").json()
    assert {row["word"] for row in near["neighbors"]} < set(data.TOPICS["fruit"])

    part = api(
        "post", f"corpora/{corpus['id']}/readings", {"options": {"where": "topic = fruit"}}
    ).json()
    exported = api("get", f"vector-sets/{job['vector_set']}/download.vec").getvalue()
    imported = api("post", "vector-sets", files=SimpleUploadedFile("v.vec", exported)).json()
    work()
    assert (
        api("get", f"corpora/{part['id']}").json()["tokens"] == corpus["facets"]["topic"]["fruit"]
    )
    assert api("get", f"jobs/{imported['id']}").json()["vector_set"]
    page = api("get", "vector-sets?limit=1&offset=1").json()
    assert (page["count"], [each["id"] for each in page["items"]]) == (2, [job["vector_set"]])


def test_a_slow_analysis_is_accepted_and_then_answered(world, api, work):
    path = f"vector-sets/{world.vectors.id}/projection?method=tsne"
    waiting = api("get", path)
    assert (waiting.status_code, waiting.json()["position"]) == (202, 1)
    work()
    assert len(api("get", path).json()["points"]) == world.vectors.vocabulary


def test_work_on_a_vector_set_takes_its_values_from_the_body(world, api):
    path = f"vector-sets/{world.vectors.id}"
    assert len(api("post", f"{path}/resamples", {"runs": 2}).json()) == 2
    job = api("post", f"{path}/debiased", {"pairs": "apple, saw"}).json()
    assert job["params"]["pairs"] == "apple, saw"
    assert problem(api("post", f"{path}/resamples", {"runs": 0})) == (422, "invalid", ["runs"])
    assert problem(api("post", f"{path}/resamples?runs=2", ""))[:2] == (422, "invalid")


def test_every_route_needs_a_key_and_gives_a_stranger_nothing(world, owner, stranger):
    benchmark = Benchmark.objects.create(owner=owner.user, items=[])
    ids = {
        "corpora": world.corpus,
        "jobs": world.job,
        "vector-sets": world.vectors,
        "links": world.link,
        "benchmarks": benchmark,
        "reports": Report.objects.create(owner=owner.user),
        "groups": groups.make(owner.user, "Class"),
        "word-lists": WordList.objects.create(owner=owner.user),
        "columns": SavedColumn.objects.create(owner=owner.user, corpus=world.corpus),
    }
    other, paths = Caller(stranger.user), Client().get("/api/v1/openapi.json").json()["paths"]
    assert len(paths) > 35
    block = editing.add_text(ids["reports"]).id
    values = {"extension": "zip", "name": "english", "block": block, "member_id": owner.user.id}
    values["link"] = ids["reports"].links.create(owner=owner.user).id
    bodies = {
        "readings": {"options": {}},
        "findings": {"vector_set": str(world.vectors.id)},
        "texts": {"text": "x"},
        "{block}": {"revision": 1},
        "hand-ins": {"group": str(ids["groups"].id)},
    }
    for route, verbs in paths.items():
        area = route.split("/")[3]
        path = route.format(id=area in ids and ids[area].id, **values)
        for verb in verbs:
            assert problem(getattr(owner, verb)(path))[:2] == (401, "unauthorized")
            if "{id}" in route:
                has_body = verb in ("patch", "post")
                body = bodies.get(route.rpartition("/")[2], {}) if has_body else None
                if has_body and route.endswith("/columns"):
                    body = (
                        {"name": "a", "kind": "number"} if area == "corpora" else {"analysis": ""}
                    )
                assert problem(other(verb, path.removeprefix("/api/v1/"), body))[:2] == (
                    404,
                    "not_found",
                ), route
            elif verb == "get" and area in ids:
                assert other(verb, area).json() == {"items": [], "count": 0}
    assert (
        other("post", "jobs", {"corpus": str(world.corpus.id), "method": "ppmi"}).status_code == 404
    )
    assert other("post", "links", {"vector_set": str(world.vectors.id)}).status_code == 404


def test_from_a_finding_to_a_hand_in(world, api, stranger, work):
    teacher = Caller(stranger.user)
    group = teacher("post", "groups", {"name": "Class"}).json()
    assert (
        api("post", "groups/join", {"invitation": group["invitation"]}).json()["invitation"] is None
    )
    path = f"reports/{api('post', 'reports', {'name': 'Essay'}).json()['id']}"
    slow = {
        "vector_set": str(world.vectors.id),
        "analysis": "projection",
        "params": {"method": "tsne"},
    }
    assert api("post", f"{path}/findings", slow).status_code == 202
    work()
    finding = api("post", f"{path}/findings", slow | {"caption": "A map"}).json()
    assert len(finding["finding"]["numbers"]["Points"]) == world.vectors.vocabulary
    text = api("post", f"{path}/texts", {"text": "# Question"}).json()
    block = f"{path}/blocks/{text['id']}"
    assert api("patch", block, {"revision": 1, "text": "# Aim"}).json()["revision"] == 2
    assert problem(api("patch", block, {"revision": 1, "text": "x"}))[:2] == (409, "conflict")
    changes = {"order": [text["id"], finding["id"]], "groups": [group["id"]], "name": "Final"}
    report = api("patch", path, changes).json()
    assert [each["text"] for each in report["blocks"]] == ["# Aim", "A map"]
    assert (report["name"], report["groups"]) == ("Final", [group["id"]])
    assert problem(teacher("patch", path, {"name": "Mine"}))[0] == 404
    assert teacher("post", f"{path}/copies", {}).json()["owner"] == "stranger"
    frozen = api("post", f"{path}/hand-ins", {"group": group["id"]}).json()
    assert problem(api("patch", f"reports/{frozen['id']}", {"name": "x"}))[0] == 422
    (member,) = teacher("get", f"groups/{group['id']}/members").json()["items"]
    assert [each["id"] for each in member["hand_ins"]] == [frozen["id"]]
    assert b"A map" in teacher("get", f"reports/{frozen['id']}/download.html").content
    link = api("post", f"{path}/links", {}).json()
    assert "A map" in Client().get(link["url"]).text
    api("delete", f"{path}/links/{link['id']}")
    assert Client().get(link["url"]).status_code == 404
    words = api("post", "word-lists", {"name": "Fruit", "text": "apple pear"}).json()
    api("patch", f"word-lists/{words['id']}", {"groups": [group["id"]]})
    assert teacher("get", "word-lists").json()["items"][0]["text"] == "apple pear"
    api("post", f"groups/{group['id']}/leave", {})
    assert teacher("get", "word-lists").json()["count"] == 0


def test_errors_have_one_shape(world, owner, api):
    order, vectors = (
        {"corpus": str(world.corpus.id), "method": "skipgram"},
        f"vector-sets/{world.vectors.id}",
    )
    assert problem(api("post", "jobs", order | {"params": {"dim": 0, "x": 1}})) == (
        422,
        "invalid",
        ["dim", "x"],
    )
    assert problem(api("post", "jobs", order | {"method": "magic"})) == (422, "invalid", ["method"])
    assert problem(api("post", "jobs", {"method": "cbow"})) == (422, "invalid", ["corpus"])
    assert problem(api("post", "jobs", "{")) == (400, "bad_request", [])
    assert problem(api("post", "corpora", text="a b", tokenizer="x")) == (
        422,
        "invalid",
        ["tokenizer"],
    )
    assert problem(api("get", f"{vectors}/neighbors?wrod=a")) == (422, "invalid", ["wrod"])
    assert problem(api("get", f"{vectors}/nothing")) == (404, "not_found", [])
    assert problem(api("put", "jobs")) == (405, "method_not_allowed", [])
    assert problem(Client().post("/api/v1/corpora", {"text": "x" * 10**6})) == (
        401,
        "unauthorized",
        [],
    )
    Quota.objects.create(user=owner.user, storage_mb=0)
    assert problem(api("post", "jobs", order)) == (403, "over_quota", [])


def test_a_sample_takes_text_options_too(api):
    corpus = api("post", "corpora", sample="news", phrases="true").json()
    assert (corpus["options"]["phrases"], corpus["options"]["documents"]) == (True, "line")
    assert problem(api("post", "corpora", sample="news", text="mine"))[2] == ["sample"]


def test_a_failed_analysis_is_told_and_then_tried_again(world, api, work, monkeypatch):
    path = f"vector-sets/{world.vectors.id}/projection?method=tsne"
    with monkeypatch.context() as patch:
        patch.setattr(layouts, "pca", lambda *_: 1 / 0)
        api("get", path)
        work()
        api.client.raise_request_exception = False
        assert problem(api("get", path.replace("tsne", "pca"))) == (500, "fault", [])
    assert problem(api("get", path))[:2] == (422, "failed")
    assert api("get", path).status_code == 202


def test_links_and_publishing(world, api, stranger):
    link = api(
        "post",
        "links",
        {
            "vector_set": str(world.vectors.id),
            "analysis": "word",
            "params": {"word": "pear"},
            "allow_passages": True,
            "days": 1,
        },
    ).json()
    assert "<mark>pear" in Client().get(link["url"], follow=True).text
    assert link["expires"]
    assert api("delete", f"links/{link['id']}").status_code == 204
    assert ShareLink.objects.count() == 1
    assert (
        api("patch", f"corpora/{world.corpus.id}", {"published": True, "name": "Fruit"}).json()[
            "name"
        ]
        == "Fruit"
    )
    assert Caller(stranger.user)("get", "corpora").json()["items"][0]["owner"] == "owner"


def test_a_key_is_shown_once_kept_hashed_and_revocable(owner):
    secret = owner.post("/keys/new/", {"name": "laptop"}).context["secret"]
    client = Client(headers={"Authorization": f"Bearer {secret}"})
    assert client.get("/api/v1/usage").status_code == 200
    assert client.get("/account/").status_code == 302
    assert secret not in owner.get("/account/").text + str(ApiKey.objects.values())
    owner.post(f"/keys/{ApiKey.objects.get().id}/revoke/")
    assert client.get("/api/v1/usage").status_code == 401


def test_the_reference_is_served_from_this_host():
    page = Client().get("/api/v1/docs")
    assert "/static/ninja/swagger-ui-bundle.js" in page.text
    assert "https://" not in page.text
