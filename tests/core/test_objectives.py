"""One whole update of each compiled objective, against autograd."""

import heapq

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from embeddings.core.methods.glove import GloveParams, batched, compiled
from embeddings.core.methods.kernels import copies, rows, targets, word2vec
from embeddings.core.methods.kernels.glove import train_tiles
from embeddings.core.methods.kernels.stream import GAP
from embeddings.core.methods.word2vec.huffman import huffman_paths
from embeddings.core.methods.word2vec.objectives import HierarchicalSoftmax, NegativeSampling
from embeddings.core.run import Run

WORDS, DIM, WINDOW = 30, 20, 3
COUNTS = 2 ** np.linspace(14, 0, WORDS).astype(int)


def train_once(inputs, outputs, tokens, objective, cbow, rate):
    """Runs a kernel on the tables themselves. Returns its plan, its loss and its predictions."""
    plan = targets.plan_buffer(len(tokens) * targets.groups_for(objective.most_targets))
    planned = objective.plan(tokens, 0, lambda rows: None, plan)
    targets.pad(plan, planned)
    ends, rates, tallies = np.array([len(tokens)]), np.array([rate]), np.zeros((1, 2))
    text = word2vec.Text(tokens, plan, planned, ends, rates, WINDOW, False, 0)
    train = word2vec.train_cbow if cbow else word2vec.train_skipgram
    train(inputs, outputs, text, word2vec.new_scratch(WINDOW, inputs.shape[1]), tallies)
    return plan[:planned].reshape(-1, targets.STRIDE), *tallies[0]


@pytest.mark.parametrize("cbow", [False, True], ids=["skipgram", "cbow"])
@pytest.mark.parametrize("subwords", [False, True], ids=["words", "subwords"])
@pytest.mark.parametrize("negatives", [5, 8, 0], ids=["5 negatives", "8 negatives", "hierarchical"])
def test_word2vec(cbow, subwords, negatives):
    """At a tiny rate, a pass over a text moves the tables along its whole loss's gradient."""
    rng, rate = np.random.default_rng(0), 1e-4
    ids = rng.integers(WORDS, size=40).astype(np.int32)
    tokens = np.concatenate([[GAP] * WINDOW, ids[:25], [GAP] * WINDOW, ids[25:], [GAP] * WINDOW])
    bags = [[w, *rng.integers(WORDS, 40, 3 * subwords)] for w in range(WORDS)]
    inputs, outputs = rows.new_table(40, DIM), rows.new_table(WORDS, DIM)
    inputs[:, :DIM], outputs[:, :DIM] = (
        rng.normal(0, 0.3, (40, DIM)),
        rng.normal(0, 0.3, (WORDS, DIM)),
    )
    before = [
        torch.tensor(table, dtype=torch.float64, requires_grad=True) for table in (inputs, outputs)
    ]
    paths, turns, depths = huffman_paths(COUNTS)
    objective = HierarchicalSoftmax(COUNTS)
    if negatives:
        objective = NegativeSampling(COUNTS / COUNTS.sum(), negatives, WINDOW)
    words, starts = rows.new_table(WORDS, DIM), np.arange(WORDS + 1, dtype=np.int32) * len(bags[0])
    copies.average_bags(inputs, starts, np.int32(bags).ravel(), np.arange(WORDS, dtype="i4"), words)
    on_entry = words.copy()
    plan, loss, count = train_once(words, outputs, np.int32(tokens), objective, cbow, rate)
    for bag, step in zip(bags, words - on_entry, strict=True):
        np.add.at(inputs, bag, step)
    drawn = plan[:, : targets.GROUP].reshape(40, -1) if negatives else None

    def mean(vectors):
        """word2vec gives each member of a mean the whole of the mean's gradient."""
        return vectors.sum(0) - (vectors.sum(0) - vectors.mean(0)).detach()

    total, predictions = 0, 0
    for i, word in enumerate(ids):
        near = [j for j in range(40) if 0 < abs(i - j) <= WINDOW and (i < 25) == (j < 25)]
        hidden = torch.stack([mean(before[0][bags[ids[j]]]) for j in near])
        hidden = mean(hidden)[None] if cbow else hidden
        if negatives:
            nodes, signs = [word, *drawn[i, 1 : negatives + 1]], [1] + [-1] * negatives
        else:
            nodes = list(paths[word, : depths[word]])
            signs = [1 if turns[word] >> level & 1 else -1 for level in range(depths[word])]
        total -= torch.nn.functional.logsigmoid(
            hidden @ before[1][nodes].T * torch.tensor(signs)
        ).sum()
        predictions += len(hidden)
    total.backward()

    assert (loss, count) == (pytest.approx(total.item(), rel=2e-3), predictions)
    for table, start in zip((inputs, outputs), before, strict=True):
        moved, gradient = (start.detach().numpy() - table) / rate, start.grad.numpy()
        assert np.linalg.norm(moved - gradient) < 0.02 * np.linalg.norm(gradient)


@settings(derandomize=True, deadline=None)
@given(st.lists(st.integers(1, 10**6), min_size=2, max_size=60))
def test_the_tree_is_a_shortest_code_whose_chances_sum_to_one(counts):
    counts = np.sort(counts)[::-1]
    paths, turns, depths = huffman_paths(counts)
    heap, shortest = sorted(counts), 0
    while len(heap) > 1:
        merged = heapq.heappop(heap) + heapq.heappop(heap)
        heapq.heappush(heap, merged)
        shortest += merged
    assert counts @ depths == shortest
    right = np.random.default_rng(0).random(len(counts))
    chances = [
        np.prod(
            [
                right[node] if turn >> level & 1 else 1 - right[node]
                for level, node in enumerate(path[:depth])
            ]
        )
        for path, turn, depth in zip(paths, turns, depths, strict=True)
    ]
    assert sum(chances) == pytest.approx(1)


def test_glove_steps_are_adagrad_on_the_weighted_squares():
    rng, params = np.random.default_rng(0), GloveParams(dim=DIM, rate=0.2)
    counts = sparse.csr_array(np.float32(rng.choice([0, 0.5, 7, 300], (20, 20))))
    tiles = compiled.Tiles(counts, params, rng, Run())
    sides = [compiled.new_side(tiles, params, rng) for _ in range(2)]
    at, word_at = 2 * tiles.place_of, {place: word for word, place in enumerate(tiles.place_of)}
    tables = [torch.tensor(side.table[at, :DIM], requires_grad=True) for side in sides]
    biases = [torch.zeros(20, requires_grad=True) for _ in sides]
    optimizers = [
        torch.optim.Adagrad(tables, lr=1, initial_accumulator_value=0.2**-2),
        torch.optim.Adagrad(biases, lr=1, initial_accumulator_value=1),
    ]
    every = tiles.pairing(*np.divmod(np.arange(tiles.blocks**2), tiles.blocks))
    total, visited = 0, set()
    for first, last, words, contexts in every:
        for cell in tiles.cells[first:last]:
            i, j = word_at[words + cell["word"]], word_at[contexts + cell["context"]]
            fitted = tables[0][i] @ tables[1][j] + biases[0][i] + biases[1][j]
            loss = min(1, (counts[i, j] / 100) ** 0.75) * (fitted - np.log(counts[i, j])) ** 2
            (loss / 2).backward()
            for optimizer in optimizers:
                optimizer.step()
                optimizer.zero_grad()
            total += loss.item()
            visited.add((i, j))

    losses = np.empty(len(every))
    train_tiles(*sides, tiles.cells, every, losses, ())
    assert len(visited) == len(tiles.cells) == counts.nnz
    assert losses.sum() == pytest.approx(total, rel=1e-3)
    for side, table, bias in zip(sides, tables, biases, strict=True):
        np.testing.assert_allclose(side.table[at, :DIM], table.detach(), atol=2e-3)
        np.testing.assert_allclose(side.biases[at], bias.detach(), atol=2e-3)


def test_torchs_glove_loss_is_the_papers():
    counts = sparse.csr_array(np.float32([[0, 4], [4, 200]]))
    problem = batched.LeastSquares(counts, GloveParams(dim=3), torch.device("cpu"))
    words, contexts = (table.detach().numpy() for table in problem.tables[:2])
    dots = (words @ contexts.T)[[0, 1, 1], [1, 0, 1]]
    expected = np.array([0.04**0.75, 0.04**0.75, 1]) * (dots - np.log([4, 4, 200])) ** 2
    np.testing.assert_allclose(problem.losses(problem.cells).detach(), expected, rtol=1e-5)
