"""The uses of a word as a network reads them and a person cites them."""

import hashlib
from dataclasses import dataclass
from itertools import accumulate
from statistics import mode

import numpy as np

from embeddings.core.questions.records import Use
from embeddings.core.studies.uses import Uses
from embeddings.core.text import passages
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.tokenizers import Normalizer

# A sentence that goes on for longer than this to one side of the word is cut.
_QUOTED_CHARACTERS = 450
_NEAR_WORDS = 8
_ID_BYTES = 4
ID = rf"[0-9a-f]{{{2 * _ID_BYTES}}}"
_SPELLINGS = 15


def _words(tokens: list[str]) -> list[str]:
    """Which pairs are joined as phrases depends on the whole corpus, so they are taken apart."""
    return [word for token in tokens for word in token.split("_")]


@dataclass(frozen=True)
class Context:
    """A use's own words, and those nearest to it."""

    before: list[str]
    own: list[str]
    after: list[str]

    @classmethod
    def of(cls, before: list[str], own: list[str], after: list[str]) -> "Context":
        return cls(_words(before)[-_NEAR_WORDS:], _words(own), _words(after)[:_NEAR_WORDS])

    @property
    def id(self) -> str:
        """It depends on the text alone, so it stays the same when files are added."""
        text = "\n".join(map(" ".join, (self.before, self.own, self.after)))
        return hashlib.blake2b(text.encode(errors="replace"), digest_size=_ID_BYTES).hexdigest()


def context_of(corpus: Corpus, uses: Uses, number: int) -> Context:
    start, document = int(uses.positions[number]), int(uses.documents[number])
    first, last = corpus.boundaries[document : document + 2].tolist()
    stop = start + int(uses.lengths[number])
    cuts = max(first, start - _NEAR_WORDS), start, stop, min(last, stop + _NEAR_WORDS)
    before, own, after = (
        [corpus.words[id] for id in corpus.ids[cuts[n] : cuts[n + 1]].tolist()] for n in range(3)
    )
    return Context.of(before, own, after)


def typed(normalizer: Normalizer, text: str, word: str) -> tuple[list[Use], list[str]]:
    """Every use in the lines of the text, and the lines that have none."""
    found, without = [], []
    for line in filter(None, map(str.strip, text.splitlines())):
        if not (spans := passages.find_in(normalizer, line, word)):
            without.append(line)
        found += [Use(before=line[:a], match=line[a:b], after=line[b:]) for a, b in spans]
    return found, without


def quoted(corpus: Corpus, uses: Uses, number: int) -> Use:
    return uses.quote(corpus, number, _QUOTED_CHARACTERS)


def usual_spelling(corpus: Corpus, uses: Uses) -> str:
    """How the uses are most often written."""
    chosen = passages.spread(np.arange(len(uses)), _SPELLINGS).tolist()
    spellings = [uses.quote(corpus, number).match.strip() for number in chosen]
    return mode(list(filter(None, spellings)) or [uses.forms(corpus)[0].word])


def in_its_sentence(use: Use) -> Use:
    text, start = "".join(use.parts), len(use.before)
    bounds = [0, *accumulate(map(len, passages.sentences_of(text)))]
    first = max(bound for bound in bounds if bound <= start)
    last = min(bound for bound in bounds if bound >= start + len(use.match))
    after = text[start + len(use.match) : last].rstrip()
    return use.model_copy(update={"before": text[first:start], "after": after})
