"""The uses of one word that a study rests on, with their vectors and units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from embeddings.core import limits
from embeddings.core.documents.texts import corpus_of
from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.questions.records import Use
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics import clustered
from embeddings.core.statistics.cells import basis_of, without
from embeddings.core.statistics.differences import Contrast
from embeddings.core.studies import sampling
from embeddings.core.studies import uses as finding
from embeddings.core.studies.comparison import Comparison
from embeddings.core.studies.controls import Controls
from embeddings.core.studies.design import Grouping, StudyParams, Units, grouping_for, units_for
from embeddings.core.studies.records import Band, Cosine, NearWord, Tested, UsesSummary, WordStudy
from embeddings.core.studies.space import Space, space_for
from embeddings.core.studies.uses import Uses
from embeddings.core.text import passages

# With fewer uses than this, a group or a period gets no neighbors and no cosines.
FEWEST_USES = 10


@dataclass(frozen=True, eq=False)
class Sample:
    space: Space
    comparison: Comparison
    # Every use in the corpus, and those of them that are described.
    everywhere: Uses
    uses: Uses
    vectors: np.ndarray
    units: np.ndarray
    facts: WordStudy
    run: Run

    @classmethod
    def of(
        cls, subject: Subject, word: str, window: int, comparison: Comparison, run: Run
    ) -> "Sample":
        corpus = subject.require_corpus()
        everywhere, absent = finding.find(subject, word)
        if not len(everywhere):
            hint = (
                "for a list, put commas between the words" if " " in word else "check the spelling"
            )
            raise InputError(f"“{word[:60]}” does not occur in this corpus; {hint}.", "word")
        space = space_for(subject, window, run)
        run.begin("Embedding the uses")
        studied = everywhere[comparison.kept[everywhere.documents]]
        drawn = studied[passages.spread(np.arange(len(studied)), limits.STUDIED_USES)]
        uses, vectors = space.embedded(drawn)
        if not len(uses):
            raise InputError(
                f"“{word[:60]}” never occurs beside a known word in the chosen documents; "
                "leave a condition out, or choose another word.",
                "word",
            )
        numbers = comparison.units.of_uses(uses.documents)
        facts = WordStudy(
            word=word,
            forms=uses.forms(corpus),
            absent=absent,
            window=window,
            unit=comparison.units.name,
            instances=len(uses),
            documents=len(np.unique(corpus.metadata_to_count_by.rows[uses.documents])),
            units=len(np.unique(numbers)),
            sampled_from=len(studied) if len(studied) > limits.STUDIED_USES else None,
            without_context=len(drawn) - len(uses),
            fit=space.fit,
        )
        return cls(space, comparison, everywhere, uses, vectors, numbers, facts, run)

    @classmethod
    def by(
        cls, grouping: Grouping, subject: Subject, word: str, params: StudyParams, run: Run
    ) -> "Sample":
        """The uses that a study by one column compares."""
        corpus = subject.require_corpus()
        comparison = Comparison.of(corpus, grouping, units_for(corpus, params, grouping), params)
        found = cls.of(subject, word, params.window, comparison, run)
        run.begin("Testing")
        return found

    def tested_facts(self, grouping: Grouping) -> dict[str, object]:
        """The fields that the result of every such study has."""
        described = dict(self.facts) | dict(self.test) | dict(self.comparison.described(grouping))
        return described | {"without_value": self.count_in(grouping.is_blank)}

    @property
    def groups(self) -> np.ndarray:
        """Each use's group."""
        return self.comparison.groups[self.uses.documents]

    def count_in(self, is_counted: np.ndarray) -> int:
        """How many of all the word's uses are in the documents that this mask picks."""
        return int(is_counted[self.everywhere.documents].sum())

    @cached_property
    def controls(self) -> Controls:
        return Controls(self.space, self.comparison, self.run)

    @cached_property
    def count(self) -> int:
        return self.count_in(self.comparison.kept)

    @cached_property
    def contrast(self) -> Contrast | None:
        compared = self.everywhere[self.comparison.kept[self.everywhere.documents]]
        return self.controls.contrast(sampling.thinned(compared))

    @cached_property
    def test(self) -> Tested:
        return self.controls.verdict(self.contrast, self.count).described()

    @cached_property
    def like_words(self) -> list[tuple[Uses, np.ndarray]]:
        """The uses and the vectors of each control word."""
        drawn = (
            sampling.balanced(u, self.comparison.groups) for u in self.controls.like(self.count)
        )
        return [embedded for embedded in map(self.space.embedded, drawn) if len(embedded[0])]

    @cached_property
    def _drift(self) -> np.ndarray:
        cells = [self.comparison.cells(uses.documents, rows) for uses, rows in self.like_words]
        return self.controls.drift_of(cells, self.vectors.shape[1])

    def without_drift(self, uses: Uses, vectors: np.ndarray) -> np.ndarray:
        """The vectors of one word's uses, less the drift that words of like frequency share."""
        if self.space.is_as_given:
            return vectors
        shifts = self._drift[self.comparison.groups[uses.documents]]
        loading = self.comparison.cells(uses.documents, vectors).loading(self._drift)
        return np.asarray(vectors - loading * (shifts - shifts.mean(axis=0)))

    def adjust(self, uses: Uses, vectors: np.ndarray) -> np.ndarray:
        """The vectors of one word's uses as they are compared: without the common drift, and
        without what is held constant."""
        vectors, comparison = self.without_drift(uses, vectors), self.comparison
        if self.space.is_as_given or not self._holds_something:
            return vectors
        held = basis_of(comparison.held_columns(uses.documents))
        codes = comparison.groups[uses.documents]
        groups = (codes == np.unique(codes)[:, None]).astype(float)
        contrasts = without(held, groups)
        inverse = np.linalg.pinv(
            contrasts @ contrasts.T + 1e-6 * np.eye(len(groups)), hermitian=True
        )
        fitted = groups.T @ (inverse @ (contrasts @ vectors))
        return fitted + without(held, (vectors - fitted).T).T + (vectors - fitted).mean(axis=0)

    @cached_property
    def _holds_something(self) -> bool:
        return bool(self.comparison.held) and not self.comparison.tied_to

    @cached_property
    def adjusted(self) -> np.ndarray:
        return self.adjust(self.uses, self.vectors)

    def nearest(self, cosines: np.ndarray, top: int) -> list[int]:
        """The places of the largest cosines. A word is not its own neighbor, except in conText."""
        return self.space.nearest(cosines, top, self._own_ids)

    @cached_property
    def _own_ids(self) -> np.ndarray:
        if self.space.is_as_given:
            return np.arange(0)
        lengths = self.uses.lengths
        spans = [self.uses.positions[lengths > step] + step for step in range(lengths.max())]
        return np.unique(self.space.corpus.ids[np.concatenate(spans)])

    def summary(
        self, chosen: np.ndarray, targets: dict[str, np.ndarray], bands: list[Band], top: int
    ) -> UsesSummary:
        """What the uses that a mask picks say together. Each target has one of the `bands`."""
        units, corpus = self.units[chosen], self.space.corpus
        sources = corpus.metadata_to_count_by.rows[self.uses.documents[chosen]]
        summary = UsesSummary(
            instances=len(units),
            documents=len(np.unique(sources)),
            units=len(np.unique(units)),
            enough=len(units) >= FEWEST_USES,
        )
        if not summary.enough:
            return summary
        mean, intervals = self.vectors[chosen].mean(axis=0, dtype=float), None
        if targets:
            table = np.array(list(targets.values()))
            intervals = clustered.cosines_of_mean(self.adjusted[chosen], units, table)
        for n, (name, target) in enumerate(targets.items()):
            cosine = Cosine(word=name, cosine=unit(mean) @ target, **dict(bands[n]))
            if intervals is not None:
                cosine.corrected, cosine.low, cosine.high = intervals[n].tolist()
            summary.cosines.append(cosine)
        if self._holds_something:
            # Otherwise a group's neighbors would mostly tell when its texts were written.
            mean = self.adjusted[chosen].mean(axis=0)
        cosines = self.space.cosines(mean)
        summary.neighbors = [
            NearWord(word=self.space.word_at(n), cosine=cosines[n])
            for n in self.nearest(cosines, top)
        ]
        return summary

    def by_fit(self, chosen: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """The numbers of the chosen uses, from the one that points most in this direction."""
        numbers = np.flatnonzero(chosen)
        return numbers[np.argsort(-(unit(self.vectors[numbers]) @ direction), kind="stable")]

    def quote(self, number: int) -> Use:
        return self.uses.quote(self.space.corpus, number)


def check(subject: Subject, params: StudyParams, word: str = "", by: str = "") -> Units:
    """Refuse a study by one column that cannot be made."""
    grouping = grouping_for(corpus := corpus_of(subject), params, by)
    units = units_for(corpus, params, grouping)
    finding.check(subject, word)
    return units
