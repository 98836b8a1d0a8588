"""Keeps a person's work on themes and labels.

Renames, merges and splits are a parameter of the question, and choices for single documents are in
a saved column that it names. After each change the answer is saved as a column too. That holds the
question, so the page can open where its user left off.
"""

from collections.abc import Iterable, Mapping
from itertools import chain, count
from typing import Any

from django.contrib.auth.models import User

from embeddings.accounts import access
from embeddings.accounts.grants import Grant
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.core.documents import themes
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.text import catalog
from embeddings.models import Corpus, SavedColumn
from embeddings.models.owned import owner_locked
from embeddings.services import columns


def _work_in(analysis: AnyAnalysis, values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: values[name] for name in analysis.resumed_by if values.get(name)}


def _saved(grant: Grant, analysis: AnyAnalysis, corpus: Corpus) -> list[tuple[SavedColumn, Any]]:
    """The member's columns from this analysis and these vectors, the newest first. Each comes with
    the work in its question."""
    own = access.own(grant.member, SavedColumn).filter(corpus=corpus).defer("computed")
    return [
        (column, _work_in(analysis, making.params))
        for column in own.order_by("-created")
        if (making := column.making) and not making.is_applied
        if (making.analysis, making.source.id) == (analysis.name, str(grant.vector_set.id))
    ]


def last_work(grant: Grant, analysis: AnyAnalysis, asked: Mapping[str, Any]) -> dict[str, Any]:
    """The parameters to add to a question that has none of its own work, if there are any."""
    if grant.link or not analysis.resumed_by or _work_in(analysis, asked):
        return {}
    if not (corpus := grant.corpus_named(asked.get("corpus", ""))):
        return {}
    work: dict[str, Any] = next((work for _, work in _saved(grant, analysis, corpus)), {})
    is_lost = "by_hand" in work and not columns.named(grant.member, corpus, work["by_hand"])
    return {} if is_lost else work


def free_name(member: User, corpus: Corpus, name: str) -> str:
    saved = (each.name for each in access.saved_columns(member.id, corpus))
    taken = set(map(catalog.key, [*corpus.open().own_column_names, *saved]))
    numbered = chain([name], (f"{name} {number}" for number in count(2)))
    return next(each for each in numbered if catalog.key(each) not in taken)


def column_for(
    grant: Grant, analysis: AnyAnalysis, corpus: Corpus, params: Params, name: str
) -> str:
    """The column in which a change to this question is kept: the one that holds its answer now, or
    else a new one. So starting afresh does not overwrite earlier work."""
    work = _work_in(analysis, params.model_dump())
    same = (c.name for c, own in _saved(grant, analysis, corpus) if own == work and not c.edits)
    return next(same, "") or free_name(grant.member, corpus, name)


def put(
    member: User, corpus: Corpus, name: str, documents: Iterable[int], value: str
) -> SavedColumn:
    """Give these documents a value in the member's column of that name, which may be new."""
    value = themes.checked_name(value, "value")
    if not (cells := dict.fromkeys(documents, value)):
        raise InputError("Choose a document, by its number or on the map.")
    with owner_locked(member.id):
        if not (column := columns.named(member, corpus, name)):
            # It takes the place of the owner's column of this name, so it starts with its values.
            for each in access.saved_columns(member.id, corpus):
                if catalog.key(each.name) == catalog.key(name):
                    earlier = enumerate(each.open().values, 1)
                    cells = {n: str(own) for n, own in earlier if own is not None} | cells
            column = columns.create(member, corpus, name, "category")
        columns.edit(column, cells)
    return column
