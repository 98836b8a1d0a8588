"""Template tags and filters, available in every template."""

import json
from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django import template
from django.utils import timezone
from django.utils.safestring import mark_safe

from embeddings.accounts import access
from embeddings.accounts.grants import Grant
from embeddings.analyses.compare.result import CompareParams
from embeddings.analyses.registry import ANALYSES
from embeddings.blocks import percent
from embeddings.blocks.charts import facts_of
from embeddings.core import wording
from embeddings.core.text.metadata import conditions
from embeddings.core.vector_parts.training_record import TrainingRecord
from embeddings.jobs import claim, health
from embeddings.models import Job, VectorSet
from embeddings.models.group import Openable
from embeddings.reports.markdown import to_html
from embeddings.services.reports.downloads import image_address
from embeddings.views.corpora.training import again_url
from embeddings.views.vector_sets import rendering

_QUICK_START = timedelta(seconds=3)

register = template.Library()
register.filter("duration", wording.duration)
register.filter("percent", percent)
register.filter("size", wording.size)
register.filter("counted", wording.counted)
register.filter("position", claim.position)
register.filter("held_by_quota", claim.held_by_quota)


@register.filter
def tab_title(name: str) -> str:
    return ANALYSES[name].title if name in ANALYSES else name


@register.filter
def poll_interval(job: Job) -> str:
    """Poll less often once a job has been queued for a while. A long queue moves slowly, and a
    whole class may be polling."""
    is_waiting = job.status == Job.Status.QUEUED and timezone.now() - job.created > _QUICK_START
    return "2000ms" if is_waiting else "500ms"


@register.simple_tag(takes_context=True)
def shared_url(context: template.Context, route: str, **arguments: str) -> str:
    """The address of one of the vector set's routes, through the link if there is one."""
    grant: Grant = context["grant"]
    return grant.url(route, None, **arguments)


@register.simple_tag(takes_context=True)
def study_urls(context: template.Context, params: CompareParams) -> dict[str, str]:
    """The studies that test a comparison, if its sets were trained on parts of one corpus."""
    grant = context["grant"]
    texts = [each.corpus for each in grant.inputs(ANALYSES["compare"], params).vector_sets]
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
def other_corpora(context: template.Context) -> list[Any]:
    return list(context["grant"].choices("corpus").exclude(id=context["text_row"].id))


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
def figure_facts(vector_set: VectorSet, scope: Sequence[str] = ()) -> str:
    """What a saved figure says about this set and the question's scope, as JSON."""
    return json.dumps([*facts_of(TrainingRecord.of(vector_set.training), vector_set.dim), *scope])


register.simple_tag(rendering.chart_data, name="figure")
register.simple_tag(rendering.chart)
