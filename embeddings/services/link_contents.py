"""Tells a link's owner what it shows now, which is less than at first if something was deleted."""

from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

from embeddings.accounts.grants import KINDS, Grant
from embeddings.analyses.registry import ANALYSES
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.core.params import Spec
from embeddings.models import Corpus, ShareLink, VectorSet


@dataclass(frozen=True)
class LinkContents:
    link: ShareLink

    @property
    def tab(self) -> AnyAnalysis:
        return ANALYSES[self.link.analysis]

    @cached_property
    def _grant(self) -> Grant:
        return Grant(self.link.opens_on, self.link.owner, self.link)

    @cached_property
    def _named(self) -> dict[str, list[VectorSet | Corpus | None]]:
        """The rows that each parameter names, with None for one that the link has lost."""
        named = {}
        for name in (name for name in KINDS if self.link.params.get(name)):
            rows = {row.id: row for row in self._grant.choices(name)}
            named[name] = [rows.get(UUID(id.strip())) for id in self.link.params[name].split(",")]
        return named

    @cached_property
    def vector_sets(self) -> list[VectorSet]:
        others = (row for row in self._named.get("others", ()) if isinstance(row, VectorSet))
        return list(dict.fromkeys([self.link.opens_on, *others]))

    @cached_property
    def corpora(self) -> list[Corpus]:
        """Every corpus that the link reads, whether for passages or only for counts."""
        trained_on = [Grant(each, self.link.owner, self.link).corpus for each in self.vector_sets]
        rows = [*trained_on, *self._named.get("corpus", ())]
        return list(dict.fromkeys(row for row in rows if isinstance(row, Corpus)))

    @property
    def quoted(self) -> list[Corpus]:
        return [text for text in self.corpora if self._grant.may_quote_from(text)]

    @property
    def names_files(self) -> bool:
        """Whether the link shows the name of an imported file, or of a deleted corpus's files."""
        return self.link.allow_passages and any(not each.corpus_id for each in self.vector_sets)

    @property
    def question(self) -> list[tuple[str, str]]:
        """Each value under its label in the form. Compared sets are left to `vector_sets`."""
        return [
            (spec.label, self._shown(spec))
            for spec in self.tab.params.specs()
            if spec.name in self.link.params and spec.name != "others"
        ]

    def _shown(self, spec: Spec) -> str:
        if spec.name in self._named:
            return ", ".join(row.name if row else "(gone)" for row in self._named[spec.name])
        value = str(self.link.params[spec.name])
        return spec.choices.get(value, value)

    @property
    def losses(self) -> list[str]:
        """A sentence for each thing that the link was meant to show and does not."""
        losses = [
            f"A {KINDS[name]} of this view was deleted or withdrawn, so the link opens on a "
            "message in place of the answer."
            for name, rows in self._named.items()
            if None in rows
        ]
        reads_own_text = self.tab.reads_corpus and "corpus" not in self._named
        for each in self.vector_sets:
            trained_here = each.record.method and not each.record.imported
            if trained_here and each.corpus not in self.corpora:
                if self.link.allow_passages or reads_own_text:
                    losses.append(
                        f"The text of “{each.name}” was deleted or withdrawn, so the link shows "
                        "nothing that needs it."
                    )
            elif self.link.allow_passages and each.corpus and each.corpus not in self.quoted:
                losses.append(
                    f"The text of “{each.name}” is another member's, so the link shows no "
                    "passages of it."
                )
        return losses
