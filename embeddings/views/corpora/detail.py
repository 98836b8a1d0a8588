from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from embeddings.accounts import access, visibility
from embeddings.accounts.visibility import QUOTING_OPTIONS
from embeddings.blocks import charts
from embeddings.core import limits
from embeddings.core.text import copies, reading_names
from embeddings.core.text.options import TextOptions
from embeddings.jobs import submit
from embeddings.models import Corpus, VectorSet
from embeddings.services import goals
from embeddings.views.common.forms import ParamsForm
from embeddings.views.common.requests import member
from embeddings.views.common.responses import INVALID, csv_download, htmx, page_or_fragment
from embeddings.views.corpora import metadata, splitting, training

_LISTED_FILES = 500
_LISTED_FAMILIES = 10
# The page points to the copies if they are this share of the tokens.
_MANY_COPIES = 0.02


def _context(request: HttpRequest, corpus: Corpus) -> dict[str, Any]:
    # We read the job before the corpus. If the reading ends in between, the page just polls again.
    job = corpus.reading
    corpus.refresh_from_db()
    context: dict[str, Any] = {
        "corpus": corpus,
        "mine": corpus.owner_id == member(request).id,
        "job": job,
        "text_form": ParamsForm(TextOptions, defaults=corpus.text_options.model_dump()),
    }
    if corpus.folder:
        # Files with errors or warnings come first, so that they show even in a long list.
        files = sorted(
            visibility.receipt(visibility.corpus_for_member(corpus.open(), context["mine"])),
            key=lambda file: (not file.error, not file.warnings, not file.tokens),
        )
        offered = goals.offered(corpus.open())
        context |= {
            "files": files[:_LISTED_FILES],
            "unlisted": len(files[_LISTED_FILES:]),
            "skipped": sum(bool(file.error) for file in files),
            "warned": any(file.warnings for file in files),
            "undecided": next((file for file in files if file.possible_text_columns), None),
            "zipf": charts.zipf(corpus.summary["zipf"]),
            "vector_sets": access.open_to(member(request), VectorSet)
            .filter(corpus=corpus)
            .defer("training"),
            "setup": training.Setup(member(request), corpus, request.GET),
            "goals": offered,
            "likeliest_goal": goals.likeliest(corpus.open(), offered),
        }
        if corpus.open().has_quick_originals:
            found = context["reprints"] = copies.summary(corpus.open(), _LISTED_FAMILIES)
            context["has_many_copies"] = found["share"] >= _MANY_COPIES
        if corpus.open().has_quick_metadata or "field" in request.GET:
            context["split"] = splitting.choices(corpus, given=request.GET, mine=context["mine"])
            context["questions"] = metadata.open_questions(corpus.open()) if context["mine"] else []
    return context


@require_safe
def show(request: HttpRequest, id: UUID) -> HttpResponse:
    corpus = access.open_corpus(member(request), id)
    if htmx(request).target == "split":
        mine = corpus.owner_id == member(request).id
        split = splitting.choices(corpus, given=request.GET, mine=mine)
        context = {"corpus": corpus, "mine": mine, "split": split}
        return render(request, "corpora/split.html#split", context)
    return page_or_fragment(request, "corpora/corpus.html", _context(request, corpus), "corpus")


@require_safe
def receipt(request: HttpRequest, id: UUID) -> HttpResponse:
    corpus = access.open_corpus(member(request), id)
    if not corpus.folder:
        return redirect(corpus)
    if "reprints" in request.GET:
        return csv_download(list(copies.rows(corpus.open())), f"{corpus.name} reprints")
    rows = [
        {
            name: " ".join(value) if isinstance(value, list) else value
            for name, value in asdict(file).items()
            if name not in ("metadata", "possible_text_columns")
        }
        for file in corpus.open().files
    ]
    return csv_download(rows, f"{corpus.name} receipt")


@require_safe
def words(request: HttpRequest, id: UUID) -> HttpResponse:
    corpus = access.open_corpus(member(request), id)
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
    """This makes a new corpus, because vectors trained on the old one still refer to its tokens."""
    corpus = access.own_one(member(request), Corpus, id)
    if not corpus.upload.is_kept:
        return redirect(corpus)
    form = ParamsForm(TextOptions, request.POST, corpus.text_options.model_dump())
    if not form.is_valid():
        context = _context(request, corpus) | {"text_form": form}
        return page_or_fragment(request, "corpora/corpus.html", context, "reread", status=INVALID)
    options, earlier = TextOptions.parse(form.cleaned_data), corpus.text_options
    # A reading that failed is replaced, so a correction to it is no difference worth naming.
    original = corpus.upload.corpora.defer("summary").earliest("created")
    first = options if original == corpus and not corpus.folder else original.text_options
    name = reading_names.name_for(corpus.name, first, earlier, options, QUOTING_OPTIONS)
    again = submit.reading(corpus.upload, name, options, corpus.sheet_id)
    if not corpus.folder:
        corpus.delete()
    return redirect(again)
