"""Copies of a report: a worksheet for a student, and a frozen version for their teacher."""

from django.db import transaction
from django.utils import timezone

from embeddings.accounts import access
from embeddings.accounts.readers import Reader
from embeddings.core.errors import InputError
from embeddings.models import Block, Finding, Group, Report
from embeddings.models.owned import NAME_LENGTH, owner_locked
from embeddings.reports import markdown
from embeddings.reports.snapshots import Snapshot
from embeddings.services.reports import editing
from embeddings.services.reports.reading import Reading, document_for


def _copy_of(block: Block, reading: Reading) -> Finding:
    """Another member's copy lacks the parts that the owner left out. It holds every version of the
    rest, and shows the fuller ones once its maker may read the text."""
    finding = block.finding
    reader = reading.reader

    def version(stored: str) -> str:
        if reader.is_owner or not (stored and block.hidden):
            return stored
        return Snapshot.model_validate_json(stored).without(block.hidden).model_dump_json()

    return Finding(
        analysis=finding.analysis,
        quoting=version(finding.quoting),
        named=version(finding.named),
        anonymous=version(finding.anonymous),
        awaits_access=not reading.seen(finding).names,
        is_own_text=finding.is_own_text and reader.is_owner,
        corpus_id=finding.corpus_id,
        benchmark_id=finding.benchmark_id,
    )


@transaction.atomic
def _duplicate(reader: Reader, name: str, **fields: object) -> Report:
    original, reading = reader.report, Reading(reader)
    report = editing.make(reader.member, name, drafts_methods=original.drafts_methods, **fields)
    blocks, findings, uses = [], [], []
    Use = Finding.vector_sets.through
    used = list(Use.objects.filter(finding__block__report=original))
    for old in reading.blocks:
        block = Block(report=report, position=old.position, text=old.text, hidden=old.hidden)
        block.size = len(block.text.encode())
        blocks.append(block)
        if hasattr(old, "finding"):
            finding = _copy_of(old, reading)
            finding.block, block.size = block, block.size + finding.size
            findings.append(finding)
            ids = [use.vectorset_id for use in used if use.finding_id == old.id]
            uses += [Use(finding_id=block.id, vectorset_id=id) for id in ids]
    with editing.changing(report):
        Block.objects.bulk_create(blocks)
        Finding.objects.bulk_create(findings)
        Use.objects.bulk_create(uses)
    return report


def copy(reader: Reader) -> Report:
    original = reader.report
    if not reader.is_owner:
        return _duplicate(reader, original.name, copied_from=original)
    name = f"{original.name[: NAME_LENGTH - 7]} (copy)"
    return _duplicate(reader, name, copied_from=original.copied_from)


def hand_in(draft: Report, group: Group) -> Report:
    """Handing in again adds a version, unless nothing has changed."""
    student = draft.owner
    with owner_locked(student.id):
        if not access.groups_of(student).filter(id=group.id).exclude(owner=student).exists():
            raise InputError("Choose a class that you have joined, and do not lead.", "group")
        draft.refresh_from_db()
        if same := draft.hand_ins.filter(handed_to=group, handed_in__gte=draft.changed).first():
            return same
        return _duplicate(
            Reader(draft, student),
            draft.name,
            copied_from=draft.copied_from,
            draft=draft,
            version_of=draft.id,
            handed_to=group,
            handed_in=timezone.now(),
        )


def set_methods(report: Report, drafted: bool) -> None:
    """Turning the draft off puts it into a text at the end, for the owner to change."""
    with editing.changing(report):
        report.refresh_from_db(fields=["drafts_methods"])
        if report.drafts_methods and not drafted:
            paragraphs = document_for(Reader(report, report.owner)).methods
            editing.append(report, "\n\n".join(["## Methods", *map(markdown.escaped, paragraphs)]))
        report.drafts_methods = drafted
        report.save(update_fields=["drafts_methods"])
