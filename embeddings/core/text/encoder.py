"""Reads files once and writes them as a corpus."""

import hashlib
from array import array
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import IO

import numpy as np

from embeddings.core import folders, limits, wording
from embeddings.core.errors import InputError
from embeddings.core.run import Run
from embeddings.core.text import plain
from embeddings.core.text.corpus import FORMAT, VERSION, Corpus, FileReport
from embeddings.core.text.decoding import Source, find_encoding
from embeddings.core.text.options import TextOptions
from embeddings.core.text.tokenizers import Normalizer
from embeddings.core.text.vocabulary import Vocabulary

_REPORT_EVERY_BYTES = 2**20
_BLOCK_TOKENS = 2**22


class _TooMuchText(InputError):
    """Ends the whole reading, where other errors end one file."""


def encode(sources: Sequence[Source], options: TextOptions, folder: Path, run: Run) -> Corpus:
    """Write the corpus into `folder`. An unreadable file is reported and the others go on."""
    run.begin("Reading")
    with (folder / "ids.i32").open("wb") as ids, (folder / "text.txt").open("wb") as text:
        writer = _Writer(options, ids, text, run, sum(map(_size, sources)))
        reports = [writer.add(source) for source in sources]
    if not writer.tokens:
        others = f" None of the {len(reports)} files could be read." if len(reports) > 1 else ""
        raise InputError(reports[0].error + others)

    checksum = hashlib.sha256(writer.boundaries)
    words, counts = _sort_by_frequency(folder / "ids.i32", writer.vocabulary.words, checksum)
    folders.write_json(folder / "words.json", words)
    np.save(folder / "counts.npy", counts)
    np.save(folder / "boundaries.npy", np.asarray(writer.boundaries))
    np.save(folder / "anchors.npy", np.asarray(writer.anchors).reshape(-1, 2))
    folders.write_manifest(
        folder,
        FORMAT,
        VERSION,
        options=options.model_dump(),
        tokens=writer.tokens,
        documents=len(writer.boundaries) - 1,
        checksum=checksum.hexdigest(),
        files=[asdict(report) for report in reports],
    )
    return Corpus(folder)


def _size(source: Source) -> int:
    return source.path.stat().st_size if source.path.exists() else 0


class _Writer:
    def __init__(
        self, options: TextOptions, ids: IO[bytes], text: IO[bytes], run: Run, total_bytes: int
    ) -> None:
        self.options, self.ids, self.text, self.run = options, ids, text, run
        self.total_bytes, self.done_bytes = max(total_bytes, 1), 0
        self.vocabulary = Vocabulary(Normalizer.for_options(options))
        self.tokens = self.text_bytes = 0
        self.boundaries = array("q", [0])
        self.anchors = array("q", [0, 0])

    def add(self, source: Source) -> FileReport:
        report = FileReport(source.name)
        tokens, text_bytes = self.tokens, self.text_bytes
        boundaries, anchors = len(self.boundaries), len(self.anchors)
        try:
            self._read(source, report)
            if self.tokens == tokens:
                raise InputError(
                    f"{source.name} holds no words that the “{self.options.tokenizer}” tokenizer "
                    "can find; choose another tokenizer or a file with running text."
                )
        except _TooMuchText:
            raise
        except InputError as error:
            report.error = str(error)
            # Half of a damaged file would pass for the whole of it, so none of it stays.
            self.tokens, self.text_bytes = tokens, text_bytes
            del self.boundaries[boundaries:], self.anchors[anchors:]
            self.ids.truncate(self.ids.seek(4 * tokens))
            self.text.truncate(self.text.seek(text_bytes))
        report.tokens = self.tokens - tokens
        report.documents = len(self.boundaries) - boundaries
        self.done_bytes += _size(source)
        self.run.report(self.done_bytes / self.total_bytes, self.tokens)
        return report

    def _read(self, source: Source, report: FileReport) -> None:
        report.encoding = find_encoding(source, self.options.encoding)
        report.unit = self.options.documents
        undecodable = self.vocabulary.overlong = 0
        next_report = self.text_bytes + _REPORT_EVERY_BYTES
        try:
            if report.unit == "auto":
                with source.open_text(report.encoding) as (text, _):
                    report.unit = plain.guess_documents(text)
            with source.open_text(report.encoding) as (text, raw):
                for piece, ends_document in plain.read_pieces(text, report.unit):
                    undecodable += piece.count("\ufffd")
                    self._write(piece, ends_document)
                    if self.text_bytes >= next_report:
                        next_report += _REPORT_EVERY_BYTES
                        self._check_size()
                        done = self.done_bytes + raw.tell()
                        self.run.report(done / self.total_bytes, self.tokens)
        except UnicodeError:
            raise InputError(
                f"{source.name} is not in the encoding {report.encoding}; set the encoding to auto."
            ) from None
        if undecodable:
            report.notes.append(
                f"{wording.counted(undecodable, 'character')} came out unreadable in "
                f"{report.encoding}; if they are many, name another encoding."
            )
        if self.vocabulary.overlong:
            report.notes.append(
                f"Left out {wording.counted(self.vocabulary.overlong, 'token')} of more than "
                f"{limits.TOKEN_CHARACTERS} characters."
            )

    def _write(self, piece: str, ends_document: bool) -> None:
        utf8 = piece.encode()
        self.text_bytes += self.text.write(utf8)
        if packed := self.vocabulary.encode(utf8):
            self.tokens += self.ids.write(packed) // 4
            self.anchors.extend((self.tokens, self.text_bytes))
        else:
            self.anchors[-1] = self.text_bytes
        if ends_document and self.tokens > self.boundaries[-1]:
            self.boundaries.append(self.tokens)

    def _check_size(self) -> None:
        if self.text_bytes > limits.CORPUS_BYTES:
            raise _TooMuchText(
                f"The files hold more than {wording.size(limits.CORPUS_BYTES)} of text; "
                "split them into several corpora."
            )


def _sort_by_frequency(
    path: Path, words: list[str], checksum: "hashlib._Hash"
) -> tuple[list[str], np.ndarray]:
    """Renumber the ids in place, a block at a time, and add the result to `checksum`."""
    counts = np.zeros(len(words), np.int64)
    with path.open("r+b") as file:
        while block := file.read(4 * _BLOCK_TOKENS):
            counts += np.bincount(np.frombuffer(block, "<i4"), minlength=len(words))
        order = np.argsort(-counts, kind="stable")
        rank = np.empty(len(words), "<i4")
        rank[order] = np.arange(len(words))
        file.seek(0)
        while block := file.read(4 * _BLOCK_TOKENS):
            renumbered = rank[np.frombuffer(block, "<i4")].tobytes()
            file.seek(-len(block), 1)
            file.write(renumbered)
            checksum.update(renumbered)
    order = order[: np.count_nonzero(counts)]
    words = [words[i] for i in order]
    checksum.update("\n".join(words).encode())
    return words, counts[order]
