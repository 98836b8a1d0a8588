"""Opens the vectors and corpora behind a report to those who may read the report."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Q

from embeddings.models import Corpus, Report, VectorSet


def needs(report: Report) -> list[Corpus | VectorSet]:
    """What its findings rest on, and is not open to every member yet."""
    sets = VectorSet.objects.listed().filter(findings__block__report=report)
    read = Q(findings__block__report=report) | Q(id__in=sets.values("corpus"))
    corpora = Corpus.objects.filter(read).defer("summary")
    return [*sets.filter(published=False).distinct(), *corpora.filter(published=False).distinct()]


def offered(report: Report) -> list[Corpus | VectorSet]:
    """The needs that its owner can open."""
    return [each for each in needs(report) if each.owner_id == report.owner_id]


def still_closed(report: Report) -> list[Corpus | VectorSet]:
    """The needs that some of the report's readers cannot open."""
    audience = set(report.groups.all())
    return [each for each in needs(report) if report.published or audience - set(each.groups.all())]


@transaction.atomic
def open_needs(report: Report, ids: Collection[str]) -> list[Corpus | VectorSet]:
    """Open the chosen needs to the report's readers, besides those who have them already."""
    audience = list(report.groups.all())
    if not (audience or report.published):
        return []
    chosen = [each for each in offered(report) if str(each.id) in ids]
    for thing in chosen:
        thing.groups.add(*audience)
        thing.published = report.published
        thing.save(update_fields=["published"])
    return chosen
