"""Has a network read the uses of a word, and keeps their vectors in the corpus's cache."""

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from statistics import mode
from uuid import uuid4

import numpy as np

from embeddings.core import caching, pretrained
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.questions.records import Use
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.senses import sentences
from embeddings.core.studies.uses import Uses
from embeddings.core.system import folders

# The name under which an elmo vector set offers its own network.
OWN = "own"
AUTO = "auto"
# To each side of a use in a corpus.
READ_WORDS = 16
USES_A_SECOND = 50
# A cancelled run keeps each whole part that it has read.
_USES_IN_A_PART = 1000
# Raise this when the same use would get other vectors, so that cached ones are not used.
_VERSION = 1
# With this mean cosine between its uses, a layer tells little about their senses.
_ONE_WAY_COSINE = 0.95


def offered(subject: Subject) -> dict[str, str]:
    return ({OWN: OWN} if subject.vectors.network else {}) | dict(subject.models.contextual)


def model_for(subject: Subject, asked: str, language: str) -> str:
    """Unasked, a set that has a network uses its own. A model that is not offered is refused."""
    models = subject.models.contextual
    if asked in ("", AUTO):
        is_own = subject.vectors.network and not (asked and models)
        asked = OWN if is_own else pretrained.suiting(language, list(models))
    pretrained.source_of(asked, offered(subject))
    return asked


@dataclass(frozen=True)
class Part:
    """Some uses that were read together. The vectors are of length 1, by layer and then by use."""

    layers: list[str]
    vectors: np.ndarray
    uses: list[Use]
    # How the model spells the word.
    pieces: list[str]

    def save(self, folder: Path) -> None:
        np.save(folder / "vectors.npy", self.vectors)
        uses = [use.model_dump() for use in self.uses]
        folders.write_json(folder / "part.json", [self.layers, uses, self.pieces])

    @classmethod
    def load(cls, folder: Path) -> "Part":
        os.utime(folder)
        layers, uses, pieces = folders.read_json(folder / "part.json")
        vectors = folders.map_npy(folder / "vectors.npy")
        return cls(layers, vectors, list(map(Use.model_validate, uses)), pieces)


class Reading:
    """Each use as a part and a row of it, so that only the layer in hand need be in memory."""

    def __init__(self, places: Sequence[tuple[Part, int]]) -> None:
        self._places = places
        self.layers, self.pieces = places[0][0].layers, places[0][0].pieces
        self.uses = [part.uses[row] for part, row in places]

    def layer(self, number: int) -> np.ndarray:
        rows = [part.vectors[number, row] for part, row in self._places]
        return unit(np.array(rows, np.float32))

    @property
    def telling_layers(self) -> range:
        """Those that have read the passage."""
        return range(1 + self.layers.count("With positions"), len(self.layers))

    @cached_property
    def sense_layer(self) -> int:
        """The last layer, unless all the uses point nearly one way there, as they do in GPT-2.
        Then it is the layer four fifths of the way up."""
        mean, layers = self.layer(-1).mean(axis=0), self.telling_layers
        return layers[-1 if mean @ mean < _ONE_WAY_COSINE else round(0.8 * len(layers)) - 1]

    @property
    def for_senses(self) -> np.ndarray:
        return self.layer(self.sense_layer)


class Reader:
    """Every use is read in the same spelling. Otherwise a network puts “plants” apart from “plant”,
    and “Union” apart from “union”, whatever they mean."""

    def __init__(self, subject: Subject, model: str, run: Run) -> None:
        self.subject, self.model, self.run = subject, model, run
        self.source = pretrained.source_of(model, offered(subject))
        # A caller that will read several words adds their uses here, so that progress is of all.
        self.planned = self._done = 0

    def _read(self, uses: list[Use], spelling: str, words: int | None) -> Part:
        def report(inner: Run) -> None:
            total = max(self.planned, self._done + len(uses))
            if inner.stage != self.run.stage:
                self.run.begin(inner.stage, self._done / total)
            self.run.report((self._done + inner.fraction * len(uses)) / total)

        run = replace(self.run, listener=report)
        if self.model == OWN:
            from embeddings.core.methods.elmo import reading

            parts = [(use.before, spelling, use.after) for use in uses]
            layers, vectors, pieces = reading.in_context(self.subject.vectors, parts, run)
        else:
            from embeddings.core.pretrained import encoders

            spans = [
                (use.before + spelling + use.after, len(use.before), len(use.before + spelling))
                for use in uses
            ]
            layers, vectors, pieces = encoders.in_context(
                self.source, spans, run, words=words, is_part=words is not None
            )
        self._done += len(uses)
        return Part(layers, unit(vectors).astype(np.float16), uses, max(pieces, key=len))

    def of_typed(self, uses: list[Use]) -> Reading:
        """Typed sentences are read whole."""
        part = self._read(uses, mode(use.match for use in uses), None)
        return Reading([(part, row) for row in range(len(uses))])

    def _prefix(self, spelling: str) -> str:
        """The start of the names of the cache's folders for this word and model. Finding it loads
        no model, so a question whose uses are all cached needs none."""
        files = sorted(Path(self.source).glob("*")) if Path(self.source).is_dir() else []
        changed = [(file.name, file.stat().st_mtime_ns) for file in files]
        return f"uses-{caching.digest((_VERSION, self.source, changed, spelling))}-"

    def of_corpus(self, uses: Uses, spelling: str) -> Reading:
        corpus, prefix = self.subject.require_corpus(), self._prefix(spelling)
        # Several sets share a corpus's cache, and each has another network of its own.
        cache = None if self.model == OWN else self.run.cache
        places: dict[tuple[int | None, int | None], tuple[Part, int]] = {}

        def add(part: Part) -> None:
            places.update({(u.position, u.length): (part, n) for n, u in enumerate(part.uses)})

        for folder in sorted(cache.glob(f"{prefix}*")) if cache else ():
            # The janitor may be removing it.
            with suppress(FileNotFoundError):
                add(Part.load(folder))
        wanted = list(zip(uses.positions.tolist(), uses.lengths.tolist(), strict=True))
        unread = [number for number, span in enumerate(wanted) if span not in places]
        self.planned = max(self.planned, self._done + len(uses)) - (len(uses) - len(unread))
        if unread:
            self.run.expect((self.planned - self._done) / USES_A_SECOND)
        for at in range(0, len(unread), _USES_IN_A_PART):
            quotes = [sentences.quoted(corpus, uses, n) for n in unread[at : at + _USES_IN_A_PART]]
            part = self._read(quotes, spelling, READ_WORDS)
            name = f"{prefix}{uuid4().hex}"
            add(caching.kept(self.run, name, part.save, Part.load) if cache else part)
        return Reading([places[span] for span in wanted])
