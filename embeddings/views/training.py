"""The training form."""

from collections.abc import Mapping
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods

from embeddings import access
from embeddings.core.errors import InputError
from embeddings.core.methods import METHODS
from embeddings.core.text.options import TEXT_PRESETS
from embeddings.jobs import submit
from embeddings.models import Corpus
from embeddings.views.forms import ParamsForm
from embeddings.views.responses import INVALID, page_or_fragment


class Setup:
    """The chosen method and preset, and the form for their parameters."""

    methods = METHODS

    def __init__(self, corpus: Corpus, choices: Mapping[str, Any], submitted: bool = False) -> None:
        self.corpus = corpus
        self.method = METHODS.get(choices.get("method", ""), next(iter(METHODS.values())))
        self.preset = (
            choices.get("preset") if choices.get("preset") in self.method.presets else None
        )
        defaults = self.method.defaults(corpus.open(), self.preset)
        self.form = ParamsForm(self.method.params, choices if submitted else None, defaults)

    @property
    def text_differs_from_preset(self) -> bool:
        wanted = TEXT_PRESETS.get(self.preset or "", {})
        return any(self.corpus.options[name] != value for name, value in wanted.items())


@require_http_methods(["GET", "HEAD", "POST"])
def train(request: HttpRequest, id: UUID) -> HttpResponse:
    corpus = access.owned(request, Corpus, id)
    if not corpus.folder:
        return redirect(corpus)
    submitted = request.method == "POST"
    setup = Setup(corpus, request.POST if submitted else request.GET, submitted)
    if setup.form.is_valid():
        try:
            owner, given = access.user(request), setup.form.params.model_dump()
            return redirect(submit.training(owner, corpus, setup.method, given))
        except InputError as error:
            setup.form.refuse(error)
    context = {"corpus": corpus, "setup": setup}
    status = INVALID if setup.form.errors else 200
    return page_or_fragment(request, "corpora/train.html", context, "training", status=status)
