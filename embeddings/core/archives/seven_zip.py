"""Lists and extracts 7z archives, with py7zr.

The files of an archive are usually compressed as one stream, so they are extracted in one pass.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import py7zr
from py7zr.io import NullIO, Py7zIO, WriterFactory

from embeddings.core.errors import InputError, Stopped


class _Output(NullIO):
    """Writes one member to a file, and calls `progress` after each block."""

    def __init__(self, file: IO[bytes], progress: Callable[[], object]) -> None:
        self.file, self.progress = file, progress

    def write(self, data: bytes | bytearray) -> int:
        self.file.write(data)
        self.progress()
        return len(data)


class _Outputs(WriterFactory):
    def __init__(self, place: Callable[[str], Path], progress: Callable[[], object]) -> None:
        self.place, self.progress = place, progress
        self.file: IO[bytes] | None = None

    def create(self, filename: str) -> Py7zIO:
        self.close()
        self.file = self.place(filename).open("wb")
        return _Output(self.file, self.progress)

    def close(self) -> None:
        if self.file:
            self.file.close()


@contextmanager
def opened(path: Path, name: str) -> Iterator[py7zr.SevenZipFile]:
    """Open an archive. If it is damaged, that is raised as ValueError, whatever py7zr raised."""
    try:
        # Given an open file and not a path, py7zr extracts in order and starts no threads.
        with path.open("rb") as file, py7zr.SevenZipFile(file) as archive:
            yield archive
    except py7zr.PasswordRequired:
        raise InputError(f"{name} is locked with a password; pack it again without one.") from None
    except py7zr.UnsupportedCompressionMethodError:
        raise InputError(
            f"{name} uses a compression method that Firth does not read; pack it again as a zip."
        ) from None
    except (InputError, Stopped, OSError):
        raise
    except Exception as error:
        raise ValueError(name) from error


def extract(
    archive: py7zr.SevenZipFile,
    names: list[str],
    place: Callable[[str], Path],
    progress: Callable[[], object],
) -> None:
    """Write each of the named members to the path that `place` gives for it. py7zr stops each at
    the size that the archive lists."""
    outputs = _Outputs(place, progress)
    try:
        archive.extract(targets=names, factory=outputs)
    finally:
        outputs.close()
