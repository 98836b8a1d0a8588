"""Firth installs without a compiler. This asks the package index, so it is in `make accept`."""

import os
import subprocess

import pytest
from uv import find_uv_bin

from tests import data

pytestmark = pytest.mark.accept

# pip would judge each requirement's markers by this machine, and not by the one that is named.
RESOLVE = ["pip", "compile", "--quiet", "--system-certs", "--only-binary=:all:", "requirements.txt"]
SYSTEMS = ["x86_64-manylinux_2_28", "aarch64-manylinux_2_28", "aarch64-apple-darwin"]
PYTHONS = ["3.11", "3.12", "3.13", "3.14"]


def resolve(system, python, *more, lines=""):
    return subprocess.run(
        [
            find_uv_bin(),
            *RESOLVE,
            "--constraint=constraints.txt",
            f"--python-platform={system}",
            f"--python-version={python}",
            *more,
        ],
        cwd=data.ROOT,
        env=os.environ | {"MACOSX_DEPLOYMENT_TARGET": "14.0", "UV_PYTHON_DOWNLOADS": "never"},
        input=lines,
        capture_output=True,
        text=True,
    )


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("system", [*SYSTEMS, "x86_64-pc-windows-msvc"])
def test_every_requirement_has_a_wheel(system, python):
    done = resolve(system, python)
    assert done.returncode == 0, done.stderr
    assert "\ngensim==" not in done.stdout


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize("system", SYSTEMS)
def test_every_tool_for_tests_has_a_wheel(system, python):
    done = resolve(system, python, "--group=dev")
    assert done.returncode == 0, done.stderr


def test_a_requirement_without_a_wheel_is_noticed():
    assert "wheels" in resolve(SYSTEMS[0], "3.14", "-", lines="gensim==4.4.0").stderr
