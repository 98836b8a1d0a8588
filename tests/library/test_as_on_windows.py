"""The library and the commands for files, without what Windows lacks or forbids."""

import json
import os
import subprocess
import sys

import pytest

from tests import data, files

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform != "linux", reason="Windows is imitated on Linux"),
]

PATHS = [data.ROOT / name for name in ("", "embeddings/library/top_level", "tests/systems/windows")]
COMMANDS = """
import sys
from django.core.management import load_command_class
from project import cli

sys.argv = ["firth", "tokens", "texts.zip"]
cli.main()
for line in [
    "train texts.zip --method skipgram --epochs 1 --out a.npz",
    "train texts.zip --method ppmi-svd --phrases --dim 8 --out a.npz",
    "convert a.npz a.vec",
    "convert a.vec a.safetensors",
    "convert a.safetensors a.bin",
    "ask why a.bin --a apple --b pear --corpus texts.zip",
]:
    load_command_class("embeddings", line.split()[0]).run_from_argv(["firth", *line.split()])
"""
LIBRARY = """
import firth
from tests.library.questions import QUESTIONS

def main():
    corpus = firth.read("topics.csv")
    for method in METHODS:
        vectors = firth.train(corpus, method)
    vectors.save("a.safetensors")
    firth.load("a.safetensors").save("a.safetensors")
    for name in ANALYSES:
        firth.ask(name, vectors, corpus, **QUESTIONS[name])
    print(vectors.neighbors("apple")[0][0])

main()
"""


@pytest.fixture
def run(tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    (tmp_path / "topics.csv").write_text(data.topic_table(400))
    (tmp_path / "texts.zip").write_bytes(files.zipped({"a.txt": f"λόγος {data.topic_text(400)}"}))
    env = os.environ | {
        "PYTHONPATH": os.pathsep.join(map(str, PATHS)),
        "TMPDIR": str(temporary),
        "PYTHONWARNDEFAULTENCODING": "1",
        "PYTHONIOENCODING": "cp1252",
    }

    def run(program, status=0):
        command = [sys.executable, "-c", program]
        done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True)
        assert done.returncode == status, done.stderr.decode("cp1252")
        assert not list(temporary.glob("firth-*"))
        return (done.stderr if status else done.stdout).decode()

    return run


@pytest.mark.parametrize(
    ("line", "error"),
    [
        ("import fcntl", "ModuleNotFoundError"),
        ("from os import killpg", "ImportError"),
        ("import mmap; mmap.mmap(-1, 1).madvise", "AttributeError"),
        ("import os; file = open('texts.zip', 'rb'); os.remove(file.name)", "PermissionError"),
        ("open('topics.csv')", "EncodingWarning"),
    ],
)
def test_the_imitation_refuses(run, line, error):
    assert error in run(f"__name__ = 'embeddings.anything'; {line}", status=1)


def test_the_commands(run):
    tokens, *_, answer = run(COMMANDS).splitlines()
    assert tokens.startswith("λόγος ")
    assert json.loads(answer)


def test_the_library(run):
    chosen = "METHODS, ANALYSES = ['ppmi-svd'], ['search', 'stability', 'groups']"
    assert run(chosen + LIBRARY).strip() in data.TOPICS["fruit"]


@pytest.mark.accept
def test_every_method_and_analysis(run):
    chosen = """
from embeddings.core.methods import METHODS
from embeddings.analyses.registry import ANALYSES
METHODS = sorted(METHODS, key=lambda name: name == "fasttext")
ANALYSES = sorted(set(ANALYSES) - {"moved", "timeline", "compare", "sweep"})
"""
    assert run(chosen + LIBRARY).strip()


def test_the_portal_points_to_wsl_and_docker(run):
    program = "from project.cli import main; import sys; sys.platform = 'win32'; "
    program += "sys.argv += ['serve']; main()"
    assert "WSL or Docker" in run(program, status=1)
