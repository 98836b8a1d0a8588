"""Template tags and filters, available in every template."""

import json
import re
from typing import Any

from django import template
from django.forms import BoundField
from django.utils.html import format_html

from embeddings.access import Grant
from embeddings.core import wording
from embeddings.pages.charts import Figure
from embeddings.views.training import again_url

register = template.Library()
register.filter("duration", wording.duration)
register.filter("size", wording.size)
register.filter("counted", wording.counted)


@register.filter
def percent(share: float) -> str:
    return f"{max(0.0, share):.0%}"


@register.simple_tag(takes_context=True)
def shared_url(context: template.Context, route: str, **arguments: str) -> str:
    """The address of one of the vector set's routes, through the link if there is one."""
    grant: Grant = context["grant"]
    return grant.url(route, None, **arguments)


@register.simple_tag(takes_context=True)
def word(context: template.Context, text: str) -> str:
    href = context["grant"].url("tab", {"word": text}, tab="neighbors")
    return format_html('<a class="word" dir="auto" href="{}">{}</a>', href, text)


@register.simple_tag(takes_context=True)
def corrected_url(context: template.Context, typed: str, meant: str) -> str:
    """The view being shown, with `meant` wherever `typed` was asked for."""
    whole_term = re.compile(rf"(?<![^\s+−–-]){re.escape(typed)}(?![^\s+−–-])")
    query = {
        name: whole_term.sub(lambda _: meant, value) if isinstance(value, str) else value
        for name, value in context["query"].items()
    }
    return str(context["grant"].url("tab", query, tab=context["page"].name))


@register.inclusion_tag("parts/word_field.html", takes_context=True)
def word_field(
    context: template.Context, field: BoundField, placeholder: str = ""
) -> dict[str, Any]:
    """A field that suggests words as they are typed."""
    field.field.widget.attrs |= {
        "class": "word",
        "dir": "auto",
        "placeholder": placeholder,
        "list": f"{field.name}-suggestions",
    }
    url = context["grant"].url("suggestions", {"field": field.name})
    return {"field": field, "url": url}


register.simple_tag(again_url)


@register.simple_tag
def figure(id: str, content: Figure) -> str:
    """Data for the chart with this id. Sent again, it updates the chart in place."""
    return format_html(
        '<template data-chart="{}" data-figure="{}"></template>', id, json.dumps(content)
    )


@register.simple_tag
def chart(id: str, description: str, content: Figure | None = None) -> str:
    return format_html(
        '<div class="chart" id="{}" role="group" aria-label="{}"></div>{}',
        id,
        description,
        figure(id, content) if content else "",
    )
