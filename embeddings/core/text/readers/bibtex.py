"""BibTeX and BibLaTeX, with bibtexparser for the entries and pylatexenc for their LaTeX."""

import logging
import re
from collections.abc import Iterator
from functools import lru_cache

from bibtexparser.entrypoint import parse_string
from bibtexparser.model import Entry, ParsingFailedBlock, String
from pylatexenc.latex2text import LatexNodes2Text

from embeddings.core.text.readers import references
from embeddings.core.text.readers.file import File, Table

# For each column, its fields. The first that an entry has is used.
_FIELDS = {
    "title": ("title",),
    "subtitle": ("subtitle",),
    "abstract": ("abstract", "abstractnote"),
    "year": ("year", "date"),
    "journal": ("journal", "journaltitle", "booktitle"),
    "authors": ("author", "editor"),
    "keywords": ("author_keywords", "keywords"),
    "doi": ("doi",),
}
_BLOCK_START = re.compile(r"\s*@\w+\s*[{(]")
_ENCLOSED = re.compile(r'(?s)\{.*\}|".*"')
# A command with any accented letter or empty argument after it. Its other arguments are text.
_COMMAND = re.compile(
    r"""\\(?:["'`^~=.]|[bcdHkruv]\b) ?(?:\{[^{}]{0,8}\}|\\[ij]\b ?|\w)|\\[a-zA-Z]+ ?|\\."""
)
_GROUPING = str.maketrans({"{": "", "}": "", "~": " "})
_LATEX = LatexNodes2Text()

# Both libraries log what they cannot parse, which the receipt reports instead.
for _library in ("bibtexparser", "pylatexenc"):
    logging.getLogger(_library).setLevel(logging.ERROR)


@lru_cache(maxsize=4096)
def _printed(command: str) -> str:
    # Empty arguments stand in for any that the command takes.
    text = _LATEX.latex_to_text(command + "{}{}")
    # An accent on LaTeX's dotless i is the ordinary accented letter.
    return re.sub("ı(?=[\u0300-\u036f])", "i", text)


def _plain(latex: str) -> str:
    """pylatexenc is given only the commands. It is slow on whole abstracts, and would take the
    bare % that many programs write for the start of a comment."""
    text = _COMMAND.sub(lambda command: _printed(command[0]), latex)
    return text.translate(_GROUPING).replace("---", "—").replace("--", "–")


def _value(written: str, strings: dict[str, str], file: File) -> str:
    """A value without its delimiters. It may be the name of a @string, or parts joined by #."""
    parts = [part.strip() for part in written.split("#")]
    if not all(part.lower() in strings or _ENCLOSED.fullmatch(part) for part in parts):
        parts = [written]
    texts = [
        part[1:-1] if _ENCLOSED.fullmatch(part) else strings.get(part.lower(), part)
        for part in parts
    ]
    # Strings may repeat earlier ones, and so grow far beyond the size of the file.
    file.check_record(size := sum(map(len, texts)))
    file.charge(size)
    return "".join(texts)


def _blocks(file: File) -> Iterator[tuple[int, str]]:
    """The text of each block and the number of its first line. bibtexparser would hold a whole file
    in memory."""
    first, lines, size = 1, list[str](), 0
    for number, line in enumerate(file.lines(), 1):
        if _BLOCK_START.match(line):
            yield first, "\n".join(lines)
            first, lines, size = number, [], 0
        # People disable a field or a whole entry with %, as biber allows.
        if not re.match(r"\s*%+\s*(@|\w+\s*=|\}\s*$)", line):
            lines.append(line)
        file.check_record(size := size + len(line) + 1)
    yield first, "\n".join(lines)


def _reference(entry: Entry, strings: dict[str, str], file: File) -> dict[str, str]:
    fields = {field.key.lower(): field.value for field in entry.fields}
    reference = {"type": entry.entry_type}
    for column, names in _FIELDS.items():
        values = (_value(fields[name], strings, file) for name in names if name in fields)
        value = next(filter(None, values), "")
        if column == "authors":
            value = re.sub(r"\sand\s(?![^{}]{0,200}\})", "; ", " ".join(value.split()))
        reference[column] = _plain(value)
    reference["title"] = ": ".join(filter(None, [reference["title"], reference["subtitle"]]))
    return reference


def _references(file: File) -> Iterator[dict[str, str]]:
    strings: dict[str, str] = {}
    broken, entries = [], 0
    for line, text in _blocks(file):
        for parsed in parse_string(text, parse_stack=[]).blocks:
            # An entry that merely repeats a key or a field is still whole.
            block = getattr(parsed, "ignore_error_block", None) or parsed
            if isinstance(block, String):
                strings[block.key.lower()] = _value(block.value, strings, file)
            elif isinstance(block, Entry):
                entries += 1
                yield _reference(block, strings, file)
            elif isinstance(block, ParsingFailedBlock):
                broken.append(line)
    if not entries:
        raise ValueError("it has no whole entry")
    if broken:
        why = f"with broken or unfinished BibTeX (first: line {broken[0]:,})"
        file.report.left_out(len(broken), "record", why, warn=True)


def read(file: File) -> Iterator[Table]:
    yield references.table_of(_references(file), file)
