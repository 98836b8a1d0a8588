"""What the training form shows about the vectors that a run can start from."""

from dataclasses import dataclass
from functools import cached_property

from django.contrib.auth.models import User

from embeddings.accounts import access
from embeddings.core.methods import METHODS
from embeddings.core.methods.method import Method
from embeddings.core.methods.params import MethodParams
from embeddings.core.methods.warm_start import Prior
from embeddings.core.methods.warm_start.matching import Coverage
from embeddings.core.ready_made import Entry
from embeddings.jobs import priors, shelf
from embeddings.models import Corpus, VectorSet
from embeddings.services import goals


@dataclass
class StartChoice:
    member: User
    corpus: Corpus
    method: Method
    choice: priors.Choice | None
    # The first of the runs that the form would start.
    params: MethodParams | None

    def options(self) -> list[tuple[str, list[tuple[str, str]]]]:
        """The groups of a select's options."""
        sparse = [name for name, method in METHODS.items() if method.sparse]
        sets = access.open_to(self.member, VectorSet).filter(ready_made="").defer("training")
        dense = sets.exclude(id__in=sets.filter(training__method__in=sparse).values("id"))
        entries = sorted(
            (item.entry for item in shelf.items().values()), key=lambda e: e != self.suited
        )
        groups = [
            ("Your vector sets, and published ones", [(str(each.id), each.name) for each in dense]),
            ("Ready-made sets", [(entry.name, entry.title) for entry in entries]),
        ]
        return [(title, options) for title, options in groups if options]

    @cached_property
    def suited(self) -> Entry | None:
        return goals.suited_set(self.corpus.open())

    @property
    def is_for_another_language(self) -> bool:
        entry = self.choice and self.choice.entry
        return bool(entry and self.suited and entry.language != self.suited.language)

    @cached_property
    def prior(self) -> Prior | None:
        return self.choice.open() if self.choice else None

    @cached_property
    def coverage(self) -> Coverage | None:
        if not (self.prior and self.params):
            return None
        return Coverage.of(self.prior.vectors, self.corpus.open(), self.params.min_count)

    @property
    def continues(self) -> bool:
        dim = self.params.model_dump()["dim"] if self.params else 0
        return bool(self.prior and self.prior.continues_as(self.method.name, dim))

    @property
    def method_to_continue_with(self) -> Method | None:
        method = self.prior and METHODS.get(self.prior.vectors.training.method)
        can = self.prior and method and self.prior.continues_as(method.name, self.prior.vectors.dim)
        return method if can and method and method.takes_a_start else None
