"""Makes share links, and finds the view that one opens on."""

from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.utils import timezone

from embeddings.accounts import disguises
from embeddings.accounts.grants import Grant
from embeddings.accounts.visibility import FILE_PARAMS
from embeddings.analyses.shared.analysis import SHORT_SECONDS, AnyAnalysis
from embeddings.core.errors import InputError, NotShared
from embeddings.core.params import Params, param
from embeddings.models import Report, ReportLink, ShareLink, VectorSet
from embeddings.services.asking import ask_about


class LinkParams(Params):
    allow_passages: bool = param(False, "Let them read passages of the text", "")
    allow_download: bool = param(False, "Let them download the vectors", "")
    days: int = param(0, "Days until it expires", "0 is never.", ge=0, le=3650)

    def as_fields(self) -> dict[str, Any]:
        return {
            "allow_download": self.allow_download,
            "allow_passages": self.allow_passages,
            "expires": timezone.now() + timedelta(days=self.days) if self.days else None,
        }


def needs_passages(grant: Grant, analysis: AnyAnalysis, question: Params) -> bool:
    """Whether this view can be shown only to someone who may read passages."""
    if not analysis.reads_corpus:
        return False
    try:
        inputs = replace(grant.inputs(analysis, question), may_quote=False)
        analysis.validate(inputs.subject(), question)
    except InputError as error:
        return isinstance(error, NotShared)
    return False


@dataclass(frozen=True)
class Terms:
    """What a link to one view could allow. The form offers exactly what `make_link` accepts."""

    vector_sets: list[VectorSet]
    # Why no link to this view can be made, or blank if one can.
    refusal: str = ""
    needs_passages: bool = False
    # False if all the text behind the view is other members', which a link never shows.
    offers_passages: bool = False


def terms_for(grant: Grant, analysis: AnyAnalysis, question: Params) -> Terms:
    inputs, me = grant.inputs(analysis, question), grant.member.id
    sets = [each for each in inputs.vector_sets if not each.resample_of_id]
    if not all(Grant(each, grant.member).may_share for each in sets):
        return Terms(
            sets, "A link can open only your own vector sets, and this view has another member's."
        )
    needed = needs_passages(grant, analysis, question)
    if needed and inputs.corpus and inputs.corpus.owner_id != me:
        return Terms(
            sets,
            "This view shows passages of another member's text, which a link cannot; "
            "share another view.",
        )
    texts = [each.corpus for each in sets if not each.ready_made] + [inputs.corpus] * bool(
        inputs.corpus
    )
    offered = any(text is None or text.owner_id == me for text in texts)
    return Terms(sets, needs_passages=needed, offers_passages=offered)


def _prepare(grant: Grant, link: ShareLink, analysis: AnyAnalysis) -> None:
    """A visitor cannot start long work, and may need another result than the one that the link's
    maker saw. So the maker starts it."""
    visitor = Grant(grant.vector_set, grant.member, link)
    with suppress(InputError):
        question = analysis.params.parse(opening_values(visitor, analysis))
        inputs = visitor.inputs(analysis, question)
        if analysis.estimate(inputs.subject(), inputs.with_file_names(question)) > SHORT_SECONDS:
            ask_about(grant, inputs, analysis, question)


def make_link(
    grant: Grant, analysis: AnyAnalysis, question: Params, options: LinkParams
) -> ShareLink:
    terms = terms_for(grant, analysis, question)
    if terms.refusal:
        raise InputError(terms.refusal)
    if terms.needs_passages and not options.allow_passages:
        raise InputError(
            "This view shows passages of the text; let them read those, or share another view.",
            "allow_passages",
        )
    with transaction.atomic():
        link = ShareLink.objects.create(
            owner=grant.member,
            opens_on=grant.vector_set,
            analysis=analysis.name,
            params=question.without_unused().model_dump(exclude_defaults=True),
            **options.as_fields(),
        )
        link.vector_sets.add(*terms.vector_sets)
    _prepare(grant, link, analysis)
    return link


def link_to_report(report: Report, options: LinkParams) -> ReportLink:
    return report.links.create(owner=report.owner, **options.as_fields())


def opening_values(grant: Grant, analysis: AnyAnalysis) -> dict[str, Any]:
    """The parameters of the view that the grant's link opens on, as its holder may see them."""
    assert grant.link
    stored = grant.link.params
    files = [name for name in FILE_PARAMS if name in stored]
    values = {name: value for name, value in stored.items() if name not in files}
    sets = dict.fromkeys([grant.vector_set, *grant.link.vector_sets.all()])
    visits = (Grant(each, grant.member, grant.link) for each in sets)
    if stand_ins := disguises.stand_ins_of(each.vector_set for each in visits if each.is_disguised):
        values = disguises.in_data(values, stand_ins)
    # Without its corpus a file has no number. The tab then says that the corpus is gone.
    if files and grant.corpus_named(stored.get("corpus", "")):
        question = analysis.params.parse(stored)
        shown = grant.inputs(analysis, question).with_file_numbers(question)
        values |= {name: getattr(shown, name) for name in files}
    return values
