"""What one caller may do with one vector set. Every use of a vector set starts with a grant."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any
from urllib.parse import urlencode
from uuid import UUID

from django.contrib.auth.models import User
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.urls import get_script_prefix, reverse

from embeddings.accounts import access, disguises, rates
from embeddings.accounts.access import may_read, open_to, own
from embeddings.accounts.inputs import Inputs
from embeddings.analyses.registry import ANALYSES
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.text import catalog
from embeddings.core.text.metadata.conditions import keys_in
from embeddings.core.vectors import Vectors
from embeddings.models import Benchmark, Corpus, Job, SavedColumn, ShareLink, VectorSet

# Queries faster than this are not rate-limited: recording them would cost more than running them.
_COUNTED_SECONDS = 0.05
# The parameters that hold ids, and the kind of thing that each of them names.
KINDS = {"others": "vector set", "corpus": "corpus", "benchmark": "benchmark"}
# A parameter with one of these widgets names columns.
_NAMING_COLUMNS = {"column", "columns", "ordered", "category", "unit", "label", "colour", "numbers"}
_MOST_CONCEPTS = 20
_MODELS: dict[str, Any] = {"others": VectorSet, "corpus": Corpus, "benchmark": Benchmark}


def _columns_named(analysis: AnyAnalysis, values: Mapping[str, Any]) -> set[str]:
    """The keys of the columns that a question names."""
    fields = (spec.name for spec in analysis.params.specs() if spec.widget in _NAMING_COLUMNS)
    names = [name for field in fields for name in str(values.get(field) or "").split(",")]
    return keys_in(names, [values.get("where") or ""])


@dataclass(frozen=True)
class Grant:
    """The access that one member, or the holder of one share link, has to a vector set."""

    vector_set: VectorSet
    # The member who asks, or the one who made the link. Jobs are queued in their name.
    member: User
    link: ShareLink | None = None

    @property
    def may_change(self) -> bool:
        return self.link is None and self.vector_set.owner_id == self.member.id

    @property
    def may_share(self) -> bool:
        """Whether the caller can make a link to it. A ready-made set is anyone's to share."""
        return self.may_change or (self.link is None and bool(self.vector_set.ready_made))

    @property
    def reader_id(self) -> int | None:
        return None if self.link else self.member.id

    @property
    def may_download(self) -> bool:
        return self.link is None or self.link.allow_download

    def check_download(self) -> None:
        if not self.may_download:
            raise PermissionDenied("This link does not allow downloading the vectors.")

    @cached_property
    def corpus(self) -> Corpus | None:
        """The corpus that the set was trained on, or None if neither the set's owner nor the
        caller can read it now."""
        text, members = self.vector_set.corpus, {self.vector_set.owner_id, self.member.id}
        return text if text and any(may_read(id, text) for id in members) else None

    @property
    def may_open_corpus(self) -> bool:
        return self.link is None and self.corpus is not None and self.may_quote

    @property
    def may_train_again(self) -> bool:
        return self.may_open_corpus and not self.vector_set.record.changed

    @cached_property
    def may_quote(self) -> bool:
        return self.may_quote_from(self.vector_set.corpus)

    @cached_property
    def is_disguised(self) -> bool:
        """Whether the set has personal words, which this caller gets stand-ins for."""
        may_see_them = self.may_quote and not self.vector_set.text_was_anothers
        return not may_see_them and bool(disguises.personal_rows(self.vector_set))

    @property
    def vectors(self) -> Vectors:
        """Use this, and not `vector_set.open()`, wherever a word may reach the caller."""
        return (
            disguises.vectors_of(self.vector_set) if self.is_disguised else self.vector_set.open()
        )

    def owns(self, text: Corpus | None) -> bool:
        return not self.link and text is not None and text.owner_id == self.member.id

    def may_quote_from(self, text: Corpus | None) -> bool:
        if self.link:
            # A link shows passages only from corpora that its maker owns. Another member's corpus
            # was published only to this portal's members, whereas anyone can open a link.
            return self.link.allow_passages and (text is None or text.owner_id == self.member.id)
        return self.may_change if text is None else may_read(self.member.id, text)

    def name_of(self, row: VectorSet) -> str:
        """The name of this set, or of one that it is compared with, as the caller may see it."""
        is_hidden = self.link and not self.may_quote_from(row.corpus)
        return disguises.in_name(row.name) if is_hidden else row.name

    def choices(self, name: str) -> QuerySet[Any]:
        """The rows that the caller may choose for the parameter `others`, `corpus` or `benchmark`.
        A share link allows only the rows that the shared view used."""
        if name == "others":
            sets = self.link.vector_sets.all() if self.link else open_to(self.member, VectorSet)
            return sets.exclude(id=self.vector_set.id).defer("training")
        rows: QuerySet[Any] = (
            open_to(self.member, Corpus).exclude(folder="").defer("summary")
            if name == "corpus"
            else own(self.member, Benchmark).defer("items")
        )
        return rows.filter(id=self.link.params.get(name)) if self.link else rows

    def _nameable(self, name: str) -> QuerySet[Any]:
        """The choices, and the rows that a finding which was handed in to the caller names."""
        if self.link:
            return self.choices(name)
        handed = access.handed_to(self.member, _MODELS[name]).exclude(id=self.vector_set.id)
        return self.choices(name) | handed

    def _named(self, params: Params, name: str, most: int = 1) -> list[Any]:
        text = getattr(params, name, "")
        try:
            ids = list(dict.fromkeys(UUID(part.strip()) for part in text.split(",") if text))
            found = self._nameable(name).in_bulk(ids) if ids else {}
            rows = [found[id] for id in ids]
        except (ValueError, KeyError):
            message = f"That {KINDS[name]} was deleted, or is not open to you; choose another."
            raise InputError(message, name) from None
        if len(rows) > most:
            raise InputError(f"Choose {most} at most.", name)
        return rows

    def corpus_named(self, id: str) -> Corpus | None:
        """The corpus that a question reads, given its parameter `corpus`. This is None if there is
        no such corpus, or if the caller may not choose it."""
        try:
            return self._nameable("corpus").filter(id=UUID(id)).first() if id else self.corpus
        except ValueError:
            return None

    def saved_columns(self, text: Corpus | None) -> list[SavedColumn]:
        """A share link allows only those that the shared view used, and none that is private."""
        columns = access.saved_columns(self.member.id, text) if text else []
        if not self.link:
            return columns
        named = _columns_named(ANALYSES[self.link.analysis], self.link.params)
        return [each for each in columns if catalog.key(each.name) in named and not each.is_private]

    def inputs(self, analysis: AnyAnalysis, params: Params) -> Inputs:
        """Look up the compared vector sets, the corpus and the benchmark that a question names, and
        check that the caller may use each of them."""
        others = self._named(params, "others", analysis.most_others)
        named = self._named(params, "corpus")
        grants = [self, *(Grant(other, self.member, self.link) for other in others)]
        may_quote = (
            self.may_quote_from(named[0]) if named else all(each.may_quote for each in grants)
        )
        if analysis.reads_resamples:
            others = list(self.vector_set.resamples.order_by("created"))
        text = (named or [self.corpus])[0] if analysis.reads_corpus else None
        # Only the columns that the question names go in, so saving another keeps its result.
        naming = _columns_named(analysis, params.model_dump())
        columns = self.saved_columns(text) if naming else []
        concepts = access.concepts(self.member) if analysis.reads_concepts and not self.link else []
        return Inputs(
            self.vector_set,
            tuple(others),
            text,
            next(iter(self._named(params, "benchmark")), None),
            may_quote=may_quote,
            reader_id=self.reader_id,
            owns_text=self.owns(text),
            disguised=frozenset(each.vector_set.id for each in grants if each.is_disguised),
            columns=tuple(each for each in columns if catalog.key(each.name) in naming),
            concepts=tuple(each.concept.text for each in concepts[:_MOST_CONCEPTS] if each.concept),
        )

    def own_inputs(self, corpus: str = "") -> Inputs:
        """The vector set with its own text, or the corpus of that id, apart from any question."""
        text = self.corpus_named(corpus)
        return Inputs(
            self.vector_set,
            corpus=text if text and text.folder else None,
            may_quote=self.may_quote_from(text) if text else self.may_quote,
            reader_id=self.reader_id,
            owns_text=self.owns(text),
            disguised=frozenset([self.vector_set.id] if self.is_disguised else []),
            columns=tuple(self.saved_columns(text)),
        )

    def check_quick_work(self, seconds: float) -> None:
        if self.link and seconds > _COUNTED_SECONDS:
            rates.LINK_QUERIES.spend(self.link.id)

    def check_new_job(self, lane: str) -> None:
        if self.link is None:
            return
        if lane != Job.Lane.SHORT:
            raise InputError(
                "This analysis would run for over a minute, and visitors can start only shorter "
                "ones. Ask the link's owner to run it with the same values and share that view."
            )
        rates.LINK_JOBS.spend(self.link.id)

    def url(self, route: str, query: dict[str, Any] | None = None, **arguments: Any) -> str:
        """The address of a shareable route, for this same caller."""
        if self.link:
            arguments["token"] = self.link.token
        path = _path(get_script_prefix(), route, **{"id": self.vector_set.id, **arguments})
        return f"{path}?{urlencode(query)}" if query else path


@lru_cache(4096)
def _path(script_prefix: str, route: str, **arguments: Any) -> str:
    """A tab has dozens of links, and Django is slow to work out each. The path depends on the
    prefix that the portal is served under, so that is a part of the cache's key."""
    return reverse(route, kwargs=arguments)


def for_member(member: User, id: UUID) -> Grant:
    """Every tab begins here. Building the query for hand-ins takes longer than finding neighbors,
    so it comes second. A tab's heading names the owner and the corpus."""
    rows = open_to(member, VectorSet).select_related("owner", "corpus").defer("corpus__summary")
    with suppress(VectorSet.DoesNotExist):
        return Grant(rows.get(id=id), member)
    return Grant(get_object_or_404(access.handed_to(member, VectorSet), id=id), member)


def for_owner(member: User, id: UUID) -> Grant:
    return Grant(access.own_one(member, VectorSet, id), member)


def for_sharing(member: User, id: UUID) -> Grant:
    if not (grant := for_member(member, id)).may_share:
        raise Http404
    return grant


def for_link(token: str, id: UUID) -> Grant:
    link = access.link(token)
    grant = Grant(get_object_or_404(link.vector_sets, id=id), link.owner, link)
    # Nothing is saved through a link, so this changes only what its pages and files show.
    grant.vector_set.name = grant.name_of(grant.vector_set)
    return grant
