"""Template tags for the fields of a tab's form whose choices depend on the caller and the vector
set."""

import json
from collections.abc import Iterable
from typing import Any

from django import template
from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.forms import BoundField, CharField, Form, Textarea

from embeddings.accounts import access
from embeddings.accounts.grants import Grant
from embeddings.accounts.visibility import corpus_for_member, file_numbers
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.core import limits
from embeddings.core.concepts.definition import PRESETS, Concept
from embeddings.core.documents import texts
from embeddings.core.params import Spec
from embeddings.core.senses.reading import AUTO, OWN
from embeddings.core.text.corpus import Corpus as OpenCorpus
from embeddings.core.text.metadata import cuts
from embeddings.models import Corpus, WordList
from embeddings.services import senses
from embeddings.views.common.forms import ParamsForm

register = template.Library()
Context = dict[str, Any]
# The kinds of column that each widget offers.
_KINDS = {
    "category": ["category"],
    "unit": ["category"],
    "ordered": ["date", "number"],
    "numbers": ["number"],
}


@register.filter
def fields_with_specs(form: ParamsForm, is_advanced: bool) -> list[tuple[BoundField, Spec]]:
    return [(form[spec.name], spec) for spec in form.specs if spec.advanced == is_advanced]


@register.filter
def has_chosen(fields: list[tuple[BoundField, Spec]]) -> bool:
    """Whether any of the fields has an error, or a value other than its default."""
    return any(field.errors or str(field.value()) != str(spec.default) for field, spec in fields)


@register.inclusion_tag("parts/word_field.html", takes_context=True)
def word_field(context: template.Context, field: BoundField, placeholder: str = "") -> Context:
    """A field that suggests words as they are typed."""
    field.field.widget.attrs |= {
        "class": "word",
        "dir": "auto",
        "placeholder": placeholder,
        "list": f"{field.name}-suggestions",
    }
    return {"field": field, "url": context["grant"].url("suggestions", {"field": field.name})}


@register.inclusion_tag("parts/list_field.html", takes_context=True)
def list_field(
    context: template.Context, field: BoundField, rows: int = 3, copy: str = ""
) -> Context:
    """A field for a word list, with the member's saved lists to fill it from. To show the field a
    second time on a page, give `copy` a prefix for its HTML ids. That copy starts empty."""
    if copy:
        blank = Form(auto_id=f"{copy}-%s")
        blank.fields[field.name] = CharField(label=field.label, widget=Textarea, required=False)
        field = blank[field.name]
    field.field.widget.attrs |= {
        "class": "word",
        "dir": "auto",
        "rows": rows,
        "maxlength": field.field.widget.attrs.get("maxlength", limits.WORD_LIST_CHARACTERS),
    }
    user = context["user"]
    return {
        "field": field,
        "name": field.name,
        "id": field.auto_id,
        "lists": access.open_to(user, WordList).select_related("owner")
        if user.is_authenticated
        else (),
        "user": user,
        "may_save": user.is_authenticated,
        "csrf_token": context.get("csrf_token"),
    }


def _concepts(user: User | AnonymousUser) -> list[tuple[str, Concept]]:
    """Each concept that a form offers, with its title."""
    offered = [
        (each.name if each.owner_id == user.id else f"{each.name} ({each.owner})", each.concept)
        for each in (access.concepts(user) if isinstance(user, User) else ())
        if each.concept
    ]
    return [*offered, *((f"{each.name} ({each.citation})", each) for each in PRESETS.values())]


def concept_tools(user: User | AnonymousUser, tab: AnyAnalysis) -> Context:
    filled = [(title, json.dumps(tab.params.values_of(each))) for title, each in _concepts(user)]
    return {"concepts": filled, "tab": tab, "may_save": user.is_authenticated, "asks": ""}


@register.inclusion_tag("parts/concept_field.html#whole", takes_context=True)
def concept_field(context: template.Context, field: BoundField) -> Context:
    """The field for a concept's name, with the tools that fill its other fields and save them."""
    tools = concept_tools(context["user"], context["tab"])
    return tools | {"field": field, "csrf_token": context.get("csrf_token")}


@register.inclusion_tag("parts/concept_field.html#axis", takes_context=True)
def axis_field(context: template.Context, field: BoundField, example: str = "") -> Context:
    concepts = [(title, each.text) for title, each in _concepts(context["user"])]
    return {"field": field, "example": example, "concepts": concepts, "grant": context["grant"]}


@register.filter
def as_seeds(field: BoundField) -> BoundField:
    field.field.widget.attrs |= {"class": "word", "dir": "auto", "rows": 2}
    return field


@register.inclusion_tag("parts/chooser.html", takes_context=True)
def sets_field(context: template.Context, field: BoundField) -> Context:
    chosen = str(field.value()).split(",")
    grant = context["grant"]
    rows = [(row, grant.name_of(row), str(row.id) in chosen) for row in grant.choices(field.name)]
    return {"field": field, "rows": rows}


def _select(
    field: BoundField, blank: str, options: Iterable[tuple[Any, str]], size: str = "roomy"
) -> Context:
    return {
        "field": field,
        "blank": blank,
        "size": size,
        "chosen": field.value(),
        "options": [(str(value), label) for value, label in options],
    }


@register.inclusion_tag("parts/select.html", takes_context=True)
def benchmark_field(
    context: template.Context, field: BoundField, blank: str, *kinds: str
) -> Context:
    rows = context["grant"].choices(field.name).filter(kind__in=kinds)
    return _select(field, blank, rows.values_list("id", "name"), "wide")


@register.inclusion_tag("parts/select.html", takes_context=True)
def corpus_field(context: template.Context, field: BoundField) -> Context:
    grant = context["grant"]
    own = grant.corpus
    # A corpus is usually named after its file, so a link gives the name only with the passages.
    options = [
        (each.id, each.name if grant.may_quote_from(each) else "The corpus of this link")
        for each in grant.choices(field.name).exclude(id=own and own.id)
    ]
    return _select(field, "The training corpus" if own else "Choose one…", options)


def _opened(grant: Grant, corpus: Corpus) -> OpenCorpus:
    return corpus.open().with_saved([each.open() for each in grant.saved_columns(corpus)])


@register.inclusion_tag("parts/select.html", takes_context=True)
def column_field(
    context: template.Context,
    field: BoundField,
    blank: str,
    values_of: str = "",
    automatic: bool = False,
) -> Context:
    """The metadata columns of the corpus that the form names, or the values of one of them. The
    field loads itself again when another corpus is chosen. With `automatic`, the blank choice is
    not simply the default column, so that column is listed too, as are dates and numbers."""
    grant, chooser = context["grant"], field.form["corpus"]
    corpus, chosen, names = grant.corpus_named(chooser.value()), field.value(), list[str]()
    if corpus and corpus.folder:
        text = _opened(grant, corpus)
        if automatic:
            ordered = texts.ordered_columns(corpus_for_member(text, grant.owns(corpus)))
            may_quote = grant.may_quote_from(corpus)
            names = list(dict.fromkeys([*text.facets, *(ordered if may_quote else ())]))
        elif not values_of:
            # The default column is offered as the blank choice, which keeps it out of the address.
            blank = corpus.open().likeliest_label or blank
            names = [name for name in text.facets if name != blank]
        elif grant.may_quote_from(corpus):
            names = list(text.facets.get(values_of, ()))
        elif values_of == "file":
            numbers = file_numbers(text)
            names, chosen = list(numbers.values()), numbers.get(chosen, chosen)
    shown = [name for n, name in enumerate(names) if n < limits.FACET_VALUES or name == chosen]
    return _select(field, blank, ((name, name) for name in shown)) | {
        "chosen": chosen,
        "follows": chooser.auto_id,
        "url": grant.url("form", tab=context["tab"].name),
    }


def _study_columns(context: template.Context, field: BoundField) -> tuple[dict[str, str], Context]:
    """The kind of each column that the caller may group by, and what makes a field follow the
    form's choice of corpus."""
    grant, chooser = context["grant"], field.form["corpus"]
    following = {"follows": chooser.auto_id, "url": grant.url("form", tab=context["tab"].name)}
    if not (corpus := grant.corpus_named(chooser.value())) or not corpus.folder:
        return {}, following
    metadata = corpus_for_member(_opened(grant, corpus), grant.owns(corpus)).metadata
    names = cuts.offered(metadata)
    return {name: metadata[name].kind if name in metadata else "place" for name in names}, following


@register.inclusion_tag("parts/select.html", takes_context=True)
def study_column(
    context: template.Context, field: BoundField, blank: str, kind: str = ""
) -> Context:
    """`kind` is one of `_KINDS`, or blank for any column."""
    kinds, following = _study_columns(context, field)
    wanted = _KINDS.get(kind)
    names = ["file", "row"] * (kind == "unit") + [
        n for n in kinds if not wanted or kinds[n] in wanted
    ]
    names = list(dict.fromkeys(filter(None, [*names, field.value()])))
    return _select(field, blank, ((name, name) for name in names), "") | following


@register.inclusion_tag("parts/column_ticks.html", takes_context=True)
def study_columns(context: template.Context, field: BoundField) -> Context:
    kinds, following = _study_columns(context, field)
    ticked = {name.strip() for name in str(field.value()).split(",")}
    names = [name for name, kind in kinds.items() if kind != "place"]
    options = [(name, name in ticked or len(names) == 1) for name in names]
    return {"field": field, "options": options} | following


@register.inclusion_tag("parts/select.html", takes_context=True)
def model_field(context: template.Context, field: BoundField, blank: str = "") -> Context:
    return _select(field, blank, ((name, name) for name in settings.MODELS.sentence))


@register.inclusion_tag("parts/select.html", takes_context=True)
def context_model_field(context: template.Context, field: BoundField, blank: str = "") -> Context:
    names = settings.MODELS.contextual
    own = [(OWN, "This set's own LSTM")] if context["vector_set"].open().network else []
    # Where it is the first choice, it is what a blank means too.
    auto = [(AUTO if blank or own else "", "The usual model")] if names else []
    return _select(field, blank, [*own, *auto, *((name, name) for name in names)])


@register.simple_tag(takes_context=True)
def saved_senses(context: template.Context, query: dict[str, Any]) -> list[Context]:
    """Each saved list of senses for the question's word, and the address that applies it."""
    grant = context["grant"]
    return [
        {
            "name": each.name if each.owner == grant.member else f"{each.name} ({each.owner})",
            "url": grant.url("tab", query | {"edits": each.text}, tab="contextual"),
            "is_current": each.text == query.get("edits"),
        }
        for each in senses.saved_for(grant.member, query["word"])
    ]
