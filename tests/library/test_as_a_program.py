"""The library in processes of its own: as a script, in a notebook, and on the command line."""

import json
import os
import re
import signal
import subprocess
import sys

import pytest
from jupyter_client.manager import start_new_kernel

import firth
from embeddings.core.text.datasets import path_of
from tests import data, peers

pytestmark = pytest.mark.slow

PATHS = os.pathsep.join(map(str, [data.ROOT, data.ROOT / "embeddings/library/top_level"]))


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", PATHS)
    monkeypatch.setenv("FIRTH_DATA_DIR", str(tmp_path / "state"))
    monkeypatch.delenv("DJANGO_SETTINGS_MODULE")

    def run(*arguments, status=0):
        done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True)
        assert done.returncode == status, done.stdout + done.stderr
        assert not (tmp_path / "state").exists()
        return done

    return run


def test_the_examples_of_the_docs(run, tmp_path):
    peers.need("gensim")
    (tmp_path / "texts").mkdir()
    (tmp_path / "texts/news.txt").write_bytes(path_of("lee_background.cor").read_bytes())
    (tmp_path / "tickets.csv").write_text(data.topic_table(200))
    page = (data.ROOT / "docs/library.md").read_text()
    script = "\n".join(re.findall(r"```python\n(.*?)```", page, re.S))
    done = run("-c", f"{script}\nimport sys; assert 'django' not in sys.modules")
    assert float(done.stdout.splitlines()[-1]) == 1
    assert all(re.search(rf"firth\.{name}\b", page) for name in firth.__all__)


def test_importing_loads_nothing_heavy(run):
    code = "import firth, sys; print(sorted({'numpy', 'django', 'pydantic'} & set(sys.modules)))"
    assert run("-c", code).stdout == "[]\n"


def test_training_shows_a_bar_and_stops_on_ctrl_c(run, table, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    code = (
        # A shell starts background jobs with SIGINT ignored, and children inherit that.
        "import firth, signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        f"firth.train(open({str(table)!r}).readlines() * 300, epochs=1000, threads=2)"
    )
    with subprocess.Popen([sys.executable, "-c", code], stderr=subprocess.PIPE, text=True) as child:
        bar = next(line for line in child.stderr if "loss" in line)
        child.send_signal(signal.SIGINT)
        rest = child.stderr.read()
    assert re.match(r"Training +\d+%", bar)
    assert rest.endswith("KeyboardInterrupt\n")
    assert not list(tmp_path.glob("firth-*"))


def test_an_answer_shows_its_table_and_figure_in_jupyter(run):
    manager, client = start_new_kernel(startup_timeout=120)
    shown = []
    try:
        reply = client.execute_interactive(
            "import firth\nv = firth.Vectors(['a', 'b', 'c'], [[1, 0], [1, 1], [0, 1]])\n"
            "firth.ask('similarity', v, words=v.words)",
            output_hook=lambda message: shown.append(message["content"].get("data", {})),
        )
    finally:
        client.stop_channels()
        manager.shutdown_kernel(now=True)
    assert reply["content"]["status"] == "ok", reply["content"]
    assert any("0.707" in each.get("text/html", "") for each in shown)
    assert any("application/vnd.plotly.v1+json" in each for each in shown)


def test_firth_ask_prints_the_answers_data(run, refusal, fresh, table):
    def command(words):
        return run(data.ROOT / "manage.py", "ask", *words.split())

    fresh.save("v.npz")
    found = command(f"documents v.npz --corpus {table} --documents row --documents 20 --method pca")
    assert (
        json.loads(found.stdout) == firth.ask("documents", fresh, documents=20, method="pca").data
    )
    assert "4,800 tokens" in found.stderr
    compared = json.loads(command("compare v.npz --others v.npz --word apple --top 2").stdout)
    assert [len(each["neighbors"]) for each in compared["neighbors"]] == [2, 2]
    for words, message in {
        "neighbors v.npz --top 0": "--top: How many should be",
        "compare v.npz": "needs --others",
        "neighbors v.npz --phrases": "give --corpus too",
        "bias v.npz --preset other": "--preset: ",
        "nearest v.npz": "invalid choice",
    }.items():
        assert message in refusal(f"ask {words}")
