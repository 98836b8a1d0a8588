from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.db import models
from django.urls import reverse

from embeddings import storage
from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError
from embeddings.core.text import corpus as encoded
from embeddings.core.text.metadata import conditions
from embeddings.core.text.metadata.sheet import Sheet
from embeddings.core.text.options import TextOptions
from embeddings.core.text.samples import SAMPLES
from embeddings.models import open_folders
from embeddings.models.group import Openable
from embeddings.models.metadata_sheet import MetadataSheet
from embeddings.models.owned import NAME_LENGTH, Owned

if TYPE_CHECKING:
    from embeddings.models.job import Job


class Upload(Owned):
    """Original files, or the name of a sample."""

    folder = models.CharField(max_length=80, blank=True)
    # The files are stored under their numbers in this list, so that a name that someone chose is
    # never used as a path.
    names = models.JSONField(default=list)
    size = models.BigIntegerField(default=0)
    sample = models.CharField(max_length=40, blank=True)
    # The upload that these files were added to. Its files are read first, and are not copied.
    base = models.ForeignKey("self", models.CASCADE, null=True, related_name="additions")

    @property
    def is_kept(self) -> bool:
        return bool(self.folder or self.sample)

    @classmethod
    def discard_unused(cls) -> None:
        """A vector file is not needed once its import has ended, however it ended."""
        cls.objects.filter(corpora=None, additions=None).exclude(
            jobs__status__in=("queued", "running")
        ).delete()

    @property
    def versions(self) -> list["Upload"]:
        """The first upload and each addition to it, up to this one."""
        versions = [self]
        while earlier := versions[0].base:
            versions.insert(0, earlier)
        return versions

    def sources(self) -> list[Source]:
        return [source for each in self.versions for source in each._own_sources()]

    def _own_sources(self) -> list[Source]:
        if self.sample:
            return [SAMPLES[self.sample].source(storage.path("samples"), settings.DATASETS_DIRS)]
        folder = storage.fetch(self.folder)
        return [Source(name, folder / str(number)) for number, name in enumerate(self.names)]


class Corpus(Openable):
    """An upload read with some text options. `folder` is blank until the reading is done."""

    name = models.CharField(max_length=NAME_LENGTH)
    upload = models.ForeignKey(Upload, on_delete=models.CASCADE, related_name="corpora")
    options = models.JSONField()
    sheet = models.ForeignKey(MetadataSheet, models.SET_NULL, null=True, related_name="corpora")
    folder = models.CharField(max_length=80, blank=True)
    size = models.BigIntegerField(default=0)
    tokens = models.BigIntegerField(default=0)
    vocabulary = models.IntegerField(default=0)
    documents = models.BigIntegerField(default=0)
    summary = models.JSONField(default=dict)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("corpus", args=[self.id])

    @property
    def reading(self) -> "Job | None":
        return self.jobs.filter(kind="read").first()

    @property
    def text_options(self) -> TextOptions:
        return TextOptions.parse(self.options)

    @property
    def is_sliced(self) -> bool:
        """Whether it was cut by a saved column, so that its files alone cannot give it again."""
        return bool(self.summary.get("is_sliced"))

    def earlier_encodings(self) -> dict[str, str]:
        """The encoding that was guessed for each file when this upload was first read."""
        encodings: dict[str, str] = {}
        for upload in self.upload.versions:
            readings = upload.corpora.exclude(folder="").order_by("created").defer("summary")
            for each in readings.filter(options__encoding="auto", options__file_encodings=""):
                encodings = {file.name: file.encoding for file in each.open().files} | encodings
                if not each.options["where"]:
                    break
        return encodings

    def other_parts(self, among: "models.QuerySet[Corpus]") -> list["Corpus"]:
        """The sub-corpora of the same split that are read or being read, one for each value."""
        if not self.options["where"]:
            return []
        rows = among.filter(upload=self.upload_id).order_by("created").defer("summary")
        parts = {
            each.options["where"]: each
            for each in rows
            if each._split == self._split
            and (each.folder or (each.reading and each.reading.is_active))
        }
        return [each for where, each in parts.items() if where != self.options["where"]]

    @property
    def _split(self) -> dict[str, Any]:
        return {
            **self.text_options.model_dump(exclude={"column_types"}),
            "where": conditions.without_last_value(self.options["where"]),
        }

    def open(self) -> encoded.Corpus:
        if not self.folder:
            raise InputError("The corpus has not been read; its page says why.")
        types = self.options["column_types"]
        return open_folders.cached(
            storage.fetch(self.folder),
            lambda folder: encoded.Corpus(folder, self.open_sheet(), types),
            # The metadata of a document takes about as much memory as a word.
            self.vocabulary + self.documents,
            (self.sheet_id, types),
        )

    def open_sheet(self) -> Sheet | None:
        return self.sheet.open() if self.sheet else None


class FormerReader(models.Model):
    """A member who owned a corpus when it was deleted, or could read it and led a group. They go on
    seeing the names of its groups and files in other members' reports."""

    corpus_id = models.UUIDField()
    member = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")

    def __str__(self) -> str:
        return f"former reader of {self.corpus_id}"
