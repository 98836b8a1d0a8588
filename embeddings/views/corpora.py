from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST, require_safe

from embeddings import access
from embeddings.core import limits
from embeddings.core.text.options import QUOTING_OPTIONS, TextOptions
from embeddings.jobs import submit
from embeddings.models import Corpus, VectorSet
from embeddings.pages import charts
from embeddings.views import naming, subcorpora, training
from embeddings.views.forms import ParamsForm
from embeddings.views.responses import INVALID, csv_download, page_or_fragment

_LISTED_FILES = 500


def _context(request: HttpRequest, corpus: Corpus) -> dict[str, Any]:
    # The job first: if the reading ends between the two look-ups, the page polls once more.
    job = corpus.reading
    corpus.refresh_from_db()
    context: dict[str, Any] = {
        "corpus": corpus,
        "mine": corpus.owner_id == access.user(request).id,
        "job": job,
        "text_form": ParamsForm(TextOptions, defaults=corpus.options),
    }
    if corpus.folder:
        # Trouble first, so that it shows however many files there are.
        files = sorted(
            corpus.open().files,
            key=lambda file: (not file.error, not file.warnings, not file.tokens),
        )
        context |= {
            "files": files[:_LISTED_FILES],
            "unlisted": len(files[_LISTED_FILES:]),
            "skipped": sum(bool(file.error) for file in files),
            "warned": any(file.warnings for file in files),
            "split": subcorpora.choices(corpus),
            "zipf": charts.zipf(corpus.summary["zipf"]),
            "vector_sets": access.open_to(access.user(request), VectorSet)
            .filter(corpus=corpus)
            .defer("training"),
            "setup": training.Setup(access.user(request), corpus, {}),
        }
    return context


@require_safe
def show(request: HttpRequest, id: UUID) -> HttpResponse:
    corpus = access.corpus(request, id)
    return page_or_fragment(request, "corpora/corpus.html", _context(request, corpus), "corpus")


@require_safe
def receipt(request: HttpRequest, id: UUID) -> HttpResponse:
    corpus = access.corpus(request, id)
    if not corpus.folder:
        return redirect(corpus)
    rows = [
        {
            name: " ".join(value) if isinstance(value, list) else value
            for name, value in asdict(file).items()
            if name != "metadata"
        }
        for file in corpus.open().files
    ]
    return csv_download(rows, f"{corpus.name} receipt")


@require_safe
def words(request: HttpRequest, id: UUID) -> HttpResponse:
    corpus = access.corpus(request, id)
    if not corpus.folder:
        return redirect(corpus)
    encoded = corpus.open()
    commonest = zip(
        encoded.words, encoded.counts[: limits.DOWNLOADED_COUNTS].tolist(), strict=False
    )
    rows = [{"word": word, "count": count} for word, count in commonest]
    return csv_download(rows, f"{corpus.name} words")


@require_POST
def reread(request: HttpRequest, id: UUID) -> HttpResponse:
    """Other options make another corpus, so that what was trained on this one stays true."""
    corpus = access.owned(request, Corpus, id)
    if not corpus.upload.is_kept:
        return redirect(corpus)
    form = ParamsForm(TextOptions, request.POST, corpus.options)
    if not form.is_valid():
        context = _context(request, corpus) | {"text_form": form}
        return page_or_fragment(request, "corpora/corpus.html", context, "reread", status=INVALID)
    options = TextOptions.parse(form.cleaned_data)
    changed = ", ".join(
        name if name in QUOTING_OPTIONS or len(str(value)) > 20 else f"{name} {value}"
        for name, value in options
        if corpus.options.get(name) != value
    )
    name = f"{corpus.name[:120]} ({changed})" if changed and corpus.folder else corpus.name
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


@require_POST
def publish(request: HttpRequest, id: UUID) -> HttpResponse:
    return naming.publish(request, access.owned(request, Corpus, id))
