"""Looks up the things that a member may use.

Anything that is not open to the caller is reported as not found, so that guessing an id reveals
nothing. Vector sets are looked up in `grants`.
"""

from collections.abc import Collection
from datetime import timedelta
from typing import Any, TypeVar
from uuid import UUID

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone

from embeddings.core.text import catalog
from embeddings.models import (
    ApiKey,
    Benchmark,
    Corpus,
    Group,
    Invitation,
    Job,
    Report,
    ReportLink,
    SavedColumn,
    ShareLink,
    VectorSet,
    WordList,
)

Possession = TypeVar(
    "Possession",
    ApiKey,
    Benchmark,
    Corpus,
    Group,
    Invitation,
    Job,
    Report,
    ReportLink,
    SavedColumn,
    ShareLink,
    VectorSet,
    WordList,
)
Publishable = TypeVar("Publishable", Corpus, Report, VectorSet, WordList)
AnyLink = TypeVar("AnyLink", ReportLink, ShareLink)


def key_holder(secret: str) -> User | None:
    keys = ApiKey.objects.filter(digest=ApiKey.digest_of(secret), owner__is_active=True)
    if key := keys.select_related("owner").first():
        now = timezone.now()
        if not key.last_used or now - key.last_used > timedelta(minutes=1):
            keys.update(last_used=now)
    return key.owner if key else None


def own(member: User, model: type[Possession]) -> QuerySet[Possession]:
    return model._default_manager.filter(_owned(member, model))


def _owned(member: User, model: type[Possession]) -> Q:
    return Q(owner=member, resample_of=None) if model is VectorSet else Q(owner=member)


def own_one(member: User, model: type[Possession], id: UUID | int) -> Possession:
    return get_object_or_404(own(member, model), id=id)


def _opened(member: User | int, model: type[Publishable]) -> Q:
    in_groups = model._default_manager.filter(groups__members=member)
    opened = Q(published=True) | Q(id__in=in_groups.values("id"))
    return opened & Q(ready_made__in=["", *settings.SHELF]) if model is VectorSet else opened


def open_to(member: User, model: type[Publishable]) -> QuerySet[Publishable]:
    """The member's own rows, and those that are open to everyone or to one of their groups."""
    return model._default_manager.filter(_owned(member, model) | _opened(member, model))


def handed_to(leader: User | int, model: type[Benchmark | Corpus | VectorSet]) -> QuerySet[Any]:
    """The rows behind the findings that were handed in to the member's groups. A student can hand
    in only what is their own, and not what another group has opened to them."""
    rows: QuerySet[Any] = model._default_manager.all()
    behind = rows.filter(
        findings__block__report__handed_to__owner=leader, findings__block__report__owner=F("owner")
    )
    return rows.filter(id__in=behind.values("id"))


def within_reach(member: User, model: type[Corpus | VectorSet]) -> QuerySet[Any]:
    """What the member can open by its address. Their lists and forms offer only `open_to`, which
    a class's homework would otherwise flood."""
    return open_to(member, model) | handed_to(member, model)  # type: ignore[type-var]


def open_corpus(member: User, id: UUID) -> Corpus:
    return get_object_or_404(within_reach(member, Corpus), id=id)


def may_read(member_id: int, text: Corpus | VectorSet) -> bool:
    """Whether the corpus or vector set is within the member's reach."""
    if text.published or text.owner_id == member_id:
        return True
    return (
        text.groups.filter(members=member_id).exists()
        or handed_to(member_id, type(text)).filter(id=text.id).exists()
    )


def saved_columns(member_id: int, corpus: Corpus) -> list[SavedColumn]:
    """The member's own columns on the corpus, and those of its owner that have other names and
    are not private."""
    rows = corpus.saved_columns.filter(owner__in={member_id, corpus.owner_id}).order_by("created")
    own_last = sorted(
        rows.defer("computed", "made", "edits"), key=lambda c: c.owner_id == member_id
    )
    usable = (each for each in own_last if each.owner_id == member_id or not each.is_private)
    return list({catalog.key(each.name): each for each in usable}.values())


def concepts(member: User) -> list[WordList]:
    """The saved concepts that are open to the member, with their own first."""
    rows = (each for each in open_to(member, WordList).select_related("owner") if each.concept)
    return sorted(rows, key=lambda each: each.owner_id != member.id)


def groups_of(member: User) -> QuerySet[Group]:
    return Group.objects.filter(members=member).order_by("name")


def joined_group(member: User, id: UUID) -> Group:
    return get_object_or_404(groups_of(member), id=id)


def group_inviting(token: str) -> Group:
    return get_object_or_404(Group.objects.exclude(token=""), token=token, owner__is_active=True)


def live_link(model: type[AnyLink], token: str) -> AnyLink:
    alive = Q(expires=None) | Q(expires__gt=timezone.now())
    return get_object_or_404(model, alive, token=token, owner__is_active=True)


def link(token: str) -> ShareLink:
    return live_link(ShareLink, token)


def administrators() -> QuerySet[User]:
    """Those who can sign in to the admin and appoint others."""
    return User.objects.filter(is_active=True, is_staff=True, is_superuser=True)


def are_the_last_administrators(ids: Collection[int]) -> bool:
    return administrators().exists() and not administrators().exclude(id__in=ids).exists()


def may_invite(member: User) -> bool:
    """If sign-up is by invitation only, inviting takes a permission. Otherwise any student could
    let others in."""
    return settings.SIGN_UP == "open" or (
        settings.SIGN_UP == "invitation" and member.has_perm("embeddings.add_invitation")
    )


def admits_newcomers(token: str) -> bool:
    """A group's link is also an invitation to sign up, if its leader may invite people."""
    group = Group.objects.exclude(token="").filter(token=token, owner__is_active=True).first()
    return group is not None and may_invite(group.owner)


def invitations(token: str) -> QuerySet[Invitation]:
    """The invitation with this token, unless it has expired or has no places left."""
    usable = Invitation.objects.filter(token=token, places__gt=0, expires__gt=timezone.now())
    return usable.none() if settings.SIGN_UP == "closed" else usable.filter(owner__is_active=True)


def drafts_of(owner: User) -> QuerySet[Report]:
    """Those that other members can see (`is_open`) come last, so that none is chosen unasked."""
    seen = Report.objects.filter(Q(published=True) | Q(groups__isnull=False), pk=OuterRef("pk"))
    drafts = own(owner, Report).filter(handed_in=None).only("name", "owner")
    return drafts.annotate(is_open=Exists(seen)).order_by("is_open", "-changed")
