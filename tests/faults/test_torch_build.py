"""Which torch `project/install.py` takes, with a real pip and two indexes of made-up wheels."""

import subprocess
import sys
import venv

import pip
import pytest

from project import install
from tests import data, wheels

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux has a CUDA build")

CPU, CUDA = ["torch-2.13.0+cpu"], ["cuda-1", "torch-2.13.0"]
FULL = pytest.mark.accept


@pytest.mark.parametrize(
    ("driver", "flag", "reachable", "expected"),
    [
        (None, "auto", True, CPU),
        pytest.param("echo No devices were found; exit 6", "auto", True, CPU, marks=FULL),
        pytest.param("echo 'GPU 0: NVIDIA H100'", "auto", True, CUDA, marks=FULL),
        pytest.param("echo 'GPU 0: NVIDIA H100'", "cpu", True, CPU, marks=FULL),
        pytest.param(None, "cuda", True, CUDA, marks=FULL),
        (None, "auto", False, CUDA),
    ],
)
def test_the_choice(driver, flag, reachable, expected, tmp_path, monkeypatch):
    usual, cpu_index, programs = tmp_path / "usual", tmp_path / "cpu", tmp_path / "bin"
    wheels.publish(usual, "torch", "2.13.0", requires=["cuda", "sympy"])
    wheels.publish(usual, "transformers", "1", requires=["torch>=2"])
    for name, version in [("cuda", "1"), ("sympy", "1"), ("mwparserfromhell", "0.7")]:
        wheels.publish(usual, name, version)
    if reachable:
        wheels.publish(cpu_index, "torch", "2.13.0+cpu", requires=["sympy"])
    programs.mkdir()
    if driver:
        (programs / "nvidia-smi").write_text(f"#!/bin/sh\n{driver}\n")
        (programs / "nvidia-smi").chmod(0o755)
    (tmp_path / "requirements.txt").write_text("transformers\ntorch==2.13.0\n")
    wheels.publish(usual, "transformers", "2")
    (tmp_path / "constraints.txt").write_text("transformers==1\ntorch==2.13.0\n")
    venv.create(tmp_path / "venv", symlinks=True)
    (site,) = tmp_path.glob("venv/lib/*/site-packages")
    (site / "pip").symlink_to(pip.__path__[0])
    wheels.use_only(usual, monkeypatch)
    monkeypatch.setenv("FIRTH_TORCH_INDEX", cpu_index.as_uri())
    monkeypatch.setenv("PATH", str(programs))

    command = [tmp_path / "venv/bin/python", "-I", install.__file__, f"--torch={flag}"]
    said = subprocess.check_output(command, cwd=tmp_path, text=True)
    others = ["mwparserfromhell-0.7", "sympy-1", "transformers-1"]
    assert {path.stem for path in site.glob("*.dist-info")} == {*expected, *others}
    assert ("several gigabytes of CUDA" in said) == (not reachable)


def test_the_wiki_parser_is_the_one_in_the_requirements():
    assert f"\n{install.WIKI_PARSER};" in (data.ROOT / "requirements.txt").read_text()
