"""Installs Firth's requirements into the Python that runs it, for `make run` and the Dockerfile.

It runs before anything is installed, so it uses the standard library alone.
"""

import argparse
import os
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

REQUIREMENTS = Path("requirements.txt")
TESTED_VERSIONS = Path("constraints.txt")
CPU_INDEX = "https://download.pytorch.org/whl/cpu"
# What requirements.txt leaves out on a Python that it has no wheel for.
WIKI_PARSER = "mwparserfromhell>=0.7,<0.8"


def pip_install(*arguments: str, **env: str) -> bool:
    command = [sys.executable, "-m", "pip", "install", *arguments]
    return subprocess.run(command, env=os.environ | env).returncode == 0


def has_nvidia_gpu() -> bool:
    # The driver's own tool also knows under WSL, where the usual device files are missing.
    with suppress(OSError):
        listed = subprocess.run(["nvidia-smi", "--list-gpus"], capture_output=True)
        return listed.returncode == 0 and b"GPU 0" in listed.stdout
    return False


def install_cpu_torch(index: str) -> bool:
    """Once this build is there, it satisfies the requirement, and pip looks for no other."""
    lines = REQUIREMENTS.read_text(encoding="utf-8").splitlines()
    (torch,) = (line for line in lines if line.startswith("torch=="))
    # What torch needs comes from the usual index, with the other requirements.
    return pip_install(torch, "--no-deps", f"--index-url={index}", "--retries=1", "--timeout=20")


def main() -> None:
    parser = argparse.ArgumentParser(description="Install Firth's requirements into this Python.")
    parser.add_argument(
        "--torch",
        choices=["auto", "cpu", "cuda"],
        default="auto",
        help="The build for Linux. auto takes CUDA only if this machine has an NVIDIA GPU.",
    )
    options = parser.parse_args()
    index = os.environ.get("FIRTH_TORCH_INDEX") or CPU_INDEX

    wants_cpu = options.torch == "cpu" or (options.torch == "auto" and not has_nvidia_gpu())
    # On other systems, the usual build has no CUDA.
    if sys.platform == "linux" and wants_cpu and not install_cpu_torch(index):
        print(
            "PyTorch's CPU build could not be fetched, so the usual build follows. It works "
            "without a GPU, but brings several gigabytes of CUDA. To avoid that, press Ctrl-C, and "
            f"name a mirror of {CPU_INDEX} in FIRTH_TORCH_INDEX.",
            flush=True,
        )
    if not pip_install("--requirement", str(REQUIREMENTS), "--constraint", str(TESTED_VERSIONS)):
        sys.exit("Firth's requirements could not be installed; pip's reason is above.")
    # Built without its extension, it is slower but needs no compiler.
    if not pip_install("--quiet", WIKI_PARSER, WITH_EXTENSION="0"):
        print("Firth will read everything but MediaWiki dumps, whose parser did not install.")


if __name__ == "__main__":
    main()
