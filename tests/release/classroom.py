"""A small portal on which Ada teaches Ben: how it is filled, and what it is asked.

The questions are about stored content, the API and downloads, so they outlast a change of the
pages. They ask no analysis to work out its answer again, except for a word's neighbors.
"""

import contextlib
import csv
import html
import io
import json
import random
import tempfile
import zipfile

import docx

from tests.release import filling
from tests.release.visitor import Visitor, body, checked, run_jobs

_WORDS = {
    "Shore": "boat harbor sailor captain tide ferry rope anchor lantern",
    "Hill": "apple orchard farmer quince basket ladder plum cider lantern",
}
_FRENCH = "L’homme regarde l’eau du port. Le marin salue l’homme et l’enfant sur le quai.\n\n"
_FINDINGS = {
    "word": {"word": "quince"},
    "neighbors": {"word": "boat", "top": 3},
    "search": {"query": "ferry rope", "top": 2},
    "projection": {"words": 10},
    "groups": {"word": "lantern", "by": "party"},
}


def _speeches():
    rng, rows = random.Random(3), [["date", "party", "text"]]
    for number in range(80):
        party = list(_WORDS)[number % 2]
        words = rng.choices(f"the a of {_WORDS[party]}".split(), k=30)
        rows.append([f"{1900 + number // 4}-05-01", party, " ".join(words).capitalize() + "."])
    csv.writer(table := io.StringIO()).writerows(rows)
    return table.getvalue().encode()


def _send(visitor, verb, path, **values):
    return visitor.api(verb, path, values, content_type="application/json")


def _vector_sets(ada):
    speeches = ada.upload("corpora", "speeches.csv", _speeches(), name="speeches")["id"]
    french = ada.upload("corpora", "port.txt", (_FRENCH * 20).encode(), name="french")["id"]
    corpora = {"speeches": speeches, "french": french}
    for name, source, options in [
        ("shore", speeches, {"where": "party = Shore"}),
        ("elided", french, {"language_rules": False}),
    ]:
        corpora[name] = ada.create(f"corpora/{source}/readings", name=name, options=options)["id"]
    run_jobs()
    params = {"dim": 4, "min_count": 1, "threads": 1}
    jobs = {
        name: ada.create("jobs", name=name, corpus=id, method="ppmi-svd", params=params)["id"]
        for name, id in corpora.items()
    }
    run_jobs()
    return corpora, {name: ada.read(f"jobs/{id}")["vector_set"] for name, id in jobs.items()}


def _add_finding(visitor, report, vector_set, analysis, params):
    question = {"vector_set": vector_set, "analysis": analysis, "params": params}
    path, caption = f"reports/{report}/findings", f"On {analysis}."
    if (sent := _send(visitor, "post", path, **question, caption=caption)).status_code == 202:
        run_jobs()
        sent = _send(visitor, "post", path, **question, caption=caption)
    return checked(sent, 201).json()


def _reports(ada, ben, corpora, sets, group):
    worksheet = ada.create("reports", name="Week 1")["id"]
    ada.create(f"reports/{worksheet}/texts", text="Who speaks of the *lantern*?")
    for analysis, params in _FINDINGS.items():
        block = _add_finding(ada, worksheet, sets["speeches"], analysis, params)
    path, hidden = f"reports/{worksheet}/blocks/{block['id']}", list(block["parts"])[-1:]
    checked(_send(ada, "patch", path, revision=block["revision"], hidden=hidden), 200)
    opened = [f"corpora/{corpora['speeches']}", f"vector-sets/{sets['speeches']}"]
    for path in (*opened, f"reports/{worksheet}"):
        checked(_send(ada, "patch", path, groups=[group]), 200)

    draft = ben.create(f"reports/{worksheet}/copies")["id"]
    ben.create(f"reports/{draft}/texts", text="Both parties speak of it.")
    handed_in = ben.create(f"reports/{draft}/hand-ins", group=group)["id"]
    ben.create(f"reports/{draft}/texts", text="This came after the deadline.")

    french = ada.create("reports", name="Elisions")["id"]
    _add_finding(ada, french, sets["elided"], "neighbors", {"word": "l'homme", "top": 3})
    return {"worksheet": worksheet, "draft": draft, "handed in": handed_in, "french": french}


def _path(link):
    return link["url"].removeprefix("http://localhost")


def fill(keys):
    ada, ben = Visitor(keys["ada"]), Visitor(keys["ben"])
    corpora, sets = _vector_sets(ada)
    group = ada.create("groups", name="Rhetoric")
    checked(_send(ben, "post", "groups/join", invitation=group["invitation"]), 200)
    reports = _reports(ada, ben, corpora, sets, group["id"])
    sharing, view = f"reports/{reports['worksheet']}/links", {"vector_set": sets["speeches"]}
    stored = {"keys": keys, "password": "", "corpora": corpora, "sets": sets, "reports": reports}
    stored["group"] = group["id"]
    stored["report links"] = {
        "with passages": _path(ada.create(sharing, allow_passages=True, allow_download=True)),
        "without passages": _path(ada.create(sharing, allow_download=True)),
    }
    stored["links"] = {
        name: _path(ada.create("links", **view, analysis=name, params=params, allow_passages=True))
        for name, params in _FINDINGS.items()
    }
    run_jobs()
    filling.forget_this_machine()
    return stored


def _content(visitor, id):
    """A status if the report is refused."""
    if (response := visitor.api("get", f"reports/{id}")).status_code != 200:
        return response.status_code
    report = response.json()
    blocks = [{key: each[key] for key in ("text", "finding", "parts")} for each in report["blocks"]]
    return {key: report[key] for key in ("name", "owner", "groups", "handed_in")} | {
        "blocks": blocks
    }


def _reports_as_read(ada, stored):
    ben, reports = Visitor(stored["keys"]["ben"]), stored["reports"]
    return {
        "her worksheet": _content(ada, reports["worksheet"]),
        "his hand-in": _content(ada, reports["handed in"]),
        "his draft, to her": _content(ada, reports["draft"]),
        "his draft": [block["text"] for block in ben.read(f"reports/{reports['draft']}")["blocks"]],
        "her other report, to him": _content(ben, reports["french"]),
    }


def _group(ada, stored):
    ben, path = Visitor(stored["keys"]["ben"]), f"groups/{stored['group']}"
    return {
        "to her": ada.read(path),
        "to him": ben.read(path),
        "members": ada.read(f"{path}/members", worksheet=stored["reports"]["worksheet"])["items"],
        "open to him": {
            kind: sorted(each["name"] for each in ben.read(kind)["items"])
            for kind in ("corpora", "vector-sets", "reports")
        },
    }


def _said(content, extension, ada, stored):
    """Which of the hand-in's own words, sentences and passages a download holds."""
    if extension == "docx":
        text = " ".join(each.text for each in docx.Document(io.BytesIO(content)).paragraphs)
    else:
        text = html.unescape(content.decode())
    wanted = ["Both parties speak of it.", "This came after the deadline.", "On search."]
    for block in ada.read(f"reports/{stored['reports']['handed in']}")["blocks"]:
        if found := block["finding"]:
            wanted.append(found["sentence"])
            wanted += [each["passages"][0]["after"].strip()[:60] for each in found["quotes"][:1]]
    return {words: words in text for words in wanted if words}


def _unzipped(response):
    archive = zipfile.ZipFile(io.BytesIO(body(checked(response, 200))))
    return {name: archive.read(name) for name in archive.namelist()}


def _downloads(ada, stored):
    files = _unzipped(ada.api("get", f"groups/{stored['group']}/hand-ins.zip"))
    word_files = [content for name, content in files.items() if name.endswith(".docx")]
    answers = {"hand-ins": [_said(content, "docx", ada, stored) for content in word_files]}
    for name, path in stored["report links"].items():
        page = body(checked(Visitor().get(f"{path}download.html"), 200))
        answers[name] = _said(page, "html", ada, stored)
    return answers


def _links(ada, stored):
    kept = ("url", "analysis", "params", "allow_passages", "losses")
    path = f"{stored['links']['neighbors']}{stored['sets']['speeches']}/neighbors.csv"
    table = body(checked(Visitor().get(path, _FINDINGS["neighbors"]), 200)).decode("utf-8-sig")
    return {
        "listed": {
            each["analysis"]: {key: each[key] for key in kept}
            for each in ada.read("links")["items"]
        },
        "open": {
            name: Visitor().get(path, follow=True).status_code in (200, 202)
            for name, path in stored["links"].items()
        },
        "neighbors": len(list(csv.DictReader(io.StringIO(table)))),
    }


def _own_words(ada, stored):
    def found(name, typed):
        data = ada.read(f"vector-sets/{stored['sets'][name]}/word", word=typed, passages=1)
        return data["query"] and [data["query"]["word"], data["passages"][0]["match"]]

    return {
        name: {typed: found(name, typed) for typed in ("l'homme", "L’homme", "homme")}
        for name in ("french", "elided")
    }


def _notebook(ada, stored):
    """It reads the enclosed text with the stored options, and checks the finding's numbers."""
    path = f"reports/{stored['reports']['french']}/download.zip"
    archive = zipfile.ZipFile(io.BytesIO(body(checked(ada.api("get", path, {"text": 1}), 200))))
    cells = json.loads(archive.read("replication.ipynb"))["cells"]
    code = "\n".join("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        archive.extractall()
        exec(code, names := {})
    return {"checked": names["checked"], "skipped": names["skipped"]}


def _reading_again(ada, stored):
    from embeddings.models import Corpus

    made = {
        name: ada.create(f"corpora/{id}/readings", options={})["id"]
        for name, id in stored["corpora"].items()
    }
    run_jobs()
    return {name: Corpus.objects.get(id=id).open().checksum[:16] for name, id in made.items()}


# The last one changes the portal.
TOPICS = {
    "reports": _reports_as_read,
    "group": _group,
    "downloads": _downloads,
    "links": _links,
    "own words": _own_words,
    "notebook": _notebook,
    "reading again": _reading_again,
}
