"""Saves answers as columns, edits those by hand, and gives them beside the corpus's own rows."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from uuid import UUID

from django.contrib.auth.models import User

from embeddings import blocks
from embeddings.accounts import access, visibility
from embeddings.accounts.grants import Grant
from embeddings.accounts.limits import SAVED_COLUMNS
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.analyses.shared.view import View
from embeddings.core import limits
from embeddings.core.documents import predicting, rows
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.text import catalog
from embeddings.core.text import corpus as encoded
from embeddings.core.text.metadata import numbers, saved
from embeddings.models import Corpus, Job, Result, SavedColumn, Usage
from embeddings.models.owned import owner_locked
from embeddings.reports.snapshots import Making
from embeddings.services.asking import ask_about
from embeddings.services.reports import findings


def opened(member: User, corpus: Corpus) -> encoded.Corpus:
    """The corpus as the member sees it, with the saved columns that they may use."""
    columns = [each.open() for each in access.saved_columns(member.id, corpus)]
    is_own = corpus.owner_id == member.id
    return visibility.corpus_for_member(corpus.open().with_saved(columns), is_own)


def named(member: User, corpus: Corpus, name: str) -> SavedColumn | None:
    own = access.own(member, SavedColumn).filter(corpus=corpus).defer("computed")
    return next((each for each in own if catalog.key(each.name) == catalog.key(name)), None)


def _private_values(member: User, corpus: Corpus, besides: SavedColumn | None = None) -> set[str]:
    """The values that only the corpus's owner sees, in the columns that can serve as labels."""
    if corpus.owner_id != member.id:
        return set()
    text = corpus.open()
    shown = visibility.corpus_for_member(text, False).metadata
    own = (each for each in access.saved_columns(member.id, corpus) if each != besides)
    hidden = [column.labels for name, column in text.metadata.items() if name not in shown]
    hidden += [each.open().coded[0] for each in own if each.is_private]
    values = {cell for cells in hidden if 1 < len(cells) <= limits.LABELS for cell in cells}
    return values.difference(*(column.labels for column in shown.values()))


def _forget_results(column: SavedColumn) -> None:
    results = Result.objects.filter(corpus=column.corpus_id)
    described = results.values_list("id", "described")
    stale = [id for id, each in described if str(column.id) in each.get("columns", ())]
    results.filter(id__in=stale).delete()


def delete(column: SavedColumn) -> None:
    with owner_locked(column.owner_id):
        _forget_results(column)
        column.delete()


def _taken(earlier: SavedColumn) -> InputError:
    return InputError(
        f"You already have a column “{earlier.name}” here; choose another name, or delete "
        "that one.",
        "name",
    )


def _theme_edits(making: Making | None) -> list[str]:
    """A person's renames, merges and splits, which are kept nowhere but in the column."""
    if making and making.analysis == "documents" and not making.is_applied:
        return str(making.params.get("edits", "")).splitlines()
    return []


def create(
    member: User,
    corpus: Corpus,
    name: str,
    kind: str,
    computed: str = "",
    made: str = "",
    has_private_values: bool = False,
) -> SavedColumn:
    """An answer replaces one of the same name, unless that would lose what was entered by hand."""
    name = saved.checked_name(name, corpus.open().own_column_names)
    with owner_locked(member.id):
        if earlier := named(member, corpus, name):
            if earlier.edits or not computed:
                raise _taken(earlier)
            delete(earlier)
        if access.own(member, SavedColumn).filter(corpus=corpus).count() >= SAVED_COLUMNS:
            raise InputError(f"You can save {SAVED_COLUMNS} columns on a corpus; delete one.")
        Usage(member.id).check_room(size := len(computed) + len(made))
        return SavedColumn.objects.create(
            owner=member,
            corpus=corpus,
            name=name,
            kind=kind,
            computed=computed,
            made=made,
            size=size,
            has_private_values=has_private_values,
        )


def save_answer(
    grant: Grant,
    analysis: AnyAnalysis,
    params: Params,
    name: str,
    apply_to: UUID | None = None,
    may_undo: bool = False,
) -> SavedColumn | Job:
    """The column, or the job that its answer waits for or that failed. With `apply_to`, the column
    is of that other corpus, whose documents get the answer's themes or labels. Only with
    `may_undo` can it replace a column of themes that has edits which this answer lacks."""
    inputs = replace(grant.inputs(analysis, params), reader_id=None)
    answer = ask_about(grant, inputs, analysis, params)
    if answer.result is None:
        assert answer.job
        return answer.job
    if not inputs.may_quote:
        raise InputError("This corpus is not open to you, so you cannot add a column to it.")
    if not (inputs.corpus and (column := answer.result.column())):
        raise InputError("This answer has no value for each document, so it cannot be a column.")
    # A method that stands within a section is about that section, and not about the values.
    shown = analysis.blocks(answer.result, params, View(inputs.subject()))
    making = Making(
        analysis=analysis.name,
        params=params.model_dump(exclude_defaults=True, exclude={"corpus"}),
        source=findings.source_of(grant.vector_set, grant.may_quote),
        method=" ".join(block.text for block in shown if isinstance(block, blocks.Method)),
        columns=findings.recipes(inputs, grant.member),
    )
    corpus, values = inputs.corpus, column.values
    if apply_to:
        corpus = access.open_corpus(grant.member, apply_to)
        predictor = predicting.predictor_of(answer.result)
        subject = Subject(inputs.subject().vectors, corpus=corpus.open())
        values = [each.label for each in predicting.of_corpus(predictor, subject, Run())]
        making.is_applied, making.columns = True, []
        making.method += " That was done on another corpus, and then applied to this one."
    name = " ".join(name.split()) or column.name
    if not may_undo and (earlier := named(grant.member, corpus, name)):
        edits = _theme_edits(earlier.making)
        if _theme_edits(making)[: len(edits)] != edits:
            raise _taken(earlier)
    computed = json.dumps(values, ensure_ascii=False, separators=(",", ":"))
    made = making.model_dump_json()
    is_private = not _private_values(grant.member, inputs.corpus).isdisjoint(values)
    return create(grant.member, corpus, name, column.kind, computed, made, is_private)


def _value(column: SavedColumn, typed: saved.Value) -> saved.Value:
    if typed is None or not (text := " ".join(str(typed).replace("\0", "").split())):
        return None
    if column.kind != "number":
        if len(text) > limits.METADATA_CHARACTERS:
            raise InputError(f"A value can have {limits.METADATA_CHARACTERS:,} characters.")
        return text
    number = numbers.read(text, "," in text and "." not in text)
    if number is None or not math.isfinite(number):
        raise InputError(f"“{column.name}” holds numbers, and “{text[:60]}” is none; correct it.")
    return number


def edit(column: SavedColumn, cells: Mapping[int, saved.Value]) -> None:
    """`cells` has values by their documents' numbers, from 1. Either all are saved, or none."""
    count = column.corpus.documents
    if wrong := [number for number in cells if not 1 <= number <= count]:
        raise InputError(f"There is no document {wrong[0]}; they run from 1 to {count:,}.")
    changes = {str(number - 1): _value(column, typed) for number, typed in cells.items()}
    private = _private_values(column.owner, column.corpus, besides=column)
    fields = ["edits", "revision", "size", "has_private_values"]
    with owner_locked(column.owner_id):
        column.refresh_from_db(fields=fields)
        column.has_private_values |= not private.isdisjoint(changes.values())
        before = len(json.dumps(column.edits))
        column.edits |= changes
        if not column.made:
            column.edits = {key: value for key, value in column.edits.items() if value is not None}
        if (growth := len(json.dumps(column.edits)) - before) > 0:
            Usage(column.owner_id).check_room(growth)
        column.size, column.revision = column.size + growth, column.revision + 1
        column.save(update_fields=fields)
        _forget_results(column)


def with_rows(member: User, corpus: Corpus, extension: str) -> Iterator[bytes]:
    """Only the corpus's owner gets the whole text with the columns."""
    return rows.blocks(opened(member, corpus), extension, with_text=corpus.owner_id == member.id)
