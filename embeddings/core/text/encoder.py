"""Reads files once and writes them as a corpus, in ordered stages: unpack, identify, read,
select, clean, tokenize."""

import re
import tempfile
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path

import numpy as np

from embeddings.core import limits, wording
from embeddings.core.archives.unpacking import Skipped, Source, Unpacker
from embeddings.core.errors import InputError, OverLimit
from embeddings.core.run import Run
from embeddings.core.system import folders
from embeddings.core.text import catalog, language, stop_lists
from embeddings.core.text.batches import BATCH_CHARACTERS, Batch, batches_of
from embeddings.core.text.blocks import Block
from embeddings.core.text.catalog import Facets
from embeddings.core.text.corpus import FORMAT, VERSION, Corpus
from embeddings.core.text.documents import RowFilter, find_sheets, read_file
from embeddings.core.text.metadata import stored
from embeddings.core.text.metadata.sheet import Sheet
from embeddings.core.text.options import TextOptions
from embeddings.core.text.pieces import peek
from embeddings.core.text.pipeline import pass_through
from embeddings.core.text.readers.file import File
from embeddings.core.text.report import FileReport
from embeddings.core.text.selection import Selection
from embeddings.core.text.storer import Storer
from embeddings.core.text.tally import Tally
from embeddings.core.text.tokenizers import Normalizer
from embeddings.core.text.vocabulary import Vocabulary
from embeddings.core.text.writer import Writer

_SAMPLE_CHARACTERS = 20_000
_PREVIEW_CHARACTERS = 160


def encode(
    sources: Sequence[Source],
    options: TextOptions,
    folder: Path,
    run: Run,
    earlier_encodings: Mapping[str, str] | None = None,
    sheet: Sheet | None = None,
) -> Corpus:
    """Write the corpus into `folder`. A file that cannot be read is skipped, with the reason in its
    report, and the remaining files are still read.

    `earlier_encodings` are those that an earlier reading guessed, by file name. They replace new
    guesses, so that the same files give the same tokens under any version of the detector.

    `sheet` is metadata that was given apart from the files. It is not stored in the folder.
    """
    run.begin("Unpacking")
    with tempfile.TemporaryDirectory(dir=run.scratch) as unpacked:
        entries = Unpacker(Path(unpacked), limits.CORPUS_BYTES, run).unpack(sources)
        encodings = earlier_encodings or {}
        corpus, sizes = _write(entries, options, folder, run, encodings, sheet, {})
        if not options.drop_duplicates or not (drop := _duplicates(corpus, sizes, run)):
            return corpus
        # Copies are known only once all is read, so it is read again without them. The first
        # reading's files must no longer be mapped when they are replaced.
        del corpus
        (folder / "pages.npy").unlink(missing_ok=True)
        return _write(entries, options, folder, run, encodings, sheet, drop)[0]


def _duplicates(corpus: Corpus, sizes: dict[Source, int], run: Run) -> dict[Source, np.ndarray]:
    """For each file that has any, which of its documents repeat an earlier one."""
    from embeddings.core.text import reprints

    marks = reprints.to_drop(corpus.ids, corpus.boundaries, corpus.find_originals(run))
    by_file = zip(sizes, np.split(marks, np.cumsum(list(sizes.values()))), strict=False)
    return {source: own for source, own in by_file if own.any()}


def _write(
    entries: Sequence[Source | Skipped],
    options: TextOptions,
    folder: Path,
    run: Run,
    encodings: Mapping[str, str],
    sheet: Sheet | None,
    drop: Mapping[Source, np.ndarray],
) -> tuple[Corpus, dict[Source, int]]:
    """Returns the corpus, and how many documents each file gave."""
    with Writer(folder) as writer:
        files = [entry for entry in entries if isinstance(entry, Source)]
        encoder, selection = _Encoder(options, writer, files, run, encodings, drop), None
        if options.where:
            run.begin("Selecting")
            found = encoder.metadata, list(encoder.sheets)
            selection = Selection(entries, *found, options, sheet, encodings, run)
        run.begin("Reading")
        reports = [
            report
            for entry in entries
            if (report := encoder.add(entry, selection.of(entry) if selection else True))
        ]
        if not writer.tokens:
            raise InputError(_why_nothing(reports, options))
        if options.phrases:
            run.begin("Joining phrases")
        threshold = options.phrase_threshold if options.phrases else None
        boundaries, checksum = writer.finish(list(encoder.vocabulary.ids), threshold)

    languages: Counter[str] = Counter()
    first = 0
    for report in reports:
        joined = report.tokens - int(boundaries[first + report.documents] - boundaries[first])
        if joined:
            report.notes.append(f"Joined {wording.counted(joined, 'pair')} of words into phrases.")
        report.tokens -= joined
        first += report.documents
        languages[report.language] += report.tokens
    folders.write_manifest(
        folder,
        FORMAT,
        VERSION,
        options=options.model_dump(),
        language=languages.most_common(1)[0][0],
        tokens=int(boundaries[-1]),
        documents=len(boundaries) - 1,
        checksum=checksum,
        persian_letters=True,
    )
    folders.write_json(folder / "files.json", [asdict(report) for report in reports])
    folders.write_json(folder / "facets.json", encoder.facets.choices(writer.tokens))
    if selection:
        own = {each.name: selection.from_names.get(each.name, {}) for each in reports}
        stored.write_for_part(folder, selection.types, own)
    return Corpus(folder, sheet), encoder.documents


def _why_nothing(reports: list[FileReport], options: TextOptions) -> str:
    errors = [report.error for report in reports if report.error]
    if len(errors) > 1:
        return f"None of the {len(errors):,} files could be read. The first: {errors[0]}"
    if errors:
        return errors[0]
    if options.where:
        return f"No document has {options.where}; check the values, or leave a condition out."
    return (
        f"No words are left to read ({reports[0]}); add some text, or turn off the text options "
        "that remove words, such as dropping stop words."
    )


class _Encoder:
    def __init__(
        self,
        options: TextOptions,
        writer: Writer,
        files: list[Source],
        run: Run,
        earlier_encodings: Mapping[str, str],
        drop: Mapping[Source, np.ndarray],
    ) -> None:
        self.options, self.writer, self.run, self.drop = options, writer, run, drop
        self.earlier_encodings = earlier_encodings
        self.vocabulary, self.facets = Vocabulary(), Facets()
        self.sheets, self.metadata = find_sheets(files, options, earlier_encodings)
        self.sizes = {file: file.path.stat().st_size for file in files}
        self.total_bytes, self.done_bytes = max(1, sum(self.sizes.values())), 0
        self.documents: dict[Source, int] = {}

    def add(self, entry: Source | Skipped, wanted: RowFilter | bool) -> FileReport | None:
        """Read one file and return its report, or None if it is not part of the sub-corpus."""
        if entry.name in self.sheets:
            return self.sheets[entry.name]
        report = FileReport(entry.name, metadata=self.metadata.get(entry.name, {}))
        if isinstance(entry, Skipped):
            report.notes, report.error = (
                ([entry.reason], "") if entry.litter else ([], entry.reason)
            )
        else:
            if wanted is not False:
                self._add_file(entry, report, None if wanted is True else wanted)
            self.done_bytes += self.sizes[entry]
            self.run.report(self.done_bytes / self.total_bytes, self.writer.tokens)
        return None if wanted is False else report

    def _add_file(self, source: Source, report: FileReport, condition: RowFilter | None) -> None:
        start, facets = self.writer.mark(), Facets()
        try:
            earlier = self.earlier_encodings.get(source.name, "")
            with File(source, self.options, report, earlier) as file:
                dropped = self._write(file, condition, facets)
            if self.writer.tokens == start.tokens and not (dropped or condition):
                raise InputError(
                    f"{source.name} holds no words that the “{self.options.tokenizer}” tokenizer "
                    "can find; choose another tokenizer or a file with running text."
                )
        except OverLimit:
            raise
        except InputError as error:
            report.error = str(error)
            # We discard all of a damaged file, because a part of it could be mistaken for the
            # whole.
            self.writer.take_back(start)
            return
        report.tokens = self.writer.tokens - start.tokens
        report.documents = self.documents[source] = len(self.writer.boundaries) - start.boundaries
        if report.tokens:
            places = [("folder", folder) for folder in catalog.folders_of(source.name)]
            for field, value in [*places, ("file", source.name), *report.metadata.items()]:
                self.facets.add(field, value, report.tokens)
            self.facets.update(facets)

    def _normalizer(self, report: FileReport, sample: str) -> Normalizer:
        options = self.options
        report.preview = _preview(sample)
        report.language = (
            language.detect(sample) if options.language == "auto" else options.language
        )
        normalizer = Normalizer.for_options(options, report.language)
        if options.drop_stop_words and not stop_lists.stop_words(report.language):
            report.warnings.append("No stop words are known for its language; set the language.")
        dropped = stop_lists.dropped_words(normalizer, options.drop_stop_words, options.stop_words)
        self.vocabulary.start_file(normalizer, dropped)
        return normalizer

    def _write(self, file: File, condition: RowFilter | None, facets: Facets) -> bool:
        """Returns whether any words were dropped on purpose."""
        vocabulary, report = self.vocabulary, file.report
        first, pieces = peek(
            read_file(file, condition), _SAMPLE_CHARACTERS, lambda piece: len(piece[0]) + 1
        )
        sample = " ".join(text for text, _, _ in first)
        tally = Tally(file, self._normalizer(report, sample), vocabulary)
        drop = self.drop.get(file.source)
        storer = Storer(self.writer, facets, None if drop is None else iter(drop))

        def prepared() -> Iterator[tuple[tuple[Batch, Block], Block]]:
            for batch in batches_of(pieces, self.options):
                done = self.done_bytes + file.fraction * self.sizes[file.source]
                self.run.report(done / self.total_bytes, self.writer.tokens)
                texts, simplified = tally.prepare(batch.texts)
                yield (batch, texts), simplified

        pass_through(
            prepared(),
            vocabulary.split,
            lambda read, strings: storer.store(*read, vocabulary.look_up(strings)),
            # A file of one batch has nothing to overlap.
            self.run.threads if self.sizes[file.source] > BATCH_CHARACTERS else 1,
        )
        # If a clean-up dropped a page break with its line, the later pages would be wrong.
        if len(storer.page_starts) == file.last_page:
            self.writer.add_pages(storer.page_starts)
        tally.write_notes(sample)
        report.left_out(storer.duplicates, "duplicate document")
        return bool(storer.duplicates or vocabulary.stopped)


def _preview(sample: str) -> str:
    """The start of the text. If its first non-ASCII character comes later, the preview starts near
    that, because that is where a wrong encoding shows."""
    text = " ".join(sample.encode(errors="replace").decode().split())
    telling = found.start() if (found := re.search(r"[^\0-\x7f]", text)) else 0
    start = text.find(" ", telling - 60, telling) + 1 if telling > _PREVIEW_CHARACTERS - 20 else 0
    shown = "".join(filter(str.isprintable, text[start : start + _PREVIEW_CHARACTERS]))
    return "…" * (start > 0) + shown + "…" * (start + _PREVIEW_CHARACTERS < len(text))
