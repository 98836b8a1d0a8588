"""Whether a portal with its default settings stays quick and small while it is put to work."""

import subprocess
import sys
import threading
import time
from contextlib import ExitStack, contextmanager

import psutil

from tests.benchmarks.everything import in_portal
from tests.benchmarks.everything.cases import Case
from tests.benchmarks.everything.inputs import Input
from tests.portal import kill_family
from tests.servers import wait_for

HEAVY = ("changes", "documents", "downstream", "theory", "senses", "regression", "evaluate")
IDLE_SECONDS, FINDINGS = 120, 30


def seconds_of(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def a_map(member, words, method="tsne"):
    return f"vector-sets/{member.vectors}/projection", {"method": method, "words": words}


def quick_behind_slow(member):
    member.get("API", *a_map(member, 100))
    alone = seconds_of(lambda: member.get("API", *a_map(member, 101)))
    for words in (9_000, 9_001):
        path, params = a_map(member, words)
        member.api("GET", path, params=params)
    time.sleep(1)
    beside = seconds_of(lambda: member.get("API", *a_map(member, 102)))
    member.portal.rows("UPDATE embeddings_job SET status = 'cancelled' WHERE finished IS NULL")
    return f"a quick map: {alone:.1f} s alone, {beside:.1f} s after two slow ones were asked for"


def report_as_word(member):
    report = f"reports/{member.api('POST', 'reports', json={'name': 'Maps'}).json()['id']}"
    for words in range(100, 100 + FINDINGS):
        asked = {"vector_set": member.vectors, "analysis": "projection", "params": {"words": words}}
        member.api("POST", f"{report}/findings", json=asked).raise_for_status()
    first, again = (seconds_of(lambda: member.get("API", f"{report}/download.docx")) for _ in "12")
    return f"{FINDINGS} maps as Word: {first:.1f} s, and {again:.2f} s again"


@contextmanager
def busy_machine():
    """A busy process for each core, in the portal's own session, as if one shell had started all.
    Linux would otherwise share the processor between sessions, whatever their priorities."""
    with ExitStack() as stack:
        for _ in range(psutil.cpu_count()):
            process = stack.enter_context(subprocess.Popen([sys.executable, "-c", "while 1: pass"]))
            stack.callback(process.kill)
        yield


def training_beside_other_work(member):
    def train():
        member.train("API", "skipgram")

    train()
    alone = seconds_of(train)
    with busy_machine():
        beside = seconds_of(train)
    return f"training: {alone:.1f} s alone, {beside:.1f} s beside a busy process on each core"


def after_a_crash(member):
    order = {"corpus": member.corpus, "method": "skipgram", "params": {"epochs": 100}}
    job = member.api("POST", "jobs", json=order).json()["id"]
    wait_for(lambda: member.portal.job("stage") == ("Training",))
    kill_family(member.portal.worker("long"))
    noticed = seconds_of(lambda: wait_for(lambda: member.portal.job("lost") == (1,)))
    member.api("POST", f"jobs/{job}/cancel", json={})
    return f"a killed worker's job is queued again after {noticed:.1f} s"


@contextmanager
def watching_memory(portal):
    samples, has_ended = [], threading.Event()

    def watch():
        while not has_ended.wait(0.5):
            samples.append(in_portal.megabytes(portal))

    (thread := threading.Thread(target=watch)).start()
    try:
        yield samples
    finally:
        has_ended.set()
        thread.join()


def memory(member):
    with watching_memory(member.portal) as samples:
        for name in HEAVY:
            member.do("page", Case("analysis", name), "island")
        member.get("page", f"vector-sets/{member.vectors}/contextual/", {"word": "harbour"})
    time.sleep(IDLE_SECONDS)
    idle = in_portal.megabytes(member.portal)
    return (
        f"memory: {max(samples):,.0f} MB at the peak of one member's questions, and {idle:,.0f} MB "
        f"after {IDLE_SECONDS} idle seconds ({'meets' if idle < 800 else 'SHORT OF'} 800)"
    )


MEASURES = (quick_behind_slow, report_as_word, training_beside_other_work, memory, after_a_crash)


def run(folder, measures=MEASURES, input=None):
    folder.mkdir()
    (input := input or Input(folder / "input", 1)).make()
    with in_portal.member_of_a_new_portal(folder, input) as member:
        return "\n".join(measure(member) for measure in measures)
