"""Unpacks compressed files and archives into plain files, within the size limits.

Unpacked files are named by number. A name from an archive is used only as a label, never as a path.
"""

import bz2
import gzip
import lzma
import re
import sys
import tarfile
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from embeddings.core import limits, wording
from embeddings.core.archives import deflate64, packages, x_archive
from embeddings.core.errors import InputError, OverLimit
from embeddings.core.run import Run

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

_DECOMPRESSORS: list[tuple[re.Pattern[bytes], Any]] = [
    (re.compile(rb"\x1f\x8b"), gzip),
    (re.compile(rb"BZh[1-9](1AY&SY|\x17rE8P)"), bz2),
    (re.compile(rb"\xfd7zXZ\x00"), lzma),
]
# A zstd file begins with a frame of data or, if pzstd wrote it, with a frame to skip.
_ZSTD = re.compile(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18")
# Large public dumps, such as Reddit's, need the longest window, which zstd refuses by default.
_ZSTD_OPTIONS: dict[int, int] = {zstd.DecompressionParameter.window_log_max: 31}
_SEVEN_ZIP = b"7z\xbc\xaf\x27\x1c"
_BLOCK_BYTES = 2**22
_COMPRESSED_ENDING = re.compile(r"\.(gz|bz2|xz|zstd?)$", re.IGNORECASE)
# Some zip files are really one document. Each kind is recognized by a file that only it contains,
# unless it declares its kind.
_PACKAGES = {
    "word/document.xml": "DOCX",
    "xl/workbook.xml": "XLSX",
    "META-INF/container.xml": "EPUB",
    "ppt/presentation.xml": "PowerPoint",
    "META-INF/manifest.xml": "OpenDocument",
    "words.npy": "NumPy",
}
_LITTER = re.compile(
    r"(^|/)(__MACOSX|\.git|\.svn|\.Trashes|\.Spotlight-V100|\.fseventsd|\.ipynb_checkpoints)/"
    r"|(^|/)(\._[^/]*|~\$[^/]*|\.~lock[^/]*|\.DS_Store|Thumbs\.db|desktop\.ini)$",
    re.IGNORECASE,
)
_DAMAGE = (
    EOFError,
    OSError,
    ValueError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
    zstd.ZstdError,
)
_UTF8_NAMES, _ENCRYPTED = 0x800, 0x1
_DEFLATE64 = 9
_LINK = "is a link, not a file; pack the file itself."


@dataclass(frozen=True)
class Source:
    """A file to read, and the name that its owner knows it by."""

    name: str
    path: Path

    @property
    def extension(self) -> str:
        return PurePosixPath(_COMPRESSED_ENDING.sub("", self.name)).suffix.lower()

    def head(self, size: int = 2**16) -> bytes:
        try:
            with self.path.open("rb") as file:
                return file.read(size)
        except OSError as error:
            raise InputError(
                f"{self.name} cannot be opened ({error.strerror}); check its path."
            ) from None


@dataclass(frozen=True)
class Skipped:
    """A file that will not be read. That is reported as an error, unless the file is `litter`: a
    system file such as .DS_Store."""

    name: str
    reason: str
    litter: bool = False


def is_packed(head: bytes) -> bool:
    compressed = any(magic.match(head) for magic, _ in _DECOMPRESSORS) or bool(_ZSTD.match(head))
    return compressed or _is_zip(head) or _is_tar(head) or head.startswith(_SEVEN_ZIP)


def _is_zip(head: bytes) -> bool:
    return head.startswith((b"PK\x03\x04", b"PK\x05\x06"))


def _is_tar(head: bytes) -> bool:
    return head[257:263] in (b"ustar\0", b"ustar ") and b"\0" in head[:257]


def package_kind(source: Source) -> str | None:
    if not _is_zip(source.head(4)):
        return None
    with zipfile.ZipFile(source.path) as archive:
        if declared := packages.declared_kind(archive):
            return declared
        names = set(archive.namelist())
    return next((kind for member, kind in _PACKAGES.items() if member in names), None)


def _label(name: str) -> str:
    name = name.encode(errors="replace").decode().replace("\\", "/")
    parts = ("".join(filter(str.isprintable, part)) for part in name.split("/"))
    return "/".join(part for part in parts if part not in ("", "."))[-300:]


class Unpacker:
    def __init__(self, folder: Path, most_bytes: int, run: Run) -> None:
        self.folder, self.most_bytes, self.run = folder, most_bytes, run
        self.bytes = self.files = self.spooled = 0

    def unpack(self, sources: Iterable[Source]) -> list[Source | Skipped]:
        entries = [entry for source in sources for entry in self._entries(source, 0)]
        # A zip file has lost these already, but a folder or another kind of archive has not.
        others = x_archive.other_files([entry.name for entry in entries])
        kept = [entry for entry in entries if entry.name not in others]
        return [*kept, _rest_of_x_archive("X archive", len(others))] if others else kept

    def _entries(self, source: Source, depth: int) -> list[Source | Skipped]:
        """Unpack one file. A damaged archive is skipped entirely, because a part of it could be
        mistaken for the whole."""
        try:
            if _LITTER.search(source.name):
                return [self._litter(source.name)]
            return list(self._open(source, depth))
        except OverLimit:
            raise
        except InputError as error:
            return [Skipped(source.name, str(error))]
        except (*_DAMAGE, NotImplementedError) as error:
            # An errno means that the system failed (a full disk), not the file.
            if getattr(error, "errno", None) not in (None, 22):
                raise
            reason = f"{source.name} is packed, but damaged or cut short; pack it again."
            return [Skipped(source.name, reason)]

    def _open(self, source: Source, depth: int) -> Iterator[Source | Skipped]:
        head = source.head(512)
        if not is_packed(head) or package_kind(source):
            self._count_file()
            if _is_zip(head):
                with zipfile.ZipFile(source.path) as package:
                    self._charge(sum(member.file_size for member in package.infolist()))
            elif not depth:
                self._charge(source.path.stat().st_size)
            yield source
            return
        if depth == limits.NESTING:
            raise OverLimit(
                f"{source.name} lies more than {limits.NESTING} packings deep; unpack it first."
            )
        if depth:
            # An inner archive's contents count towards the size limit in place of the archive
            # itself.
            self.bytes -= source.path.stat().st_size
        empty = True
        for member in self._members(source, head):
            empty = False
            yield from [member] if isinstance(member, Skipped) else self._entries(member, depth + 1)
        if depth:
            source.path.unlink()
        if empty:
            raise InputError(f"{source.name} is an empty archive; put some files in it.")

    def _members(self, source: Source, head: bytes) -> Iterable[Source | Skipped]:
        if _is_zip(head):
            return self._zip(source)
        if _is_tar(head):
            return self._tar(source)
        if head.startswith(_SEVEN_ZIP):
            return self._seven_zip(source)
        return self._zstd(source) if _ZSTD.match(head) else self._compressed(source)

    def _zstd(self, source: Source) -> Iterator[Source]:
        # zstd unpacks much faster than a disk writes, so we measure the contents before we write
        # any. Only some files declare their size, and then only that of their first frame.
        self._check_bytes(
            self.bytes + (zstd.get_frame_info(source.head(32)).decompressed_size or 0)
        )
        with zstd.ZstdFile(source.path, options=_ZSTD_OPTIONS) as stream:
            while stream.read(2**18):
                self._check_bytes(self.bytes + stream.tell())
                self.run.report(0.0)
            stream.seek(0)
            yield self._spool(source.name, stream)

    def _seven_zip(self, source: Source) -> list[Source | Skipped]:
        # py7zr is slow to import, and the web process never needs it.
        from embeddings.core.archives import seven_zip

        found: list[Source | Skipped] = []

        def place(member: str) -> Path:
            path = self._next_path()
            found.append(Source(f"{source.name}/{_label(member)}", path))
            return path

        with seven_zip.opened(source.path, source.name) as archive:
            members = archive.list()
            self._check_entries(len(members))
            self._charge(sum(member.uncompressed for member in members))
            files = [member.filename for member in members if member.is_file]
            seven_zip.extract(archive, files, place, lambda: self.run.report(0.0))
        links = (f"{source.name}/{_label(each.filename)}" for each in members if each.is_symlink)
        return found + [self._skip(name, _LINK) for name in links]

    def _compressed(self, source: Source) -> Iterator[Source]:
        module = next(module for magic, module in _DECOMPRESSORS if magic.match(source.head(16)))
        with module.open(source.path) as stream:
            yield self._spool(source.name, stream)

    def _zip(self, source: Source) -> Iterator[Source | Skipped]:
        with zipfile.ZipFile(source.path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            # They are not unpacked, because the media alone can be over the limits.
            if others := x_archive.other_files(archive.namelist()):
                wanted = [member for member in members if member.filename not in others]
                yield _rest_of_x_archive(source.name, len(members) - len(wanted))
                members = wanted
            self._check_bytes(self.bytes + sum(member.file_size for member in members))
            for member in members:
                name = f"{source.name}/{_label(_zip_name(member))}"
                if _LITTER.search(name):
                    yield self._litter(name)
                elif member.flag_bits & _ENCRYPTED:
                    yield self._skip(name, "is locked with a password; zip it again without one.")
                elif member.external_attr >> 28 == 0o12:
                    yield self._skip(name, _LINK)
                elif member.compress_type == _DEFLATE64:
                    yield self._write(name, deflate64.blocks(archive, member))
                else:
                    yield self._zip_member(name, archive, member)

    def _zip_member(
        self, name: str, archive: zipfile.ZipFile, member: zipfile.ZipInfo
    ) -> Source | Skipped:
        try:
            with archive.open(member) as stream:
                return self._spool(name, stream)
        except NotImplementedError:
            return self._skip(
                name, "uses a compression method that Firth does not read; zip it with Deflate."
            )

    def _tar(self, source: Source) -> Iterator[Source | Skipped]:
        with tarfile.open(source.path, "r:") as archive:
            for number, member in enumerate(archive):
                self._check_entries(number)
                name = f"{source.name}/{_label(member.name)}"
                if member.isfile() and (stream := archive.extractfile(member)):
                    yield self._litter(name) if _LITTER.search(name) else self._spool(name, stream)
                elif not member.isdir():
                    yield self._skip(
                        name, "is a link or a device, not a file; pack the file itself."
                    )

    def _next_path(self) -> Path:
        self.spooled += 1
        self._check_entries(self.spooled)
        return self.folder / str(self.spooled)

    def _spool(self, name: str, stream: IO[bytes] | zstd.ZstdFile) -> Source:
        return self._write(name, iter(lambda: stream.read(_BLOCK_BYTES), b""))

    def _write(self, name: str, blocks: Iterable[bytes]) -> Source:
        path = self._next_path()
        with path.open("wb") as file:
            for block in blocks:
                self._charge(len(block))
                file.write(block)
                self.run.report(0.0)
        return Source(name, path)

    def _litter(self, name: str) -> Skipped:
        self.spooled += 1
        self._check_entries(self.spooled)
        return Skipped(name, "Left out: a system file, not a text.", litter=True)

    def _skip(self, name: str, predicate: str) -> Skipped:
        self._count_file()
        return Skipped(name, f"{name} {predicate}")

    def _count_file(self) -> None:
        self.files += 1
        if self.files > limits.UPLOAD_FILES:
            raise OverLimit(
                f"There are more than {limits.UPLOAD_FILES:,} files; join some, or split them "
                "into several corpora."
            )

    def _check_entries(self, count: int) -> None:
        # Folders, litter and inner archives are not files to read, but they have a limit too.
        if count > (most := 4 * limits.UPLOAD_FILES):
            raise OverLimit(
                f"There are more than {most:,} entries, counting folders, system files and inner "
                "archives; pack only the files to read."
            )

    def _charge(self, size: int) -> None:
        self.bytes += size
        self._check_bytes(self.bytes)

    def _check_bytes(self, size: int) -> None:
        if size > self.most_bytes:
            raise OverLimit(
                f"Unpacked, this is more than {wording.size(self.most_bytes)}; split it into parts."
            )


def _rest_of_x_archive(name: str, files: int) -> Skipped:
    counted = wording.counted(files, "file")
    return Skipped(name, f"Left out {counted} of the X archive besides its tweets.", litter=True)


def _zip_name(member: zipfile.ZipInfo) -> str:
    """macOS writes names in UTF-8 without setting the flag that says so."""
    if member.flag_bits & _UTF8_NAMES:
        return member.filename
    try:
        return member.filename.encode("cp437").decode()
    except UnicodeError:
        return member.filename
