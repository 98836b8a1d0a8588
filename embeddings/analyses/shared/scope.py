"""What a reader is looking at: the corpus, the filter, the groups, the word and the axis. This goes
with them from page to page, and is printed under each answer and on each saved figure."""

from collections.abc import Mapping
from typing import Any

from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.core.concepts.definition import Concept, ConceptParams, short_name
from embeddings.core.params import Params
from embeddings.core.questions.subject import Subject

Scope = dict[str, str]

_CARRIED = ("corpus", "where", "by", "period", "word", "axis")
_PRINTED = ("where", "by", "period", "split", "axis")
_LONGEST_PRINTED = 80


def of(analysis: AnyAnalysis, params: Params, address: Mapping[str, Any]) -> Scope:
    """What the analysis has no use for is taken from the `address`, so that it lasts until a page
    that has."""
    values, fields = _chosen(params), analysis.params.model_fields
    scope = {name: str((values if name in fields else address).get(name, "")) for name in _CARRIED}
    scope["by"] = scope["by"] or str(values.get("split", ""))
    scope["axis"] = "; ".join(filter(None, map(str.strip, scope["axis"].splitlines())))
    return {name: value for name, value in scope.items() if value}


def _chosen(params: Params) -> dict[str, Any]:
    """The values that are not defaults. A concept that is typed in several fields is one axis."""
    values = params.model_dump(exclude_defaults=True)
    if isinstance(params, ConceptParams) and (concept := params.typed_concept).has_seeds:
        values["axis"] = concept.pairs if list(concept.parts) == ["pairs"] else concept.text
    return values


def unused_by(analysis: AnyAnalysis, scope: Scope) -> Scope:
    fields = analysis.params.model_fields
    return {name: value for name, value in scope.items() if name not in fields}


def as_fields(concept: Concept, declared: type[ConceptParams] = ConceptParams) -> Scope:
    return {name: value for name, value in declared.values_of(concept).items() if value}


def as_query(scope: Scope, analysis: AnyAnalysis, kinds: Mapping[str, str]) -> Scope:
    """The scope in the terms of one analysis. `kinds` are those of the corpus's columns."""
    specs = {spec.name: spec for spec in analysis.params.specs()}
    # A value that belongs to one mode of an analysis would switch it to that mode.
    query = {n: value for n, value in scope.items() if not (n in specs and specs[n].only_when)}
    if issubclass(analysis.params, ConceptParams):
        query |= as_fields(Concept.parse(query.pop("axis", "")), analysis.params)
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
    chosen = _chosen(params)
    printed = [f"text: {corpus_name}"] if corpus_name else []
    for spec in params.specs():
        if spec.name in _PRINTED and spec.name in chosen:
            value = short_name(str(chosen[spec.name]))
            cut = "…" if len(value) > _LONGEST_PRINTED else ""
            label = "axis" if spec.name == "axis" else spec.label.lower()
            printed.append(f"{label}: {value[:_LONGEST_PRINTED]}{cut}")
    return printed


def column_kinds(subject: Subject) -> dict[str, str]:
    if not (corpus := subject.corpus) or not corpus.has_quick_metadata:
        return {}
    return {name: column.kind for name, column in corpus.metadata_to_count_by.items()}
