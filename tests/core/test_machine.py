"""A container's limits, and the place of the cache."""

import os
import subprocess
import sys

import psutil
import pytest

from embeddings.core.system import machine
from tests import data

GB = 2**30


@pytest.mark.parametrize(
    ("limit", "memory"), [(None, None), ("max", None), (2**60, None), (GB, GB)]
)
def test_memory_follows_a_containers_limit(limit, memory, tmp_path, monkeypatch):
    monkeypatch.setattr(machine, "MEMORY_LIMITS", [tmp_path / "absent", tmp_path / "limit"])
    if limit:
        (tmp_path / "limit").write_text(f"{limit}\n")
    assert machine.memory_bytes() == (memory or psutil.virtual_memory().total)


def test_the_cache_is_in_the_same_place_on_every_system(tmp_path, monkeypatch):
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(sys, "platform", "darwin")
    assert machine.cache_folder() == tmp_path / ".cache" / "firth"


@pytest.mark.slow
def test_a_commands_libraries_follow_the_limit(tmp_path, monkeypatch):
    # joblib treats this limit as it does a container's.
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    (tmp_path / "a.txt").write_text("some words")
    for name in [name for name in os.environ if name.endswith("_NUM_THREADS")]:
        monkeypatch.delenv(name)
    program = """
import threadpoolctl
from project import cli
cli.main()
print({pool["num_threads"] for pool in threadpoolctl.threadpool_info()})
"""
    command = [sys.executable, "-c", program, "tokens", tmp_path / "a.txt"]
    assert subprocess.check_output(command, cwd=data.ROOT, text=True) == "some words\n{1}\n"
