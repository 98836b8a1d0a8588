"""The worksheet that comes with Firth. Its text is in worksheet.md, beside this file."""

from pathlib import Path

from django.db import transaction

from embeddings.models import Group, Report
from embeddings.services.reports import editing


@transaction.atomic
def open_worksheet(group: Group) -> Report:
    """Make it a report of the leader's, open to the group."""
    report = editing.make(group.owner, "Word embeddings, step by step")
    for block in Path(__file__).with_suffix(".md").read_text("utf-8").split("\n---\n"):
        editing.add_text(report, block.strip())
    report.groups.add(group)
    return report
