"""Times one case through the library, or its peer, in this process. Prints the figures as JSON."""

import json
import sys
import time
import warnings
from contextlib import suppress
from pathlib import Path

import psutil

import firth
from tests.benchmarks.contestants import peak_megabytes
from tests.benchmarks.everything import cases, peers
from tests.benchmarks.everything.inputs import Input


def library(case, input):
    """Returns the work, which takes a word. What a user would have open already is opened here."""
    if case.kind == "reader":
        read, path = firth.read, input.file_in(case.name)
        return lambda word: read(path)
    corpus, train, ask = input.corpus(), firth.train, firth.ask
    if case.kind == "method":
        return lambda word: train(corpus, case.name)
    vectors, other = firth.load(input.vectors), firth.load(input.other_vectors)
    if case.kind == "export":
        return lambda word: vectors.save(input.folder / f"saved.{case.name}")
    asked = other if cases.is_asked_of_the_other_set(case.name) else vectors
    return lambda word: ask(case.name, asked, corpus, **cases.question(case.name, word, [other]))


def seconds_of(work, word):
    began = time.perf_counter()
    work(word)
    return time.perf_counter() - began


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    way, kind, name, folder, times = sys.argv[1:]
    prepare = library if way == "library" else peers.prepare
    figures = {}
    if work := prepare(cases.Case(kind, name), Input(Path(folder), int(times))):
        # On Linux, this makes the peak of memory forget the preparations.
        with suppress(OSError):
            Path("/proc/self/clear_refs").write_text("5")
        before = psutil.Process().memory_info().rss / 2**20
        figures["seconds"] = seconds_of(work, cases.WORDS[0])
        figures["megabytes"] = peak_megabytes() - before
        if way == "library" and cases.has_follow_up(cases.Case(kind, name)):
            figures["follow-up"] = seconds_of(work, cases.WORDS[1])
    print(json.dumps(figures))
