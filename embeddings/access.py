"""The one place that turns a request and an id into an object that the caller may use.

Whatever is not the caller's is "not found", so that an id alone tells nothing.
"""

from dataclasses import dataclass
from datetime import timedelta
from typing import Any, TypeVar
from urllib.parse import urlencode
from uuid import UUID

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from embeddings.core import limits
from embeddings.core.analysis.analysis import Analysis
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.models import Benchmark, Corpus, Inputs, Job, ShareLink, VectorSet, WordList

Possession = TypeVar("Possession", Benchmark, Corpus, Job, ShareLink, VectorSet, WordList)


def user(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise Http404
    return request.user


def owned(request: HttpRequest, model: type[Possession], id: UUID | int) -> Possession:
    return get_object_or_404(model, id=id, owner=user(request))


def link(token: str) -> ShareLink:
    return get_object_or_404(ShareLink, token=token)


@dataclass(frozen=True)
class Grant:
    """A vector set, and the link through which it was reached unless by its owner."""

    vector_set: VectorSet
    link: ShareLink | None = None

    @property
    def may_download(self) -> bool:
        return self.link is None or self.link.allow_download

    def check_download(self) -> None:
        if not self.may_download:
            raise PermissionDenied("This link does not allow downloading the vectors.")

    @property
    def may_change(self) -> bool:
        return self.link is None

    @property
    def may_quote(self) -> bool:
        return self.link is None or self.link.allow_passages

    @property
    def payer(self) -> User:
        """Whose turn in the queue the caller's work takes."""
        return self.vector_set.owner

    def choices(self, name: str) -> QuerySet[Any]:
        """What the parameter `others`, `corpus` or `benchmark` may name. Through a link, that is
        only what the shared view named."""
        if name == "others":
            sets = (
                self.link.vector_sets if self.link else VectorSet.objects.filter(owner=self.payer)
            )
            return sets.listed().exclude(id=self.vector_set.id)
        rows: QuerySet[Any] = (
            Corpus.objects.exclude(folder="").defer("summary")
            if name == "corpus"
            else Benchmark.objects.defer("items")
        )
        rows = rows.filter(owner=self.payer)
        return rows.filter(id=self.link.query.get(name)) if self.link else rows

    def _named(self, params: Params, name: str, most: int = 1) -> list[Any]:
        text = getattr(params, name, "")
        try:
            ids = list(dict.fromkeys(UUID(part.strip()) for part in text.split(",") if text))
            found = self.choices(name).in_bulk(ids) if ids else {}
            rows = [found[id] for id in ids]
        except (ValueError, KeyError):
            raise InputError(
                "That was deleted, or is not open to you; choose another.", name
            ) from None
        if len(rows) > most:
            raise InputError(f"Choose {most} at most.", name)
        return rows

    def inputs(self, analysis: Analysis, params: Params) -> Inputs:
        """Every further id in a question is checked here."""
        others = self._named(params, "others", limits.COMPARED_SETS - 1)
        if analysis.reads_resamples:
            others = list(self.vector_set.resamples.order_by("created"))
        corpora = self._named(params, "corpus") or [self.vector_set.corpus]
        return Inputs(
            self.vector_set,
            tuple(others),
            corpora[0] if analysis.reads_corpus else None,
            next(iter(self._named(params, "benchmark")), None),
            may_quote=self.may_quote or not analysis.quotes,
        )

    def check_new_work(self, lane: str) -> None:
        if self.link is None:
            return
        if lane != Job.Lane.SHORT:
            raise InputError(
                "This takes too long for a link to start. Once the owner has opened it, it "
                "opens here too."
            )
        recent = self.link.jobs.filter(created__gte=timezone.now() - timedelta(days=1))
        if recent.count() >= limits.LINK_ANALYSES_PER_DAY:
            raise InputError(
                f"This link has started its {limits.LINK_ANALYSES_PER_DAY} computations for the "
                "day. Those already made still open; try a new one tomorrow."
            )

    def url(self, route: str, query: dict[str, Any] | None = None, **arguments: Any) -> str:
        """The address of a shareable route, for this same caller."""
        if self.link:
            arguments["token"] = self.link.token
        path = reverse(route, kwargs={"id": self.vector_set.id, **arguments})
        return f"{path}?{urlencode(query)}" if query else path


def vector_set(request: HttpRequest, id: UUID, token: str | None = None) -> Grant:
    """Every vector set that a request names goes through here, with the same `token`."""
    if token is None:
        return Grant(owned(request, VectorSet, id))
    held = link(token)
    return Grant(get_object_or_404(held.vector_sets, id=id), held)
