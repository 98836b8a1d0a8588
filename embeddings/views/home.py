"""The library, and the portal's health."""

from dataclasses import dataclass
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponse, JsonResponse, QueryDict
from django.shortcuts import redirect, render
from django.views.decorators.http import require_safe

from embeddings.accounts import access
from embeddings.core.text.samples import SAMPLES
from embeddings.jobs import shelf
from embeddings.jobs.health import CHECKS, check
from embeddings.models import Corpus, Job, Usage, VectorSet
from embeddings.services import catalogue
from embeddings.services.catalogue import Entry
from embeddings.views.common.requests import member
from embeddings.views.common.responses import page_or_fragment
from embeddings.views.groups import INVITED_TO

GROUPS_ON_A_PAGE = 100
# One corpus with a large sweep or split must not push all the others out of sight.
ROWS_BENEATH = 8
RUNS_SHOWN = 8
# A run's place in line takes several queries to find, so only the first few are given theirs.
RUNS_WITH_A_PLACE = 3


@dataclass(frozen=True)
class Group:
    head: Entry
    rows: list[tuple[int, Entry]]
    left_out: int


def own_entries(owner: User) -> list[Entry]:
    vector_sets = access.own(owner, VectorSet).annotate(sweep=F("job__sweep"))
    return catalogue.arrange(access.own(owner, Corpus), vector_sets)


def narrowed(entries: list[Entry], asked: QueryDict) -> list[Entry]:
    """`q` is a search, and `under` is the id of the one corpus to show."""
    if under := asked.get("under"):
        entries = [entry for entry in entries if str(entry.thing.id) == under]
    return catalogue.search(entries, asked.get("q", "")[:200])


def _listing(entries: list[Entry], asked: QueryDict, page_field: str) -> dict[str, Any]:
    found = narrowed(entries, asked)
    page = Paginator(found, GROUPS_ON_A_PAGE).get_page(asked.get(page_field))
    groups = []
    for head in page:
        rows = list(head.walk())
        # "Show 1 more" would take as much room as the row itself.
        is_whole = asked.get("under") or asked.get("q") or len(rows) <= ROWS_BENEATH + 2
        shown = rows if is_whole else rows[: ROWS_BENEATH + 1]
        groups.append(Group(head, shown, len(rows) - len(shown)))
    matches = sum(entry.matches for entry in catalogue.flattened(found))
    return {"groups": groups, "page": page, "count": matches}


def _runs(owner: User, show_all: bool) -> dict[str, Any]:
    runs = Job.objects.filter(owner=owner, kind__in=Job.RUNS).exclude(status=Job.Status.DONE)
    newest_first = list(runs.defer("curve"))
    running = [run for run in newest_first if run.status == Job.Status.RUNNING]
    queued = [run for run in reversed(newest_first) if run.status == Job.Status.QUEUED]
    ordered = running + queued + [run for run in newest_first if not run.is_active]
    shown = ordered if show_all or len(ordered) <= RUNS_SHOWN + 1 else ordered[:RUNS_SHOWN]
    return {
        "runs": shown,
        "runs_left_out": len(ordered) - len(shown),
        "far_back": {run.id for run in queued[RUNS_WITH_A_PLACE:]},
    }


@login_not_required
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return render(request, "landing.html")
    if invitation := request.session.pop(INVITED_TO, None):
        return redirect(invitation)
    owner, asked = member(request), request.GET
    own = own_entries(owner)
    others = catalogue.arrange(
        access.open_to(owner, Corpus)
        .exclude(owner=owner)
        .exclude(folder="")
        .select_related("owner"),
        access.open_to(owner, VectorSet)
        .exclude(owner=owner)
        .filter(ready_made="")
        .select_related("owner"),
    )
    active = Job.objects.filter(owner=owner).active().exclude(kind__in=Job.QUESTIONS)
    jobs = list(active.values_list("kind", "corpus"))
    context = {
        "query": asked.get("q", "").strip(),
        "is_narrowed": bool(asked.get("q", "").strip() or asked.get("under")),
        "has_own": bool(own),
        "in_groups": {
            *access.own(owner, Corpus).exclude(groups=None).values_list("id", flat=True),
            *access.own(owner, VectorSet).exclude(groups=None).values_list("id", flat=True),
        },
        "own": _listing(own, asked, "page"),
        "others": _listing(others, asked, "shared_page"),
        "has_others": bool(others),
        "vector_sets": [e.thing for e in catalogue.flattened(own) if e.kind == "vector set"],
        **_runs(owner, show_all=asked.get("runs") == "all"),
        "busy": bool(jobs),
        "being_read": {corpus for kind, corpus in jobs if kind == Job.Kind.READ},
        "shelf": [
            item for n, item in enumerate(shelf.items().values()) if item.vector_set or not n
        ],
        "samples": SAMPLES.values(),
        "usage": Usage(owner.id),
    }
    return page_or_fragment(request, "home.html", context, "library", "found")


@login_not_required
@require_safe
def glossary(request: HttpRequest) -> HttpResponse:
    return render(request, "glossary.html")


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    """Report which parts of the portal are alive. `?only=database,broker` checks just those."""
    wanted = [name for name in request.GET.get("only", "").split(",") if name in CHECKS]
    alive = {name: check(name) for name in wanted or CHECKS}
    return JsonResponse(alive, status=200 if all(alive.values()) else 503)
