"""The page that a vector set opens on: some first findings, and the other pages by question."""

from uuid import UUID

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_safe

from embeddings.accounts import grants
from embeddings.accounts.grants import Grant
from embeddings.analyses.registry import ANALYSES
from embeddings.analyses.shared.analysis import SHORT_SECONDS
from embeddings.analyses.shared.view import View
from embeddings.blocks import Verdict, plain
from embeddings.blocks.kinds import leaves
from embeddings.core.errors import InputError
from embeddings.core.questions.subject import Subject
from embeddings.core.text.corpus import Corpus
from embeddings.services.asking import ask_about
from embeddings.views.common.requests import member
from embeddings.views.common.responses import page_or_fragment
from embeddings.views.vector_sets.navigation import frame
from embeddings.views.vector_sets.question_form import QuestionForm
from embeddings.views.vector_sets.rendering import starters
from embeddings.views.vector_sets.shareable import shareable

# Each of these analyses has an answer without being given a word.
_FINDINGS = {"documents": "Its themes", "changes": "What differs within it"}
_OWN_WORDS = 12


def _own_words(grant: Grant, subject: Subject) -> list[str]:
    """Only words with a vector are named, so a reader learns no more than the vocabulary tells."""
    own = grant.corpus.summary.get("own_words", ()) if grant.corpus else ()
    return [word for word in own if word in subject.vectors.index][:_OWN_WORDS]


def _question(tab: str, corpus: Corpus | None) -> dict[str, str]:
    """A text with dates usually differs more over time than between its groups."""
    if tab == "changes" and corpus and corpus.has_text and corpus.has_quick_metadata:
        return {"by": date.name} if (date := corpus.metadata.date) else {}
    return {}


@shareable
@require_safe
def show(request: HttpRequest, grant: Grant) -> HttpResponse:
    """With the query value `fresh`, the findings that are not stored are worked out at once."""
    subject = grant.own_inputs().subject()
    findings = [
        (title, grant.url("finding", tab=name))
        for name, title in _FINDINGS.items()
        if subject.corpus and not grant.link and not ANALYSES[name].obstacle(subject)
    ]
    context = frame(grant, subject) | {
        "own_words": _own_words(grant, subject),
        "starters": starters(subject.vectors.words),
        "findings": findings,
        "is_fresh": "fresh" in request.GET,
        "form": QuestionForm(ANALYSES["neighbors"].params, {}),
    }
    return page_or_fragment(request, "vector_sets/overview.html", context, "tab")


@require_http_methods(["GET", "HEAD", "POST"])
def finding(request: HttpRequest, id: UUID, tab: str) -> HttpResponse:
    """An analysis's verdict on its plainest question. Only a POST starts work for it."""
    grant = grants.for_member(member(request), id)
    if tab not in _FINDINGS:
        raise Http404
    analysis, question = ANALYSES[tab], _question(tab, grant.own_inputs().subject().corpus)
    context = {"url": request.path, "page": grant.url("tab", question, tab=tab)}
    try:
        inputs = grant.inputs(analysis, params := analysis.params(**question))
        most = SHORT_SECONDS if request.method == "POST" else 0
        answer = ask_about(grant, inputs, analysis, params, starts_up_to=most)
    except InputError as error:
        return render(request, "vector_sets/overview.html#finding", context | {"text": error})
    text = answer.job.error if answer.job else ""
    if answer.result is not None:
        shown = leaves(analysis.blocks(answer.result, params, View(inputs.subject())))
        text = " ".join(plain(block.text) for block in shown if isinstance(block, Verdict))
    facts = {"text": text, "job": answer.job, "seconds": answer.unstarted_seconds}
    is_offered = 0 < answer.unstarted_seconds <= SHORT_SECONDS
    return render(
        request, "vector_sets/overview.html#finding", context | facts | {"is_offered": is_offered}
    )
