"""Bringing text in: dropped files, a paste, or a sample."""

from functools import partial

from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_http_methods, require_POST

from embeddings import access
from embeddings.core import limits, wording
from embeddings.core.errors import InputError
from embeddings.core.methods import METHODS
from embeddings.core.text.options import TextOptions
from embeddings.core.text.readers import check_readable
from embeddings.core.text.samples import SAMPLES
from embeddings.core.unpacking import Source
from embeddings.jobs import submit
from embeddings.models import Upload
from embeddings.views.forms import ParamsForm
from embeddings.views.receiving import name_for, receive
from embeddings.views.responses import INVALID, page_or_fragment


@require_http_methods(["GET", "HEAD", "POST"])
def add_text(request: HttpRequest) -> HttpResponse:
    form = ParamsForm(TextOptions, request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            options = TextOptions.parse(form.cleaned_data)
            with receive(request, partial(_check_some_text, encoding=options.encoding)) as upload:
                return redirect(submit.reading(upload, name_for(request, upload), options))
        except InputError as error:
            form.refuse(error)
    context = {"form": form, "samples": SAMPLES.values(), "limits": limits}
    status = INVALID if form.errors else 200
    return page_or_fragment(request, "corpora/add.html", context, "upload-options", status=status)


def _check_some_text(sources: list[Source], encoding: str) -> None:
    """One good file is enough: the corpus page names those that could not be read."""
    problems = []
    for source in sources:
        try:
            check_readable(source, encoding)
        except InputError as error:
            problems.append(str(error))
        else:
            return
    if len(problems) > 3:
        problems[3:] = [f"Nor can the other {wording.counted(len(problems) - 3, 'file')} be read."]
    raise InputError(" ".join(problems) or "There is no text yet; choose a file or paste some.")


@require_POST
@transaction.atomic
def add_sample(request: HttpRequest, name: str) -> HttpResponse:
    if name not in SAMPLES:
        raise Http404
    owner, sample = access.user(request), SAMPLES[name]
    upload = Upload.objects.create(owner=owner, sample=name)
    corpus = submit.reading(upload, sample.title, TextOptions.parse(sample.options))
    if "train" in request.POST:
        return redirect(submit.training(owner, corpus, METHODS["skipgram"], {}))
    return redirect(corpus)
