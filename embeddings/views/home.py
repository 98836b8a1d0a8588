from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from embeddings import access
from embeddings.core.text.samples import SAMPLES
from embeddings.models import Corpus, Job, VectorSet
from embeddings.views.responses import page_or_fragment


@login_not_required
@require_safe
def home(request: HttpRequest) -> HttpResponse:
    if not request.user.is_authenticated:
        return render(request, "landing.html")
    owner = access.user(request)
    jobs = Job.objects.filter(owner=owner)
    context = {
        "corpora": Corpus.objects.filter(owner=owner).defer("summary"),
        "vector_sets": VectorSet.objects.filter(owner=owner).listed(),
        "runs": jobs.filter(kind__in=Job.RUNS).exclude(status=Job.Status.DONE).defer("curve"),
        "busy": jobs.active().exclude(kind=Job.Kind.ANALYZE).exists(),
        "samples": SAMPLES.values(),
    }
    return page_or_fragment(request, "home.html", context, "library")


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    try:
        Job.objects.exists()
    except DatabaseError:
        return JsonResponse({"database": False}, status=503)
    return JsonResponse({"database": True})
