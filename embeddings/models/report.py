"""Reports, and the blocks of text and the findings that they consist of."""

import uuid

from django.db import models
from django.urls import reverse
from django.utils import timezone

from embeddings.models.benchmark import Benchmark
from embeddings.models.corpus import Corpus
from embeddings.models.group import Group, Openable
from embeddings.models.owned import NAME_LENGTH
from embeddings.models.share_link import Link
from embeddings.models.vector_set import VectorSet


class Report(Openable):
    """Handing a report in makes a second report, which is frozen and has `handed_in` set."""

    name = models.CharField(max_length=NAME_LENGTH)
    changed = models.DateTimeField(default=timezone.now)
    size = models.BigIntegerField(default=0)
    # False once the owner has taken the drafted methods into a text of their own.
    drafts_methods = models.BooleanField(default=True)
    # The report that this one began as, such as a teacher's worksheet.
    copied_from = models.ForeignKey("self", models.SET_NULL, null=True, related_name="copies")

    handed_in = models.DateTimeField(null=True)
    # This is empty again once the group is deleted.
    handed_to = models.ForeignKey(Group, models.SET_NULL, null=True, related_name="hand_ins")
    draft = models.ForeignKey("self", models.SET_NULL, null=True, related_name="hand_ins")
    # The draft's id, which still tells the versions of one report once the draft is deleted.
    version_of = models.UUIDField(null=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("report", args=[self.id])


class Block(models.Model):
    """A piece of the owner's text, or a finding with that text as its caption."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4, editable=False)
    report = models.ForeignKey(Report, models.CASCADE, related_name="blocks")
    position = models.IntegerField()
    text = models.TextField(blank=True)
    # The names of the finding's figures, tables and passages that the owner has left out.
    hidden = models.JSONField(default=list)
    # Each save names the revision that it was made from, and is refused if there is a later one.
    revision = models.IntegerField(default=1)
    size = models.BigIntegerField(default=0)

    class Meta:
        ordering = ("position",)

    def __str__(self) -> str:
        return f"block {self.id}"


class Finding(models.Model):
    """An answer as it was when it was added, in a version for each kind of reader. Each version is
    a `reports.snapshots.Snapshot` as JSON, or blank."""

    block = models.OneToOneField(Block, models.CASCADE, primary_key=True, related_name="finding")
    analysis = models.CharField(max_length=40)

    # With passages. This is blank if there are none, and is erased when the corpus is deleted.
    quoting = models.TextField(blank=True)
    # Without passages, but with the names of files, groups and periods. Blank if it would be the
    # same as `anonymous`.
    named = models.TextField(blank=True)
    # For a reader who may not read the text. Blank if nothing can be shown without it.
    anonymous = models.TextField(blank=True)
    # Whether all the text behind it was the report's owner's, who may therefore show it to anyone.
    is_own_text = models.BooleanField(default=False)
    # Whether it was copied by someone who could not read its text, and still has not been able to.
    # They see it as any other reader would.
    awaits_access = models.BooleanField(default=False)

    vector_sets = models.ManyToManyField(VectorSet, related_name="findings")
    # The corpus that the analysis read, if it read one.
    corpus = models.ForeignKey(Corpus, models.SET_NULL, null=True, related_name="findings")
    benchmark = models.ForeignKey(Benchmark, models.SET_NULL, null=True, related_name="findings")

    def __str__(self) -> str:
        return f"{self.analysis} finding"

    @property
    def size(self) -> int:
        return sum(len(each.encode()) for each in (self.quoting, self.named, self.anonymous))


class ReportLink(Link):
    """Lets its holder read one report. It opens none of the report's vector sets."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="links")

    def get_absolute_url(self) -> str:
        return reverse("shared-report", args=[self.token])
