"""A member's saved word lists, concepts and benchmarks."""

from uuid import UUID

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from embeddings.accounts import access, grants
from embeddings.analyses.registry import ANALYSES
from embeddings.core.concepts.definition import Concept, ConceptParams
from embeddings.core.errors import InputError
from embeddings.core.questions import benchmarks
from embeddings.models import Benchmark, SavedColumn, WordList
from embeddings.models.owned import NAME_LENGTH
from embeddings.services import uploads, word_lists
from embeddings.views.common.requests import files, member
from embeddings.views.common.responses import INVALID, htmx
from embeddings.views.templating.fields import concept_tools


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    owner = member(request)
    context = {
        "lists": access.own(owner, WordList).prefetch_related("groups"),
        "shared": access.open_to(owner, WordList).exclude(owner=owner).select_related("owner"),
        "columns": access.own(owner, SavedColumn)
        .select_related("corpus")
        .defer("computed", "corpus__summary"),
        "benchmarks": Benchmark.objects.filter(owner=owner).defer("items"),
    }
    return render(request, "lists.html", context)


def _save(request: HttpRequest, name: str, text: str) -> tuple[str, bool]:
    """Returns any problem, and whether that is a question. The page asks before it replaces a list
    of the same name, and then sends that name as `replace`."""
    differing = access.own(member(request), WordList).filter(name=name).exclude(text=text)
    if text and htmx(request) and request.POST.get("replace") != name and differing:
        return f"You already have a list called “{name}”. Replace it, or choose another name.", True
    try:
        word_lists.save(member(request), name, text)
    except InputError as error:
        return str(error), False
    return "", False


@require_POST
def save_concept(request: HttpRequest) -> HttpResponse:
    """The POST holds the form of the tab that its value `tab` names."""
    tab, sent = ANALYSES.get(request.POST.get("tab", "")), request.POST
    if not (tab and issubclass(tab.params, ConceptParams)):
        raise Http404
    name = uploads.printable(sent.get("name", ""))[:NAME_LENGTH]
    try:
        fields = tab.params.values_of(Concept())
        concept = tab.params.parse({field: sent.get(field, "") for field in fields}).typed_concept
        problem, asks = _save(request, name, word_lists.text_of(concept))
    except InputError as error:
        problem, asks = str(error), False
    context = concept_tools(member(request), tab)
    context |= {"problem": problem, "saved": name, "asks": name if asks else ""}
    status = INVALID if problem else 200
    return render(request, "parts/concept_field.html#tools", context, status=status)


@require_POST
def save_list(request: HttpRequest) -> HttpResponse:
    """The POST value `field` names the field that holds the words."""
    owner, field = member(request), request.POST.get("field", "")
    name = uploads.printable(request.POST.get("list_name", ""))[:NAME_LENGTH]
    problem, asks = _save(request, name, request.POST.get(field, "").replace("\0", "").strip())
    context = {
        "name": field,
        "id": request.POST.get("id", ""),
        "lists": access.open_to(owner, WordList).select_related("owner"),
        "problem": problem,
        "saved": name,
        "asks": asks,
        "may_save": True,
    }
    return render(
        request, "parts/list_field.html#tools", context, status=INVALID if problem else 200
    )


@require_POST
def delete_list(request: HttpRequest, id: UUID) -> HttpResponse:
    access.own_one(member(request), WordList, id).delete()
    return redirect("materials")


@require_POST
def add_benchmark(request: HttpRequest, id: UUID) -> HttpResponse:
    """Reads the file, then opens the tab that scores this vector set on it."""
    grant = grants.for_member(member(request), id)
    try:
        kept = uploads.add_benchmark(member(request), files(request))
    except InputError as error:
        return render(request, "parts/benchmark.html#problem", {"problem": error}, status=INVALID)
    tab = "sentences" if kept.kind == benchmarks.SENTENCE_PAIRS else "evaluate"
    return redirect(grant.url("tab", {"benchmark": kept.id}, tab=tab))


@require_POST
def delete_benchmark(request: HttpRequest, id: UUID) -> HttpResponse:
    benchmark = access.own_one(member(request), Benchmark, id)
    benchmark.delete()
    messages.success(request, f"“{benchmark.name}” and the scores on it are deleted.")
    return redirect("materials")
