"""When a row is deleted, by any route, these signal handlers remove its files and results, and end
its jobs."""

from functools import partial
from typing import Any

from django.db import transaction
from django.db.models.signals import post_delete, pre_delete
from django.dispatch import receiver

from embeddings import storage
from embeddings.models.corpus import Corpus, FormerReader, Upload
from embeddings.models.group import Group
from embeddings.models.job import Job
from embeddings.models.metadata_sheet import MetadataSheet
from embeddings.models.report import Finding
from embeddings.models.report_file import ReportFile
from embeddings.models.result import Result
from embeddings.models.vector_set import VectorSet


@receiver(post_delete, sender=Upload)
@receiver(post_delete, sender=Corpus)
@receiver(post_delete, sender=VectorSet)
def _remove_files(instance: Upload | Corpus | VectorSet, **_: Any) -> None:
    if instance.folder:
        transaction.on_commit(partial(storage.remove, instance.folder))


@receiver(pre_delete, sender=Corpus)
def _end_corpus_jobs(instance: Corpus, **_: Any) -> None:
    jobs = Job.objects.filter(corpus=instance)
    jobs.filter(kind=Job.Kind.READ).delete()
    jobs.end(Job.Status.FAILED, "The corpus was deleted before training was done.")


@receiver(pre_delete, sender=Corpus)
def _erase_quoted_passages(instance: Corpus, **_: Any) -> None:
    Finding.objects.filter(corpus=instance).update(quoting="")
    ReportFile.objects.filter(report__blocks__finding__corpus=instance).delete()


@receiver(pre_delete, sender=Finding)
def _erase_files_that_show_it(instance: Finding, **_: Any) -> None:
    ReportFile.objects.filter(report__blocks=instance.pk).delete()


@receiver(pre_delete, sender=Corpus)
def _remember_who_could_read(instance: Corpus, **_: Any) -> None:
    led = Group.objects.all()
    if not instance.published:
        led = led.filter(owner__joined_groups__opened_corpus=instance)
    readers = {instance.owner_id, *led.values_list("owner", flat=True)}
    FormerReader.objects.bulk_create(
        FormerReader(corpus_id=instance.id, member_id=id) for id in readers
    )
    instance.vector_sets.exclude(owner=instance.owner_id).update(text_was_anothers=True)


@receiver(post_delete, sender=Corpus)
def _remove_upload(instance: Corpus, **_: Any) -> None:
    Upload.objects.filter(id=instance.upload_id, corpora=None, additions=None).delete()
    MetadataSheet.objects.filter(owner=instance.owner_id, corpora=None).delete()


@receiver(post_delete, sender=Corpus)
@receiver(post_delete, sender=VectorSet)
def _remove_cache(instance: Corpus | VectorSet, **_: Any) -> None:
    if instance.folder:
        transaction.on_commit(partial(storage.remove, storage.cache_key(instance.folder)))


@receiver(post_delete, sender=Upload)
def _remove_earlier_upload(instance: Upload, **_: Any) -> None:
    if instance.base_id:
        Upload.objects.filter(id=instance.base_id, corpora=None, additions=None).delete()


@receiver(pre_delete, sender=VectorSet)
def _end_jobs_and_remove_results(instance: VectorSet, **_: Any) -> None:
    jobs = Job.objects.filter(source=instance)
    jobs.filter(kind=Job.Kind.RESAMPLE).delete()
    jobs.end(Job.Status.FAILED, "The vectors that this was to start from were deleted.")
    Result.objects.filter(vector_sets=instance).delete()


@receiver(post_delete, sender=Job)
def _remove_checkpoint(instance: Job, **_: Any) -> None:
    if instance.checkpoint:
        transaction.on_commit(partial(storage.remove, instance.checkpoint))


@receiver(post_delete, sender=VectorSet)
def _remove_training_job(instance: VectorSet, **_: Any) -> None:
    if instance.job_id:
        Job.objects.filter(id=instance.job_id).delete()
