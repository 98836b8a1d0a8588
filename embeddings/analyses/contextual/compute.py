"""Reads the uses of a word, and sorts them into senses."""

from dataclasses import dataclass, field

import numpy as np

from embeddings.analyses.contextual import layers
from embeddings.analyses.contextual.result import (
    ClusteredUse,
    ContextualParams,
    ContextualResult,
    Sense,
)
from embeddings.analyses.contextual.shares import SenseShares, shares_of
from embeddings.analyses.studies import group_means
from embeddings.core import limits
from embeddings.core.documents import texts
from embeddings.core.errors import InputError
from embeddings.core.geometry import layouts
from embeddings.core.methods.elmo import RUN_TOKENS
from embeddings.core.questions.records import Use
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.senses import induction, inventory, reading, sentences
from embeddings.core.studies import design, sampling, uses
from embeddings.core.studies.comparison import Comparison
from embeddings.core.text import stop_lists
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.tokenizers import Normalizer
from embeddings.core.words import lookup

_LOADING_SECONDS = 9


def _normalizer(subject: Subject, params: ContextualParams) -> Normalizer:
    if subject.corpus and not params.sentences:
        return subject.corpus.normalizer
    own = subject.vectors.normalizer
    return Normalizer(own.tokenizer if own else "words", True, own.language if own else "en")


def _model(subject: Subject, params: ContextualParams) -> str:
    return reading.model_for(subject, params.model, _normalizer(subject, params).language)


@dataclass(frozen=True)
class _Read:
    """The first `count` uses are studied. Any others are read only because they are examples, or
    the first in their documents."""

    reading: reading.Reading
    contexts: list[sentences.Context]
    count: int
    # Ways to number the text of each studied use.
    sources: list[np.ndarray] = field(default_factory=list)


def _sorted(
    subject: Subject, params: ContextualParams, read: _Read, weights: np.ndarray, run: Run
) -> tuple[ContextualResult, np.ndarray]:
    """Also returns the number of every read use's sense. `weights` says how many of the corpus's
    uses each studied one stands for."""
    run.begin("Finding the senses")
    rows, count = read.reading.for_senses, read.count
    quotes = list(map(sentences.in_its_sentence, read.reading.uses[:count]))
    stop_words = stop_lists.dropped_words(_normalizer(subject, params), True, "")
    senses = inventory.Inventory(rows, read.contexts, stop_words)
    groups, edits = inventory.parse(params.edits)
    result = ContextualResult(
        word=params.word, is_automatic=not (groups or edits or params.clusters)
    )
    for group in groups:
        senses.add(group)
    if not groups:
        labels = np.full(len(rows), -1)
        if params.clusters:
            labels[:count] = layouts.clusters(rows[:count], params.clusters)[0]
        else:
            induced = induction.induce(rows[:count], induction.traits_of(quotes, read.sources))
            labels[:count], result.set_aside = induced.labels, induced.set_aside
        senses.add_clusters(labels)
    result.skipped = [str(edit) for edit in edits if not senses.edit(edit)] + senses.absent
    assigned, result.edits = senses.assigned(), senses.written(params.word)
    shares = np.bincount(assigned.senses[:count], weights, len(assigned.names)) / weights.sum()
    order = np.argsort(-shares, kind="stable")
    numbers = 1 + np.argsort(order)[assigned.senses]
    result.senses = [
        Sense(
            cluster=number,
            name=assigned.names[place],
            words=senses.words_of(numbers == number, numbers != number),
            uses=np.sum(numbers[:count] == number),
            share=shares[place],
        )
        for number, place in enumerate(order.tolist(), 1)
    ]
    result.passages = [
        ClusteredUse(
            **dict(quote),
            cluster=numbers[n],
            typical=assigned.fits[n],
            sense=assigned.names[assigned.senses[n]],
            is_sure=bool(assigned.is_sure[n]),
            id=senses.ids[n],
        )
        for n, quote in enumerate(quotes)
    ]
    result.layers = layers.of(read.reading, numbers[:count])
    result.model, result.pieces = _model(subject, params), read.reading.pieces
    result.clustered_at = read.reading.layers[read.reading.sense_layer]
    return result, numbers


def _reach(reader: reading.Reader, found: list[Use]) -> tuple[int, int]:
    """How many sentences were too long for the model to read whole, and what its limit is."""
    if reader.model == reading.OWN:
        sides = ((p.before + p.match, p.match + p.after) for p in found)
        tokens_of = reader.subject.vectors.tokens_of
        longest = [max(len(tokens_of(side)) for side in both) for both in sides]
        return sum(size > RUN_TOKENS for size in longest), RUN_TOKENS
    from embeddings.core.pretrained import encoders

    return encoders.past_limit(reader.source, ["".join(p.parts) for p in found], reader.run)


def _of_typed(subject: Subject, params: ContextualParams, run: Run) -> ContextualResult:
    normalizer = _normalizer(subject, params)
    found, without = sentences.typed(normalizer, params.sentences, params.word)
    if len(found) < 2:
        return ContextualResult(found=len(found), without_word=without)
    reader = reading.Reader(subject, _model(subject, params), run)
    contexts = [sentences.Context.of(*map(normalizer.tokens, use.parts)) for use in found]
    read = _Read(reader.of_typed(found), contexts, len(found))
    result = _sorted(subject, params, read, np.ones(len(found)), run)[0]
    result.without_word = without
    result.cut, result.limit = _reach(reader, found)
    return result


def _add_first_and_last(result: ContextualResult, corpus: Corpus, studied: uses.Uses) -> None:
    order = np.arange(len(studied))
    if date := corpus.metadata_to_count_by.date:
        dated = np.flatnonzero(~date.missing[studied.documents])
        order = dated[np.argsort(date.days[studied.documents[dated]], kind="stable")]
    sure = [use for n in order.tolist() if (use := result.passages[n]).is_sure]
    for sense in result.senses:
        if own := [use for use in sure if use.cluster == sense.cluster]:
            sense.first, sense.last = own[0], own[-1]


def _add_shares(
    result: ContextualResult,
    corpus: Corpus,
    params: ContextualParams,
    grouping: design.Grouping,
    documents: np.ndarray,
) -> None:
    for use, code in zip(result.passages, grouping.of_document[documents].tolist(), strict=True):
        use.group = grouping.labels[code] if code >= 0 else ""
    units = design.units_for(corpus, params, grouping)
    senses = np.array([use.cluster - 1 for use in result.passages])
    result.by_group, shares = shares_of(senses, len(result.senses), documents, grouping, units)
    result.senses = [
        sense.model_copy(update={name: getattr(own, name) for name in SenseShares.model_fields})
        for sense, own in zip(result.senses, shares, strict=True)
    ]
    result.is_by_date = grouping.is_by_date
    result.is_uneven_in_time = bool(
        Comparison.of(corpus, grouping, units, design.StudyParams()).date
    )


def _examples(corpus: Corpus, everywhere: uses.Uses, edits: str, run: Run) -> np.ndarray:
    """The numbers of the uses that the edits name. They may be outside the sample."""
    wanted, found = inventory.ids_in(edits), []
    for number in range(len(everywhere)):
        if not wanted:
            break
        if (id := sentences.context_of(corpus, everywhere, number).id) in wanted:
            wanted.remove(id)
            found.append(number)
        if not number % 10_000:
            run.report(0)
    return np.array(found, int)


def _of_corpus(subject: Subject, params: ContextualParams, run: Run) -> ContextualResult:
    corpus = subject.require_corpus()
    everywhere, absent = uses.find(subject, params.word)
    if not len(everywhere):
        lacking = [entry for entry in absent if entry not in subject.vectors.index]
        return ContextualResult(missing=lookup.explain_all(subject.vectors, lacking), found=0)
    selected = everywhere[design.selected(corpus, params.where)[everywhere.documents]]
    if len(selected) < 2:
        return ContextualResult(found=len(selected), total=len(selected))
    grouping = group_means.grouping_for(corpus, params)
    strata = 1 + grouping.of_document if grouping else np.zeros(corpus.documents, int)
    studied = sampling.balanced(selected, strata, params.occurrences)
    documents, firsts = np.unique(selected.documents, return_index=True)
    first_positions = selected.positions[firsts]
    further = everywhere.positions[_examples(corpus, everywhere, params.edits, run)]
    if len(firsts) <= params.occurrences:
        further = np.union1d(further, first_positions)
    positions = np.concatenate([studied.positions, np.setdiff1d(further, studied.positions)])
    chosen = everywhere[np.searchsorted(everywhere.positions, positions)]

    reader = reading.Reader(subject, _model(subject, params), run)
    read = _Read(
        reader.of_corpus(chosen, sentences.usual_spelling(corpus, everywhere)),
        [sentences.context_of(corpus, chosen, number) for number in range(len(chosen))],
        len(studied),
        induction.sources_of(corpus, studied.documents),
    )
    own = strata[studied.documents]
    weights = np.bincount(strata[selected.documents])[own] / np.bincount(own)[own]
    result, numbers = _sorted(subject, params, read, weights, run)
    result.total, result.forms, result.absent = len(selected), studied.forms(corpus), absent
    sense_at = dict(zip(positions.tolist(), numbers.tolist(), strict=True))
    result.documents = corpus.documents
    result.first_uses = [
        [document + 1, sense_at.get(position, 0)]
        for document, position in zip(documents.tolist(), first_positions.tolist(), strict=True)
    ]
    if grouping:
        _add_shares(result, corpus, params, grouping, studied.documents)
    _add_first_and_last(result, corpus, studied)
    return result


def compute(subject: Subject, params: ContextualParams, run: Run) -> ContextualResult:
    if not params.word:
        return ContextualResult()
    return (_of_typed if params.sentences else _of_corpus)(subject, params, run)


def finish(
    subject: Subject, params: ContextualParams, result: ContextualResult
) -> ContextualResult:
    last = len(result.layers) - 1
    result.layer = last if params.layer < 0 else min(params.layer, last)
    return result


def unavailable(subject: Subject) -> str:
    if reading.offered(subject):
        return ""
    return (
        "This needs a network that reads whole passages. Train an ELMo set, or ask whoever runs "
        "this portal to offer a contextual model."
    )


def check(subject: Subject, params: ContextualParams) -> None:
    if not params.word:
        return
    _model(subject, params)
    inventory.parse(params.edits)
    if params.sentences:
        if _count(subject, params) > limits.CONTEXTUAL_PASSAGES:
            raise InputError(
                f"Keep to {limits.CONTEXTUAL_PASSAGES} occurrences of the word.", "sentences"
            )
        return
    if (corpus := subject.corpus) is None:
        raise InputError(
            "These vectors have no corpus to take passages from; choose one, or type some.",
            "sentences",
        )
    texts.require_passages(subject)
    uses.check(subject, params.word)
    group_means.check(corpus, params)


def _count(subject: Subject, params: ContextualParams) -> int:
    """At least as many uses as will be read."""
    if params.sentences:
        return len(sentences.typed(_normalizer(subject, params), params.sentences, params.word)[0])
    return min(params.occurrences, uses.most_of(subject, params.word)) if subject.corpus else 0


def seconds(subject: Subject, params: ContextualParams) -> float:
    count = _count(subject, params) if params.word else 0
    return _LOADING_SECONDS + count / reading.USES_A_SECOND if count > 1 else 0.0
