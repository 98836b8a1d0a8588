"""Asks the stored portal a fixed set of questions. The recorder and the tests both use this.

The answers leave out messages, whose wording may change, and anything that depends on the time.
"""

import csv
import hashlib
import html
import io
import json
import traceback
from importlib import import_module
from itertools import pairwise

import numpy as np
import safetensors.numpy

from tests.release import process
from tests.release.visitor import Visitor, body, checked, run_jobs

_TYPED = [
    *["APPLE", "Café", "cafe\u0301", "Don’t", "don't", "captain’s", "L’homme", "homme", "ﬁrst"],
    *["New York", "new_york", "Colour", "to-day", "light house", "well-known", "e-mail", "C++"],
    *["ERR_503", "v2.1", "1,250.75", "amp", "https", "苹果", "😀", "the", "nasa", "apples"],
    *["Du Port", "calls l’homme", "Well-known trade", "我们在"],
]
_MESSAGES = {"notes", "warnings", "error", "problem", "reason", "setting", "encoder", "measure"}


def ask_everything(checkout, data_dir, stored, module):
    """The answers to the `TOPICS` of a module in this folder. A topic that fails holds its
    traceback, and the others still run."""
    # Where anyone may sign up, the page for an invitation opens whether or not it is valid.
    return process.call(
        checkout, data_dir, _ask_each_topic, stored, module, FIRTH_SIGN_UP="invitation"
    )


def _ask_each_topic(stored, module):
    ada = Visitor(stored["keys"]["ada"])
    ada.sign_in("ada", stored["password"])
    answers = {}
    for topic, ask in import_module(f"tests.release.{module}").TOPICS.items():
        try:
            answers[topic] = _without_messages(ask(ada, stored))
        except Exception:
            answers[topic] = traceback.format_exc()
    return answers


def _without_messages(value):
    if isinstance(value, dict):
        return {key: _without_messages(v) for key, v in value.items() if key not in _MESSAGES}
    return [_without_messages(item) for item in value] if isinstance(value, list) else value


def _only(mapping, *keys):
    return {key: mapping[key] for key in keys}


def _accounts(ada, stored):
    ben = Visitor(stored["keys"]["ben"])
    return {
        "password works": Visitor().sign_in("ada", stored["password"]),
        "wrong password works": Visitor().sign_in("ada", "not the password"),
        "wrong key": Visitor("firth_wrong").api("get", "usage").status_code,
        "usage": ada.read("usage"),
        "invitation": Visitor().get(f"/join/{stored['invitation']}/").status_code,
        "wrong invitation": Visitor().get("/join/wrong/").status_code,
        "published": {
            kind: [each["name"] for each in ben.read(kind)["items"]]
            for kind in ("corpora", "vector-sets")
        },
        "private": ben.api("get", f"vector-sets/{stored['sets']['glove']}").status_code,
    }


def _library(ada, stored):
    from embeddings.models import WordList

    lists = {each.name: each.text for each in WordList.objects.filter(owner__username="ada")}
    page = checked(ada.get("/lists/"), 200).text
    pages = ["/", "/account/", *(f"/corpora/{id}/" for id in stored["corpora"].values())]
    for id in stored["sets"].values():
        pages += [f"/vector-sets/{id}/training/", f"/vector-sets/{id}/provenance/"]
    return {
        "corpora": {name: ada.read(f"corpora/{id}") for name, id in stored["corpora"].items()},
        "sets": {name: ada.read(f"vector-sets/{id}") for name, id in stored["sets"].items()},
        "benchmarks": ada.read("benchmarks")["items"],
        "word lists": {name: text for name, text in lists.items() if name in page},
        "pages that open": [path for path in pages if ada.get(path).status_code == 200],
    }


def _neighbors(ada, stored):
    def nearest(id, word):
        rows = ada.read(f"vector-sets/{id}/neighbors", word=word, top=20)["neighbors"]
        gaps = [a["cosine"] - b["cosine"] for a, b in pairwise(rows)]
        assert min(gaps, default=0) >= 0, f"out of order: {rows}"
        # Another processor may order near ties differently. So the list ends at a clear gap after
        # five words or more, and is compared in alphabetical order.
        end = next((n for n, gap in enumerate(gaps, 1) if n >= 5 and gap > 1e-4), len(rows))
        return sorted(rows[:end], key=lambda row: row["word"])

    return {
        name: {word: nearest(id, word) for word in ("apple", "boat", "apples")}
        for name, id in stored["sets"].items()
    }


def _found_words(ada, id):
    found = {word: ada.read(f"vector-sets/{id}/neighbors", word=word)["query"] for word in _TYPED}
    return {typed: query and query["word"] for typed, query in found.items()}


def _typed_queries(ada, stored):
    names = ["skipgram", "fasttext", "table", "technical", "letters", "cased", "imported"]
    return {name: _found_words(ada, stored["sets"][name]) for name in [*names, "debiased"]}


def _passages(ada, stored):
    def passages(name, word):
        data = ada.read(f"vector-sets/{stored['sets'][name]}/word", word=word, passages=3)
        return _only(data, "query", "occurrences", "passages", "files")

    questions = [
        *[("skipgram", "café"), ("skipgram", "l'homme"), ("part", "lighthouse")],
        *[("table", "苹果"), ("table", "trip"), ("technical", "du port"), ("technical", "color")],
    ]
    return {f"{word} in {name}": passages(name, word) for name, word in questions}


# These are computed again. Version 0.1.0 scored an alignment on the words that it was fitted to,
# and scored labels on paragraphs of the same files.
CORRECTED_RESULTS = ("comparison", "map of documents", "classifier")


def _kept_results(ada, stored):
    before = ada.read("jobs")["count"]
    results = {
        name: ada.read(each["path"], **each["query"])
        for name, each in stored["kept"].items()
        if name not in CORRECTED_RESULTS
    }
    return results | {"new jobs": ada.read("jobs")["count"] - before}


def _stability(ada, stored):
    return ada.read(f"vector-sets/{stored['sets']['ppmi-svd']}/stability", word="apple")


def _links(ada, stored):
    id, other = stored["sets"]["skipgram"], stored["sets"]["glove"]
    passage = ada.read(f"vector-sets/{id}/word", word="quince")["passages"][0]["before"].strip()

    def through(token):
        guest = Visitor()
        page = guest.get(f"/s/{token}/", follow=True)
        table = guest.get(f"/s/{token}/{id}/neighbors.csv", {"word": "Quince", "top": 3})
        rows = csv.DictReader(io.StringIO(body(table).decode("utf-8-sig")))
        return {
            "status": page.status_code,
            "opens on": [url for url, _ in page.redirect_chain],
            "shows a passage": passage in html.unescape(page.text),
            "names a file": "diary.txt" in page.text,
            "neighbors": [row["word"] for row in rows] if table.status_code == 200 else None,
            "download": _download(guest.get(f"/s/{token}/{id}/download.vec"), "vec"),
            "another set": guest.get(f"/s/{token}/{other}/neighbors/").status_code,
        }

    return {name: through(token) for name, token in stored["links"].items()}


def _digest(content):
    return hashlib.sha256(content).hexdigest()[:16]


def _download(response, extension):
    """A digest of the file. Two formats may gain arrays, so only their words and rows count."""
    if response.status_code != 200:
        return response.status_code
    content = body(response)
    if extension == "npz":
        arrays = np.load(io.BytesIO(content))
        words = arrays["words"].tolist()
        names = ["vectors"] if "vectors" in arrays else ["data", "indices", "indptr"]
        rows = [arrays[name].tolist() for name in names]
    elif extension == "safetensors":
        header = json.loads(content[8 : 8 + int.from_bytes(content[:8], "little")])
        words = json.loads(header["__metadata__"]["words"])
        rows = [safetensors.numpy.load(content)["weight"].tolist()]
    else:
        return _digest(content)
    return {
        "words": _digest(json.dumps(words).encode()),
        "rows": _digest(json.dumps(rows).encode()),
    }


def _downloads(ada, stored):
    return {
        name: {
            extension: _download(
                ada.api("get", f"vector-sets/{id}/download.{extension}"), extension
            )
            for extension in ("vec", "bin", "txt", "zip", "npz", "safetensors")
        }
        for name, id in stored["sets"].items()
    }


def _tokens(ada, id):
    from embeddings.models import Corpus

    corpus = ada.read(f"corpora/{id}")
    assert corpus["status"] == "done", corpus["error"]
    checksum = Corpus.objects.get(id=id).open().checksum
    return _only(corpus, "tokens", "vocabulary", "documents") | {"checksum": checksum[:16]}


def _waiting_jobs(ada, stored):
    run_jobs()
    answers = {"reading": _tokens(ada, stored["waiting"]["reading"])}
    for name in ("training", "interrupted"):
        job = ada.read(f"jobs/{stored['waiting'][name]}")
        assert job["status"] == "done", job
        vectors = ada.read(f"vector-sets/{job['vector_set']}")
        answers[name] = _only(vectors, "name", "method", "vocabulary", "dim")
        answers[name]["params"] = job["params"]
        answers[name]["typed queries"] = _found_words(ada, job["vector_set"])
    return answers


def _checkpoint(ada, stored):
    from embeddings.models import VectorSet

    training = VectorSet.objects.get(job=stored["waiting"]["interrupted"]).training
    return {"resumed after": training.get("resumed_after_epoch"), "losses": training["losses"]}


def _reading_again(ada, stored):
    made = {}
    for name, id in stored["corpora"].items():
        sent = checked(ada.send_form(f"/corpora/{id}/", f"/corpora/{id}/readings/"), 302)
        made[name] = {
            "stored": id,
            "by the API": ada.create(f"corpora/{id}/readings", options={})["id"],
            "by the form": sent.url.split("/")[2],
        }
    split = {"field": "author", "values": ["Tomas"]}
    sent = checked(ada.post(f"/corpora/{stored['corpora']['folder']}/split/", split), 302)
    made["new part"] = {"by the form": sent.url.split("/")[2]}
    run_jobs()
    return {name: {way: _tokens(ada, id) for way, id in ids.items()} for name, ids in made.items()}


# The last three change the portal, so they must stay last and in this order.
TOPICS = {
    "accounts": _accounts,
    "library": _library,
    "neighbors": _neighbors,
    "typed queries": _typed_queries,
    "passages": _passages,
    "kept results": _kept_results,
    "stability runs": _stability,
    "links": _links,
    "downloads": _downloads,
    "waiting jobs": _waiting_jobs,
    "checkpoint": _checkpoint,
    "reading again": _reading_again,
}
