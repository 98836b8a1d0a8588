"""Writes the Jupyter notebook that remakes a report's findings with the library."""

import pprint
import re
from dataclasses import dataclass, field
from typing import Any

import nbformat
from nbformat import v4

from embeddings import __version__
from embeddings.core.text.options import TextOptions
from embeddings.core.vector_parts.training_record import NOT_SHARED
from embeddings.reports.document import Document, Entry, listed
from embeddings.reports.markdown import escaped
from embeddings.reports.snapshots import MadeColumn, Making, Snapshot, Source, Text

_INTRODUCTION = """\
This notebook remakes each finding of the report, and compares its numbers with those in `tables`.
Run it in the folder that it came in, with Firth {version} installed.

Vectors are trained again where their run repeats exactly. On another kind of processor, training
and maps may differ slightly. Set `TRAIN_AGAIN` to `False` to use the report's own vectors."""

_HELPERS = '''\
import json
from pathlib import Path

import numpy as np
import pandas as pd

import firth

TRAIN_AGAIN = True
checked, skipped = [], []


def read(folder, checksum, files=None, sheet=None, **options):
    """The corpus, or None if its files are not in the folder."""
    found = sorted(path for path in Path(folder).rglob("*") if path.is_file())
    if not found:
        print(f"The text is not here. If you have its files, put them in {folder}.")
        return None
    paths = [path.relative_to(folder).as_posix() for path in found]
    named = [(Path(folder, path), name) for path, name in files or zip(paths, paths)]
    metadata = sheet and pd.DataFrame(json.loads(Path(sheet).read_bytes()))
    corpus = firth.read(named, metadata=metadata, **options)
    assert corpus.checksum == checksum, f"The files in {folder} are not the report's text."
    return corpus


def vectors(file, corpus=None, method=None, **params):
    """The vectors, or None if they can be neither trained nor loaded."""
    if method and corpus and (TRAIN_AGAIN or not file):
        return firth.train(corpus, method, **params)
    return file and firth.load(file)


def with_columns(corpus, columns):
    """The corpus with its saved columns made again, or None if something for that is not here."""
    whole = corpus
    for name, edits, question in columns if corpus else ():
        values = pd.Series([None] * len(corpus), dtype=object)
        if question:
            analysis, vectors, earlier, params = question
            if vectors is None or (source := with_columns(corpus, earlier)) is None:
                return None
            values = firth.ask(analysis, vectors, source, **params).column.astype(object)
        for document, value in edits.items():
            values[int(document)] = value
        whole = whole.with_column(name, values)
    return whole


def compare(number, answer, tables):
    for title, (file, columns) in tables.items():
        reported, remade = pd.read_csv(file, converters={"word": str}), answer.tables[title]
        where = f"Finding {number} differs in {title}"
        for column in columns:
            np.testing.assert_allclose(
                remade[column].astype(float), reported[column], rtol=1e-4, atol=1e-5,
                err_msg=f"{where}, {column}.",
            )
        if "word" in reported:
            # In a CSV file, an apostrophe keeps a word from being read as a formula.
            ours, theirs = (sorted(each["word"].str.lstrip("'")) for each in (remade, reported))
            assert ours == theirs, f"{where}, word."


def skip(number, reason):
    skipped.append(number)
    print(f"Skipped: {reason}.")


def remake(number, tables, analysis, vectors, **params):
    """Ask the question again, and compare the answer with the report's."""
    given = [value for name, value in params.items() if name != "corpus"]
    if None in (vectors, *given, *params.get("others", {}).values()):
        return skip(number, "this needs vectors or a benchmark that are not here")
    if tables is None:
        return skip(number, "the report leaves out a part of this finding's numbers")
    try:
        answer = firth.ask(analysis, vectors, **params)
        compare(number, answer, tables)
    except (firth.InputError, AssertionError, KeyError):
        if params.get("corpus", "not needed") is None:
            return skip(number, "this needs the text")
        raise
    checked.append(number)
    return answer'''

_CLOSING = 'print(f"The same numbers: {checked}. Skipped: {skipped}.")'


@dataclass
class Enclosures:
    """The paths of what the zip holds besides the tables, by the ids of the things."""

    vectors: dict[str, str] = field(default_factory=dict)
    # The path in a corpus's folder and the name of each of its files, in the order of reading.
    files: dict[str, list[tuple[str, str]]] = field(default_factory=dict)
    sheets: dict[str, str] = field(default_factory=dict)
    benchmarks: dict[str, str] = field(default_factory=dict)


def table_path(entry: Entry, title: str) -> str:
    return f"tables/finding-{entry.number}-{re.sub('[^a-z0-9]+', '-', title.lower())}.csv"


def key_of(text: Text) -> str:
    """Two corpora with the same tokens may have different metadata, so the id comes first."""
    return text.id or text.checksum


def text_numbers(document: Document) -> dict[str, tuple[int, Text]]:
    found = [text for entry in document.findings if entry.finding for text in entry.finding.texts]
    distinct = {key_of(text): text for text in found}
    return {key: (n, text) for n, (key, text) in enumerate(distinct.items(), 1)}


def _lack(entry: Entry, enclosed: Enclosures, numbers: dict[str, tuple[int, Text]]) -> str:
    """Why the finding cannot be remade from the zip alone. Blank if it can."""
    if (found := entry.finding) is None:
        return "It is a part of a text that has not been shared with you."
    if found.numbers is None:
        return "The report leaves out a part of the numbers."
    if "benchmark" in found.params and found.params["benchmark"] not in enclosed.benchmarks:
        return "The benchmark is not included."
    if any(column.is_withheld for column in found.all_columns):
        return "It uses a column that is private, or that another member saved."
    if any(column.is_applied for column in found.all_columns):
        return "It uses a column that was learned from another corpus."
    for source in found.all_sources:
        can_train = source.recipe and source.text and source.text.id in enclosed.files
        has_resamples = enclosed.vectors.keys() >= set(source.resamples)
        if not (has_resamples and (can_train or source.id in enclosed.vectors)):
            return "The vectors are not included."
    if entry.reads_the_text and found.text and found.text.id not in enclosed.files:
        folder = f"text/{numbers[key_of(found.text)][0]}"
        return f"The text is not included; if you have its files, put them in {folder}."
    return ""


def scope(document: Document, enclosed: Enclosures) -> list[str]:
    """Sentences on which findings the notebook can remake from what came with it."""
    numbers, by_lack = text_numbers(document), dict[str, list[Entry]]()
    for entry in document.entries:
        if entry.number and (lack := _lack(entry, enclosed, numbers)):
            by_lack.setdefault(lack, []).append(entry)
    skipped = [f"The notebook cannot remake {listed(each)}. {why}" for why, each in by_lack.items()]
    return skipped or ["Everything that the notebook needs to remake the findings is included."]


def _call(function: str, *arguments: str, **named: str) -> str:
    lines = [*arguments, *(f"{name}={value}" for name, value in named.items())]
    return f"{function}(\n" + "".join(f"    {line},\n" for line in lines) + ")"


def _literals(values: dict[str, Any]) -> dict[str, str]:
    """Users' values go into the code only through `repr`, so they stay text."""
    return {name: repr(value) for name, value in values.items() if name.isidentifier()}


def _reading(number: int, text: Text, enclosed: Enclosures) -> str:
    defaults = TextOptions().model_dump()
    options = {
        name: value
        for name, value in text.options.items()
        if value not in (NOT_SHARED, defaults.get(name))
    }
    given = {"files": enclosed.files.get(text.id), "sheet": enclosed.sheets.get(text.id)}
    named = _literals({name: value for name, value in given.items() if value} | options)
    call = _call("read", repr(f"text/{number}"), repr(text.checksum), **named)
    withheld = [name for name, value in text.options.items() if value == NOT_SHARED]
    comment = f"# The owner has not shared these options: {', '.join(withheld)}.\n"
    return f"{comment if withheld else ''}corpus_{number} = {call}"


class _Code:
    def __init__(self, document: Document, enclosed: Enclosures) -> None:
        self.enclosed, self.texts = enclosed, text_numbers(document)
        found = [entry.finding for entry in document.entries if entry.finding]
        self.sources = {each.id: each for finding in found for each in finding.all_sources}
        self.names = {id: f"vectors_{n}" for n, id in enumerate(self.sources, 1)}

    def corpus(self, text: Text) -> str:
        return f"corpus_{self.texts[key_of(text)][0]}"

    def making(self, source: Source) -> str:
        named = {}
        if source.text and source.recipe:
            named = {"corpus": self.corpus(source.text)} | _literals(source.recipe)
        file = repr(self.enclosed.vectors.get(source.id))
        return f"{self.names[source.id]} = {_call('vectors', file, **named)}"

    def columns(self, columns: list[MadeColumn]) -> str:
        def question(making: Making) -> str:
            earlier, vectors = self.columns(making.columns), self.names[making.source.id]
            return f"({making.analysis!r}, {vectors}, {earlier}, {making.params!r})"

        made = (f"({c.name!r}, {c.edits!r}, {c.making and question(c.making)})" for c in columns)
        return f"[{', '.join(made)}]"

    def asking(self, entry: Entry, found: Snapshot) -> str:
        first, *others = found.sources
        named = _literals({k: v for k, v in found.params.items() if k not in ("others", "corpus")})
        if others:
            # The tables number the sets that share a name, and here they need only be distinct.
            pairs = [
                f"{f'{each.name} ({n})'!r}: {self.names[each.id]}"
                for n, each in enumerate(others, 2)
            ]
            named["others"] = f"{{{', '.join(pairs)}}}"
        if found.text:
            named["corpus"] = self.corpus(found.text)
        if any(column.is_withheld or column.is_applied for column in found.all_columns):
            named["corpus"] = "None"
        elif found.columns:
            named["corpus"] = f"with_columns({named['corpus']}, {self.columns(found.columns)})"
        if "benchmark" in named:
            named["benchmark"] = repr(self.enclosed.benchmarks.get(found.params["benchmark"]))
        if first.resamples:
            files = [self.enclosed.vectors.get(id) for id in first.resamples]
            named["resamples"] = repr(files if all(files) else None)
        tables = {
            title: (table_path(entry, title), _numeric_columns(rows))
            for title, rows in (found.numbers or {}).items()
        }
        printed = pprint.pformat(
            None if found.numbers is None else tables, width=96, sort_dicts=False, compact=True
        )
        arguments = [str(entry.number), printed.replace("\n", "\n    "), repr(found.analysis)]
        return _call("remake", *arguments, self.names[first.id], **named)


def _numeric_columns(rows: list[dict[str, Any]]) -> list[str]:
    def kinds(column: str) -> set[type]:
        return {type(row[column]) for row in rows if row.get(column) is not None}

    return [column for column in rows[0] if kinds(column) and kinds(column) <= {int, float}]


def write(document: Document, enclosed: Enclosures) -> bytes:
    code = _Code(document, enclosed)
    text: Any = v4.new_markdown_cell
    cell: Any = v4.new_code_cell
    cells = [
        text(f"# {escaped(document.title)}\n\n{_INTRODUCTION.format(version=__version__)}"),
        *(text(escaped(sentence)) for sentence in scope(document, enclosed)),
        cell(_HELPERS),
        text("## Text and vectors"),
        *(cell(_reading(number, each, enclosed)) for number, each in code.texts.values()),
    ]
    for source in code.sources.values():
        cells += [text(escaped(f"“{source.name}”: {source.paragraph}")), cell(code.making(source))]
    for entry in document.entries:
        if entry.finding:
            about = f"## {entry.heading}\n\n{escaped(entry.finding.sentence)}"
            cells += [text(about), cell(code.asking(entry, entry.finding))]
    cells.append(cell(_CLOSING))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook: Any = v4.new_notebook
    written: Any = nbformat.writes
    return written(notebook(cells=cells, metadata={"kernelspec": kernel})).encode()
