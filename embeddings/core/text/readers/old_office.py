"""Tells apart the Office files of before 2007, which all use one kind of container."""

import olefile

from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError

SIGNATURE = b"\xd0\xcf\x11\xe0"
# Each kind is recognized by a stream that only it contains.
_FORMATS = {"WordDocument": "DOC", "Workbook": "XLS", "Book": "XLS"}
_REFUSALS = {
    "PowerPoint Document": "is an old PowerPoint file; open it and save it as PPTX",
    "__properties_version1.0": "is an Outlook message; save it as EML or as text",
    "EncryptedPackage": "is locked with a password; save it again without one",
}
_OTHER = "is an old Office file that is damaged, or not from Word or Excel; save it as DOCX or XLSX"


def format_of(source: Source) -> str:
    """The name of the file's format. A file that cannot be read is refused with the way out."""
    try:
        with olefile.OleFileIO(str(source.path)) as container:
            streams = [name for name in (*_FORMATS, *_REFUSALS) if container.exists(name)]
    # olefile has no single error for a damaged file.
    except Exception:
        streams = []
    stream = streams[0] if streams else ""
    if stream not in _FORMATS:
        raise InputError(f"{source.name} {_REFUSALS.get(stream, _OTHER)}.")
    return _FORMATS[stream]
