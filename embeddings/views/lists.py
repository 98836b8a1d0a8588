"""A member's saved word lists and benchmarks."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from embeddings.accounts import access, grants
from embeddings.core.errors import InputError
from embeddings.core.questions import benchmarks
from embeddings.models import Benchmark, WordList
from embeddings.models.owned import NAME_LENGTH
from embeddings.services import uploads, word_lists
from embeddings.views.common import editing
from embeddings.views.common.requests import files, member
from embeddings.views.common.responses import INVALID, htmx


@require_safe
def index(request: HttpRequest) -> HttpResponse:
    owner = member(request)
    context = {
        "lists": access.own(owner, WordList).prefetch_related("groups"),
        "shared": access.open_to(owner, WordList).exclude(owner=owner).select_related("owner"),
        "benchmarks": Benchmark.objects.filter(owner=owner).defer("items"),
    }
    return render(request, "lists.html", context)


@require_POST
def save_list(request: HttpRequest) -> HttpResponse:
    """Save a word list. The POST value `field` names the field that holds the words. The page asks
    before it replaces a list of the same name, and then sends that name as `replace`."""
    owner, field = member(request), request.POST.get("field", "")
    name = uploads.printable(request.POST.get("list_name", ""))[:NAME_LENGTH]
    text = request.POST.get(field, "").replace("\0", "").strip()
    differing = access.own(owner, WordList).filter(name=name).exclude(text=text)
    asks = bool(text and htmx(request) and request.POST.get("replace") != name and differing)
    problem = ""
    if asks:
        problem = f"You already have a list called “{name}”. Replace it, or choose another name."
    else:
        try:
            word_lists.save(owner, name, text)
        except InputError as error:
            problem = str(error)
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
def publish_list(request: HttpRequest, id: UUID) -> HttpResponse:
    return editing.publish(request, access.own_one(member(request), WordList, id))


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
