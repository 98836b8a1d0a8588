"""Making, joining and leaving groups, and opening things to them."""

from collections.abc import Iterable
from dataclasses import dataclass
from uuid import UUID

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q, QuerySet

from embeddings.accounts import access, limits
from embeddings.core.errors import InputError
from embeddings.models import Corpus, Group, Report, VectorSet, WordList
from embeddings.models.group import Openable
from embeddings.models.owned import new_token


@transaction.atomic
def make(leader: User, name: str) -> Group:
    if access.own(leader, Group).count() >= limits.GROUPS_LED:
        raise InputError(f"You lead {limits.GROUPS_LED} classes, which is the most; end one.")
    group = Group.objects.create(owner=leader, name=name)
    group.members.add(leader)
    return group


def set_invitation(group: Group, is_open: bool) -> None:
    """Either way, the link that was in use stops working."""
    group.token = new_token() if is_open else ""
    group.save(update_fields=["token"])


@transaction.atomic
def remove(group: Group, member: User) -> None:
    """The member keeps all their work, and the group loses sight of it. The leader keeps what was
    handed in."""
    if member.id == group.owner_id:
        raise InputError("You lead this class, so you cannot leave it; end it instead.")
    group.members.remove(member)
    _close_to(group, member)


def _close_to(group: Group, member: User) -> None:
    for model in (Corpus, Report, VectorSet, WordList):
        theirs = {f"{model._meta.model_name}__owner": member}
        model.groups.through.objects.filter(group=group, **theirs).delete()


@transaction.atomic
def end(group: Group) -> None:
    """Everyone else leaves. The group stays with its leader, as the place of what was handed in."""
    for member in group.members.all():
        _close_to(group, member)
    group.members.set([group.owner])
    set_invitation(group, False)


@transaction.atomic
def open_up(thing: Openable, published: bool | None, groups: Iterable[UUID | str] | None) -> None:
    """Set who may open the thing besides its owner. A value of None stays as it is."""
    if groups is not None:
        joined = {str(group.id): group for group in access.groups_of(thing.owner)}
        wanted = set(map(str, groups))
        if not wanted <= joined.keys():
            raise InputError("You are not in that class, or it has ended; choose again.", "groups")
        thing.groups.set(joined[id] for id in wanted)
    if published is not None:
        thing.published = published
        thing.save(update_fields=["published"])


@dataclass(frozen=True)
class Standing:
    """What one member has handed in, the latest first."""

    member: User
    hand_ins: list[Report]
    has_left: bool

    @property
    def latest(self) -> list[Report]:
        """The last version of each report."""
        by_draft = {each.version_of: each for each in reversed(self.hand_ins)}
        return [each for each in self.hand_ins if each in by_draft.values()]


def worksheets(group: Group) -> QuerySet[Report]:
    """The leader's reports that are open to the group, or of which a copy was handed in."""
    copied = group.hand_ins.values("copied_from")
    opened = group.opened_report.values("id")
    return Report.objects.filter(Q(id__in=opened) | Q(id__in=copied), owner=group.owner_id)


def standings(group: Group, worksheet: Report | None = None) -> list[Standing]:
    """Everyone but the leader, and those who handed in before they left. With a `worksheet`, only
    the copies of that report count."""
    reports = group.hand_ins.order_by("-handed_in").select_related("owner", "handed_to")
    students = group.members.exclude(id=group.owner_id)
    found = {each.id: Standing(each, [], has_left=False) for each in students}
    for report in reports.filter(copied_from=worksheet) if worksheet else reports:
        if report.owner_id != group.owner_id:
            former = Standing(report.owner, [], has_left=True)
            found.setdefault(report.owner_id, former).hand_ins.append(report)
    return sorted(found.values(), key=lambda each: each.member.username.casefold())
