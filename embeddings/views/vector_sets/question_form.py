"""Reads a tab's question from its address."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.core.exceptions import BadRequest
from django.http import Http404, HttpRequest

from embeddings.analyses.registry import ANALYSES
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.core.errors import InputError
from embeddings.core.params import Params, Spec
from embeddings.views.common.forms import ParamsForm


class QuestionForm(ParamsForm):
    """As in the API, a value selects its mode unless the address names another.

    The API refuses a value that has no effect in the named mode. A page cannot, because its form
    also sends the fields that are hidden. Such a value stays in its field, but is left out of
    `params`, and so out of every address, link and stored result that is made from them.
    """

    def __init__(self, declared: type[Params], values: Mapping[str, Any]) -> None:
        super().__init__(declared, values)
        self.unused: list[Spec] = []
        # The tab's own form sends every field that has a mode, even a blank one.
        self.was_submitted = all(spec.name in values for spec in self.specs if spec.only_when)
        given = {name: self.data[name] for name in self.fields if values.get(name, "") != ""}
        with suppress(InputError):
            chosen = declared.parse_chosen(given)
            modes = {mode for spec in self.specs for mode in spec.only_when}
            self.data = {**self.data, **chosen.model_dump(include=modes)}

    def clean(self) -> None:
        super().clean()
        if hasattr(self, "params"):
            self.unused = self.declared.unused(self.params.model_dump())
            self.params = self.params.without_unused()


def tab_named(name: str) -> AnyAnalysis:
    if name not in ANALYSES:
        raise Http404
    return ANALYSES[name]


def question_in(request: HttpRequest, tab: AnyAnalysis) -> Any:
    """For a button under an answer, whose address holds the question that was answered."""
    if not (form := QuestionForm(tab.params, request.GET)).is_valid():
        raise BadRequest
    return form.params
