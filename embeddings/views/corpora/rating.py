"""Shows documents one at a time, in a random order, and saves the rating that each is given."""

from uuid import UUID

import numpy as np
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from embeddings.accounts import access
from embeddings.analyses.shared.concepts import SCALE
from embeddings.core.concepts import ratings
from embeddings.core.errors import InputError
from embeddings.core.params import Params, param
from embeddings.core.text import passages
from embeddings.services import columns
from embeddings.views.common.requests import member
from embeddings.views.common.responses import INVALID

_SHOWN_TOKENS = 1500


class _Step(Params):
    column: str = param("", "Column", "", max_length=200)
    high: str = param("", "High end", "", max_length=1000)
    low: str = param("", "Low end", "", max_length=1000)
    place: int = param(-1, "Place", "Of the document on show, in the random order.", ge=-1)
    # A rating, "skip" or "back".
    choice: str = param("skip", "Choice", "", max_length=10)


@require_http_methods(["GET", "HEAD", "POST"])
def rate(request: HttpRequest, id: UUID) -> HttpResponse:
    """The column is made with the first rating."""
    rater, sent = member(request), request.POST if request.method == "POST" else request.GET
    corpus = access.open_corpus(rater, id)
    text, problem = corpus.open(), ""
    step = _Step.parse({name: sent[name] for name in _Step.model_fields if name in sent})
    order = np.random.default_rng(0).permutation(text.documents)
    column, place = columns.named(rater, corpus, step.column), min(step.place, len(order) - 1)
    if request.method == "POST" and step.choice.isdecimal():
        try:
            column = column or columns.create(rater, corpus, step.column, "number")
            columns.edit(column, {int(order[place]) + 1: step.choice})
        except InputError as error:
            problem = str(error)
    rated = column.edits if column else {}
    if step.choice == "back":
        place = max(0, min(step.place, len(order)) - 1)
    elif not problem:
        later = range(place + 1, len(order))
        place = next((n for n in later if str(order[n]) not in rated), len(order))
    context = {
        "url": request.path,
        "step": step,
        "place": place,
        "scale": SCALE,
        "rated": len(rated),
        "is_enough": len(set(rated.values())) > 1 and len(rated) >= ratings.FEWEST_TO_CHECK,
        "fewest": ratings.FEWEST_TO_CHECK,
        "problem": problem,
        "text": "",
    }
    if place < len(order):
        context["text"] = passages.opening_of(text, int(order[place]), _SHOWN_TOKENS)
        context["given"] = rated.get(str(order[place]))
    return render(request, "columns/rating.html", context, status=INVALID if problem else 200)
