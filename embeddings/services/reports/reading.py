"""Puts together the report that one reader may see."""

from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any
from urllib.parse import urlencode

from django.urls import reverse
from django.utils import timezone

from embeddings.accounts import access, disguises
from embeddings.accounts.grants import Grant
from embeddings.accounts.readers import Reader
from embeddings.core.vector_parts.training_record import NOT_SHARED
from embeddings.models import Block, Corpus, Finding, FormerReader, VectorSet
from embeddings.reports.document import Document, Entry
from embeddings.reports.snapshots import Snapshot


def _ids(rows: Any, among: set[str]) -> set[str]:
    return set(map(str, rows.filter(id__in=among - {""}).values_list("id", flat=True)))


@dataclass(frozen=True)
class Seen:
    """Which versions of a finding a reader may see."""

    names: bool
    passages: bool


class Reading:
    """This takes the same few queries however many findings there are."""

    def __init__(self, reader: Reader) -> None:
        self.reader, self.report = reader, reader.report
        self.blocks = list(self.report.blocks.select_related("finding"))
        self.findings = [block.finding for block in self.blocks if hasattr(block, "finding")]
        self._named = {
            each.pk: Snapshot.model_validate_json(each.named or each.anonymous)
            for each in self.findings
        }
        if reader.is_owner:
            self._settle_access()

    def _settle_access(self) -> None:
        """Once its owner has seen a copied finding's names, they keep them, as in any finding."""
        settled = [each for each in self.findings if each.awaits_access and self.seen(each).names]
        for finding in settled:
            finding.awaits_access = False
        Finding.objects.bulk_update(settled, ["awaits_access"])

    @cached_property
    def _text_ids(self) -> set[str]:
        return {text.id for each in self._named.values() for text in each.texts}

    @cached_property
    def _set_ids(self) -> set[str]:
        return {source.id for each in self._named.values() for source in each.all_sources}

    @cached_property
    def readable_texts(self) -> set[str]:
        return _ids(self.reader.reachable(Corpus), self._text_ids)

    @cached_property
    def _once_readable_texts(self) -> set[str]:
        """Deleting a corpus takes only its passages from a teacher's view of a report."""
        gone = self._text_ids - self.readable_texts - {""}
        theirs = FormerReader.objects.filter(member=self.reader.member, corpus_id__in=gone)
        return self.readable_texts | set(map(str, theirs.values_list("corpus_id", flat=True)))

    @cached_property
    def _authors_texts(self) -> set[str]:
        """Those that have not been withdrawn from the author. A corpus's owner loses nothing by
        withdrawing it, so the reader's own count too."""
        if self.reader.is_owner:
            return self.readable_texts
        authors = access.within_reach(self.report.owner, Corpus)
        return _ids(authors | access.own(self.reader.member, Corpus), self._text_ids)

    @cached_property
    def reachable_sets(self) -> set[str]:
        return _ids(self.reader.reachable(VectorSet), self._set_ids)

    @cached_property
    def _existing_sets(self) -> dict[str, VectorSet]:
        return {str(each.id): each for each in VectorSet.objects.filter(id__in=self._set_ids)}

    @property
    def owns_a_text(self) -> bool:
        own = access.own(self.reader.member, Corpus)
        return not self.reader.link and bool(_ids(own, self._text_ids))

    def seen(self, finding: Finding) -> Seen:
        named, corpus = self._named[finding.pk], str(finding.corpus_id)
        texts = {text.id for text in named.texts}
        names = self.reader.may_see_names(finding, texts, self._once_readable_texts)
        return Seen(names, names and corpus in self.readable_texts & self._authors_texts)

    def _version(self, finding: Finding, seen: Seen) -> Snapshot | None:
        if seen.passages and finding.quoting:
            return Snapshot.model_validate_json(finding.quoting)
        if seen.names or not finding.named:
            return self._named[finding.pk]
        return Snapshot.model_validate_json(finding.anonymous) if finding.anonymous else None

    def snapshot(self, finding: Finding) -> Snapshot | None:
        seen, reader = self.seen(finding), self.reader
        if (shown := self._version(finding, seen)) is None or shown.is_disguised:
            return shown
        # Imported vectors have no text that another member could be allowed to read.
        is_other = not (reader.is_owner or reader.is_teacher or reader.link)
        closed = [s.id for s in shown.sources if not seen.names or (is_other and not s.text)]
        existing = [self._existing_sets[id] for id in closed if id in self._existing_sets]
        stand_ins = disguises.stand_ins_of(existing)
        if stand_ins or len(existing) < len(closed):
            return shown.reworded(partial(disguises.in_data, stand_ins=stand_ins))
        return shown

    def _losses(self, finding: Finding, shown: Snapshot | None) -> list[str]:
        awaited = self.reader.is_owner and finding.awaits_access and finding.corpus_id
        later = " This fills in once the text is opened to you." if awaited else ""
        if shown is None:
            return [f"This finding shows parts of a text that has not been shared with you.{later}"]
        losses = [
            f"The vectors “{each.name}” have been deleted. These are the numbers that they gave."
            for each in shown.sources
            if each.id not in self._existing_sets
        ]
        if shown.text and shown.text.id not in self._authors_texts and not awaited:
            fate = (
                "is not open to this report's author" if finding.corpus_id else "has been deleted"
            )
            losses.append(f"The text {fate}, so no passage of it is shown.")
        elif shown.text and finding.named and not self.seen(finding).names:
            losses.append(
                "The text has not been shared with you, so its passages and the names of its "
                f"groups and files are left out.{later}"
            )
        if "[hidden" in shown.model_dump_json(include={"sentence", "tables", "figures"}):
            losses.append("Words marked as hidden are mail addresses or personal numbers.")
        return losses

    def _has_live_text(self, finding: Finding, shown: Snapshot) -> bool:
        """A view that only counts can read its vectors' own text without showing it."""
        if shown.text is None or shown.text.id in self.readable_texts:
            return True
        only_counts = bool(finding.anonymous) and "corpus" not in shown.params
        row = self._existing_sets[shown.sources[0].id]
        return only_counts and Grant(row, self.reader.member).corpus is not None

    def _live_url(self, finding: Finding, shown: Snapshot | None) -> str:
        if self.reader.link or shown is None or NOT_SHARED in shown.params.values():
            return ""
        if not self.reachable_sets.issuperset(each.id for each in shown.sources):
            return ""
        has_benchmark = finding.benchmark_id and (self.reader.is_owner or self.reader.is_teacher)
        if "benchmark" in shown.params and not has_benchmark:
            return ""
        if not self._has_live_text(finding, shown):
            return ""
        address = reverse("tab", kwargs={"id": shown.sources[0].id, "tab": shown.analysis})
        return f"{address}?{urlencode(shown.params)}"

    def _entry(self, block: Block, number: int) -> Entry:
        shown, reader = self.snapshot(finding := block.finding), self.reader
        parts = shown.parts if shown and reader.is_owner else []
        return Entry(
            str(block.id),
            block.text,
            block.revision,
            number,
            self._named[finding.pk].title,
            shown and shown.without(block.hidden, reader.is_owner or reader.is_teacher),
            [(part, part.name not in block.hidden) for part in parts],
            self._losses(finding, shown),
            self._live_url(finding, shown),
        )

    def document(self) -> Document:
        numbers = {finding.pk: n for n, finding in enumerate(self.findings, 1)}
        entries = [
            self._entry(block, numbers[block.id])
            if block.id in numbers
            else Entry(str(block.id), block.text, block.revision)
            for block in self.blocks
        ]
        report = self.report
        author = "" if self.reader.link else report.owner.get_full_name() or report.owner.username
        date = timezone.localtime(report.handed_in or report.changed)
        return Document(report.name, author, date, entries, report.drafts_methods)


def document_for(reader: Reader) -> Document:
    return Reading(reader).document()
