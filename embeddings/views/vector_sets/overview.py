"""The page that a vector set opens on: one search box, and the other pages by question."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from embeddings.accounts.grants import Grant
from embeddings.analyses.registry import ANALYSES
from embeddings.views.common.responses import page_or_fragment
from embeddings.views.vector_sets.navigation import frame
from embeddings.views.vector_sets.question_form import QuestionForm
from embeddings.views.vector_sets.rendering import starters
from embeddings.views.vector_sets.shareable import shareable


@shareable
@require_safe
def show(request: HttpRequest, grant: Grant) -> HttpResponse:
    subject = grant.own_inputs().subject()
    context = frame(grant, subject) | {
        "starters": starters(subject.vectors.words),
        "form": QuestionForm(ANALYSES["neighbors"].params, {}),
    }
    return page_or_fragment(request, "vector_sets/overview.html", context, "tab")
