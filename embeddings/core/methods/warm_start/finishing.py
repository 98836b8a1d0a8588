"""Turns what a warm-started run trained into its vectors."""

from dataclasses import replace

import numpy as np

from embeddings.core.methods.warm_start.starting import Start
from embeddings.core.vector_parts.subwords import Subwords
from embeddings.core.vectors import Vectors


def settle(trained: Vectors, start: Start, start_weight: float) -> Vectors:
    """Take out the drift that all words share, and keep a share of each word's own move. A word
    that occurs `start_weight` times keeps half. A rarer one's move is mostly noise, and it keeps
    less."""
    assert trained.counts is not None
    # A row of zeros is a word that never had a neighbor.
    was_trained = np.asarray(trained.rows.any(axis=1))
    moves = np.where(was_trained[:, None], trained.rows - start.rows, np.float32(0))
    drift = moves[was_trained & start.given].sum(axis=0) / max(1, np.sum(was_trained & start.given))
    moves[was_trained] -= drift
    # A word that the prior lacked has no start worth keeping to.
    moves *= (trained.counts / (trained.counts + start_weight * start.given))[:, None]
    table = trained.subwords
    return replace(
        trained,
        rows=np.asarray((start.rows + moves) * (was_trained | start.given)[:, None], np.float32),
        subwords=table and replace(table, rows=(table.rows - drift).astype(np.float32)),
        start=start.rows * start.given[:, None],
        start_context=start.context,
    )


def with_old_words(new: Vectors, old: Vectors) -> Vectors:
    """Add the words of the earlier run that the new text lacks, unchanged. The counts become those
    of both texts together, and the words are ordered by them."""
    assert new.counts is not None
    old_counts = np.ones(len(old.words), np.int64) if old.counts is None else old.counts
    kept = [n for n, word in enumerate(old.words) if word not in new.index]
    earlier = [old_counts[old.index[word]] if word in old.index else 0 for word in new.words]
    counts = np.concatenate([new.counts + earlier, old_counts[kept]])
    order, words = np.argsort(-counts, kind="stable"), new.words + [old.words[n] for n in kept]

    def joined(ours: np.ndarray | None, theirs: np.ndarray | None) -> np.ndarray | None:
        if ours is None:
            return None
        more = np.zeros((len(kept), ours.shape[1]), ours.dtype) if theirs is None else theirs[kept]
        return np.concatenate([ours, more])[order]

    return replace(
        new,
        words=[words[n] for n in order],
        rows=joined(new.rows, old.rows),
        counts=counts[order],
        latest_counts=np.append(new.counts, np.zeros(len(kept), np.int64))[order],
        context=joined(new.context, old.context),
        biases=joined(new.biases, old.biases),
        start=joined(new.start, old.rows),
        start_context=joined(new.start_context, old.context),
        subwords=new.subwords and _with_old_ngrams(new.subwords, old.subwords),
        keep=None,
        noise=None,
    )


def _with_old_ngrams(new: Subwords, old: Subwords | None) -> Subwords:
    if old is None or old.buckets != new.buckets:
        return new
    keys, places = np.unique(np.concatenate([new.keys, old.keys]), return_index=True)
    return replace(new, keys=keys, rows=np.concatenate([new.rows, old.rows])[places])
