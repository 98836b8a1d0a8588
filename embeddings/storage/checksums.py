"""Each stored folder lists the SHA-256 of its other files."""

import hashlib
import json
from collections.abc import Callable
from pathlib import Path
from typing import IO

from embeddings.core.system import folders

NAME = "checksums.json"
FORMAT, VERSION = "firth-checksums", 1

Opener = Callable[[str], IO[bytes]]


def digest(file: IO[bytes]) -> str:
    running = hashlib.sha256()
    with file:
        while block := file.read(2**20):
            running.update(block)
    return running.hexdigest()


def write(folder: Path) -> None:
    sums = {file.name: digest(file.open("rb")) for file in folder.iterdir()}
    folders.write_json(folder / NAME, {"format": FORMAT, "version": VERSION, "sha256": sums})


def read(open_file: Opener) -> dict[str, str]:
    with open_file(NAME) as file:
        return dict(json.loads(file.read())["sha256"])


def problems(open_file: Opener) -> list[str]:
    found = []
    try:
        sums = read(open_file)
    except FileNotFoundError:
        return [f"{NAME} is missing"]
    except (ValueError, KeyError, TypeError):
        return [f"{NAME} cannot be read"]
    for name, expected in sums.items():
        try:
            if digest(open_file(name)) != expected:
                found.append(f"{name} has changed")
        except FileNotFoundError:
            found.append(f"{name} is missing")
    return found


def problems_in(folder: Path) -> list[str]:
    return problems(lambda name: (folder / name).open("rb"))
