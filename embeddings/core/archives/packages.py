"""Finds the parts of Office and OpenDocument files, which are zip files of XML."""

import posixpath
import zipfile
from dataclasses import dataclass
from urllib.parse import unquote

from defusedxml import ElementTree

# The parts that only list other parts are small, so they are read whole, up to this size.
_INDEX_BYTES = 2**23
# Words in the media type of a package, or of its main part.
_KINDS = {
    "wordprocessingml": "DOCX",
    "ms-word": "DOCX",
    "sheet.binary": "XLSB",
    "spreadsheetml": "XLSX",
    "ms-excel": "XLSX",
    "presentationml": "PowerPoint",
    "ms-powerpoint": "PowerPoint",
    "opendocument.text": "ODT",
    "opendocument.spreadsheet": "ODS",
    "opendocument.presentation": "ODP",
}


@dataclass(frozen=True)
class Relationship:
    id: str
    # The last word of the relationship's type, such as "footnotes". The strict and the
    # transitional form of the standard differ only in what comes before it.
    kind: str
    part: str


def holds(package: zipfile.ZipFile, name: str) -> bool:
    return name in package.NameToInfo


def entries(package: zipfile.ZipFile, name: str, tag: str) -> list[dict[str, str]]:
    """The attributes of each element `tag` in a small part, or none if there is no such part."""
    if not holds(package, name):
        return []
    with package.open(name) as part:
        root = ElementTree.fromstring(part.read(_INDEX_BYTES))
    return [element.attrib for element in root.iterfind(f".//{{*}}{tag}")]


def related(package: zipfile.ZipFile, part: str = "") -> list[Relationship]:
    """The parts that `part` points to. Without a part, those that the package itself points to."""
    folder, name = posixpath.split(part)
    found = []
    for entry in entries(package, posixpath.join(folder, "_rels", f"{name}.rels"), "Relationship"):
        path = posixpath.normpath(posixpath.join("/", folder, entry.get("Target", ""))).lstrip("/")
        path = path if holds(package, path) else unquote(path)
        if holds(package, path):
            kind = entry.get("Type", "").rpartition("/")[2]
            found.append(Relationship(entry.get("Id", ""), kind, path))
    return found


def main_part(package: zipfile.ZipFile) -> str | None:
    return next((each.part for each in related(package) if each.kind == "officeDocument"), None)


def declared_kind(package: zipfile.ZipFile) -> str | None:
    """The kind of document that a zip file says it is, if it says so."""
    try:
        if main := main_part(package):
            # Some programs declare the main part's type as the default for its extension.
            listed = entries(package, "[Content_Types].xml", "*")
            types = [each.get("ContentType", "") for each in listed]
            declared = next((each for each in types if ".main" in each), main)
        elif holds(package, "mimetype"):
            with package.open("mimetype") as part:
                declared = part.read(200).decode("latin-1")
        else:
            return None
    # A damaged index is reported when the file is read. zipfile raises RuntimeError for a password.
    except (ElementTree.ParseError, ValueError, LookupError, RuntimeError):
        return None
    return next((kind for word, kind in _KINDS.items() if word in declared), None)
