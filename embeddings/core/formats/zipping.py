import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping
from typing import IO


def zipped(members: Mapping[str, Callable[[IO[bytes]], None]]) -> Iterator[bytes]:
    """A zip with no time stamps, so that equal contents give equal files."""
    with tempfile.TemporaryFile() as file:
        with zipfile.ZipFile(file, "w") as archive:
            for name, write in members.items():
                entry = zipfile.ZipInfo(name)
                entry.external_attr = 0o644 << 16
                with archive.open(entry, "w", force_zip64=True) as member:
                    write(member)
        file.seek(0)
        while block := file.read(2**20):
            yield block
