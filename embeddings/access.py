"""The one place that turns a request and an id into an object that the caller may use.

Whatever is not open to the caller is "not found", so that an id alone tells nothing.
"""

from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property
from typing import Any, TypeVar
from urllib.parse import urlencode
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone

from embeddings import rates
from embeddings.core import limits
from embeddings.core.analysis.analysis import Analysis
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.models import (
    ApiKey,
    Benchmark,
    Corpus,
    Inputs,
    Invitation,
    Job,
    ShareLink,
    VectorSet,
    WordList,
)

Possession = TypeVar(
    "Possession", ApiKey, Benchmark, Corpus, Invitation, Job, ShareLink, VectorSet, WordList
)
Publishable = TypeVar("Publishable", Corpus, VectorSet)

# A link's quicker questions than this cost less than counting them would.
_COUNTED_SECONDS = 0.05


def user(request: HttpRequest) -> User:
    if not isinstance(request.user, User):
        raise Http404
    return request.user


def key_holder(secret: str) -> User | None:
    keys = ApiKey.objects.filter(digest=ApiKey.digest_of(secret), owner__is_active=True)
    if key := keys.select_related("owner").first():
        now = timezone.now()
        if not key.last_used or now - key.last_used > timedelta(minutes=1):
            keys.update(last_used=now)
    return key.owner if key else None


def own(member: User, model: type[Possession]) -> QuerySet[Possession]:
    rows = model._default_manager.filter(owner=member)
    return rows.filter(resample_of=None) if model is VectorSet else rows  # type: ignore[misc]


def owned(request: HttpRequest, model: type[Possession], id: UUID | int) -> Possession:
    return get_object_or_404(own(user(request), model), id=id)


def open_to(member: User, model: type[Publishable]) -> QuerySet[Publishable]:
    """One's own, and what others have published."""
    return own(member, model) | model._default_manager.filter(published=True)


def corpus(request: HttpRequest, id: UUID) -> Corpus:
    return get_object_or_404(open_to(user(request), Corpus), id=id)


def _may_read(member_id: int, text: Corpus) -> bool:
    return text.published or text.owner_id == member_id


def link(token: str) -> ShareLink:
    alive = Q(expires=None) | Q(expires__gt=timezone.now())
    return get_object_or_404(ShareLink, alive, token=token, owner__is_active=True)


def may_invite(member: User) -> bool:
    """Where an invitation is the only way in, not everyone who got in may hand them out."""
    return settings.SIGN_UP == "open" or (
        settings.SIGN_UP == "invitation" and member.has_perm("embeddings.add_invitation")
    )


def invitations(token: str) -> QuerySet[Invitation]:
    """The invitation with this token, for as long as it admits anyone."""
    usable = Invitation.objects.filter(token=token, places__gt=0, expires__gt=timezone.now())
    return usable.none() if settings.SIGN_UP == "closed" else usable.filter(owner__is_active=True)


@dataclass(frozen=True)
class Grant:
    """A vector set, as it is open to a member or to the holder of a link."""

    vector_set: VectorSet
    # The member who asks, or the one who made the link. Work takes their turn in the queue.
    member: User
    link: ShareLink | None = None

    @property
    def may_change(self) -> bool:
        return self.link is None and self.vector_set.owner_id == self.member.id

    @property
    def may_download(self) -> bool:
        return self.link is None or self.link.allow_download

    def check_download(self) -> None:
        if not self.may_download:
            raise PermissionDenied("This link does not allow downloading the vectors.")

    @cached_property
    def corpus(self) -> Corpus | None:
        """The training text, unless it was someone else's and they have withdrawn it."""
        text = self.vector_set.corpus
        return text if text and _may_read(self.vector_set.owner_id, text) else None

    @property
    def may_open_corpus(self) -> bool:
        return self.link is None and self.corpus is not None and self.may_quote

    @property
    def may_train_again(self) -> bool:
        return self.may_open_corpus and "changed" not in self.vector_set.training

    @property
    def may_quote(self) -> bool:
        return self._may_quote_from(self.vector_set.corpus)

    def _may_quote_from(self, text: Corpus | None) -> bool:
        if self.link:
            # A text published to the portal is not thereby published to the world.
            return self.link.allow_passages and (text is None or text.owner_id == self.member.id)
        return self.may_change if text is None else _may_read(self.member.id, text)

    def choices(self, name: str) -> QuerySet[Any]:
        """What the parameter `others`, `corpus` or `benchmark` may name. Through a link, that is
        only what the shared view named."""
        if name == "others":
            sets = self.link.vector_sets.all() if self.link else open_to(self.member, VectorSet)
            return sets.exclude(id=self.vector_set.id).defer("training")
        rows: QuerySet[Any] = (
            open_to(self.member, Corpus).exclude(folder="").defer("summary")
            if name == "corpus"
            else own(self.member, Benchmark).defer("items")
        )
        return rows.filter(id=self.link.params.get(name)) if self.link else rows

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
        named = self._named(params, "corpus")
        grants = [self, *(Grant(other, self.member, self.link) for other in others)]
        may_quote = (
            self._may_quote_from(named[0]) if named else all(each.may_quote for each in grants)
        )
        if analysis.reads_resamples:
            others = list(self.vector_set.resamples.order_by("created"))
        text = (named or [self.corpus])[0] if analysis.reads_corpus else None
        return Inputs(
            self.vector_set,
            tuple(others),
            text,
            next(iter(self._named(params, "benchmark")), None),
            may_quote=may_quote,
            owns_text=not self.link and text is not None and text.owner_id == self.member.id,
        )

    def check_quick_work(self, seconds: float) -> None:
        if self.link and seconds > _COUNTED_SECONDS:
            rates.LINK_QUERIES.spend(self.link.id)

    def check_new_job(self, lane: str) -> None:
        if self.link is None:
            return
        if lane != Job.Lane.SHORT:
            raise InputError(
                "This takes too long for a link to start. Once the owner has opened it, it "
                "opens here too."
            )
        rates.LINK_JOBS.spend(self.link.id)

    def url(self, route: str, query: dict[str, Any] | None = None, **arguments: Any) -> str:
        """The address of a shareable route, for this same caller."""
        if self.link:
            arguments["token"] = self.link.token
        path = reverse(route, kwargs={"id": self.vector_set.id, **arguments})
        return f"{path}?{urlencode(query)}" if query else path


def vector_set(request: HttpRequest, id: UUID, token: str | None = None) -> Grant:
    """Every vector set that a request names goes through here, with the same `token`."""
    if token is None:
        return Grant(get_object_or_404(open_to(user(request), VectorSet), id=id), user(request))
    held = link(token)
    return Grant(get_object_or_404(held.vector_sets, id=id), held.owner, held)


def own_vector_set(request: HttpRequest, id: UUID) -> Grant:
    return Grant(owned(request, VectorSet, id), user(request))
