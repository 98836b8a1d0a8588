"""Times a case on a portal with its default settings, through its pages or its API."""

import re
import time
from contextlib import contextmanager

import psutil
import requests

from tests.benchmarks.everything import cases
from tests.portal import Portal, Visitor

POLL_SECONDS = 0.05
VECTOR_SET = r'href="/vector-sets/([\w-]{36})/"'


def megabytes(portal):
    """What all of a portal's processes hold, with shared pages counted once."""
    supervisor = psutil.Process(portal.process.pid)
    family = [supervisor, *supervisor.children(recursive=True)]
    held = (each.as_dict(["memory_full_info"])["memory_full_info"] for each in family)
    return sum(getattr(each, "pss", each.uss) for each in held if each) / 2**20


class Member:
    def __init__(self, portal, input):
        self.portal, self.input, self.pages = portal, input, Visitor(portal)
        self.session, self.deadline = requests.Session(), float("inf")
        self.session.trust_env = False
        key = portal.run("api-key", self.pages.name).split()[-1]
        self.session.headers["Authorization"] = f"Bearer {key}"
        self.corpus = self.upload("API", input.table)
        self.vectors = self.train("API", "skipgram")
        self.other = self.train("API", "skipgram", start_from=self.vectors, epochs=1)

    def api(self, verb, path, **sent):
        return self.session.request(verb, f"{self.portal.url}/api/v1/{path}", **sent)

    def poll(self, fetch, is_ready):
        while True:
            if not (reply := fetch()).ok:
                raise RuntimeError(f"{reply.status_code} {reply.text[:150]}")
            if is_ready(reply):
                return reply
            if time.perf_counter() > self.deadline:
                self.portal.rows(
                    "UPDATE embeddings_job SET status = 'cancelled' WHERE finished IS NULL"
                )
                raise TimeoutError
            time.sleep(POLL_SECONDS)

    def finished(self, path):
        def has_ended(reply):
            if reply.json()["status"] == "failed":
                raise RuntimeError(reply.json()["error"])
            return reply.json()["status"] == "done"

        return self.poll(lambda: self.api("GET", path), has_ended).json()

    def upload(self, way, path):
        sent = {"files": (path.name, path.read_bytes())}
        if way == "API":
            return self.finished(f"corpora/{self.api('POST', 'corpora', files=sent).json()['id']}")[
                "id"
            ]
        url = self.pages.submit(f"{self.portal.url}/corpora/new/", sent, lowercase="on")
        return self.poll(lambda: self.pages.get(url), lambda page: "Train vectors" in page.text)

    def train(self, way, method, **params):
        if way == "API":
            order = {"corpus": self.corpus, "method": method, "params": params}
            job = self.api("POST", "jobs", json=order).json()
            return self.finished(f"jobs/{job['id']}")["vector_set"]
        job = self.pages.submit(f"{self.portal.url}/corpora/{self.corpus}/train/", method=method)
        return self.poll(lambda: self.pages.get(job), lambda page: re.search(VECTOR_SET, page.text))

    def get(self, way, path, params=None):
        def fetch():
            if way == "API":
                return self.api("GET", path.rstrip("/"), params=params)
            # Without a parameter, a page would wait for a button before it starts slow work.
            return self.pages.get(f"{self.portal.url}/{path}", params=params or {"corpus": ""})

        return self.poll(fetch, lambda reply: reply.status_code != 202)

    def do(self, way, case, word):
        if case.kind == "reader":
            return self.upload(way, self.input.file_in(case.name))
        if case.kind == "method":
            return self.train(way, case.name)
        if case.kind == "export":
            return self.get(way, f"vector-sets/{self.vectors}/download.{case.name}")
        asked = self.other if cases.is_asked_of_the_other_set(case.name) else self.vectors
        params = cases.question(case.name, word, self.other)
        return self.get(way, f"vector-sets/{asked}/{case.name}/", params)

    def time(self, way, case, limit):
        """Stored answers are deleted first. What is cached for the corpus stays."""
        self.portal.rows("DELETE FROM embeddings_job WHERE result_id IS NOT NULL")
        self.portal.rows("DELETE FROM embeddings_result_vector_sets")
        self.portal.rows("DELETE FROM embeddings_result")
        if case.kind == "reader":
            self.input.file_in(case.name)
        figures, words = {}, cases.WORDS if cases.has_follow_up(case) else cases.WORDS[:1]
        for title, word in zip(("seconds", "follow-up"), words, strict=False):
            self.deadline = (began := time.perf_counter()) + limit
            self.do(way, case, word)
            figures[title] = time.perf_counter() - began
        return figures


@contextmanager
def member_of_a_new_portal(folder, input):
    (portal := Portal(folder)).has_own_session = False
    with portal.running(print_log=False):
        yield Member(portal, input)
