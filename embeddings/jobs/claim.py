"""Chooses a lane's next job and takes it. Fairness between users lives here."""

from django.db.models import Count, F, Max, OuterRef, Subquery
from django.db.models.functions import Coalesce, Now

from embeddings.models.job import Job, JobQuerySet


def ready(lane: str) -> JobQuerySet:
    queued = Job.objects.filter(lane=lane, status=Job.Status.QUEUED)
    return queued.exclude(prerequisite__status__in=Job.ACTIVE)


def in_turn(lane: str) -> JobQuerySet:
    """First the owners with the fewest jobs running, then those served longest ago."""
    owners = Job.objects.filter(owner=OuterRef("owner"), lane=lane).order_by().values("owner")
    running = owners.filter(status=Job.Status.RUNNING).annotate(n=Count("id")).values("n")
    served = owners.annotate(last=Max("started")).values("last")
    return ready(lane).order_by(
        Coalesce(Subquery(running), 0), Subquery(served).asc(nulls_first=True), "created"
    )


def claim(lane: str) -> Job | None:
    while job := in_turn(lane).first():
        taken = Job.objects.filter(id=job.id, status=Job.Status.QUEUED, attempt=job.attempt).update(
            status=Job.Status.RUNNING,
            attempt=F("attempt") + 1,
            # The database's clock, which workers and sweepers on other machines share.
            started=Now(),
            heartbeat=Now(),
            stage="Starting",
            progress=0,
            words_per_second=None,
            seconds_left=None,
            curve=[],
        )
        if taken:
            job.status, job.attempt = Job.Status.RUNNING, job.attempt + 1
            return job
    return None
