"""Predicts every document's label, tests the predictions, and picks the documents to look at."""

from itertools import pairwise

import numpy as np

from embeddings.analyses.labels.given import Given
from embeddings.analyses.labels.result import (
    Accuracy,
    ConfidenceBand,
    Label,
    LabelledDocument,
    LabelsParams,
    LabelsResult,
)
from embeddings.core.documents import texts
from embeddings.core.documents.labelling import FEWEST_TESTED, Learner
from embeddings.core.errors import InputError
from embeddings.core.questions.predictor import Predictor
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics import classifiers, folds
from embeddings.core.studies.controls import on_one_thread
from embeddings.core.text import passages

# The graph of neighbors has this many documents, of which so many may be labelled.
_IN_GRAPH, _LEARNED_FROM = 20_000, 16_000
# A fixed random part of the corpus is never chosen for what it would teach. Its documents are asked
# about in a random order, so that their labels test the predictions fairly.
_RESERVED_SHARE = 0.2
_USEFUL, _RANDOM = 15, 5
# A label looks wrong if it has less than this chance, and another has more than that.
_UNLIKELY, _LIKELY = 0.1, 0.6
_LISTED, _OFFERED, _SHOWN_TOKENS = 10, 5, 150
_BANDS = (0, 0.5, 0.7, 0.9, 1)
# With more labels than this, the curve would take longer than everything else.
_MOST_FOR_CURVE = 3000


def check(subject: Subject, params: LabelsParams) -> None:
    texts.require_passages(subject)
    # A job sees every column, so this is where a reader is refused one, however large the table.
    corpus = texts.corpus_of(subject)
    if not params.is_blank:
        Given.of(corpus, params)


def seconds(subject: Subject, params: LabelsParams) -> float:
    if (corpus := subject.corpus) is None:
        return 0.0
    if params.is_blank and corpus.has_quick_metadata and not Given.of(corpus, params).names:
        return 0.0
    return 1 + texts.seconds(subject, "") + min(corpus.documents, _IN_GRAPH) * 1.3e-4


def finish(subject: Subject, params: LabelsParams, result: LabelsResult) -> LabelsResult:
    result._kept, result.kept = result.kept, None
    return result


def _band(
    confidence: np.ndarray, is_right: np.ndarray, start: float, stop: float
) -> ConfidenceBand | None:
    if not (inside := (confidence > start) & (confidence <= stop)).any():
        return None
    return ConfidenceBand(
        start=start,
        stop=stop,
        documents=inside.sum(),
        confidence=confidence[inside].mean(),
        accuracy=is_right[inside].mean(),
    )


def _test(result: LabelsResult, learner: Learner, is_tested: np.ndarray, units: np.ndarray) -> None:
    """`is_tested` and `units` have an entry for each labelled text."""
    truth, chances, units = learner.given[is_tested], learner.held_out[is_tested], units[is_tested]
    is_right = chances.argmax(axis=1) == truth
    result.tested, result.tested_units = len(truth), len(np.unique(units))
    for place, label in enumerate(result.labels):
        label.tested, label.right = int(np.sum(truth == place)), int(is_right[truth == place].sum())
    if len(truth) < FEWEST_TESTED or not learner.is_calibrated:
        return
    curve = learner.with_fewer(is_tested) if len(is_tested) <= _MOST_FOR_CURVE else []
    learned_from = len(is_tested) - np.bincount(learner.folds)[learner.folds[is_tested]].mean()
    for count, own in [*curve, (round(learned_from), is_right)]:
        share, low, high = folds.accuracy(own, units)
        result.curve.append(Accuracy(learned_from=count, accuracy=share, low=low, high=high))
    result.accuracy, result.majority = result.curve[-1], np.bincount(truth).max() / len(truth)
    bands = (_band(chances.max(axis=1), is_right, *ends) for ends in pairwise(_BANDS))
    result.calibration = list(filter(None, bands))


class _Predictions:
    """For each document: its likeliest labels, the chances of the first and of its given one, and
    how well it fits any label, where under 0 is not at all."""

    def __init__(self, documents: texts.Texts, labels: np.ndarray, predictor: Predictor) -> None:
        self.documents, self.labels, self.predictor = documents, labels, predictor
        self.likeliest = np.full((len(labels), min(_OFFERED, len(predictor.names))), -1, np.int16)
        self.confidence, self.of_given, self.fits = np.full((3, len(labels)), np.nan)

    def put(self, numbers: np.ndarray, chances: np.ndarray) -> None:
        order = np.argsort(-chances, axis=1, kind="stable")
        self.likeliest[numbers] = order[:, : self.likeliest.shape[1]]
        self.confidence[numbers] = chances.max(axis=1)
        self.of_given[numbers] = chances[np.arange(len(numbers)), self.labels[numbers]]

    def predict(self, numbers: np.ndarray) -> None:
        rows = self.documents.rows[numbers]
        self.put(numbers, classifiers.chances(self.predictor.scores(rows)))
        self.fits[numbers] = self.predictor.nearness(rows) - (self.predictor.cutoff or 0)

    def described(self, numbers: np.ndarray) -> list[LabelledDocument]:
        corpus, names = self.documents.corpus, self.predictor.names
        return [
            LabelledDocument(
                document=corpus.document_name(n),
                text=passages.opening_of(corpus, n, _SHOWN_TOKENS),
                position=corpus.boundaries[n],
                length=min(corpus.sizes[n], _SHOWN_TOKENS),
                number=n + 1,
                given=names[self.labels[n]] if self.labels[n] >= 0 else None,
                likeliest=[names[place] for place in self.likeliest[n]],
                confidence=self.confidence[n] if self.predictor.is_calibrated else None,
            )
            for n in numbers.tolist()
        ]

    def fill(self, result: LabelsResult) -> None:
        is_given, best = self.labels >= 0, self.likeliest[:, 0]
        values = np.where(is_given, self.labels, best)
        result.values = [None if place < 0 else place for place in values.tolist()]
        result.is_given = is_given.tolist()
        is_sure = (~is_given & (best >= 0) & self.predictor.is_calibrated).tolist()
        rounded = self.confidence.round(4).tolist()
        result.confidence = [c if sure else None for c, sure in zip(rounded, is_sure, strict=True)]
        for place, label in enumerate(result.labels):
            label.given = int(np.sum(self.labels == place))
            label.predicted = int(np.sum(values == place)) - label.given

    def look_over(self, result: LabelsResult, may_doubt: np.ndarray) -> None:
        """List the labels that look wrong, and the documents that fit none."""
        wrong = np.flatnonzero(
            may_doubt & (self.of_given < _UNLIKELY) & (self.confidence > _LIKELY)
        )
        wrong = wrong[np.argsort(self.of_given[wrong], kind="stable")]
        misfits = np.flatnonzero((self.labels < 0) & (self.fits < 0))
        misfits = misfits[np.argsort(self.fits[misfits], kind="stable")]
        result.wrong_numbers, result.misfit_numbers = (wrong + 1).tolist(), (misfits + 1).tolist()
        result.wrong, result.misfits = (self.described(each[:_LISTED]) for each in (wrong, misfits))


def _in_graph(documents: texts.Texts, labels: np.ndarray) -> np.ndarray:
    """The labelled documents in a random order, and then a sample of the others. A text that is
    repeated is there once."""
    labelled, others = (
        np.flatnonzero(documents.has_vector & own) for own in (labels >= 0, labels < 0)
    )
    labelled = np.random.default_rng(0).permutation(labelled)[:_LEARNED_FROM]
    numbers = np.r_[labelled, texts.sample_of(others, _IN_GRAPH - len(labelled))]
    return np.asarray(numbers[folds.originals(documents.corpus, numbers.tolist()) == numbers])


@on_one_thread
def compute(subject: Subject, params: LabelsParams, run: Run) -> LabelsResult:
    given = Given.of(corpus := texts.corpus_of(subject), params)
    if len(given.names) < 2:
        return LabelsResult()
    documents, labels, units = texts.Texts(subject, run, longest=0), given.labels, given.units
    numbers, seeds = _in_graph(documents, labels), given.seeds(documents)
    labelled = numbers[labels[numbers] >= 0]
    if not len(numbers) or len({*labels[labelled], *seeds.labels}) < 2:
        raise InputError(
            "Two labels need a document with a word that these vectors know; label more documents, "
            "or choose vectors for their language."
        )
    run.begin("Learning the labels")
    fold_of = np.full(len(numbers), -1)
    fold_of[: len(labelled)] = folds.dealt(labels[labelled], units.numbers[labelled])
    rows, graph = documents.rows[numbers], documents.graph(numbers)
    learner = Learner(rows, graph, labels[numbers], fold_of, seeds, len(given.names), run.report)
    turns = np.random.default_rng(1).random(corpus.documents)
    is_reserved = turns < _RESERVED_SHARE
    result = LabelsResult(
        label=column.name if (column := given.columns.get("label")) else "",
        labels=[Label(name=n, given=0, predicted=0, tested=0, right=0) for n in given.names],
        unit=units.name,
        is_tested_on_reserve=not given.came_with_the_text[labelled].all(),
        kept=(predictor := learner.predictor(given.names)),
    )
    is_tested = is_reserved[labelled] | (not result.is_tested_on_reserve)
    _test(result, learner, is_tested, units.numbers[labelled])

    run.begin("Predicting")
    made, is_left = _Predictions(documents, labels, predictor), documents.has_vector.copy()
    is_left[numbers] = False
    batches = texts.in_batches(np.flatnonzero(is_left))
    for done, _ in enumerate(run.in_order(made.predict, batches), 1):
        run.report(done / len(batches))
    made.put(numbers, np.vstack([learner.held_out, learner.chances[len(labelled) :]]))
    made.fill(result)
    # A label cannot look wrong if it is the only one of its kind, or if a person has confirmed it.
    may_doubt = (labels >= 0) & (given.codes("by_hand") != given.codes("label"))
    may_doubt[labelled[~learner.is_testable]] = False
    if learner.is_calibrated:
        made.fits[numbers] = learner.fits()
        made.look_over(result, may_doubt)

    checks = np.flatnonzero(is_reserved & (labels < 0) & documents.has_vector)
    checks = checks[np.argsort(turns[checks])[:_RANDOM]]
    asked = np.r_[numbers[learner.most_useful(is_reserved[numbers], _USEFUL)], checks]
    result.next = made.described(np.random.default_rng(0).permutation(asked))
    return result
