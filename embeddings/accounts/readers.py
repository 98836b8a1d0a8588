"""What one caller may do with one report. Every use of a report starts with a reader."""

from collections.abc import Collection
from dataclasses import dataclass
from uuid import UUID

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.urls import reverse

from embeddings.accounts import access, rates
from embeddings.core.errors import InputError
from embeddings.models import Corpus, Finding, Report, ReportLink, VectorSet


@dataclass(frozen=True)
class Reader:
    report: Report
    # The member who reads, or the one who made the link.
    member: User
    link: ReportLink | None = None

    @property
    def is_owner(self) -> bool:
        return self.link is None and self.report.owner_id == self.member.id

    @property
    def is_teacher(self) -> bool:
        group = self.report.handed_to
        return self.link is None and group is not None and group.owner_id == self.member.id

    @property
    def may_edit(self) -> bool:
        return self.is_owner and not self.report.handed_in

    @property
    def may_download(self) -> bool:
        return self.link is None or self.link.allow_download

    def check_download(self) -> None:
        if not self.may_download:
            raise PermissionDenied("This link does not allow downloading the report.")
        if self.link:
            rates.LINK_DOWNLOADS.spend(self.link.id)

    def reachable(self, model: type[Corpus | VectorSet]) -> QuerySet[Corpus | VectorSet]:
        """A link reaches only what its maker owns, as a link to a view does."""
        if self.link:
            return access.own(self.member, model)  # type: ignore[type-var]
        return access.within_reach(self.member, model)

    def may_see_names(self, finding: Finding, texts: Collection[str], readable: set[str]) -> bool:
        """Whether they see the names of the finding's groups, periods and files. `texts` are the
        ids of the corpora behind it, and `readable` those that this reader can reach, or could
        until they were deleted."""
        if self.link:
            return self.link.allow_passages and finding.is_own_text
        if (self.is_owner and not finding.awaits_access) or (
            self.is_teacher and finding.is_own_text
        ):
            return True
        return bool(texts) and readable.issuperset(texts)

    def download_url(self, extension: str) -> str:
        if self.link:
            return reverse("shared-file", args=[self.link.token, extension])
        return reverse("download-report", args=[self.report.id, extension])


def readable_by(member: User) -> QuerySet[Report]:
    return access.open_to(member, Report) | Report.objects.filter(handed_to__owner=member)


def for_member(member: User, id: UUID) -> Reader:
    reports = readable_by(member).select_related("owner", "handed_to")
    return Reader(get_object_or_404(reports, id=id), member)


def for_link(token: str) -> Reader:
    link = access.live_link(ReportLink, token)
    return Reader(link.report, link.owner, link)


def own_draft(member: User, id: UUID) -> Report:
    report = access.own_one(member, Report, id)
    if report.handed_in:
        raise InputError(
            "This version was handed in, so it cannot change; edit its draft or a copy."
        )
    return report
