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
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from embeddings.core import limits
from embeddings.core.errors import InputError
from embeddings.models import Corpus, Job, ShareLink, VectorSet

Possession = TypeVar("Possession", Corpus, Job, ShareLink, VectorSet)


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

    def check_new_work(self) -> None:
        if self.link is None:
            return
        recent = self.link.jobs.filter(created__gte=timezone.now() - timedelta(days=1))
        if recent.count() >= limits.LINK_ANALYSES_PER_DAY:
            raise InputError(
                f"This link has started its {limits.LINK_ANALYSES_PER_DAY} computations for the "
                "day. Those already made still open; try a new one tomorrow."
            )

    def url(self, route: str, query: dict[str, Any] | None = None, **arguments: str) -> str:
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
