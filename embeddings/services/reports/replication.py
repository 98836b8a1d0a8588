"""The zip from which someone else can remake a report's findings."""

import csv
import io
import json
from collections.abc import Iterable, Iterator
from pathlib import Path

from embeddings.accounts.grants import Grant
from embeddings.accounts.readers import Reader
from embeddings.core.formats import EXPORTS
from embeddings.core.formats.spreadsheet import to_csv
from embeddings.core.formats.zipping import streamed
from embeddings.models import Benchmark, Corpus, VectorSet
from embeddings.reports import notebook, references
from embeddings.reports.document import Document
from embeddings.services import exports
from embeddings.services.reports.reading import Reading

Member = tuple[str, Iterable[bytes]]

_READ_ME = "Run replication.ipynb in this folder to compare the report's numbers with new ones."


def _blocks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        while block := file.read(2**20):
            yield block


def _vector_blocks(row: VectorSet, may_quote: bool) -> Iterator[bytes]:
    """A generator, so that a set is opened only when its turn comes."""
    yield from EXPORTS["npz"].blocks(exports.to_give_away(row, may_quote))


class _Packing:
    def __init__(self, reader: Reader) -> None:
        self.reader, self.reading = reader, Reading(reader)
        self.document: Document = self.reading.document()
        self.found = [entry.finding for entry in self.document.entries if entry.finding]
        self.enclosed = notebook.Enclosures()

    def vectors(self) -> Iterator[Member]:
        """They go along even if their run repeats, since it may not on another processor."""
        sources = {each.id: each for found in self.found for each in found.all_sources}
        drawn = {id for found in self.found for id in found.sources[0].resamples}
        rows = VectorSet.objects.filter(id__in=self.reading.reachable_sets & sources.keys())
        link = self.reader.link
        for number, row in enumerate(rows.order_by("created"), 1):
            grant = Grant(row, self.reader.member)
            is_theirs = link is None or (
                link.allow_passages
                and row.corpus is not None
                and row.corpus.owner_id == link.owner_id
            )
            may_quote = is_theirs and exports.may_keep_names(grant)
            resamples = row.resamples.filter(id__in=drawn).order_by("created")
            for n, each in enumerate([row, *resamples]):
                path = f"vectors/{number}-resample-{n}.npz" if n else f"vectors/{number}.npz"
                self.enclosed.vectors[str(each.id)] = path
                yield path, _vector_blocks(each, may_quote)

    def texts(self) -> Iterator[Member]:
        """Only a corpus's owner can put its files in."""
        for number, text in notebook.text_numbers(self.document).values():
            own = text.id and Corpus.objects.filter(id=text.id, owner=self.reader.member).first()
            if not own or not own.upload.is_kept or own.is_sliced:
                continue
            files = self.enclosed.files[text.id] = []
            taken = set[str]()
            for n, source in enumerate(own.upload.sources(), 1):
                # Two files may share a name, which is then in one of their paths only. Windows and
                # macOS also take a.txt and A.txt for one file.
                path = source.name
                while path.casefold() in taken:
                    path = f"{n}/{path}"
                taken.add(path.casefold())
                files.append((path, source.name))
                yield f"text/{number}/{path}", _blocks(source.path)
            if sheet := own.open_sheet():
                path = self.enclosed.sheets[text.id] = f"text/{number}-metadata.json"
                yield path, [json.dumps(sheet.rows, ensure_ascii=False).encode()]

    def benchmarks(self) -> Iterator[Member]:
        if not (self.reader.is_owner or self.reader.is_teacher or self.reader.link):
            return
        used = {each.params["benchmark"] for each in self.found if "benchmark" in each.params}
        rows = Benchmark.objects.filter(id__in=used, owner=self.reader.report.owner_id)
        for number, row in enumerate(rows.order_by("created"), 1):
            path = self.enclosed.benchmarks[str(row.id)] = f"benchmarks/{number}.tsv"
            lines = io.StringIO()
            csv.writer(lines, delimiter="\t").writerows(row.items)
            yield path, [lines.getvalue().encode()]

    def tables(self) -> Iterator[Member]:
        for entry in self.document.entries:
            numbers = entry.finding.numbers if entry.finding else None
            for title, rows in (numbers or {}).items():
                yield notebook.table_path(entry, title), [to_csv(rows)]

    def checksums(self) -> Member:
        rows = [
            {"folder": f"text/{number}", "sha256_of_tokens": text.checksum}
            for number, text in notebook.text_numbers(self.document).values()
        ]
        return "checksums.csv", [to_csv(rows)]


def package(reader: Reader, with_text: bool) -> Iterator[bytes]:
    packing = _Packing(reader)
    texts = packing.texts() if with_text and not reader.link else ()
    # The notebook names the other files, so those are listed first.
    enclosed = [*packing.vectors(), *texts, *packing.benchmarks()]
    scope = notebook.scope(packing.document, packing.enclosed)
    own = [
        ("README.txt", ["\n\n".join([_READ_ME, *scope]).encode() + b"\n"]),
        ("replication.ipynb", [notebook.write(packing.document, packing.enclosed)]),
        ("references.bib", [references.bibtex(packing.document.references).encode()]),
        packing.checksums(),
    ]
    return streamed([*own, *packing.tables(), *enclosed])
