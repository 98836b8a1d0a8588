"""Projects a direction out, and then looks for what is left of it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from embeddings.analyses.debias.result import DebiasCheck, DebiasParams, DebiasPoint, DebiasResult
from embeddings.analyses.direction.compute import defining_pairs
from embeddings.core import limits, wording
from embeddings.core.concepts.axes import Axis, Pair, is_projected_out, pairs_in
from embeddings.core.errors import InputError
from embeddings.core.geometry import layouts
from embeddings.core.questions.records import Missing
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vector_parts.training_record import Debiasing
from embeddings.core.vectors import Vectors
from embeddings.core.words import lookup, wordlists

# The paper takes the most biased words from among the 50,000 commonest. It clusters 500 of each
# side. It gives the classifier 2,500 of each side, and trains it on a fifth of them.
CLUSTERED_EACH_SIDE, CLASSIFIED_EACH_SIDE, _AMONG = 500, 2_500, 50_000
_FEWEST_EACH_SIDE = 5
_TRAINING_SHARE = 0.2
_NAMED_IN_A_SENTENCE = 30


@dataclass(frozen=True)
class Plan:
    direction: Axis
    equalized: list[Pair]
    # The rows that are not neutralized.
    spared: list[int]
    missing: list[Missing]
    # The pairs that cannot be equalized.
    skipped: tuple[Pair, ...] = ()
    # The words that are neither neutralized nor equalized.
    unchanged: tuple[str, ...] = ()

    @classmethod
    def of(cls, vectors: Vectors, params: DebiasParams) -> "Plan":
        axis = Axis.of(vectors, params.concept)
        defining = axis.pairs
        if vectors.dim < 2:
            raise InputError("These vectors have one dimension, so nothing would be left of them.")
        more, absent = pairs_in(vectors, params.equalize, "equalize")
        listed = wordlists.look_up(vectors, params.spare, "spare", limits.PROJECTED_WORDS)
        equalized, skipped, taken = [], [], set[int | None]([None])
        # A word can be equalized with only one partner, so its later pairs are skipped. So is a
        # pair with a word that has no row of its own.
        for first, second in defining + more:
            if not taken & {first.index, second.index}:
                equalized.append((first, second))
                taken |= {first.index, second.index}
            elif {first.word, second.word} not in ({a.word, b.word} for a, b in equalized):
                skipped.append((first, second))
        named = [*axis.high, *axis.low, *(word for pair in more for word in pair), *listed.found]
        spared = sorted(set(lookup.rows_of(named)))
        rowless = [word.word for word in listed.found if word.index is None]
        missing = axis.missing + absent + listed.missing + lookup.explain_all(vectors, rowless)
        # Equalizing moves a word even if it was listed to be spared.
        moved = {word.index for pair in equalized for word in pair}
        unchanged = tuple(vectors.words[row] for row in spared if row not in moved)
        return cls(axis, equalized, spared, missing, tuple(skipped), unchanged)

    def apply(self, vectors: Vectors) -> Vectors:
        along, rows = self.direction.vector, vectors.units(slice(None))
        untouched = rows[self.spared]
        for block in np.array_split(rows, 1 + len(rows) // 2**14):
            block -= np.outer(block @ along, along)
            lengths = np.linalg.norm(block, axis=1, keepdims=True)
            block *= np.divide(1, lengths, out=np.zeros_like(lengths), where=lengths > 1e-6)
        rows[self.spared] = untouched
        for first, second in self.equalized:
            middle = (first.unit + second.unit) / 2
            middle -= (middle @ along) * along
            side = 1 if (first.unit - second.unit) @ along >= 0 else -1
            step = side * np.sqrt(max(0.0, 1 - middle @ middle)) * along
            rows[first.index], rows[second.index] = middle + step, middle - step
        if table := vectors.subwords:
            table = replace(table, rows=table.rows - np.outer(table.rows @ along, along))
        return Vectors(
            vectors.words,
            rows,
            vectors.counts,
            vectors.normalizer,
            subwords=table,
            stop_words=vectors.stop_words,
            training=replace(
                vectors.training,
                changed=f"{vectors.training.changed} {self.described()}".strip(),
                debiasings=[*vectors.training.debiasings, self.recorded()],
            ),
        )

    def recorded(self) -> Debiasing:
        seeds = self.direction.seeds
        # Two poles are recorded as one pair, with each pole's words together.
        poles = [["/".join(pole) or "other words" for pole in (seeds.high, seeds.low)]]
        defining = _words(self.direction.pairs) or poles
        return Debiasing(defining, _words(self.equalized), list(self.unchanged))

    def described(self) -> str:
        def named(entries: list[str]) -> str:
            return wording.listed(entries, most=_NAMED_IN_A_SENTENCE)

        lists = self.recorded()
        defining, equalized = (
            ["–".join(p) for p in each] for each in (lists.pairs, lists.equalized)
        )
        sentences = [
            f"The direction defined by {named(defining)} was then projected out of all but "
            f"{wording.counted(len(self.spared), 'word')} (Bolukbasi et al. 2016), and all vectors "
            "were scaled to length 1."
        ]
        if equalized == defining:
            sentences.append(
                f"{'That pair was' if len(defining) == 1 else 'Those pairs were'} equalized."
            )
        elif equalized:
            sentences.append(f"Equalized: {named(equalized)}.")
        if lists.spared:
            sentences.append(f"Spared: {named(lists.spared)}.")
        return " ".join(sentences)


def _words(pairs: Sequence[Pair]) -> list[list[str]]:
    return [[first.word, second.word] for first, second in pairs]


def _furthest(lean: np.ndarray, each: int) -> tuple[list[int], np.ndarray]:
    """The rows of the words that lean furthest to each side, and their sides."""
    return [*lookup.largest(lean, each), *lookup.largest(-lean, each)], np.repeat([0, 1], each)


def _by_clustering(units: np.ndarray, sides: np.ndarray) -> float:
    agreement = float(np.mean(layouts.clusters(units, 2)[0] == sides))
    return max(agreement, 1 - agreement)


def _by_classifier(units: np.ndarray, sides: np.ndarray, trained: int) -> float:
    from sklearn.metrics.pairwise import rbf_kernel
    from sklearn.model_selection import train_test_split
    from sklearn.svm import SVC

    x, held_x, y, held_y = train_test_split(
        units.astype(float), sides, train_size=trained, stratify=sides, random_state=0
    )
    # This is SVC's default kernel, which it would work out one pair at a time.
    kernel = partial(rbf_kernel, gamma=1 / (x.shape[1] * x.var() or 1))
    return float(SVC(kernel=kernel).fit(x, y).score(held_x, held_y))


def compute(subject: Subject, params: DebiasParams, run: Run) -> DebiasResult:
    run.begin("Neutralizing")
    before, plan = subject.vectors, Plan.of(subject.vectors, params)
    along, after = plan.direction.vector, plan.apply(before)
    lean = plan.direction.leans()
    projected_out, lean = is_projected_out(before, lean), lean[:_AMONG]
    lean[[row for row in plan.spared if row < _AMONG]] = 0
    leaning = [int(np.sum(side > 0)) for side in (lean, -lean)]
    # In a small vocabulary, the paper's numbers would take in words that hardly lean at all.
    most = 0 if projected_out else min(len(lean) // 6, *leaning)
    each, classified_each = min(CLUSTERED_EACH_SIDE, most), min(CLASSIFIED_EACH_SIDE, most)
    result = DebiasResult(
        concept=plan.direction.seeds,
        explained=plan.direction.poles.explained if plan.direction.are_pairs else None,
        pairs=defining_pairs(plan.direction),
        missing=plan.missing,
        each_side=each,
        projected_out=projected_out,
        leaning=leaning,
        not_equalized=_words(plan.skipped),
    )
    if each < _FEWEST_EACH_SIDE:
        return result
    run.begin("Checking")
    (rows, sides), (wider, their_sides) = _furthest(lean, each), _furthest(lean, classified_each)
    result.classified, result.trained = len(wider), round(_TRAINING_SHARE * len(wider))
    for stage, vectors in {"before": before, "after": after}.items():
        units = vectors.units(rows)
        result.checks.append(
            DebiasCheck(
                stage=stage,
                direct=float(abs(units @ along).mean()),
                clustering=_by_clustering(units, sides),
                classifier=_by_classifier(vectors.units(wider), their_sides, result.trained),
            )
        )
        places = layouts.pca(units, 2)[0].round(4).tolist()
        result.points += [
            DebiasPoint(stage=stage, word=vectors.words[row], side=side, x=x, y=y)
            for row, side, (x, y) in zip(rows, sides.tolist(), places, strict=True)
        ]
    return result
