"""Template tags and filters, available in every template."""

import json
import re
from datetime import timedelta
from typing import Any

from django import template
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import mark_safe

from embeddings.accounts import access
from embeddings.accounts.grants import Grant
from embeddings.core import wording
from embeddings.core.analysis.compare import CompareParams
from embeddings.core.text.metadata import conditions
from embeddings.core.vector_parts.training_record import TrainingRecord
from embeddings.jobs import claim, health
from embeddings.models import Job, VectorSet
from embeddings.models.group import Openable
from embeddings.reports.markdown import to_html
from embeddings.services.reports.downloads import image_address
from embeddings.tabs import TABS
from embeddings.tabs.charts import Figure, facts_of
from embeddings.views.corpora.training import again_url

_QUICK_START = timedelta(seconds=3)

register = template.Library()
register.filter("duration", wording.duration)
register.filter("size", wording.size)
register.filter("counted", wording.counted)
register.filter("position", claim.position)
register.filter("held_by_quota", claim.held_by_quota)


@register.filter
def tab_title(name: str) -> str:
    return TABS[name].title if name in TABS else name


@register.filter
def poll_interval(job: Job) -> str:
    """Poll less often once a job has been queued for a while. A long queue moves slowly, and a
    whole class may be polling."""
    is_waiting = job.status == Job.Status.QUEUED and timezone.now() - job.created > _QUICK_START
    return "2000ms" if is_waiting else "500ms"


@register.filter
def percent(share: float, decimals: int = 0) -> str:
    return f"{max(0.0, share):.{decimals}%}"


@register.simple_tag(takes_context=True)
def starters(context: template.Context) -> list[str]:
    """Words to suggest on an empty tab. They rank below the function words, but are common enough
    to have good vectors."""
    vocabulary = context["grant"].vectors.words
    first = min(100, len(vocabulary) // 4)
    chosen = [each for each in vocabulary[first : first + 200] if len(each) > 3] or vocabulary
    return chosen[:: max(1, len(chosen) // 10)][:10]


@register.simple_tag(takes_context=True)
def shared_url(context: template.Context, route: str, **arguments: str) -> str:
    """The address of one of the vector set's routes, through the link if there is one."""
    grant: Grant = context["grant"]
    return grant.url(route, None, **arguments)


@register.simple_tag(takes_context=True)
def word(context: template.Context, text: str, vector_set: str = "") -> str:
    """A link to the word's neighbors, in this vector set or in the one with that id."""
    other = {"id": vector_set} if vector_set and vector_set != str(context["vector_set"].id) else {}
    href = context["grant"].url("tab", {"word": text}, tab="neighbors", **other)
    # Another set has another heading, so its link loads the whole page.
    boost = mark_safe(' hx-boost="false"' if other else "")
    kind = "word unmoved" if not other and _hardly_moved(context["grant"], text) else "word"
    return format_html('<a class="{}" dir="auto" href="{}"{}>{}</a>', kind, href, boost, text)


def _hardly_moved(grant: Grant, text: str) -> bool:
    if "warm_start" not in grant.vector_set.training:
        return False
    index = (vectors := grant.vectors).index.get(text)
    return index is not None and vectors.hardly_moved(index)


@register.simple_tag(takes_context=True)
def hardly_moved(context: template.Context, data: dict[str, Any]) -> list[str]:
    """The words of an answer that a warm start's text hardly moved. A figure cannot mark them."""
    rows = [data.get("query"), *data.get("words", ()), *data.get("associations", ())]
    found = dict.fromkeys(row["word"] for row in rows if isinstance(row, dict) and "word" in row)
    return [text for text in found if _hardly_moved(context["grant"], text)]


@register.simple_tag(takes_context=True)
def words(context: template.Context, texts: list[str], vector_set: str = "") -> str:
    return format_html_join(", ", "{}", ([word(context, text, vector_set)] for text in texts))


@register.simple_tag(takes_context=True)
def study_urls(context: template.Context, params: CompareParams) -> dict[str, str]:
    """The studies that test a comparison, if its sets were trained on parts of one corpus."""
    grant = context["grant"]
    texts = [each.corpus for each in grant.inputs(TABS["compare"].analysis, params).vector_sets]
    if grant.link or not all(texts) or len({text.upload_id for text in texts}) > 1:
        return {}
    wheres = list(dict.fromkeys(text.options["where"] for text in texts))
    readings = grant.choices("corpus").filter(upload=texts[0].upload_id).order_by("-created")
    whole = next((each for each in readings if not each.options["where"]), None)
    if whole is None or len(wheres) < 2 or not all(wheres):
        return {}
    query = {"corpus": whole.id, "by": conditions.fields_in(wheres[0])[-1]}
    return {
        "groups": grant.url("tab", query | {"word": params.word}, tab="groups"),
        "changes": grant.url("tab", query, tab="changes"),
    }


@register.simple_tag(takes_context=True)
def tab_url(context: template.Context, tab: str, id: str = "", **query: Any) -> str:
    return str(context["grant"].url("tab", query, tab=tab, **({"id": id} if id else {})))


@register.simple_tag(takes_context=True)
def source_url(context: template.Context, passage: dict[str, Any]) -> str:
    """The address of a passage in its whole text."""
    query = {"position": passage["position"], "length": passage.get("length", 1)}
    if corpus := context["query"].get("corpus"):
        query["corpus"] = corpus
    return f"{context['grant'].url('tab', query, tab='source')}#passage"


@register.simple_tag(takes_context=True)
def changed_url(context: template.Context, **changes: Any) -> str:
    """The address of this view with some parameters changed."""
    return str(context["grant"].url("tab", context["query"] | changes, tab=context["tab"].name))


@register.simple_tag(takes_context=True)
def corrections(context: template.Context, missing: dict[str, Any]) -> list[tuple[str, str]]:
    """For each suggested spelling, the word and the URL of this view with the typed word replaced
    by it. A word that came from a preset is not in the URL, so it gets no suggestions."""
    edge = r"[^\s,;:.!?+−–-]"
    whole_term = re.compile(rf"(?<!{edge}){re.escape(missing['typed'])}(?!{edge})", re.IGNORECASE)
    found, query = [], context["query"]
    for meant in missing["suggestions"]:
        changed = {
            name: meant.join(whole_term.split(value)) if isinstance(value, str) else value
            for name, value in query.items()
        }
        if changed != query:
            found.append((meant, context["grant"].url("tab", changed, tab=context["tab"].name)))
    return found


@register.simple_tag(takes_context=True)
def audience(context: template.Context, thing: Openable) -> dict[str, Any]:
    """The owner's groups, each with whether the thing is open to it."""
    opened = set(thing.groups.all())
    joined = access.groups_of(context["user"])
    return {"all": [(group, group in opened) for group in joined], "open": len(opened)}


@register.filter
def as_json(value: Any) -> str:
    return json.dumps(value)


@register.filter
def markdown(text: str) -> str:
    return mark_safe(to_html(text))


register.filter("image_address", image_address)
register.simple_tag(again_url)
register.simple_tag(health.served_lanes)


@register.simple_tag
def figure_facts(vector_set: VectorSet) -> str:
    """What a saved figure says about this set, as JSON."""
    return json.dumps(facts_of(TrainingRecord.of(vector_set.training), vector_set.dim))


@register.simple_tag
def figure(id: str, content: Figure) -> str:
    """Data for the chart with this id. Sent again, it updates the chart in place."""
    return format_html(
        '<template data-chart="{}" data-figure="{}"></template>', id, json.dumps(content)
    )


@register.simple_tag
def chart(id: str, description: str, content: Figure | None = None) -> str:
    return format_html(
        '<div class="chart" id="{0}" role="group" aria-label="{1}"></div>{2}'
        '<p class="chart-files">Save the figure as <button type="button" class="plain" '
        'data-save="svg" data-of="{0}">SVG</button> or <button type="button" class="plain" '
        'data-save="png" data-of="{0}">PNG</button></p>',
        id,
        description,
        figure(id, content) if content else "",
    )
