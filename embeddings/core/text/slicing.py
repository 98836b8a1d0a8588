"""Makes sub-corpora from a stored corpus, without its files. Each takes time for its own size."""

from collections import Counter
from dataclasses import asdict, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from embeddings.core.errors import InputError
from embeddings.core.system import folders
from embeddings.core.text import catalog, passages
from embeddings.core.text.catalog import Facets
from embeddings.core.text.corpus import FORMAT, VERSION, Corpus
from embeddings.core.text.metadata import stored
from embeddings.core.text.metadata.saved import ColumnValues
from embeddings.core.text.report import FileReport
from embeddings.core.text.writer import write_vocabulary

_BLOCK_TOKENS = 2**22
_PREVIEW_TOKENS = 25


def _runs(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first and the end of each run of consecutive numbers."""
    breaks = np.flatnonzero(np.diff(numbers) != 1)
    return numbers[np.append(0, breaks + 1)], numbers[np.append(breaks, -1)] + 1


def _ranges(starts: np.ndarray, stops: np.ndarray) -> np.ndarray:
    """The numbers of all these ranges, one after another."""
    sizes = stops - starts
    return np.repeat(starts - (np.cumsum(sizes) - sizes), sizes) + np.arange(sizes.sum())


def _copy(source: np.ndarray, starts: np.ndarray, stops: np.ndarray, path: Path) -> None:
    view = np.asarray(source).data
    with path.open("wb") as file:
        file.writelines(view[a:b] for a, b in zip(starts.tolist(), stops.tolist(), strict=True))


class Slicer:
    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        # A sheet and saved columns are laid over a part as they are over the whole.
        self._as_stored = Corpus(corpus.folder, None, corpus.options.column_types)
        self._text = folders.map_raw(corpus.folder / "text.txt", "u1")

    @cached_property
    def _cells(self) -> dict[int, bytes]:
        """Each line of the stored cells, less the document's number that it begins with."""
        with (self.corpus.folder / "metadata.jsonl").open("rb") as lines:
            parted = (line.partition(b",") for line in lines)
            return {int(number[1:]): rest for number, _, rest in parted}

    def part(self, documents: np.ndarray, where: str, folder: Path) -> Corpus:
        """`documents` are in order, and `where` is the condition that selected them."""
        if not len(documents):
            raise InputError(
                f"No document has {where}; check the values, or leave a condition out."
            )
        whole = self.corpus
        boundaries = np.append(0, np.cumsum(whole.sizes[documents]))
        starts, stops = (whole.boundaries[each] for each in _runs(documents))
        self._write_text(starts, stops, folder)
        checksum = self._write_ids(starts, stops, boundaries, folder)
        files = self._write_metadata(documents, folder)
        languages = Counter[str]()
        for file in files:
            languages[file.language] += file.tokens
        manifest = folders.read_manifest(whole.folder, FORMAT, VERSION) | {
            "options": whole.options.model_dump() | {"where": where},
            "language": languages.most_common(1)[0][0],
            "tokens": int(boundaries[-1]),
            "documents": len(documents),
            "checksum": checksum,
        }
        folders.write_json(folder / folders.MANIFEST, manifest)
        saved = [
            ColumnValues(each.name, [each.values[n] for n in documents.tolist()], each.kind)
            for each in whole.saved
        ]
        return Corpus(folder, whole.sheet).with_saved(saved)

    def _write_text(self, starts: np.ndarray, stops: np.ndarray, folder: Path) -> None:
        """`starts` and `stops` are token positions. Every document begins at an anchor."""
        anchors, pages = self.corpus.anchors, self.corpus.pages
        first, end = (np.searchsorted(anchors[:, 0], each) for each in (starts, stops))
        _copy(self._text, anchors[first, 1], anchors[end, 1], folder / "text.txt")
        pieces = _ranges(first, end)
        sizes = anchors[pieces + 1] - anchors[pieces]
        np.save(folder / "anchors.npy", np.vstack([[0, 0], np.cumsum(sizes, axis=0)]))
        if len(pages):
            # Each run begins on the page that was open there, and may turn to further ones.
            first, end = np.searchsorted(pages[:, 0], [starts + 1, stops])
            numbers = np.append(0, pages[:, 1])[rows := _ranges(first, end + 1)]
            run = np.repeat(np.arange(len(starts)), end + 1 - first)
            within = (np.append(0, pages[:, 0])[rows] - starts[run]).clip(0)
            before = np.cumsum(stops - starts) - (stops - starts)
            np.save(folder / "pages.npy", np.column_stack([before[run] + within, numbers]))

    def _write_ids(
        self, starts: np.ndarray, stops: np.ndarray, boundaries: np.ndarray, folder: Path
    ) -> str:
        """Returns the checksum. The words are first numbered as they appear, as reading does."""
        _copy(self.corpus.ids, starts, stops, path := folder / "ids.i32")
        new_ids, appeared = np.full(len(self.corpus.counts), -1, "<i4"), list[int]()
        with path.open("r+b") as file:
            while block := file.read(4 * _BLOCK_TOKENS):
                ids = np.frombuffer(block, "<i4")
                fresh = list(dict.fromkeys(ids[new_ids[ids] < 0].tolist()))
                new_ids[fresh] = np.arange(len(appeared), len(appeared) + len(fresh))
                appeared += fresh
                file.seek(-len(block), 1)
                file.write(new_ids[ids].data)
        return write_vocabulary(folder, [self.corpus.words[id] for id in appeared], boundaries)

    def _report(self, file: int, first_document: int, documents: int, tokens: int) -> FileReport:
        report = self.corpus.files[file]
        if documents == report.documents:
            return report
        # The whole file's preview may quote a document that this part leaves out.
        preview = passages.opening_of(self.corpus, first_document, _PREVIEW_TOKENS)
        return replace(report, documents=documents, tokens=tokens, preview=preview)

    def _write_metadata(self, documents: np.ndarray, folder: Path) -> list[FileReport]:
        whole, cells, facets = self.corpus, self._cells, Facets()
        numbered = ((n, cells.get(own)) for n, own in enumerate(documents.tolist()))
        lines = (b"[%d,%b" % (n, rest) for n, rest in numbered if rest)
        (folder / "metadata.jsonl").write_bytes(b"".join(lines))
        sizes, metadata = whole.sizes[documents], self._as_stored.metadata
        numbers, firsts, of_document, counts = np.unique(
            np.searchsorted(whole.file_ends, documents, "right"), True, True, True
        )
        tokens = np.bincount(of_document, sizes).astype(int)
        by_file = np.column_stack([numbers, documents[firsts], counts, tokens])
        files = [self._report(*each) for each in by_file.tolist()]
        for file in files:
            for place in catalog.folders_of(file.name):
                facets.add("folder", place, file.tokens)
            facets.add("file", file.name, file.tokens)
        for name in (name for name in metadata if name not in metadata.from_names):
            codes, places = np.unique(metadata[name].codes[documents], return_inverse=True)
            for code, own in zip(codes.tolist(), np.bincount(places, sizes).tolist(), strict=True):
                if name in facets.too_varied:
                    break
                facets.add(name, metadata[name].labels[code] if code >= 0 else "", int(own))
        folders.write_json(folder / "files.json", list(map(asdict, files)))
        folders.write_json(folder / "facets.json", facets.choices(int(sizes.sum())))
        types, from_names = self._settled
        stored.write_for_part(folder, types, {f.name: from_names.get(f.name, {}) for f in files})
        return files

    @cached_property
    def _settled(self) -> tuple[dict[str, str], dict[str, catalog.Row]]:
        whole = self._as_stored
        types = {name: column.settled_type for name, column in whole.metadata.items()}
        kept = stored.from_the_whole(whole.folder, whole.files, bool(whole.options.where))
        return types, kept["from_names"]
