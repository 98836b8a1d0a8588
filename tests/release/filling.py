"""Fills an empty portal with one of everything, and returns the ids and secrets to reach it by."""

from datetime import UTC, datetime

from tests.release import texts
from tests.release.visitor import Visitor, checked, run_jobs

_PASSWORD = "quince-ferry-lantern"
# The tests must not start to fail on some future day.
_FAR_FUTURE = datetime(2999, 1, 1, tzinfo=UTC)
_TECHNICAL = {
    "tokenizer": "technical",
    "phrases": True,
    "phrase_threshold": 0.9,
    "drop_stop_words": True,
    "stop_words": "lovely, again",
    "replacements": "colour = color\nto-day = today\nlight house = lighthouse",
}
_SMALL = {"min_count": 3, "threads": 1}
_DENSE = _SMALL | {"dim": 8}
_METHODS = {
    "skipgram": _DENSE | {"epochs": 5, "subsample": 0},
    "cbow": _DENSE | {"epochs": 5, "subsample": 0},
    "fasttext": _DENSE | {"epochs": 5, "subsample": 0, "min_n": 3, "max_n": 4},
    "glove": _DENSE | {"epochs": 5},
    "elmo": _DENSE | {"epochs": 2, "layers": 1},
    "ppmi-svd": _DENSE,
    "lsa": _DENSE,
    "ppmi": _SMALL,
    "counts": _SMALL,
}


def fill(keys):
    """`keys` has an API key for each of the accounts ada and ben."""
    ada = Visitor(keys["ada"])
    stored = {"keys": keys, "password": _PASSWORD, "invitation": _accounts(ada)}
    corpora = stored["corpora"] = _corpora(ada)
    sets = stored["sets"] = _vector_sets(ada, corpora)
    stored["kept"] = _kept_results(ada, sets, _benchmarks(ada))
    stored["links"] = _links(ada, sets)
    for name, words in {"Fruit": "apple pear plum", "Crew": "captain\nsailor\nl’homme"}.items():
        checked(ada.post("/lists/save/", {"field": "x", "x": words, "list_name": name}), 200)
    for path in (f"corpora/{corpora['table']}", f"vector-sets/{sets['table']}"):
        checked(ada.api("patch", path, {"published": True}, content_type="application/json"), 200)
    stored["waiting"] = _unfinished_jobs(ada, corpora)
    forget_this_machine()
    return stored


def _accounts(ada):
    from django.contrib.auth.models import User

    from embeddings.models import Invitation, Quota

    user = User.objects.get(username="ada")
    user.set_password(_PASSWORD)
    user.save()
    Quota.objects.create(user=user, storage_mb=50, running_jobs=3)
    assert ada.sign_in("ada", _PASSWORD)
    checked(ada.post("/invitations/new/", {"places": 2, "days": 7}), 302)
    Invitation.objects.update(expires=_FAR_FUTURE)
    return Invitation.objects.get().token


def _corpora(ada):
    folder = ada.upload("corpora", "papers.zip", texts.folder_zip(), name="folder")["id"]
    table = ada.upload("corpora", "reviews.csv", texts.table_csv(), name="table")["id"]
    corpora = {"folder": folder, "table": table}
    for name, source, options in [
        ("part", folder, {"where": "author = Ines"}),
        ("technical", table, _TECHNICAL),
        ("letters", folder, {"tokenizer": "letters", "documents": "file"}),
        ("cased", table, {"tokenizer": "whitespace", "lowercase": False, "drop_duplicates": True}),
    ]:
        corpora[name] = ada.create(f"corpora/{source}/readings", name=name, options=options)["id"]
    run_jobs()
    return corpora


def _train(ada, name, corpus, method, **more):
    params = _METHODS[method] | more
    return ada.create("jobs", name=name, corpus=corpus, method=method, params=params)["id"]


def _finished(ada, job_id):
    run_jobs()
    job = ada.read(f"jobs/{job_id}")
    assert job["status"] == "done", job
    return job["vector_set"]


def _vector_sets(ada, corpora):
    jobs = {method: _train(ada, method, corpora["folder"], method) for method in _METHODS}
    for name in list(corpora)[1:]:
        jobs[name] = _train(ada, name, corpora[name], "ppmi-svd")
    jobs["imported"] = ada.upload("vector-sets", "imported.vec", texts.word_vectors())["id"]
    sets = {name: _finished(ada, job) for name, job in jobs.items()}
    pairs = "captain farmer\nsailor gardener"
    debiasing = ada.create(f"vector-sets/{sets['ppmi-svd']}/debiased", pairs=pairs)
    ada.create(f"vector-sets/{sets['ppmi-svd']}/resamples", runs=3)
    return sets | {"debiased": _finished(ada, debiasing["id"])}


def _benchmarks(ada):
    files = {
        "pairs.csv": texts.WORD_PAIRS,
        "analogies.txt": texts.ANALOGIES,
        "sentences.tsv": texts.SENTENCE_PAIRS,
    }
    return [ada.upload("benchmarks", name, text.encode())["id"] for name, text in files.items()]


def _kept_results(ada, sets, benchmarks):
    pairs, analogies, sentences = benchmarks
    questions = {
        "word pairs": ("skipgram", "evaluate", {"benchmark": pairs}),
        "analogies": ("skipgram", "evaluate", {"benchmark": analogies}),
        "sentence pairs": ("skipgram", "sentences", {"benchmark": sentences}),
        "map of words": ("glove", "projection", {"method": "tsne", "words": 20, "clusters": 2}),
        "map of documents": ("table", "documents", {"documents": 20}),
        "comparison": ("ppmi-svd", "compare", {"others": sets["table"], "top": 3}),
        "senses": ("ppmi-svd", "senses", {"word": "apple", "senses": 2}),
        "classifier": ("table", "downstream", {"label": "topic"}),
    }
    kept = {}
    for name, (vector_set, analysis, query) in questions.items():
        kept[name] = {"path": f"vector-sets/{sets[vector_set]}/{analysis}", "query": query}
        checked(ada.api("get", kept[name]["path"], query), 202)
    run_jobs()
    return kept


def _links(ada, sets):
    from embeddings.models import ShareLink

    view = {"vector_set": sets["skipgram"], "analysis": "word", "params": {"word": "quince"}}
    links = {
        "with passages": ada.create("links", **view, allow_passages=True, allow_download=True),
        "without passages": ada.create("links", **view),
        "expired": ada.create("links", **view),
    }
    rows = {name: ShareLink.objects.get(id=link["id"]) for name, link in links.items()}
    for name, expires in [("with passages", _FAR_FUTURE), ("expired", rows["expired"].created)]:
        ShareLink.objects.filter(id=rows[name].id).update(expires=expires)
    return {name: row.token for name, row in rows.items()}


def _unfinished_jobs(ada, corpora):
    from embeddings.jobs.runner import work
    from embeddings.models import Job

    interrupted = _train(ada, "interrupted", corpora["folder"], "skipgram", seed=1)
    saved = Job.objects.filter(id=interrupted).exclude(checkpoint="")
    # A worker that is told to stop puts its job back in the queue, with its checkpoint.
    work("long", saved.exists)
    assert saved.get().status == "queued"
    reading = ada.create(
        f"corpora/{corpora['table']}/readings", options={"where": "topic = harbor"}
    )
    return {
        "interrupted": interrupted,
        "training": _train(ada, "waiting", corpora["technical"], "skipgram"),
        "reading": reading["id"],
    }


def forget_this_machine():
    from django.contrib.sessions.models import Session
    from django.db import connection

    from embeddings.models import Job

    Job.objects.exclude(worker="").update(worker="worker.example")
    Session.objects.all().delete()
    # The old values would otherwise stay in the file's free pages and in its log.
    with connection.cursor() as cursor:
        cursor.execute("VACUUM")
    connection.close()
