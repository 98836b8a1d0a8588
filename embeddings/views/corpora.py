from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from embeddings import access
from embeddings.core.text.options import TextOptions
from embeddings.jobs import submit
from embeddings.models import Corpus
from embeddings.pages import charts
from embeddings.views import naming, training
from embeddings.views.forms import ParamsForm
from embeddings.views.responses import INVALID, page_or_fragment


def _context(corpus: Corpus) -> dict[str, Any]:
    context: dict[str, Any] = {
        "corpus": corpus,
        "job": corpus.reading,
        "text_form": ParamsForm(TextOptions, defaults=corpus.options),
    }
    if corpus.folder:
        files = corpus.open().files
        context |= {
            "files": files,
            "skipped": [file for file in files if file.error],
            "noted": any(file.notes for file in files),
            "zipf": charts.zipf(corpus.summary["zipf"]),
            "vector_sets": corpus.vector_sets.filter(owner=corpus.owner_id).defer("training"),
            "setup": training.Setup(corpus, {}),
        }
    return context


@require_safe
def show(request: HttpRequest, id: UUID) -> HttpResponse:
    corpus = access.owned(request, Corpus, id)
    # The job first: if the reading ends between the two look-ups, the page polls once more.
    job = corpus.reading
    corpus.refresh_from_db()
    return page_or_fragment(
        request, "corpora/corpus.html", _context(corpus) | {"job": job}, "corpus"
    )


@require_POST
def reread(request: HttpRequest, id: UUID) -> HttpResponse:
    """Other options make another corpus, so that what was trained on this one stays true."""
    corpus = access.owned(request, Corpus, id)
    form = ParamsForm(TextOptions, request.POST, corpus.options)
    if not form.is_valid():
        context = _context(corpus) | {"text_form": form}
        return page_or_fragment(request, "corpora/corpus.html", context, "reread", status=INVALID)
    options = TextOptions.parse(form.cleaned_data)
    changed = [f"{name} {value}" for name, value in options if corpus.options.get(name) != value]
    name = f"{corpus.name} ({', '.join(changed)})" if changed and corpus.folder else corpus.name
    again = submit.reading(corpus.upload, name, options)
    if not corpus.folder:
        corpus.delete()
    return redirect(again)


@require_POST
def rename(request: HttpRequest, id: UUID) -> HttpResponse:
    return naming.rename(request, access.owned(request, Corpus, id))


@require_POST
def delete(request: HttpRequest, id: UUID) -> HttpResponse:
    return naming.delete(request, access.owned(request, Corpus, id))
