from django.db import models

from embeddings.models.job import Job
from embeddings.models.report import Report


class ReportFile(models.Model):
    """A report as a Word file or a web page. It is kept for as long as its job is."""

    job = models.OneToOneField(Job, models.CASCADE, related_name="report_file")
    report = models.ForeignKey(Report, models.CASCADE, related_name="files")
    extension = models.CharField(max_length=10)
    # The report as one reader sees it, as JSON, and the hash of that.
    document = models.TextField()
    key = models.CharField(max_length=64)
    # Empty until a worker has written it.
    content = models.BinaryField(default=b"")

    def __str__(self) -> str:
        return f"{self.extension} {self.key[:8]}"
