"""Finds the uses of a word, a phrase, a pattern such as immigr*, or a list of those."""

import fnmatch
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from embeddings.core import limits
from embeddings.core.errors import InputError, NotShared
from embeddings.core.questions.records import Use
from embeddings.core.questions.subject import Subject
from embeddings.core.studies.records import Form
from embeddings.core.text import passages, stop_lists
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.phrases import with_phrases

_BLOCK_TOKENS = 2**22
_NAMED_FORMS = 12


@dataclass(frozen=True)
class Uses:
    """Use `n` is the `lengths[n]` tokens from `positions[n]` on, in the document `documents[n]`."""

    positions: np.ndarray
    lengths: np.ndarray
    documents: np.ndarray

    @classmethod
    def at(cls, corpus: Corpus, positions: np.ndarray, lengths: np.ndarray | int = 1) -> "Uses":
        documents = np.searchsorted(corpus.boundaries, positions, "right") - 1
        return cls(positions, np.broadcast_to(lengths, len(positions)), documents)

    def __len__(self) -> int:
        return len(self.positions)

    def __getitem__(self, chosen: np.ndarray | slice) -> "Uses":
        return Uses(self.positions[chosen], self.lengths[chosen], self.documents[chosen])

    def quote(self, corpus: Corpus, number: int, width: int = 110) -> Use:
        position, length = int(self.positions[number]), int(self.lengths[number])
        passage = passages.quote(corpus, position, width)
        if length > 1:
            last = passages.quote(corpus, position + length - 1, width)
            match = passages.between(corpus, position, position + length - 1)
            passage |= {"match": f"{match} {last['match']}", "after": last["after"]}
        return Use(**passage, length=length)

    def forms(self, corpus: Corpus) -> list[Form]:
        """The commonest ways in which the uses are spelt."""
        spans = zip(self.positions.tolist(), self.lengths.tolist(), strict=True)
        counts = Counter(tuple(corpus.ids[at : at + length].tolist()) for at, length in spans)
        return [
            Form(word=" ".join(corpus.words[id] for id in ids), count=count)
            for ids, count in counts.most_common(_NAMED_FORMS)
        ]


def entries_in(typed: str) -> list[str]:
    entries = [each.strip(' "“”') for each in re.split(r"[,;\n，、]", typed)]
    if len(entries) > limits.STUDIED_WORDS:
        raise InputError(f"Keep to {limits.STUDIED_WORDS} words, or use a pattern.", "word")
    return list(dict.fromkeys(filter(None, entries)))


def _tokens(corpus: Corpus, entry: str) -> list[str]:
    normalizer, options = corpus.normalizer, corpus.options
    dropped = stop_lists.dropped_words(normalizer, options.drop_stop_words, options.stop_words)
    tokens = []
    for piece in entry.split():
        if piece in corpus.index or "*" in piece:
            tokens.append(piece if piece in corpus.index else normalizer.normalize(piece))
        else:
            tokens += [token for token in normalizer.tokens(piece) if token not in dropped]
    return with_phrases(tokens, corpus.index)


def check(subject: Subject, typed: str) -> None:
    """Without the text, a caller could otherwise read it by trying one phrase after another."""
    corpus = subject.require_corpus()
    entries = entries_in(typed)
    if not corpus.has_text and any(
        len(corpus.normalizer.tokens(e.replace("*", "x"))) > 1 for e in entries
    ):
        raise NotShared(
            "A study of a phrase shows parts of the text, which its owner has not shared."
        )
    if any(not entry.strip("* ") for entry in entries):
        raise InputError("A pattern needs some letters, as in immigr*.", "word")


def _matching(subject: Subject, token: str) -> np.ndarray:
    corpus = subject.require_corpus()
    found = [token] if token in corpus.index else []
    if "*" in token and not found:
        pattern = re.compile(fnmatch.translate(re.sub(r"[?[]", r"[\g<0>]", token)))
        found = list(filter(pattern.match, corpus.words))
    mask = np.zeros(len(corpus.counts), bool)
    # A word without a vector is a part of the text, and may be a name or a number.
    mask[[corpus.index[w] for w in found if corpus.has_text or w in subject.vectors.index]] = True
    return mask


def most_of(subject: Subject, typed: str) -> int:
    """At least the number of uses, found without reading the text."""
    corpus = subject.require_corpus()
    return sum(
        min((int(corpus.counts[_matching(subject, each)].sum()) for each in tokens), default=0)
        for tokens in (_tokens(corpus, entry) for entry in entries_in(typed))
    )


def _positions(corpus: Corpus, masks: list[np.ndarray]) -> np.ndarray:
    blocks = range(0, corpus.tokens if all(mask.any() for mask in masks) else 0, _BLOCK_TOKENS)
    found = [at + np.flatnonzero(masks[0][corpus.ids[at : at + _BLOCK_TOKENS]]) for at in blocks]
    positions = np.concatenate([np.arange(0), *found])
    ends = corpus.boundaries[np.searchsorted(corpus.boundaries, positions, "right")]
    positions = positions[positions + len(masks) <= ends]
    for step, mask in enumerate(masks[1:], 1):
        positions = positions[mask[corpus.ids[positions + step]]]
    return positions


def find(subject: Subject, typed: str) -> tuple[Uses, list[str]]:
    """The uses in the order of the text, and the entries that have none."""
    corpus, absent = subject.require_corpus(), []
    positions, lengths = [np.arange(0)], [np.arange(0)]
    by_entry = {entry: _tokens(corpus, entry) for entry in entries_in(typed)}
    # Where two entries begin at one place, the longer one counts.
    for entry, tokens in sorted(by_entry.items(), key=lambda each: -len(each[1])):
        masks = [_matching(subject, token) for token in tokens]
        positions.append(_positions(corpus, masks) if masks else np.arange(0))
        lengths.append(np.full(len(positions[-1]), len(tokens)))
        absent += [entry] * (not len(positions[-1]))
    distinct, firsts = np.unique(np.concatenate(positions), return_index=True)
    return Uses.at(corpus, distinct, np.concatenate(lengths)[firsts]), absent
