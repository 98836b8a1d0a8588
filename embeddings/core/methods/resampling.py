"""Trains on a bootstrap sample of a corpus."""

import pkgutil
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from pathlib import Path

import numpy as np
from scipy import sparse

from embeddings.core.methods.counting.term_document import column_starts
from embeddings.core.methods.method import Method
from embeddings.core.methods.params import MethodParams
from embeddings.core.run import Run
from embeddings.core.system import folders
from embeddings.core.text import units
from embeddings.core.text.corpus import Corpus
from embeddings.core.vectors import Vectors

_FEWEST_UNITS = 3
_LONGEST_BLOCK = 1000
_UNITS_AT_ONCE = 2**12


def drawn_units(corpus: Corpus, fewest: int = _FEWEST_UNITS) -> units.Units | None:
    """The largest kind of unit that a sample can be drawn from, or None if it must be blocks. One
    that holds most of the text would make every sample either nearly whole or nearly empty."""
    for kind in units.nested(corpus):
        sizes = np.diff(corpus.boundaries[kind.edges])
        if len(sizes) >= fewest and 2 * sizes.max() <= corpus.tokens:
            return kind
    return None


def name_of(drawn: units.Units | None) -> str:
    return f"{drawn.name}s" if drawn else "blocks"


class Resampled(Corpus):
    """A bootstrap sample: as many files, rows, documents or blocks as the corpus has, drawn with
    replacement. It keeps the corpus's words and counts, so every resample has the same vocabulary
    in the same order."""

    _fewest_units = _FEWEST_UNITS

    def __init__(self, corpus: Corpus, seed: int, folder: Path) -> None:
        super().__init__(corpus.folder)
        self.words = corpus.words
        kind = drawn_units(corpus, self._fewest_units)
        self.unit = name_of(kind)
        block = 0 if kind else int(np.clip(corpus.tokens // 100, 10, _LONGEST_BLOCK))
        bounds = np.append(column_starts(corpus, block), corpus.tokens)
        unit_of = kind.numbers if kind else np.arange(len(bounds) - 1)
        # The copies of a document follow each other. No window reaches from one to the next.
        times = self._times(bounds, unit_of, np.random.default_rng(seed))
        drawn = np.repeat(np.arange(len(times)), times)
        self.present = np.zeros(len(corpus.counts), bool)
        with (folder / "ids.i32").open("wb") as file:
            for part in np.array_split(drawn, -(-len(drawn) // _UNITS_AT_ONCE)):
                for start, stop in zip(
                    bounds[part].tolist(), bounds[part + 1].tolist(), strict=True
                ):
                    file.write(corpus.ids[start:stop].data)
                    self.present[corpus.ids[start:stop]] = True
                folders.release_pages(corpus.ids)
        self.ids = folders.map_raw(folder / "ids.i32", "<i4")
        self.boundaries = np.append(0, np.cumsum(np.diff(bounds)[drawn]))
        self.tokens, self.documents = len(self.ids), len(drawn)
        self.checksum = f"{corpus.checksum}-{seed}"

    def _times(
        self, bounds: np.ndarray, unit_of: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        """How many times each document or block is in the sample."""
        count = int(unit_of[-1]) + 1
        return np.asarray(np.bincount(rng.integers(count, size=count), minlength=count)[unit_of])


class NineTenths(Resampled):
    """The corpus without a random tenth of its units. `held_out` has a row for each document or
    block in those, with its first and its end position in the whole corpus."""

    # A tenth of fewer would be a handful of texts, whose topics would decide the score.
    _fewest_units = 50

    def _times(
        self, bounds: np.ndarray, unit_of: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        count = int(unit_of[-1]) + 1
        is_held = np.isin(unit_of, rng.permutation(count)[: count // 10])
        held = rng.permutation(np.flatnonzero(is_held))
        self.held_out = np.stack([bounds[held], bounds[held + 1]], axis=1)
        return (~is_held).astype(np.int64)


def train(
    method: Method,
    corpus: Resampled,
    params: MethodParams,
    run: Run,
    original: Vectors | None = None,
) -> Vectors:
    """Train one resample. A vector set can have many, so we keep only what a neighbor query
    needs. `original` is the set that is resampled, which is needed if it had a warm start."""
    # The counts of a resample are of no use to any other run, so they are not cached.
    run.cache, run.facts["resampled"] = None, corpus.unit
    if original and original.training.warm_start:
        return _from_the_same_start(method, corpus, params, run, original)
    vectors = method.train(corpus, params, run)
    present = corpus.present[: len(vectors.words)].astype(np.float32)
    rows = sparse.diags_array(present) @ vectors.rows
    return Vectors(
        vectors.words, rows, vectors.counts, vectors.normalizer, training=vectors.training
    )


def _from_the_same_start(
    method: Method, corpus: Resampled, params: MethodParams, run: Run, original: Vectors
) -> Vectors:
    from embeddings.core.methods.warm_start import training

    run.threads = min(run.threads, params.threads)
    trained = training.as_before(
        pkgutil.resolve_name(method.trainer), corpus, params, run, original
    )
    # A continued run also has words from its earlier text, which no resample changes.
    rows = np.array(original.rows)
    places = [original.index[word] for word in trained.words]
    rows[places] = trained.rows * corpus.present[: len(places), None]
    record = replace(original.training, params=params.model_dump(), resampled=corpus.unit, curve=[])
    return Vectors(original.words, rows, original.counts, original.normalizer, training=record)


def seeds_after(seed: int) -> Iterator[int]:
    """The seeds of a run's resamples, in the order that they are used."""
    return ((seed + step) % 2**31 for step in count(1))
