"""Reads a zip member in Deflate64, which Windows uses for large folders and zipfile lacks."""

import zipfile
import zlib
from collections.abc import Iterator
from copy import copy

import inflate64

# A block can unpack to some 30,000 times its size, so it must be small.
_BLOCK_BYTES = 2**11


def blocks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    # zipfile hands over the packed bytes if it takes the member for a stored one without checksum.
    packed = copy(member)
    packed.compress_type, packed.file_size = zipfile.ZIP_STORED, member.compress_size
    del packed.CRC
    inflater, checksum = inflate64.Inflater(), 0
    # inflate64 never frees what it is given, so it gets the same buffer each time.
    buffer = bytearray(_BLOCK_BYTES)
    with archive.open(packed) as stream:
        while size := stream.readinto(buffer):  # type: ignore[attr-defined]
            block = inflater.inflate(buffer if size == len(buffer) else buffer[:size])
            checksum = zlib.crc32(block, checksum)
            yield block
    if checksum != member.CRC:
        raise zipfile.BadZipFile(f"{member.filename} does not match its checksum.")
