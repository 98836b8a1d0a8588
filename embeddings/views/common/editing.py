"""Renaming, publishing and deleting, which work the same for several kinds of thing. Each route
names its `model`."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from embeddings.accounts import access
from embeddings.core import wording
from embeddings.models import Corpus, Group, Report, VectorSet, WordList
from embeddings.services import groups
from embeddings.views.common.forms import NameForm
from embeddings.views.common.requests import member
from embeddings.views.common.responses import INVALID, htmx


@require_POST
def rename(request: HttpRequest, id: UUID, model: type[Any]) -> HttpResponse:
    thing: Corpus | Group | VectorSet = access.own_one(member(request), model, id)
    form = NameForm(request.POST)
    if form.is_valid():
        thing.name = form.cleaned_data["name"]
        thing.save(update_fields=["name"])
        if not htmx(request):
            return redirect(thing)
    context = {"thing": thing, "rename_url": request.path, "errors": form.errors.get("name")}
    return render(request, "parts/name.html", context, status=INVALID if form.errors else 200)


@require_POST
def delete(request: HttpRequest, id: UUID, model: type[Any]) -> HttpResponse:
    thing: Corpus | VectorSet = access.own_one(member(request), model, id)
    thing.delete()
    messages.success(request, f"“{thing.name}” and its files are deleted.")
    return redirect("home")


@require_POST
def publish(request: HttpRequest, id: UUID, model: type[Any]) -> HttpResponse:
    """The POST values `published` and `groups` name everyone who may open it from now on."""
    thing: Corpus | Report | VectorSet | WordList = access.own_one(member(request), model, id)
    groups.open_up(thing, "published" in request.POST, request.POST.getlist("groups"))
    names = [group.name for group in thing.groups.all()]
    audience = (
        "open to every member of this portal"
        if thing.published
        else f"open to {wording.listed(names)}"
        if names
        else "private again"
    )
    messages.success(request, f"“{thing.name}” is {audience}.")
    return redirect(thing)
