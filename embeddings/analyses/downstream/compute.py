"""Splits the labelled documents, and trains and tests a classifier on each kind of features."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from embeddings.analyses.downstream.result import (
    FEATURES,
    ClassifierScore,
    DownstreamParams,
    DownstreamResult,
    Features,
)
from embeddings.core import limits
from embeddings.core.documents import averaging, texts
from embeddings.core.errors import InputError
from embeddings.core.linear_algebra.scaling import unit as unit_rows
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics import classifiers, fine_tuning, folds, scoring
from embeddings.core.text import units
from embeddings.core.text.corpus import Corpus
from embeddings.core.vectors import Rows

_FEWEST_OF_A_LABEL = 5
# Where a label covers many documents, further fifths are held out in turn until this many files or
# rows have been tested. One fifth of a few novels would say too little.
_ENOUGH_UNITS = 200


def check(subject: Subject, params: DownstreamParams) -> str:
    """Returns the column of labels."""
    corpus = texts.corpus_of(subject)
    if not corpus.facets:
        raise InputError(
            "This corpus has no labels; choose a table that has a column of "
            f"2 to {limits.FACET_VALUES} values."
        )
    if params.test_file and params.test_file not in corpus.facets.get("file", ()):
        raise InputError(
            "The corpus has no such file; choose one of its own, or leave this out.", "test_file"
        )
    return texts.column_of(corpus, params.label or corpus.likeliest_label, "label")


@dataclass(frozen=True)
class _Split:
    # The label of each usable document.
    labels: dict[int, str]
    # The documents that each round trains on, and those that it tests on.
    rounds: list[tuple[list[int], list[int]]]
    # How many documents were left out, by the reason.
    left_out: dict[str, int]


def _split(corpus: Corpus, column: str, given_for: units.Units, test_file: str) -> _Split:
    order = np.random.default_rng(0).permutation(corpus.documents)
    order = order[: limits.CLASSIFIED_DOCUMENTS].tolist()
    metadata, unit_of = corpus.metadata_of(set(order)), given_for.numbers
    labelled = [n for n in order if metadata[n].get(column)]
    distinct = dict.fromkeys(folds.originals(corpus, labelled))
    labels = {n: metadata[n][column] for n in distinct}
    left_out = {
        "beyond the limit": corpus.documents - len(order),
        "without a label": len(order) - len(labelled),
        "repeated": len(labelled) - len(distinct),
    }

    def leave_out(documents: list[int], why: str) -> None:
        left_out[why] = len(documents)
        for n in documents:
            del labels[n]

    sizes = Counter(labels.values())
    rare = [n for n, label in labels.items() if sizes[label] < _FEWEST_OF_A_LABEL]
    leave_out(rare, f"with a label that has under {_FEWEST_OF_A_LABEL}")
    if test_file:
        in_file = {n for n in labels if metadata[n]["file"] == test_file}
        held = [{unit_of[n] for n in in_file}]
        beside = [n for n in labels if unit_of[n] in held[0] and n not in in_file]
        leave_out(beside, "labelled together with a held-out one")
        taught = {label for n, label in labels.items() if n not in in_file}
        untaught = [n for n in labels if labels[n] not in taught]
        leave_out(untaught, "with a label that is only in the held-out file")
    else:
        unit_counts = Counter({unit_of[n]: label for n, label in labels.items()}.values())
        lone = [n for n, label in labels.items() if unit_counts[label] < 2]
        leave_out(lone, f"with a label that only one {given_for.name} has")
        if lone and len(set(labels.values())) < 2:
            raise InputError(
                f"“{column}” needs two values that each have two {given_for.name}s or more, one to "
                "learn from and one to test on. With fewer, a classifier only learns to recognize "
                f"the {given_for.name}. Add more, or choose another column.",
                "label",
            )
        held = _held_out(np.array(list(labels.values())), unit_of[list(labels)])
    rounds = [
        ([n for n in labels if unit_of[n] not in fold], [n for n in labels if unit_of[n] in fold])
        for fold in held
    ]
    if len(set(labels.values())) < 2 or not rounds[0][1]:
        raise InputError(
            f"Training needs two values of “{column}” with {_FEWEST_OF_A_LABEL} distinct documents "
            "each, and more of those to hold out; choose another column or add rows."
        )
    return _Split(labels, rounds, {why: number for why, number in left_out.items() if number})


def _held_out(labels: np.ndarray, unit_of: np.ndarray) -> list[set[int]]:
    """The units that each round holds out."""
    fold_of, unit_count = folds.dealt(labels, unit_of), len(np.unique(unit_of))
    rounds = _rounds(unit_count, fold_of.max() + 1) if unit_count < len(labels) else 1
    return [set(unit_of[fold_of == fold].tolist()) for fold in range(rounds)]


def _rounds(unit_count: int, fold_count: int) -> int:
    return min(fold_count, -(-_ENOUGH_UNITS * fold_count // unit_count))


def score(
    features: Features, truth: np.ndarray, predicted: np.ndarray, classes: int, unit_of: np.ndarray
) -> ClassifierScore:
    accuracy, low, high = folds.accuracy(truth == predicted, unit_of)
    matrix = np.bincount(truth * classes + predicted, minlength=classes**2).reshape(classes, -1)
    sizes = matrix.sum(axis=0) + matrix.sum(axis=1)
    return ClassifierScore(
        features=features,
        accuracy=accuracy,
        low=low,
        high=high,
        macro_f1=np.mean(2 * matrix.diagonal()[sizes > 0] / sizes[sizes > 0]),
        matrix=matrix.tolist(),
    )


def _predict(
    table: averaging.Table, train: sparse.csr_array, y: np.ndarray, test: sparse.csr_array, run: Run
) -> dict[str, np.ndarray]:
    """The labels that each kind of features gives to the word counts in `test`."""
    # Only TF-IDF has the words without a vector. Fine-tuning would learn theirs from scratch.
    known = np.flatnonzero(table.known)
    shares, held_shares = (_shares(counts[:, known]) for counts in (train, test))

    def classified(rows: Rows, held_rows: Rows) -> np.ndarray:
        model = classifiers.fit(rows, classifiers.one_hot(y, y.max() + 1))
        return np.asarray(model.scores(held_rows).argmax(axis=1))

    def on_frozen(rows: np.ndarray) -> np.ndarray:
        means = shares @ rows
        centre, spread = means.mean(axis=0), means.std(axis=0).clip(1e-9)
        x, held_x = (unit_rows((part - centre) / spread) for part in (means, held_shares @ rows))
        return classified(x, held_x)

    predictions, rows = {}, table.rows[known]
    run.begin("Classifying with frozen vectors")
    predictions["frozen"] = on_frozen(rows)
    run.begin("Classifying with random vectors")
    noise = np.random.default_rng(0).standard_normal(rows.shape, np.float32)
    predictions["random"] = on_frozen(noise)
    run.begin("Classifying with TF-IDF")
    idf = texts.inverse_frequencies(train)
    predictions["tfidf"] = classified(texts.tf_idf(train, idf), texts.tf_idf(test, idf))
    run.begin("Fine-tuning")
    predictions["tuned"] = fine_tuning.fine_tune(rows, shares, y, held_shares, run)
    return predictions


def _shares(counts: sparse.csr_array) -> sparse.csr_array:
    return sparse.diags_array(1 / counts.sum(axis=1).clip(1)) @ counts


def compute(subject: Subject, params: DownstreamParams, run: Run) -> DownstreamResult:
    column, documents = check(subject, params), texts.Texts(subject, run, longest=0)
    given_for = units.of_label(documents.corpus, column)
    split = _split(documents.corpus, column, given_for, params.test_file)
    names = sorted(set(split.labels.values()))
    y = np.full(len(documents), -1)
    y[list(split.labels)] = [names.index(label) for label in split.labels.values()]
    used = np.flatnonzero(documents.counts[list(split.labels)].sum(axis=0))
    counts, table = documents.counts[:, used], documents.table_of(used)
    if not table.known.any():
        raise InputError("None of this corpus's words has a vector here; choose another.", "corpus")
    rounds = [
        _predict(table, counts[train], y[train], counts[test], run) for train, test in split.rounds
    ]
    predicted = {name: np.concatenate([each[name] for each in rounds]) for name in FEATURES}
    trained = np.unique(np.concatenate([train for train, _ in split.rounds]))
    tested = np.concatenate([test for _, test in split.rounds])
    unit_of, tokens = given_for.numbers[tested], counts[list(split.labels)].sum(axis=0)
    return DownstreamResult(
        label=column,
        labels=names,
        trained_on=round(np.mean([len(train) for train, _ in split.rounds])),
        held_out=len(tested),
        unit=given_for.name,
        held_out_units=len(np.unique(unit_of)),
        rounds=len(rounds),
        left_out=split.left_out,
        majority=np.mean(y[tested] == np.bincount(y[trained]).argmax()),
        known_share=tokens[table.known].sum() / tokens.sum(),
        saw_the_text=subject.has_training_text,
        scores=[score(name, y[tested], predicted[name], len(names), unit_of) for name in FEATURES],
        **scoring.named([documents.corpus.words[n] for n in used[~table.known]]),
    )


def finish(
    subject: Subject, params: DownstreamParams, result: DownstreamResult
) -> DownstreamResult:
    result.confusion = params.confusion
    for row in result.scores:
        if row.features == params.confusion:
            result.matrix = row.matrix or []
        row.matrix = None
    return result


def seconds(subject: Subject, params: DownstreamParams) -> float:
    if (corpus := subject.corpus) is None:
        return 0.0
    column = params.label or corpus.likeliest_label
    documents, rounds = min(corpus.documents, limits.CLASSIFIED_DOCUMENTS), 1
    if corpus.has_quick_metadata and not params.test_file:
        unit_count = len(np.unique(units.of_label(corpus, column).numbers))
        rounds = _rounds(unit_count, folds.FOLDS) if unit_count < corpus.documents else 1
    labels, length = len(corpus.facets.get(column, ())), corpus.tokens / corpus.documents
    each = 2e-5 + 1e-6 * labels + length * (1e-6 + 3e-8 * labels)
    return 1 + texts.seconds(subject, "") + rounds * documents * each
