"""Finds the documents that repeat an earlier one, with small changes or none.

MinHash proposes one earlier document for each. The two are then aligned word by word, and always
against the first of a family, so that similar documents do not chain.
"""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise

import numpy as np
from rapidfuzz.distance import LCSseq, Levenshtein

# Shorter texts, such as "Thank you very much", are often the same without being copies.
FEWEST_TOKENS = 10
_BLOCK_TOKENS, _BLOCK_DOCUMENTS = 2**17, 2**12
# Two documents are compared if two neighboring hashes agree, and this many in all.
_HASHES, _FEWEST_AGREEING = 32, 6
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
# Of a long document, only the start and the end are aligned, since that takes quadratic time.
_ALIGNED_TOKENS = 5000
# The part that they share begins and ends with this many equal words.
_ANCHOR = 3
# How much of the longer and of the shorter document that part must be.
_SHARE_OF_LONGER, _SHARE_OF_SHORTER = 0.6, 0.75
# A shared part of this length may have another headline or ending.
_ARTICLE_TOKENS = 30
# One of this length may have no other word, since that could change its whole meaning.
_EXACT_TOKENS = 20
_MISREAD_IN_A_ROW = 12
# The numbers of different versions at which a family is checked for being a form.
_FORM_CHECKS = (6, 50)

Tokens = list[int]


def find(
    ids: np.ndarray,
    boundaries: np.ndarray,
    words: Sequence[str],
    report: Callable[[float], object] = lambda fraction: None,
) -> np.ndarray:
    """For each document, the first of its family. That is itself, unless it is a copy."""
    ids, originals = np.asarray(ids), np.arange(len(boundaries) - 1, dtype=np.int32)
    documents = np.flatnonzero(np.diff(boundaries) >= FEWEST_TOKENS)
    if len(documents) < 2:
        return originals
    later, earlier = _proposals(_signatures(ids, boundaries, documents, report))

    def tokens(document: int) -> np.ndarray:
        return ids[boundaries[document] : boundaries[document + 1]]

    versions: defaultdict[int, dict[bytes, int]] = defaultdict(dict)
    forms: set[int] = set()
    for number, (copy, like) in enumerate(zip(documents[later], documents[earlier], strict=True)):
        if number % 1000 == 0:
            report(0.5 + number / len(later) / 2)
        first = int(originals[like])
        if first in forms or np.array_equal(own := tokens(copy), tokens(like)):
            originals[copy] = first
        elif _are_versions(tokens(first), own, words):
            originals[copy] = first
            if len(seen := versions[first]) < _FORM_CHECKS[-1] and _digest(own) not in seen:
                seen[_digest(own)] = copy
                if len(seen) in _FORM_CHECKS and _is_form(
                    tokens(first), map(tokens, seen.values())
                ):
                    forms.add(first)
    filled_in = np.flatnonzero(np.isin(originals, list(forms)))
    originals[filled_in] = _exact_originals(ids, boundaries, filled_in)
    return originals


def to_drop(ids: np.ndarray, boundaries: np.ndarray, originals: np.ndarray) -> np.ndarray:
    """Whether each document is a copy, or has just the tokens of an earlier one, however few."""
    is_copy = originals != np.arange(len(originals))
    others = np.flatnonzero(~is_copy)
    is_copy[others] = _exact_originals(ids, boundaries, others) != others
    return np.asarray(is_copy)


def _exact_originals(ids: np.ndarray, boundaries: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """For each of these documents, the first of them that has just the same tokens."""
    ids, digests = np.asarray(ids), np.empty(len(documents), "S16")
    for number, (start, stop) in enumerate(
        zip(boundaries[documents], boundaries[documents + 1], strict=True)
    ):
        digests[number] = _digest(ids[start:stop])
    _, firsts, places = np.unique(digests, return_index=True, return_inverse=True)
    return np.asarray(documents[firsts[places]])


def _digest(tokens: np.ndarray) -> bytes:
    return hashlib.blake2b(tokens.data, digest_size=16).digest()


def _signatures(
    ids: np.ndarray,
    boundaries: np.ndarray,
    documents: np.ndarray,
    report: Callable[[float], object],
) -> np.ndarray:
    """The MinHash of each document's runs of three words. 16 bits of each hash are enough."""
    from rensa import RMinHash

    starts = boundaries[documents]
    sizes = (boundaries[documents + 1] - starts - 2).clip(max=_BLOCK_TOKENS)
    offsets = np.append(0, np.cumsum(sizes))
    by_tokens = np.searchsorted(starts, np.arange(0, starts[-1], _BLOCK_TOKENS))
    by_documents = np.arange(0, len(documents), _BLOCK_DOCUMENTS)
    signatures = np.empty((len(documents), _HASHES), np.uint16)
    for first, end in pairwise(np.unique([*by_tokens, *by_documents, len(documents)]).tolist()):
        report(first / len(documents) / 2)
        block = ids[starts[first] : starts[end - 1] + sizes[end - 1] + 2].astype(np.uint64)
        runs = ((block[:-2] * _MULTIPLIER + block[1:-1]) * _MULTIPLIER + block[2:]) * _MULTIPLIER
        own = offsets[first : end + 1] - offsets[first]
        # Only the runs that lie inside one of these documents are kept.
        gaps = starts[first:end] - starts[first] - own[:-1]
        lengths = np.column_stack([np.diff(gaps, prepend=0), sizes[first:end]]).ravel()
        runs = runs[np.repeat(np.tile([False, True], end - first), lengths)]
        matrix = RMinHash.digest_matrix_from_flat_token_hashes(runs, own.tolist(), _HASHES, 0)
        signatures[first:end] = np.array(matrix.to_rows(), np.uint32).astype(np.uint16)
    return signatures


def _proposals(signatures: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows that resemble an earlier row, and the likeliest such row for each. A row is compared
    with only two others in each band, however many share its hashes."""
    count = len(signatures)
    best, agreeing = np.zeros(count, np.int64), np.zeros(count, np.uint8)
    for first, second in pairwise(signatures.T):
        band = first.astype(np.uint64) << np.uint64(16) | second
        keyed = np.sort(band << np.uint64(32) | np.arange(count, dtype=np.uint64))
        keys, rows = keyed >> np.uint64(32), keyed.astype(np.uint32)
        repeated = np.flatnonzero(keys[1:] == keys[:-1]) + 1
        for places in np.array_split(repeated, 1 + len(repeated) // 2**16):
            later = rows[places]
            for earlier in (rows[np.searchsorted(keys, keys[places])], rows[places - 1]):
                same = (signatures[later] == signatures[earlier]).sum(axis=1)
                better = same > agreeing[later]
                best[later[better]], agreeing[later[better]] = earlier[better], same[better]
    proposed = np.flatnonzero(agreeing >= _FEWEST_AGREEING)
    return proposed, best[proposed]


def _differences(first: Tokens, second: Tokens) -> list[tuple[slice, slice]]:
    """The stretches in which they differ. The first and the last are the two ends, which may be
    empty. There are none if they share no run of words."""
    runs = Levenshtein.editops(first, second).as_matching_blocks()
    if not (anchors := [n for n, run in enumerate(runs) if run.size >= _ANCHOR]):
        return []
    runs = runs[anchors[0] : anchors[-1] + 1]
    ends = [(0, 0), *((run.a + run.size, run.b + run.size) for run in runs)]
    starts = [*((run.a, run.b) for run in runs), (len(first), len(second))]
    return [(slice(a, c), slice(b, d)) for (a, b), (c, d) in zip(ends, starts, strict=True)]


def _are_versions(first: np.ndarray, second: np.ndarray, words: Sequence[str]) -> bool:
    # A retweet begins with "RT" and a name.
    first, second = (
        each[2:] if words[each[0]].lower() == "rt" else each for each in (first, second)
    )
    shorter, longer = sorted([len(first), len(second)])
    parts = [slice(_ALIGNED_TOKENS), slice(-_ALIGNED_TOKENS, None)][
        : 1 + (longer > _ALIGNED_TOKENS)
    ]
    return shorter >= _SHARE_OF_LONGER * longer and all(
        _align(first[part].tolist(), second[part].tolist(), words) for part in parts
    )


def _align(first: Tokens, second: Tokens, words: Sequence[str]) -> bool:
    """Whether they differ only by misread words, by their ends, and by a word here and there."""
    shorter, longer = sorted([len(first), len(second)])
    if LCSseq.similarity(first, second) < max(FEWEST_TOKENS - 1, longer / 2):
        return False
    if not (stretches := _differences(first, second)):
        return False

    def unexplained(in_first: slice, in_second: slice) -> tuple[int, int]:
        """The numbers of words on the two sides, unless one is a misreading of the other."""
        a, b = first[in_first], second[in_second]
        return (0, 0) if _is_misread(a, b, words) else (len(a), len(b))

    start, *inside, end = (unexplained(*stretch) for stretch in stretches)
    shared = min(len(first) - start[0] - end[0], len(second) - start[1] - end[1])
    changed = sum(map(max, inside))
    if shared < _ARTICLE_TOKENS:
        changed += min(start) + min(end)
    is_most = shared >= max(_SHARE_OF_LONGER * longer, _SHARE_OF_SHORTER * shorter)
    return is_most and changed <= max(0, shared - _EXACT_TOKENS) / 5


def _is_misread(first: Tokens, second: Tokens, words: Sequence[str]) -> bool:
    if max(len(first), len(second)) > _MISREAD_IN_A_ROW:
        return False
    a = "".join([words[id] for id in first if id not in second])
    b = "".join([words[id] for id in second if id not in first])
    return bool(a and b) and Levenshtein.distance(a, b) <= 1 + min(len(a), len(b)) / 3


def _is_form(first: np.ndarray, versions: Iterable[np.ndarray]) -> bool:
    """Whether the versions fill the same blank, each in its own way, as form letters do. Misprints
    fall anywhere. A copy may have its own headline, but not scores of them a tenth of the text."""
    model, count = first[:_ALIGNED_TOKENS].tolist(), 0
    inner: defaultdict[int, set[tuple[int, ...]]] = defaultdict(set)
    outer: set[tuple[int, ...]] = set()
    for version in versions:
        own, count = version[:_ALIGNED_TOKENS].tolist(), count + 1
        if stretches := _differences(model, own):
            start, *inside, end = stretches
            for place, filling in inside:
                inner[place.start].add(tuple(own[filling]))
            if len(ends := own[start[1]] + own[end[1]]) >= max(4, len(own) / 10):
                outer.add(tuple(ends))
    has_blank = any(len(fillings) >= min(0.8 * count, 15) for fillings in inner.values())
    return has_blank or (count == _FORM_CHECKS[-1] and len(outer) >= 0.8 * count)
