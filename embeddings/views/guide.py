"""A short tour, each step of which opens a real result on a sample."""

from dataclasses import dataclass, field
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from embeddings.accounts import access, grants
from embeddings.core.methods import METHODS
from embeddings.core.text.samples import SAMPLES
from embeddings.jobs import submit
from embeddings.models import Job, VectorSet
from embeddings.views.common.requests import member
from embeddings.views.common.responses import page_or_fragment

# Installing Firth fetches this sample, so the guide needs no network.
_SAMPLE = "wikipedia"
_NAME = "The guide's vectors"
_STUDY = "state-of-the-union", "The guide's study"
STUDY_QUESTION = {"word": "economy", "period": "20", "words": "frugality, growth"}


@dataclass(frozen=True)
class Step:
    title: str
    text: str
    tab: str
    query: dict[str, Any] = field(default_factory=dict)


STEPS = [
    Step(
        "Ask for neighbors",
        "Words that keep the same company get like vectors. Nobody told the model what a "
        "philosopher is.",
        "neighbors",
        {"word": "aristotle"},
    ),
    Step(
        "Ask why",
        "A cosine is a claim about contexts. See which ones two words share, and how much of "
        "that comes from one article.",
        "why",
        {"a": "aristotle", "b": "plato"},
    ),
    Step(
        "Read the passages",
        "This word is both a god and a space program here. Its one vector has to serve for both.",
        "word",
        {"word": "apollo"},
    ),
    Step(
        "Take a word apart",
        "Both senses are still in the vector. Look for them in the heaviest atoms; the light ones "
        "are mostly noise.",
        "senses",
        {"word": "apollo"},
    ),
    Step(
        "Draw a map",
        "Words of a kind gather. The figure above the map is measured before anything is "
        "flattened.",
        "projection",
        {
            "source": "lists",
            "lists": "months: january march april june october december\nnumbers: two three four "
            "five six seven\n"
            "countries: france germany spain russia china italy\nkin: father mother son daughter "
            "brother wife",
            "method": "tsne",
            "perplexity": 5,
        },
    ),
    Step(
        "Doubt an analogy",
        "400,000 words is little for analogies. The baselines show what an answer is worth. "
        "The guide's page also offers ready-made vectors, on which the famous analogy works.",
        "analogies",
        {"a": "he", "b": "she", "c": "his", "expected": "her"},
    ),
    Step(
        "Check before you believe",
        "Press “Start the runs” to train again on resampled text, and see which neighbors come "
        "back.",
        "stability",
        {"word": "aristotle"},
    ),
    Step(
        "Say what you did",
        "Here is a paragraph for a paper. “Share this view”, under any result, makes a link to it.",
        "provenance",
    ),
]


def step_at(grant: grants.Grant, tab: str) -> dict[str, Any] | None:
    """The guide's step to show above this tab, or None if these are not the guide's vectors or the
    tab has no step."""
    tabs = [step.tab for step in STEPS]
    # The run keeps its name when its vectors are renamed.
    run = grant.vector_set.job if grant.may_change and tab in tabs else None
    if not (run and run.name == _NAME):
        return None
    step, *later = STEPS[tabs.index(tab) :]
    next_url = grant.url("tab", later[0].query, tab=later[0].tab) if later else None
    return {
        "number": tabs.index(tab) + 1,
        "title": step.title,
        "text": step.text,
        "next_url": next_url,
    }


def _latest(user: User, sample: str, name: str) -> tuple[Job | None, grants.Grant | None]:
    runs = access.own(user, Job).filter(
        kind=Job.Kind.TRAIN, name=name, corpus__upload__sample=sample
    )
    # We read the job before the vector set, so that a job that we see as done always has its
    # vectors.
    job = runs.first()
    vector_set = VectorSet.objects.filter(job=job).first() if job else None
    return job, grants.Grant(vector_set, user) if vector_set else None


@require_http_methods(["GET", "HEAD", "POST"])
def show(request: HttpRequest) -> HttpResponse:
    user = member(request)
    if request.method == "POST":
        sample, name = _STUDY if "study" in request.POST else (_SAMPLE, _NAME)
        job, grant = _latest(user, sample, name)
        if not (grant or (job and job.is_active)):
            with transaction.atomic():
                corpus = submit.sampling(user, SAMPLES[sample])
                # One thread makes the run repeatable, so a class sees the same results.
                submit.training(user, corpus, METHODS["skipgram"], {"threads": 1}, name)
        return redirect(reverse("guide") + ("#study" if "study" in request.POST else ""))
    (job, grant), (study_job, study) = _latest(user, _SAMPLE, _NAME), _latest(user, *_STUDY)
    context = {
        "job": job,
        "grant": grant,
        "steps": [(step, grant and grant.url("tab", step.query, tab=step.tab)) for step in STEPS],
        "has_english": "english" in settings.SHELF,
        "study_job": study_job,
        "study_url": study and study.url("tab", STUDY_QUESTION, tab="timeline"),
    }
    return page_or_fragment(request, "guide.html", context, "guide")
