"""Times a case in a process of its own: through the library, as a command, or by its peer."""

import json
import os
import subprocess
import sys
import time

from tests import data
from tests.benchmarks.everything import cases


def _run(arguments, limit):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        cwd=data.ROOT,
        env=os.environ | {"TQDM_DISABLE": "1"},
        capture_output=True,
        text=True,
        timeout=limit,
    )
    if done.returncode:
        raise RuntimeError(done.stderr.strip().splitlines()[-1])
    return done.stdout


def in_python(way, case, input, limit):
    if case.kind == "reader":
        input.file_in(case.name)
    module = "tests.benchmarks.everything.in_python"
    return json.loads(_run(["-m", module, way, *case, input.folder, input.times], limit))


def _command(case, input):
    if case.kind == "reader":
        return ["tokens", input.file_in(case.name)]
    if case.kind == "method":
        return ["train", input.table, "--method", case.name, "--out", input.folder / "saved.npz"]
    if case.kind == "export":
        return ["convert", input.vectors, input.folder / f"saved.{case.name}"]
    asked = cases.question(case.name, cases.WORDS[0], input.other_vectors)
    vectors = input.other_vectors if cases.is_asked_of_the_other_set(case.name) else input.vectors
    analysis = cases.ANALYSES[case.name]
    text = ["--corpus", input.table] if analysis.reads_corpus or analysis.reads_resamples else []
    return ["ask", case.name, vectors, *text, *(f"--{k}={v}" for k, v in asked.items())]


def as_a_command(case, input, limit):
    """This covers starting Python, and reading the text if the command needs it."""
    arguments, began = ["manage.py", *_command(case, input)], time.perf_counter()
    _run(arguments, limit)
    return {"seconds": time.perf_counter() - began}
