import gc
import os
from pathlib import Path

# Idle threads of BLAS and torch spin, and would starve the tests that run beside them.
os.environ.setdefault("OMP_WAIT_POLICY", "passive")
os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "16")

import numpy as np
import pytest
from scipy import sparse

# Under SlipCover, a package that pytest imports by its file cannot find its modules.
from tests import benchmarks, browser  # noqa: F401

pytest.register_assert_rewrite("tests.portal")
# With torch and numba loaded, a full collection looks through millions of objects.
gc.set_threshold(50_000)

pytest_plugins = ["tests.skipping", "tests.peers", "tests.corpora"]

_PORTAL_FOLDERS = [Path(__file__).parent / name for name in ("benchmarks", "browser", "faults")]


def pytest_configure(config):
    for marker in (
        "portal: starts a browser, a server or a benchmark; given by folder or by fixture",
        "slow: too heavy for the two minutes of `make quick`, which leaves it out",
    ):
        config.addinivalue_line("markers", marker)


def pytest_itemcollected(item):
    """Marks the tests that start a browser or a server, and each method's tests for the one that
    trains a network, so that nobody has to remember to."""
    by_folder = any(map(item.path.is_relative_to, _PORTAL_FOLDERS))
    if by_folder or {"portal", "browser"} & set(getattr(item, "fixturenames", ())):
        item.add_marker("portal")
    if "[elmo" in item.name:
        item.add_marker("slow")


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Tests of real portals go first, so that the longest files are not the last to start."""
    first = ["faults/test_workers", "faults/", "browser/test_three", "browser/", "benchmarks/"]
    items.sort(key=lambda item: [part in item.nodeid for part in [*first, ""]].index(True))


@pytest.fixture(params=[np.asarray, sparse.csr_array], ids=["dense", "sparse"])
def layout(request):
    return request.param


@pytest.fixture
def refusal(tmp_path, monkeypatch, capsys):
    """Runs a `firth` command that must fail, in this process. Returns its last line."""
    from django.core.management import load_command_class

    def refusal(arguments):
        monkeypatch.chdir(tmp_path)
        name, *rest = arguments.split()
        with pytest.raises(SystemExit, match=r"^1$"):
            load_command_class("embeddings", name).run_from_argv(["firth", name, *rest])
        printed = capsys.readouterr()
        assert not printed.out
        return printed.err.splitlines()[-1]

    return refusal
