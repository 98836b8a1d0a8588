"""What a reader is looking at: the corpus, the filter, the groups, the word and the axis. This goes
with them from page to page, and is printed under each answer and on each saved figure."""

from collections.abc import Mapping
from typing import Any

from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.core.params import Params
from embeddings.core.questions.subject import Subject

Scope = dict[str, str]

_CARRIED = ("corpus", "where", "by", "period", "word", "axis")
# Some analyses have their own name for a part of the scope.
_OWN_NAMES = {"axis": "pairs"}
_PRINTED = ("where", "by", "period", "split", "axis", "pairs")
_LONGEST_PRINTED = 80


def _name_in(analysis: AnyAnalysis, name: str) -> str:
    own = _OWN_NAMES.get(name, name)
    return own if own in analysis.params.model_fields else name


def of(analysis: AnyAnalysis, values: Mapping[str, Any], address: Mapping[str, Any]) -> Scope:
    """`values` are those of the question that are not defaults. What the analysis has no use for
    is taken from the `address`, so that it lasts until a page that has."""
    scope = {}
    for name in _CARRIED:
        own = _name_in(analysis, name)
        source = values if own in analysis.params.model_fields else address
        scope[name] = str(source.get(own, ""))
    scope["by"] = scope["by"] or str(values.get("split", ""))
    scope["axis"] = "; ".join(filter(None, map(str.strip, scope["axis"].splitlines())))
    return {name: value for name, value in scope.items() if value}


def unused_by(analysis: AnyAnalysis, scope: Scope) -> Scope:
    fields = analysis.params.model_fields
    return {name: value for name, value in scope.items() if _name_in(analysis, name) not in fields}


def as_query(scope: Scope, analysis: AnyAnalysis, kinds: Mapping[str, str]) -> Scope:
    """The scope in the terms of one analysis. `kinds` are those of the corpus's columns."""
    specs = {spec.name: spec for spec in analysis.params.specs()}
    query = {_name_in(analysis, name): value for name, value in scope.items()}
    # A value that belongs to one mode of an analysis would switch it to that mode.
    query = {n: value for n, value in query.items() if not (n in specs and specs[n].only_when)}
    if "by" not in specs or not (by := query.get("by")):
        return query
    names = [by] if by in kinds else [name.strip() for name in by.split(",")]
    if not specs["by"].several:
        names = names[:1]
    query["by"] = ",".join(names)
    if all(kinds.get(name) not in ("date", "number") for name in names):
        # Over time, groups are separate lines. Anywhere else, they have no periods.
        if "split" in specs:
            query["split"] = query.pop("by")
        else:
            query.pop("period", None)
    return query


def facts(params: Params, corpus_name: str = "") -> list[str]:
    """The scope of a question in words."""
    chosen = params.model_dump(exclude_defaults=True)
    printed = [f"text: {corpus_name}"] if corpus_name else []
    for spec in params.specs():
        if spec.name in _PRINTED and spec.name in chosen:
            value = "; ".join(str(chosen[spec.name]).splitlines())
            cut = "…" if len(value) > _LONGEST_PRINTED else ""
            printed.append(f"{spec.label.lower()}: {value[:_LONGEST_PRINTED]}{cut}")
    return printed


def column_kinds(subject: Subject) -> dict[str, str]:
    if not (corpus := subject.corpus) or not corpus.has_quick_metadata:
        return {}
    return {name: column.kind for name, column in corpus.metadata_to_count_by.items()}
