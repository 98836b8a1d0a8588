"""Gives a caller a vector set, or the vectors of a corpus's documents, as a file."""

from collections.abc import Iterator
from dataclasses import replace

from django.core.exceptions import PermissionDenied
from django.http import Http404

from embeddings.accounts import disguises
from embeddings.accounts.grants import Grant
from embeddings.accounts.inputs import record_for
from embeddings.accounts.visibility import lacks_private_names, without_private_names
from embeddings.analyses import documents
from embeddings.analyses.shared.analysis import QUICK_SECONDS
from embeddings.core.documents import parquet, texts
from embeddings.core.formats import DOWNLOADS, EXPORTS, Export
from embeddings.core.formats.respelling import Spelling
from embeddings.core.vectors import Vectors
from embeddings.models import Job, VectorSet


def may_keep_names(grant: Grant) -> bool:
    """The stored vectors keep another member's replacements and stop words after that member has
    deleted the corpus, because typed words are still looked up through them."""
    is_orphan = grant.corpus is None and lacks_private_names(grant.vector_set.record)
    return grant.may_quote and not (is_orphan or grant.is_disguised)


def to_give_away(vector_set: VectorSet, keeps_names: bool, reader_id: int | None = None) -> Vectors:
    record = record_for(vector_set, reader_id)
    opened = vector_set.open() if keeps_names else disguises.vectors_of(vector_set)
    vectors = replace(opened, training=record)
    if not keeps_names:
        # The file holds the text options in three places, and some of them are private.
        vectors.training, vectors.stop_words = without_private_names(record), frozenset()
        vectors.normalizer = vectors.normalizer and replace(vectors.normalizer, replacements="")
    return vectors


def download(grant: Grant, extension: str) -> tuple[Iterator[bytes], list[str]]:
    """The file's blocks, and notes on what it changes or lacks. Any refusal is raised at once,
    before the first block is made."""
    grant.check_download()
    if extension not in DOWNLOADS:
        raise Http404
    export = DOWNLOADS[extension]
    vectors = to_give_away(grant.vector_set, may_keep_names(grant), grant.reader_id)
    vectors.require(export.needs)
    return export.blocks(vectors), export.notes(vectors)


def changes(grant: Grant) -> list[tuple[list[str], list[str]]]:
    """Each group of extensions whose formats change the same words, with the notes that say so."""
    vectors = grant.vectors
    groups: dict[Spelling, list[Export]] = {}
    for export in EXPORTS.values():
        if export.spelling and set(export.needs) <= set(vectors.parts):
            groups.setdefault(export.spelling, []).append(export)
    by_notes: dict[tuple[str, ...], list[str]] = {}
    for group in groups.values():
        if notes := tuple(group[0].changes(vectors)):
            by_notes.setdefault(notes, []).extend(export.extension for export in group)
    if vectors.distilled and (notes := tuple(DOWNLOADS["model"].notes(vectors))):
        by_notes[notes] = [DOWNLOADS["model"].extension]
    return [(extensions, list(notes)) for notes, extensions in by_notes.items()]


def document_blocks(grant: Grant, params: parquet.DocumentVectorsParams) -> Iterator[bytes]:
    """The file has the corpus's metadata, so the caller must be allowed both to download vectors
    and to read passages. Only the corpus's owner gets the whole text with it."""
    grant.check_download()
    inputs = grant.inputs(documents.ANALYSIS, params)
    subject = inputs.subject()
    subject.vectors.require(["dense"])
    corpus = texts.corpus_of(subject)
    if not corpus.has_text:
        raise PermissionDenied("This file describes the text, which its owner has not shared.")
    if (seconds := texts.seconds(subject, "")) > QUICK_SECONDS:
        grant.check_new_job(Job.Lane.SHORT)
    grant.check_quick_work(seconds)
    return parquet.blocks(parquet.batches(subject.vectors, corpus, params.unit, inputs.owns_text))
