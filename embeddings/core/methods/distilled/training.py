"""The steps of a run: sample passages, have the teacher read them, and fit the rows."""

from itertools import islice

import numpy as np
from scipy import sparse
from threadpoolctl import threadpool_limits

from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.methods.counting.term_document import column_starts
from embeddings.core.methods.distilled import MOST_WORDS_READ, DistilledParams, fitting
from embeddings.core.methods.distilled.teacher import Teacher, capitals_in, piece_vectors
from embeddings.core.run import Run
from embeddings.core.text.corpus import Corpus
from embeddings.core.vector_parts.distilled import Distilled, pair_counts, pair_keys, splits_of
from embeddings.core.vectors import Vectors

# A longer document is cut into passages. Short ones say more about each word for the same work.
_PASSAGE_TOKENS = 40
_FEWEST_PAIR_USES = 3
_FEWEST_TO_HOLD_OUT, _MOST_HELD_OUT = 100, 500
# How firmly a word or a piece keeps to the teacher's vector for it, and a pair to zero.
_WORD_PENALTY, _PAIR_PENALTY = 0.25, 0.5
# A word with this share of the text starts at half the length of a rare one.
_HALVING_SHARE = 0.002


def sample(corpus: Corpus, most_tokens: int, seed: int) -> list[np.ndarray]:
    """The ids of distinct passages, in a random order."""
    bounds = np.append(column_starts(corpus, _PASSAGE_TOKENS), corpus.tokens)
    passages, tokens = dict[bytes, np.ndarray](), 0
    # A text of little but repeats is not searched to its end.
    for number in np.random.default_rng(seed).permutation(len(bounds) - 1)[:most_tokens].tolist():
        ids = np.array(corpus.ids[bounds[number] : bounds[number + 1]])
        if passages.setdefault(ids.tobytes(), ids) is ids:
            tokens += len(ids)
        if tokens >= most_tokens:
            break
    return list(passages.values())


def _bags(
    passages: list[np.ndarray],
    corpus: Corpus,
    index: dict[str, int],
    pieces: dict[str, int],
    max_pairs: int,
) -> tuple[sparse.csr_array, np.ndarray]:
    """A row for each passage, with a column for each word, piece and pair, and the pairs' keys."""
    ids, sizes = np.concatenate(passages), np.array(list(map(len, passages)))
    bounds, rows = np.append(0, sizes.cumsum()), np.where(ids < len(index), ids, -1)
    keys, uses = np.unique(pair_keys(rows, bounds), return_counts=True)
    common = np.flatnonzero((keys >= 0) & (uses >= _FEWEST_PAIR_USES))
    keys = np.sort(keys[common[np.argsort(-uses[common], kind="stable")]][:max_pairs])
    present, columns = np.unique(ids, return_inverse=True)
    counts = sparse.csr_array((np.ones(len(ids), np.float32), columns, bounds))
    splits = splits_of([corpus.words[id] for id in present.tolist()], index, pieces)
    bags = sparse.hstack([counts @ splits, pair_counts(keys, rows, bounds)], format="csr")
    # Unrelated vectors add up to a length that grows with the root of their number.
    return sparse.diags_array(sizes.astype(np.float32) ** -0.5) @ bags, keys


def train(corpus: Corpus, params: DistilledParams, run: Run) -> Vectors:
    teacher = Teacher.choose(params.teacher, corpus, run)
    teacher.check(params.dim)
    # The sums of a threaded BLAS depend on the number of threads.
    with threadpool_limits(1, "blas"):
        return _distil(teacher, corpus, params, run)


def _distil(teacher: Teacher, corpus: Corpus, params: DistilledParams, run: Run) -> Vectors:
    words = corpus.words[: corpus.vocabulary_size(params.min_count)]
    passages = sample(corpus, params.sample, params.seed)
    tokens = sum(map(len, passages))
    capitals = capitals_in(corpus)
    written = [capitals.get(word, word) for word in corpus.words]
    spelt = ([written[id] for id in passage.tolist()] for passage in passages)
    wanted = teacher.read(spelt, "The teacher is reading the passages")
    names, piece_rows, mean_word = piece_vectors(teacher, corpus, max(2000, tokens // 12))
    pieces = {name: number for number, name in enumerate(names)}
    alone = ([word] for word in written[: min(len(words), MOST_WORDS_READ)])
    read = teacher.read(alone, "Reading the words") - mean_word
    word_rows = unit(np.vstack([read, splits_of(words[len(read) :], {}, pieces) @ piece_rows]))

    run.begin("Comparing the passages")
    index = {word: row for row, word in enumerate(words)}
    bags, pairs = _bags(passages, corpus, index, pieces, params.max_pairs)
    held = min(len(passages) // 10, _MOST_HELD_OUT) if len(passages) >= _FEWEST_TO_HOLD_OUT else 0
    # What all passages share tells none of them apart. The mean of a few would take their topic
    # with it, so it leans towards the mean word.
    wanted = unit(wanted - (wanted.sum(axis=0) + 20 * mean_word) / (len(wanted) + 20))
    directions = fitting.main_directions(wanted[held:], word_rows, params.dim)
    reduced = unit(wanted @ directions)
    targets = np.vstack([reduced[:held], fitting.smoothed(reduced[held:], run)])
    # In a very short text every word has a large share, which does not make it a common word.
    shares = corpus.counts[: len(words), None] / (corpus.tokens + 10_000)
    word_rows *= _HALVING_SHARE / (_HALVING_SHARE + shares)
    pair_rows = np.zeros((len(pairs), params.dim), np.float32)
    rows = np.vstack([word_rows @ directions, piece_rows @ directions, pair_rows])

    def match(sums: np.ndarray) -> float:
        return round(float(np.sum(unit(sums) @ directions.T * wanted[:held]) / held), 4)

    run.facts |= {"teacher": teacher.name, "passages": len(passages), "pairs": len(pairs)}
    if held:
        run.facts |= {"held_out": held, "unfitted_match": match(bags[:held] @ rows)}
    rows = fitting.adapted(rows, bags[held:], targets[held:])
    used, first_pair = np.unique(bags.indices), len(words) + len(pieces)
    penalties = np.where(used < first_pair, _WORD_PENALTY, _PAIR_PENALTY).astype(np.float32)
    bags, start = bags[:, used], rows[used]
    errors, changes = targets - bags @ start, np.zeros_like(start)

    run.begin("Training")
    steps = fitting.ridge_steps(bags[held:], errors[held:], penalties, changes)
    for epoch, loss in enumerate(islice(steps, params.epochs + 1)):
        run.curve.append((epoch, loss))
        run.epoch_losses += [loss] if epoch else []
        run.report(epoch / params.epochs)
    if held:
        run.facts["match"] = match(bags[:held] @ (start + changes))
        run.begin("Adding the held-out passages")
        more = 1 + params.epochs // 3
        for step, _ in enumerate(
            islice(fitting.ridge_steps(bags, errors, penalties, changes), more + 1)
        ):
            run.report(step / more)
    rows[used] += changes
    word_rows, piece_rows, pair_rows = np.split(rows, [len(words), first_pair])
    return Vectors(
        words, word_rows.copy(), distilled=Distilled.of(pairs, pair_rows.copy(), names, piece_rows)
    )
