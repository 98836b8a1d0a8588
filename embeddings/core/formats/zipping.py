import io
import tempfile
import zipfile
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import IO, Any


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


class Pipe(io.RawIOBase):
    """Holds what is written to it until that is taken."""

    def __init__(self) -> None:
        self.held = bytearray()

    def writable(self) -> bool:
        return True

    def write(self, block: Any) -> int:
        self.held += block
        return len(block)

    def take(self) -> bytes:
        taken, self.held = bytes(self.held), bytearray()
        return taken


def streamed(members: Iterable[tuple[str, Iterable[bytes]]]) -> Iterator[bytes]:
    """A zip that is sent while its members are still being made, and is never whole in memory."""
    pipe = Pipe()
    with zipfile.ZipFile(pipe, "w") as archive:
        for name, blocks in members:
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o644 << 16
            # Vectors and Word files hardly shrink.
            if not name.endswith((".npz", ".docx")):
                entry.compress_type = zipfile.ZIP_DEFLATED
            with archive.open(entry, "w", force_zip64=True) as member:
                for block in blocks:
                    member.write(block)
                    yield pipe.take()
    yield pipe.take()
