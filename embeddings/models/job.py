from django.db import models
from django.urls import reverse
from django.utils import timezone

from embeddings.models.owned import NAME_LENGTH, Owned


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> "JobQuerySet":
        return self.filter(status__in=Job.ACTIVE)

    def end(self, status: str, error: str = "") -> int:
        """End those that have not ended. A running attempt notices at its next report."""
        return self.active().update(status=status, error=error, finished=timezone.now())


class Job(Owned):
    """Work for a worker. This row is the truth about it; the broker only wakes the workers."""

    class Kind(models.TextChoices):
        READ = "read"
        TRAIN = "train"
        RESAMPLE = "resample"
        IMPORT = "import"
        DEBIAS = "debias"
        ANALYZE = "analyze"

    class Lane(models.TextChoices):
        SHORT = "short"
        LONG = "long"
        GPU = "gpu"

    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (Status.QUEUED, Status.RUNNING)
    # The kinds that make a vector set, and that the library lists.
    RUNS = (Kind.TRAIN, Kind.IMPORT, Kind.DEBIAS)

    name = models.CharField(max_length=NAME_LENGTH)
    kind = models.CharField(max_length=20, choices=Kind)
    lane = models.CharField(max_length=20, choices=Lane)
    # Not claimed until this one has ended, however it ended.
    prerequisite = models.ForeignKey("self", models.SET_NULL, null=True, related_name="dependents")

    corpus = models.ForeignKey("Corpus", models.SET_NULL, null=True, related_name="jobs")
    upload = models.ForeignKey("Upload", models.SET_NULL, null=True, related_name="jobs")
    # The vector set that this job starts from.
    source = models.ForeignKey("VectorSet", models.SET_NULL, null=True, related_name="jobs")
    method = models.CharField(max_length=40, blank=True)
    params = models.JSONField(default=dict)
    result = models.ForeignKey("Result", models.CASCADE, null=True, related_name="jobs")

    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    # Every write by a worker is conditional on this number, which each claim raises.
    attempt = models.IntegerField(default=0)
    # Attempts whose worker vanished.
    lost = models.IntegerField(default=0)
    worker = models.CharField(max_length=255, blank=True)
    checkpoint = models.CharField(max_length=80, blank=True)
    started = models.DateTimeField(null=True)
    heartbeat = models.DateTimeField(null=True)
    finished = models.DateTimeField(null=True)
    error = models.TextField(blank=True)

    stage = models.CharField(max_length=80, blank=True)
    progress = models.FloatField(default=0)
    words_per_second = models.FloatField(null=True)
    seconds_left = models.FloatField(null=True)
    curve = models.JSONField(default=list)

    objects = JobQuerySet.as_manager()

    class Meta(Owned.Meta):
        indexes = (models.Index(fields=["status", "lane"]),)

    def __str__(self) -> str:
        return f"{self.kind} job {self.id}"

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.id])

    @property
    def is_active(self) -> bool:
        return self.status in self.ACTIVE

    @property
    def seconds(self) -> float | None:
        if self.started is None:
            return None
        return ((self.finished or timezone.now()) - self.started).total_seconds()
