"""The plot of a corpus's tokens over time and by group, and cutting sub-corpora from it."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from embeddings.accounts import access, visibility
from embeddings.blocks import corpus_charts
from embeddings.core.errors import InputError
from embeddings.core.text import corpus as encoded
from embeddings.core.text.metadata import cuts, dates, describing
from embeddings.core.text.metadata.conditions import quoted
from embeddings.core.text.metadata.table import Metadata
from embeddings.jobs.slices import with_named_columns
from embeddings.models import Corpus
from embeddings.services import cutting
from embeddings.views.common.requests import member
from embeddings.views.common.responses import INVALID, page_or_fragment

_CONTROLS = ("field", "period", "span", "start", "parts", "group", "where")
_PERIODS = {
    "date": {
        **{name: f"{name.capitalize()}s" for name in ("day", "week", "month", "quarter", "year")},
        "5": "Five years",
        "decade": "Decades",
        "25": "25 years",
        "century": "Centuries",
        "span": "Another span",
        "equal": "Equal tokens",
    },
    "number": {"auto": "Automatic", "span": "Ranges of a width", "equal": "Equal tokens"},
}
_TICKED_AT_FIRST = 12


def _params(asked: Mapping[str, str]) -> cuts.CutParams:
    values = {"by": asked["field"], "where": asked["where"]}
    if asked["period"] == "span":
        values |= {"period": asked["span"], "start": asked["start"] or "0"}
    elif asked["period"] == "equal":
        values["parts"] = asked["parts"]
    elif asked["period"] != "auto":
        values["period"] = asked["period"]
    return cuts.CutParams.parse(values)


def _groups(metadata: Metadata, field: str) -> list[str]:
    """The columns that can colour the bars, beginning with the one that suits best."""
    names = [name for name in cuts.offered(metadata) if name in metadata and name != field]
    columns = [metadata[name] for name in names if metadata[name].kind == "category"]
    columns.sort(key=lambda column: (column.missing.mean() > 0.5, len(column.labels) > 8))
    return [column.name for column in columns]


def _example(metadata: Metadata, groups: list[str]) -> str:
    """A condition that holds for some of this corpus, to show how one is written."""
    middle, examples = len(metadata.files) // 2, []
    if groups and (value := metadata[groups[0]].written(middle)):
        examples.append(f"{quoted(groups[0])} = {quoted(value)}")
    if (column := metadata.date) and not column.missing[middle]:
        decade = dates.Day.at(column.days[middle]).year // 10 * 10
        first, last = dates.years_in_words(decade or 1), dates.years_in_words(decade + 9)
        examples.append(f"{quoted(column.name)} = {first}..{last}")
    return "; ".join(examples)


def _offer(text: encoded.Corpus, given: Mapping[str, Any], saved: list[str]) -> dict[str, Any]:
    """`saved` names the saved columns, of which `text` has only those that were chosen."""
    metadata, asked = text.metadata, {name: given.get(name, "") for name in _CONTROLS}
    fields = cuts.offered(metadata)
    if asked["field"] in metadata and asked["field"] not in fields:
        fields.append(asked["field"])
    if not (fields := list(dict.fromkeys(fields + saved))):
        return {"fields": [], "values": []}
    if asked["field"] not in fields:
        asked["field"] = cuts.default_column(metadata)
    kind = metadata[asked["field"]].kind if asked["field"] in metadata else "category"
    groups, periods = _groups(metadata, asked["field"]), _PERIODS.get(kind, {})
    # The other controls still hold what was chosen for the previous column.
    if asked["period"] not in periods:
        asked["period"] = ""
    if asked["group"] not in [*groups, "-"]:
        asked["group"] = groups[0] if groups and kind == "date" else "-"
    asked |= {"span": asked["span"] or "20", "parts": asked["parts"] or "2"}
    offer = {"fields": fields, "field": asked["field"], "kind": kind, "asked": asked, "values": []}
    offer |= {"groups": groups, "periods": periods, "example": _example(metadata, groups)}
    try:
        cut = text.cut(_params(asked))
    except InputError as error:
        return offer | {"problem": str(error)}
    if kind == "date" and not asked["period"]:
        asked["period"] = cut.period
    if len(cut.parts) <= corpus_charts.MOST_BARS or kind == "category":
        group = metadata.get(asked["group"])
        offer["figure"] = corpus_charts.tokens_by_part(cut, text.sizes, group, kind != "category")
    return offer | {
        "cut": cut,
        "values": [(part.label, part.tokens) for part in cut.filled],
        "ticked": len(cut.filled) <= _TICKED_AT_FIRST,
        "column": describing.summary(metadata[cut.by]) if cut.by in metadata else None,
        "outside": cut.outside,
    }


def choices(corpus: Corpus, given: Mapping[str, Any], mine: bool = True) -> dict[str, Any]:
    """What the plot and its form show, for the controls' values in `given`."""
    if not corpus.folder:
        return {"fields": [], "values": []}
    if not mine:
        return _offer(visibility.corpus_for_member(corpus.open(), False), given, [])
    saved = [each.name for each in access.saved_columns(corpus.owner_id, corpus)]
    # A saved column is plotted unasked only if the corpus has no other.
    first = saved[0] if saved and not cuts.offered(corpus.open().metadata) else ""
    text = with_named_columns(corpus, [given.get("where", "")], given.get("field") or first)
    return _offer(text, given, saved)


@require_http_methods(["GET", "HEAD", "POST"])
def split(request: HttpRequest, id: UUID) -> HttpResponse:
    corpus = access.own_one(member(request), Corpus, id)
    offered = choices(corpus, given=request.POST or request.GET)
    context: dict[str, Any] = {"corpus": corpus, "split": offered, "mine": True, "cutting": True}
    if request.method != "POST":
        return page_or_fragment(request, "corpora/split.html", context, "split")
    try:
        if not (cut := offered.get("cut")):
            raise InputError("There is nothing to cut.")
        parts = cutting.parts_named(cut, request.POST.getlist("values"))
        made = cutting.make_parts(corpus, cut, parts, "joined" in request.POST)
    except InputError as error:
        context |= {"problem": str(error), "chosen": request.POST.getlist("values")}
        offered["ticked"] = False
        return page_or_fragment(request, "corpora/split.html", context, "split", status=INVALID)
    if len(made) == 1:
        return redirect(made[0])
    # The message stays while the list below it updates, so it says nothing about their progress.
    messages.success(
        request, f"Added {len(made)} sub-corpora. Open any of them to train them all alike."
    )
    return redirect("home")
