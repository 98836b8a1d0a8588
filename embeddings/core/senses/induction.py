"""Finds how many senses a word's uses fall into.

Average linkage proposes clusters. Any vectors can be cut into some, so two clusters count as two
senses only if there is a gap between them: the nearest neighbors of a use are seldom in the other.
The settings were chosen on half of the words that tests/benchmarks/senses.py scores.
"""

from dataclasses import dataclass

import numpy as np

from embeddings.core.geometry import layouts
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.questions.records import Use
from embeddings.core.senses.sentences import in_its_sentence
from embeddings.core.statistics.cells import sums_by
from embeddings.core.text import passages
from embeddings.core.text.corpus import Corpus

# With fewer uses than this, finding one sense says nothing.
FEWEST_USES = 20
_CLUSTERED_USES = 1000
# The tree is cut at this share of the mean distance between two uses, which suits any model.
_CUT = 0.95
_SMALLEST_SHARE = 0.015
_NEIGHBORS = 10
# Two clusters are one sense if neighbors link them this often, as a share of what chance would.
_LINKED = 0.12
# Clusters whose uses have a lower mean cosine than this need to be linked more often.
_UNLIKE_COSINE, _LINKED_IF_UNLIKE = 0.5, 0.4
# Two clusters are also one sense if their centres have this cosine, as those of “the tariff” and
# “tariff law” do. That says nothing in a model such as GPT-2, whose mean cosine is over the second.
_SAME_COSINE, _ONE_DIRECTION = 0.93, 0.9
# A cluster follows something other than meaning if this share of its uses have that in common,
# and less than the second share of the other uses do.
_NEARLY_ALL, _FEW_OTHERS = 0.9, 0.2


@dataclass(frozen=True)
class Induced:
    # Each use's cluster, from 0.
    labels: np.ndarray
    # How many clusters were given up because they only followed a place or a document.
    set_aside: int = 0


def _renumbered(labels: np.ndarray) -> np.ndarray:
    return np.unique(labels, return_inverse=True)[1]


def _centres(rows: np.ndarray, labels: np.ndarray) -> np.ndarray:
    return unit(sums_by(labels, rows, labels.max() + 1))


def _proposed(rows: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    from scipy.cluster import hierarchy

    distances = (1 - cosines[np.triu_indices(len(rows), 1)].astype(float)).clip(0)
    tree = hierarchy.linkage(distances, "average")
    labels = hierarchy.fcluster(tree, max(1e-4, _CUT * distances.mean()), "distance") - 1
    fewest = max(min(4, len(rows) // 2 - 1), 2, _SMALLEST_SHARE * len(rows))
    if not (is_large := np.bincount(labels) >= fewest).any():
        return np.zeros(len(rows), int)
    return _renumbered((rows @ _centres(rows, labels)[is_large].T).argmax(axis=1))


def _joined(labels: np.ndarray, cosines: np.ndarray) -> np.ndarray:
    """Join the two clusters that are most linked, until there is a gap between every two."""
    count = int(np.clip(len(labels) // 10, 2, _NEIGHBORS))
    neighbors = np.argsort(3 * np.eye(len(labels)) - cosines, axis=1, kind="stable")[:, :count]
    while labels.max():
        members = np.eye(labels.max() + 1, dtype=np.float32)[labels]
        links = members.T @ members[neighbors].sum(axis=1)
        links += links.T
        ends = links.diagonal()[:, None] + links
        by_chance = ends * ends.T / (ends + ends.T).clip(1)
        shares = members / members.sum(axis=0)
        means = shares.T @ cosines @ shares
        is_unlike = means < _UNLIKE_COSINE
        linked = links / by_chance.clip(1e-9) / np.where(is_unlike, _LINKED_IF_UNLIKE, _LINKED)
        if cosines.mean() < _ONE_DIRECTION:
            lengths = np.sqrt(means.diagonal()).clip(1e-9)
            linked = np.maximum(linked, means / lengths / lengths[:, None] / _SAME_COSINE)
        np.fill_diagonal(linked, 0)
        if linked.max() < 1:
            break
        first, second = divmod(int(linked.argmax()), len(linked))
        labels = _renumbered(np.where(labels == first, second, labels))
    return labels


def _follows(is_inside: np.ndarray, trait: np.ndarray) -> bool:
    """Whether a cluster is just the uses that have one value of the trait, other than -1."""
    values, counts = np.unique(trait[is_inside], return_counts=True)
    has_it = (trait == values[counts.argmax()]) & (trait >= 0)
    return bool(has_it[is_inside].mean() >= _NEARLY_ALL and has_it[~is_inside].mean() < _FEW_OTHERS)


def induce(rows: np.ndarray, traits: list[np.ndarray]) -> Induced:
    """`rows` are unit vectors. Each trait has a code for each use, such as its document."""
    # Copies of a sentence would be each other's neighbors, and so make a sense of their own.
    distinct = np.sort(np.unique(rows.round(3), axis=0, return_index=True)[1])
    if len(chosen := passages.spread(distinct, _CLUSTERED_USES)) < 4:
        return Induced(np.zeros(len(rows), int))
    cosines = rows[chosen] @ rows[chosen].T
    if not (labels := _joined(_proposed(rows[chosen], cosines), cosines)).max():
        return Induced(np.zeros(len(rows), int))
    is_sense = np.array(
        [
            not any(_follows(labels == label, trait[chosen]) for trait in traits)
            for label in range(labels.max() + 1)
        ]
    )
    if not is_sense.any():
        return Induced(np.zeros(len(rows), int), len(is_sense))
    nearest = (rows @ _centres(rows[chosen], labels)[is_sense].T).argmax(axis=1)
    return Induced(_renumbered(nearest), int(np.sum(~is_sense)))


def halves(rows: np.ndarray) -> np.ndarray:
    """0 for each use in the larger part, and 1 in the smaller. The parts are the two most unlike
    groups of proposed clusters. k-means would rather cut a large cluster down the middle."""
    chosen = rows[passages.spread(np.arange(len(rows)), _CLUSTERED_USES)]
    if not (labels := _proposed(chosen, chosen @ chosen.T)).max():
        return layouts.clusters(rows, 2)[0]
    nearest = (rows @ _centres(chosen, labels).T).argmax(axis=1)
    sides = np.arange(labels.max() + 1)
    while sides.max() > 1:
        means = (
            sums_by(sides[labels], chosen, sides.max() + 1) / np.bincount(sides[labels])[:, None]
        )
        cosines = means @ means.T - 3 * np.eye(len(means))
        first, second = divmod(int(cosines.argmax()), len(means))
        sides = _renumbered(np.where(sides == first, second, sides))
    return np.asarray(sides[nearest] != np.bincount(sides[nearest]).argmax(), int)


def sources_of(corpus: Corpus, documents: np.ndarray) -> list[np.ndarray]:
    """The file or row that each of these documents is from. If fewer than three have the word, as
    in one novel, it is the document itself, and if those are too few as well, there is nothing."""
    ways = corpus.metadata_to_count_by.rows[documents], documents
    return [each for each in ways if len(np.unique(each)) > 2][:1]


def traits_of(uses: list[Use], sources: list[np.ndarray]) -> list[np.ndarray]:
    """Whether each use begins its sentence, whether it ends it, and where it is from."""
    uses = list(map(in_its_sentence, uses))
    places = [
        np.array([-1 if any(map(str.isalnum, side)) else 0 for side in sides])
        for sides in ([use.before for use in uses], [use.after for use in uses])
    ]
    return places + sources
