"""The pages of groups: making, joining and leaving one, and what was handed in to it."""

from typing import Any
from uuid import UUID

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import redirect_to_login
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from embeddings.accounts import access
from embeddings.models import Corpus, Group, Report, VectorSet, WordList
from embeddings.services import groups
from embeddings.services.reports.worksheet import open_worksheet
from embeddings.views.common.forms import NameForm
from embeddings.views.common.requests import chosen, member
from embeddings.views.common.responses import INVALID, hand_ins_download

INVITED_TO = "invited_to"
_KINDS: dict[str, Any] = {
    "Reports": Report,
    "Corpora": Corpus,
    "Vector sets": VectorSet,
    "Word lists": WordList,
}


@require_http_methods(["GET", "HEAD", "POST"])
def index(request: HttpRequest) -> HttpResponse:
    form = NameForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        return redirect(groups.make(member(request), form.cleaned_data["name"]))
    context = {"form": form, "groups": access.groups_of(member(request)).select_related("owner")}
    return render(request, "groups/index.html", context, status=INVALID if form.errors else 200)


def _worksheet(request: HttpRequest, group: Group) -> Report | None:
    return chosen(groups.worksheets(group), request.GET.get("worksheet"))


@require_safe
def show(request: HttpRequest, id: UUID) -> HttpResponse:
    group, me = access.joined_group(member(request), id), member(request)
    opened = {
        title: model._default_manager.filter(groups=group).select_related("owner")
        for title, model in _KINDS.items()
    }
    context = {
        "group": group,
        "leads": group.owner_id == me.id,
        "opened": {k: v for k, v in opened.items() if v},
    }
    if group.owner_id == me.id:
        standings = groups.standings(group, worksheet := _worksheet(request, group))
        context |= {
            "admits_newcomers": access.may_invite(me),
            "has_ended": not group.token and group.members.count() == 1,
            "worksheets": groups.worksheets(group),
            "worksheet": worksheet,
            "standings": standings,
            "done": sum(bool(each.hand_ins) for each in standings),
        }
    else:
        context["hand_ins"] = group.hand_ins.filter(owner=me)
    return render(request, "groups/group.html", context)


@require_safe
def download(request: HttpRequest, id: UUID) -> HttpResponseBase:
    group = access.own_one(member(request), Group, id)
    return hand_ins_download(group, _worksheet(request, group), request.GET.get("format", "docx"))


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def join(request: HttpRequest, token: str) -> HttpResponse:
    """Opening the link joins nobody, since a mail program may open it too."""
    group = access.group_inviting(token)
    if not request.user.is_authenticated:
        if request.method == "POST":
            return redirect_to_login(request.path)
        # Signing up leads to the library, which then sends the new member back here.
        request.session[INVITED_TO] = request.path
        context = {"group": group, "admits_newcomers": access.may_invite(group.owner)}
        return render(request, "groups/join.html", context)
    request.session.pop(INVITED_TO, None)
    if request.method == "POST":
        group.members.add(member(request))
        messages.success(request, f"You have joined “{group.name}”.")
    if group.members.contains(member(request)):
        return redirect(group)
    return render(request, "groups/join.html", {"group": group})


@require_POST
def set_invitation(request: HttpRequest, id: UUID) -> HttpResponse:
    group = access.own_one(member(request), Group, id)
    groups.set_invitation(group, is_open := "open" in request.POST)
    messages.success(
        request,
        "Here is a new link; any earlier one no longer works."
        if is_open
        else "Nobody else can join now.",
    )
    return redirect(group)


@require_POST
def leave(request: HttpRequest, id: UUID) -> HttpResponse:
    groups.remove(group := access.joined_group(member(request), id), member(request))
    messages.success(request, f"You have left “{group.name}”. Your work is still yours.")
    return redirect("groups")


@require_POST
def remove_member(request: HttpRequest, id: UUID, member_id: int) -> HttpResponse:
    group = access.own_one(member(request), Group, id)
    groups.remove(group, removed := get_object_or_404(group.members, id=member_id))
    messages.success(request, f"{removed.username} is no longer in this class.")
    return redirect(group)


@require_POST
def end(request: HttpRequest, id: UUID) -> HttpResponse:
    group = access.own_one(member(request), Group, id)
    if group.hand_ins.exists() and "delete" not in request.POST:
        groups.end(group)
        messages.success(request, f"“{group.name}” has ended. What was handed in stays here.")
        return redirect(group)
    group.delete()
    messages.success(request, f"“{group.name}” has ended. Everyone keeps their own work.")
    return redirect("groups")


@require_POST
def add_worksheet(request: HttpRequest, id: UUID) -> HttpResponse:
    report = open_worksheet(access.own_one(member(request), Group, id))
    messages.success(request, "The worksheet is open to the class. Each student works in a copy.")
    return redirect(report)
