from django.db import models
from django.urls import reverse
from django.utils import timezone

from embeddings.models.owned import NAME_LENGTH, Owned


class JobQuerySet(models.QuerySet["Job"]):
    def active(self) -> "JobQuerySet":
        return self.filter(status__in=Job.ACTIVE)

    def end(self, status: str, error: str = "") -> int:
        """End the jobs that are still active. A worker that is running one then stops it."""
        return self.active().update(status=status, error=error, finished=timezone.now())


class Job(Owned):
    """Work for a worker. This row holds all of a job's state, and the broker only notifies
    workers."""

    class Kind(models.TextChoices):
        READ = "read"
        TRAIN = "train"
        RESAMPLE = "resample"
        IMPORT = "import"
        DEBIAS = "debias"
        READY_MADE = "ready-made"
        ANALYZE = "analyze"
        WRITE_REPORT = "write-report"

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
    # The kinds that someone waits for on a page, and that add nothing to their library.
    QUESTIONS = (Kind.ANALYZE, Kind.WRITE_REPORT)

    name = models.CharField(max_length=NAME_LENGTH)
    kind = models.CharField(max_length=20, choices=Kind)
    lane = models.CharField(max_length=20, choices=Lane)
    # The short lane keeps room for quick jobs, so that they never wait behind slow ones.
    is_quick = models.BooleanField(default=False)
    # The job is not claimed until its prerequisite has ended, whether or not that succeeded.
    prerequisite = models.ForeignKey("self", models.SET_NULL, null=True, related_name="dependents")

    corpus = models.ForeignKey("Corpus", models.SET_NULL, null=True, related_name="jobs")
    upload = models.ForeignKey("Upload", models.SET_NULL, null=True, related_name="jobs")
    # The vector set that this job starts from.
    source = models.ForeignKey("VectorSet", models.SET_NULL, null=True, related_name="jobs")
    method = models.CharField(max_length=40, blank=True)
    params = models.JSONField(default=dict)
    # A lower bound on the size of the job's output. It counts against the owner's storage when they
    # queue further jobs, so that a batch that cannot fit is refused before any of it runs.
    least_bytes = models.BigIntegerField(default=0)
    # The runs that one form started to try several values share this id.
    sweep = models.UUIDField(null=True, db_index=True)
    result = models.ForeignKey("Result", models.CASCADE, null=True, related_name="jobs")

    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    # Each claim increments this number, and a worker's writes succeed only while it is unchanged.
    # So a worker that has lost the job can no longer write to it.
    attempt = models.IntegerField(default=0)
    # The number of attempts whose worker died or stopped sending heartbeats.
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
