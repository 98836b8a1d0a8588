"""A member's storage and jobs, and their quota for each."""

from dataclasses import dataclass

from django.conf import settings
from django.db.models import Sum

from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.models.accounts import Quota
from embeddings.models.benchmark import Benchmark
from embeddings.models.corpus import Corpus, Upload
from embeddings.models.job import Job, JobQuerySet
from embeddings.models.metadata_sheet import MetadataSheet
from embeddings.models.report import Report
from embeddings.models.saved_column import SavedColumn
from embeddings.models.vector_set import VectorSet


class OverQuota(InputError):
    pass


@dataclass(frozen=True)
class Usage:
    owner_id: int

    def _own(self, field: str) -> int | None:
        return Quota.objects.filter(user=self.owner_id).values_list(field, flat=True).first()

    @property
    def most_bytes(self) -> int:
        own = self._own("storage_mb")
        return (settings.QUOTA_MB if own is None else own) * 2**20

    @property
    def most_running(self) -> int:
        own = self._own("running_jobs")
        return settings.QUOTA_RUNNING_JOBS if own is None else own

    @property
    def bytes(self) -> int:
        return sum(
            model._default_manager.filter(owner=self.owner_id).aggregate(n=Sum("size"))["n"] or 0
            for model in (Upload, Corpus, VectorSet, Benchmark, MetadataSheet, Report, SavedColumn)
        )

    @property
    def running(self) -> int:
        """The number of running jobs outside the short lane. Short jobs are exempt from the limit,
        so that they never wait for the member's own training."""
        return self._jobs(Job.Status.RUNNING).exclude(lane=Job.Lane.SHORT).count()

    @property
    def at_running_limit(self) -> bool:
        return self.running >= self.most_running

    @property
    def queued(self) -> int:
        return self._jobs(Job.Status.QUEUED).count()

    def _jobs(self, status: str) -> JobQuerySet:
        return Job.objects.filter(owner=self.owner_id, status=status)

    @property
    def promised_bytes(self) -> int:
        """The room that the member's unfinished jobs will take, at least."""
        active = Job.objects.filter(owner=self.owner_id).active()
        return active.aggregate(n=Sum("least_bytes"))["n"] or 0

    def check_room(self, more: int = 0, promised: int = 0) -> None:
        used, most = self.bytes, self.most_bytes
        if used + promised + max(more, 1) > most:
            needed = f"This takes at least {wording.size(more)}, and you" if more else "You"
            waiting = (
                f" Unfinished runs will take {wording.size(promised)} more." if promised else ""
            )
            raise OverQuota(
                f"{needed} have used {wording.size(used)} of your {wording.size(most)}; delete "
                f"what you no longer need, or ask the administrator for more.{waiting}"
            )

    def check_long_jobs(self) -> None:
        if not self.most_running:
            raise OverQuota(
                "Your quota of running jobs is 0, so training and other long jobs would never "
                "start; ask the administrator to raise it."
            )

    def check_queue(self) -> None:
        if self.queued >= settings.QUOTA_QUEUED_JOBS:
            raise OverQuota(
                f"You have {settings.QUOTA_QUEUED_JOBS} jobs waiting, which is the most; let some "
                "finish, or cancel them."
            )
