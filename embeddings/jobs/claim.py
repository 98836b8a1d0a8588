"""Chooses a lane's next job and claims it, in an order that is fair between members."""

import socket
from collections import Counter

from django.conf import settings
from django.db.models import Count, F, Max, OuterRef, Subquery
from django.db.models.functions import Coalesce, Now

from embeddings.models import Usage
from embeddings.models.job import Job, JobQuerySet
from embeddings.models.owned import owner_locked


def ready(lane: str) -> JobQuerySet:
    queued = Job.objects.filter(lane=lane, status=Job.Status.QUEUED)
    return queued.exclude(prerequisite__status__in=Job.ACTIVE)


def in_turn(lane: str) -> JobQuerySet:
    """The ready jobs in the order that they are claimed. Owners with the fewest running jobs come
    first, then those whose last job started longest ago."""
    owners = Job.objects.filter(owner=OuterRef("owner"), lane=lane).order_by().values("owner")
    running = owners.filter(status=Job.Status.RUNNING).annotate(n=Count("id")).values("n")
    served = owners.annotate(last=Max("started")).values("last")
    return ready(lane).order_by(
        Coalesce(Subquery(running), 0), Subquery(served).asc(nulls_first=True), "created"
    )


def position(job: Job) -> int | None:
    """The job's place in the queue, counted from 1, assuming that no more jobs arrive. Owners take
    turns, one job each."""
    if job.status != Job.Status.QUEUED:
        return None
    rounds, first_turn, turns = Counter[int](), dict[int, int](), {}
    for id, owner in in_turn(job.lane).values_list("id", "owner"):
        turns[id] = rounds[owner], first_turn.setdefault(owner, len(first_turn))
        rounds[owner] += 1
    return sorted(turns.values()).index(turns[job.id]) + 1 if job.id in turns else None


def held_by_quota(job: Job) -> str:
    """Why a queued job would not start even if a worker were free. Blank if it would."""
    if job.status != Job.Status.QUEUED or job.lane == Job.Lane.SHORT:
        return ""
    usage = Usage(job.owner_id)
    if not (most := usage.most_running):
        return "Held by a quota of 0 running jobs, until the administrator raises it"
    if usage.running < most:
        return ""
    return f"Waiting for an earlier job to end (the quota is {most} at once)"


def has_their_share(member_id: int, job: Job) -> bool:
    """Whether the job, as this member's, must wait for another of theirs. In the short lane, nobody
    may have all the room for jobs that can take long, so someone else can always start one."""
    if job.lane != Job.Lane.SHORT:
        return Usage(member_id).at_running_limit
    room = settings.WORKERS[Job.Lane.SHORT]
    alike = Job.objects.filter(owner=member_id, lane=job.lane, is_quick=job.is_quick)
    running = alike.filter(status=Job.Status.RUNNING).count()
    can_take_long = not job.is_quick or job.kind == Job.Kind.WRITE_REPORT
    return bool(running >= max(1, room - 1 if can_take_long else room))


def claim(lane: str, is_quick: bool | None = None) -> Job | None:
    """Claim the lane's next job, or its next quick or slow one."""
    jobs = in_turn(lane) if is_quick is None else in_turn(lane).filter(is_quick=is_quick)
    at_their_limit: list[int] = []
    while job := jobs.exclude(owner__in=at_their_limit).first():
        with owner_locked(job.owner_id):
            if has_their_share(job.owner_id, job):
                at_their_limit.append(job.owner_id)
                continue
            if _take(job):
                job.status, job.attempt = Job.Status.RUNNING, job.attempt + 1
                return job
    return None


def _take(job: Job) -> int:
    return Job.objects.filter(id=job.id, status=Job.Status.QUEUED, attempt=job.attempt).update(
        status=Job.Status.RUNNING,
        attempt=F("attempt") + 1,
        # We use the database's clock, because the clocks of different machines may disagree.
        started=Now(),
        heartbeat=Now(),
        worker=socket.gethostname(),
        stage="Starting",
        progress=0,
        words_per_second=None,
        seconds_left=None,
    )
