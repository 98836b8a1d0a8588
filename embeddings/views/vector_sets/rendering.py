"""Renders an answer's blocks for a page of the portal, where they have links and live figures."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from django.http import HttpRequest
from django.template.loader import render_to_string
from markupsafe import Markup

from embeddings.accounts.grants import Grant
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.analyses.shared.scope import Scope
from embeddings.analyses.shared.view import View
from embeddings.blocks import Custom, Empty, Figure, Word
from embeddings.blocks.html import Html, tag
from embeddings.core.questions.records import Passage

_STARTERS = 10


@dataclass(frozen=True, kw_only=True)
class PageView(View):
    grant: Grant
    analysis: AnyAnalysis
    # The question's parameters that are not defaults.
    query: Mapping[str, Any]
    # The part of the reader's scope that this analysis has no use for, and only passes on.
    passed_on: Scope = field(default_factory=dict)

    def url(self, analysis: str, query: Mapping[str, Any] | None = None, of_set: str = "") -> str:
        other = {"id": of_set} if of_set else {}
        return self.grant.url("tab", dict(query or {}), tab=analysis, **other)

    def changed_url(self, **changes: Any) -> str:
        query = {**self.passed_on, **self.query, **changes}
        return self.url(self.analysis.name, {n: v for n, v in query.items() if v is not None})


def chart(id: str, description: str, content: Mapping[str, Any] | None = None) -> Markup:
    """The place of a chart, its data, and the buttons that save it."""
    svg, png = (
        tag("button", kind.upper(), "plain", type="button", data_save=kind, data_of=id)
        for kind in ("svg", "png")
    )
    return Markup().join(
        [
            tag("div", "", "chart", id=id, role="group", aria_label=description),
            chart_data(id, content) if content else "",
            tag("p", ["Save the figure as ", svg, " or ", png], "chart-files"),
        ]
    )


def chart_data(id: str, content: Mapping[str, Any]) -> Markup:
    """Sent again, this updates the chart with that id in place."""
    return tag("template", data_chart=id, data_figure=json.dumps(content))


def starters(vocabulary: list[str]) -> list[str]:
    """Words to suggest on an empty page. They rank below the function words, but are common enough
    to have good vectors."""
    first = min(100, len(vocabulary) // 4)
    chosen = [each for each in vocabulary[first : first + 200] if len(each) > 3] or vocabulary
    return chosen[:: max(1, len(chosen) // _STARTERS)][:_STARTERS]


class PageHtml(Html):
    most_rows = None

    def __init__(self, view: PageView, request: HttpRequest, context: Mapping[str, Any]) -> None:
        self.view, self.request, self.context = view, request, context
        self._own_address = view.grant.url("overview")

    def link(self, text: str, url: str, classes: str = "", label: str = "") -> Markup:
        if not url or url.startswith(self._own_address):
            return super().link(text, url, classes, label)
        # Another set has another heading, so its link loads the whole page.
        return tag("a", text, classes, dir="auto", href=url, aria_label=label, hx_boost="false")

    def word(self, word: Word) -> Markup:
        if word.url is not None:
            return super().word(word)
        vectors = self.view.subject.vectors
        index = vectors.index.get(word.text) if vectors.start is not None else None
        is_unmoved = index is not None and vectors.hardly_moved(index)
        url = self.view.url("neighbors", {"word": word.text})
        return self.link(word.text, url, "word unmoved" if is_unmoved else "word")

    def citation(self, passage: Passage) -> Markup:
        if passage.position is None:
            return super().citation(passage)
        query = {"position": passage.position, "length": getattr(passage, "length", None) or 1}
        if corpus := self.view.query.get("corpus"):
            query["corpus"] = corpus
        url = f"{self.view.url('source', query)}#passage"
        return tag("a", passage.citation, href=url, hx_boost="false", title="Open the whole text")

    def figure(self, figure: Figure) -> Markup:
        drawn = chart(figure.id or figure.name, figure.description, figure.plot)
        return tag("div", drawn, figure.frame)

    def custom(self, block: Custom, level: int) -> Markup:
        context = {**self.context, "shown": block.shown}
        return Markup(render_to_string(block.template, context, self.request))

    def empty(self, block: Empty) -> Markup:
        if not block.offers_words:
            return super().empty(block)
        offered = [
            self.link(word, self.view.changed_url(word=word), "word")
            for word in starters(self.view.subject.vectors.words)
        ]
        listed = tag("span", Markup(" ").join(offered), "starters")
        lead = self.text([block.text, " Or begin with one of these:"])
        return tag("p", [lead, Markup("<br>"), listed], "empty")
