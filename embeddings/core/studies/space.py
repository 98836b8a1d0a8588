"""À la carte embedding (Khodak et al. 2018): a use's vector is a linear map of the mean of the
vectors around it. So every part of a corpus is in one space, with no further training."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from embeddings.core import caching
from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.scaling import SIF_A, unit
from embeddings.core.methods.mixins import Windowed
from embeddings.core.methods.warm_start.matching import match
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.studies.records import TransformFit
from embeddings.core.studies.uses import Uses
from embeddings.core.text.corpus import Corpus
from embeddings.core.words import lookup

_VERSION = 2
_MOST_WORDS, _MOST_FITTED, _FEWEST_FITTED = 100_000, 20_000, 10
_RIDGE = 0.03
_TESTED_DIMENSIONS = 100
# A word is offered as a neighbor if the corpus has it this often, unless too few words do.
_NEIGHBOR_COUNT, _FEWEST_NEIGHBORS = 20, 500


@dataclass(frozen=True, eq=False)
class Space:
    corpus: Corpus
    window: int
    # This differs between any two spaces, so what is made in this one can be cached under it.
    name: str
    # The ids of the corpus's words that have a vector. The next three arrays follow this order.
    ids: np.ndarray
    rows: np.ndarray
    weights: np.ndarray
    # Each word's part in the vector of a use, as tests compare it.
    tested_rows: np.ndarray
    matrix: np.ndarray
    offset: np.ndarray
    # What was subtracted from the unit vectors to give `rows`. None if they are used as they came.
    centre: np.ndarray | None = None
    # How many words the transform was fitted on, and its mean cosine on held-out ones.
    fitted: np.ndarray | None = None

    @property
    def fit(self) -> TransformFit:
        if self.fitted is None:
            return TransformFit()
        return TransformFit(words=int(self.fitted[0]), cosine=self.fitted[1])

    @property
    def is_as_given(self) -> bool:
        """Whether the caller gave the transform, and so wants plain figures, as conText's are."""
        return self.centre is None

    @cached_property
    def _place_of_id(self) -> np.ndarray:
        places = np.full(len(self.corpus.counts), -1, np.int32)
        places[self.ids] = np.arange(len(self.ids))
        return places

    def _mean_contexts(
        self, uses: Uses, rows: np.ndarray, by_distance: bool = False
    ) -> tuple[Uses, np.ndarray]:
        """The uses that have a word with a vector in their window, and the weighted means of those
        words' `rows`. With `by_distance`, a word at distance d counts 1/d."""
        corpus, steps = self.corpus, np.arange(self.window)
        # The first axis is the place in the window, which makes the sums over it quick.
        before, after = uses.positions - 1, uses.positions + uses.lengths
        around = np.vstack([before - steps[:, None], after + steps[:, None]])
        starts, ends = corpus.boundaries[uses.documents], corpus.boundaries[uses.documents + 1]
        places = self._place_of_id.take(corpus.ids.take(around, mode="clip"))
        counted = (around >= starts) & (around < ends) & (places >= 0)
        places *= counted
        sizes = counted.sum(axis=0, dtype=np.float32)
        shares = self.weights.take(places) * counted / sizes.clip(1)
        if by_distance:
            shares /= np.tile(steps + 1, 2).astype(np.float32)[:, None]
        firsts = np.arange(0, around.size + 1, len(around), dtype=np.int32)
        contexts = shares.T.ravel(), places.T.ravel(), firsts
        means = sparse.csr_array(contexts, (len(uses), len(rows))) @ rows
        return (uses, means) if sizes.all() else (uses[sizes > 0], means[sizes > 0])

    def embedded(self, uses: Uses) -> tuple[Uses, np.ndarray]:
        """The uses that have a context, and their vectors."""
        uses, means = self._mean_contexts(uses, self.rows)
        return uses, means @ self.matrix + self.offset

    def for_tests(self, uses: Uses) -> tuple[Uses, np.ndarray]:
        """The uses that have a context, and the vectors that tests compare. Near words count for
        more, which makes tests more sensitive."""
        return self._mean_contexts(uses, self.tested_rows, by_distance=True)

    def target(self, found: lookup.Found) -> np.ndarray:
        """A word's own vector in this space, at length 1."""
        return found.unit if self.centre is None else unit(found.unit - self.centre)

    @cached_property
    def _candidates(self) -> np.ndarray:
        common = np.count_nonzero(self.corpus.counts[self.ids] >= _NEIGHBOR_COUNT)
        return unit(self.rows[: max(common, _FEWEST_NEIGHBORS)])

    def cosines(self, vector: np.ndarray) -> np.ndarray:
        """With each word that may be a neighbor. `word_at` names them."""
        return np.asarray(self._candidates @ unit(vector).astype(np.float32))

    def word_at(self, place: int) -> str:
        return self.corpus.words[int(self.ids[place])]

    def nearest(self, cosines: np.ndarray, top: int, skipped: np.ndarray) -> list[int]:
        """The places of the largest `cosines`, but for the words whose ids are `skipped`."""
        is_skipped = np.isin(self.ids[: len(cosines)], skipped)
        best = lookup.largest(cosines, top + int(is_skipped.sum()))
        return [place for place in best if not is_skipped[place]][:top]


def space_for(subject: Subject, window: int, run: Run) -> Space:
    corpus, vectors, given = subject.require_corpus(), subject.vectors, subject.transform
    name = caching.digest(_VERSION, corpus.digest, window, vectors.digest, given)

    def make() -> caching.Arrays:
        ids, rows = _words_with_vectors(subject)
        if given is None:
            parts = _fitted(corpus, window, ids, rows, run)
        else:
            matrix, weights = given.T.astype(np.float32), np.ones(len(ids), np.float32)
            parts = {"rows": rows, "weights": weights, "matrix": matrix}
            parts["offset"] = np.zeros(vectors.dim)
        shares = corpus.counts[ids] * parts["weights"] ** 2
        tested_rows = _tested_rows(parts["rows"] @ parts["matrix"], shares)
        return parts | {"ids": ids, "tested_rows": tested_rows}

    return Space(corpus, window, name, **caching.kept_arrays(run, f"space-{name}", make))


def _words_with_vectors(subject: Subject) -> tuple[np.ndarray, np.ndarray]:
    """Their ids in the corpus, and their vectors."""
    corpus, vectors = subject.require_corpus(), subject.vectors
    words = corpus.words[:_MOST_WORDS]
    picks = match(vectors, words, ignores_case=False, by_parts=False)
    ids = np.flatnonzero(np.diff(picks.indptr))
    rows = np.array(vectors.rows[picks.indices], np.float32)
    if not corpus.has_text:
        # A word may have matched in another letter case, and the corpus's spelling is private.
        shown = np.array([words[id] in vectors.index for id in ids.tolist()], bool)
        ids, rows = ids[shown], rows[shown]
    if len(ids) < _FEWEST_FITTED:
        raise InputError(
            "Too few words of this corpus have a vector in this set; choose another corpus.",
            "corpus",
        )
    return ids, rows


def _tested_rows(rows: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """The rows on the main directions along which uses vary. The widest directions are scaled down,
    so that a few cannot decide every test."""
    centred = rows - (shares @ rows / shares.sum())
    variances, directions = np.linalg.eigh((centred.T * shares) @ centred)
    scales = (variances / variances[-1]).clip(1e-3)[-_TESTED_DIMENSIONS:] ** 0.25
    return np.asarray(centred @ (directions[:, -_TESTED_DIMENSIONS:] / scales), np.float32)


def _regress(means: np.ndarray, targets: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """The matrix of a weighted ridge regression, with its offset as a last row."""
    origin, destination = (weights @ each / weights.sum() for each in (means, targets))
    weighted = (means - origin).T * weights
    gram = weighted @ (means - origin)
    penalty = (_RIDGE * np.trace(gram) / len(gram) + 1e-12) * np.eye(len(gram))
    matrix = np.linalg.solve(gram + penalty, weighted @ (targets - destination))
    return np.vstack([matrix, destination - origin @ matrix]).astype(np.float32)


def _fitted(
    corpus: Corpus, window: int, ids: np.ndarray, rows: np.ndarray, run: Run
) -> dict[str, np.ndarray]:
    """Fit the map from each common word's mean context to its own vector."""
    from embeddings.core.methods.counting import cooccurrence

    run.expect(fitting_seconds(corpus, rows.shape[1]))
    counts, rows = corpus.counts[ids], unit(rows)
    rows -= (centre := rows.mean(axis=0))
    weights = (SIF_A / (SIF_A + counts / corpus.tokens)).astype(np.float32)
    counting = Windowed(min_count=int(counts[-1]), window=window, rare_words="gap")
    pairs = cooccurrence.count(corpus, counting, run)
    run.begin("Fitting the transform, this once")
    # A rare word's mean context is mostly noise.
    size = int(np.clip(np.count_nonzero(counts >= 10), 10 * rows.shape[1], _MOST_FITTED))
    table = np.zeros((pairs.shape[1], rows.shape[1] + 1), np.float32)
    table[ids] = np.c_[rows * weights[:, None], np.ones(len(ids))]
    blocks = np.array_split(ids[:size], -(-len(ids[:size]) // 500))
    sums = np.vstack([pairs[block] @ table for block in blocks])
    means, targets = sums[:, :-1] / sums[:, -1:].clip(1), rows[:size]
    importance, held_out = np.log1p(counts[:size]), np.arange(len(means)) % 5 == 2
    trial = _regress(means[~held_out], targets[~held_out], importance[~held_out])
    predicted = unit(means[held_out] @ trial[:-1] + trial[-1])
    cosine = np.einsum("ij,ij->i", predicted, unit(targets[held_out])).mean()
    affine = _regress(means, targets, importance)
    return {
        "rows": rows,
        "weights": weights,
        "matrix": affine[:-1],
        "offset": affine[-1],
        "centre": centre,
        "fitted": np.array([len(means), cosine]),
    }


def fitting_seconds(corpus: Corpus, dim: int) -> float:
    return 2 + corpus.tokens * (2e-7 + 1e-9 * dim)
