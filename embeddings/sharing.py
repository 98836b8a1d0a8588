"""Making a share link, for pages and the API alike."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from embeddings.access import Grant
from embeddings.core.analysis.analysis import Analysis
from embeddings.core.errors import InputError
from embeddings.core.params import Params, param
from embeddings.models import ShareLink


class LinkParams(Params):
    allow_passages: bool = param(False, "Let them read passages of the text", "")
    allow_download: bool = param(False, "Let them download the vectors", "")
    days: int = param(0, "Days until it expires", "0 is never.", ge=0, le=3650)


@transaction.atomic
def make_link(grant: Grant, analysis: Analysis, question: Params, options: LinkParams) -> ShareLink:
    inputs = grant.inputs(analysis, question)
    sets = [each for each in inputs.vector_sets if not each.resample_of_id]
    if any(each.owner_id != grant.member.id for each in sets):
        raise InputError("A link can open only your own vector sets, and this view has another's.")
    link = ShareLink.objects.create(
        owner=grant.member,
        opens_on=grant.vector_set,
        tab=analysis.name,
        query=question.model_dump(exclude_defaults=True),
        allow_download=options.allow_download,
        allow_passages=options.allow_passages,
        expires=timezone.now() + timedelta(days=options.days) if options.days else None,
    )
    link.vector_sets.add(*sets)
    return link
