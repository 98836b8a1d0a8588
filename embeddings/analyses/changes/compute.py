"""Tests each word's contexts, and its frequency."""

import numpy as np

from embeddings.analyses.changes import by_model
from embeddings.analyses.changes.result import (
    FALSE_DISCOVERY_RATE,
    ChangesParams,
    ChangesResult,
    RankedWord,
    TrendingWord,
)
from embeddings.core import limits
from embeddings.core.documents import texts
from embeddings.core.errors import InputError
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.senses import change, reading
from embeddings.core.statistics.differences import false_discovery_rates
from embeddings.core.studies import design, frequency, sample, sampling, uses
from embeddings.core.studies.comparison import Comparison
from embeddings.core.studies.controls import Controls, on_one_thread
from embeddings.core.studies.space import fitting_seconds, space_for
from embeddings.core.words import wordlists

# Each half gets this many more uses before their ratio is taken, or rare words would lead.
_ADDED_USES = 5


def check(subject: Subject, params: ChangesParams) -> None:
    if sample.check(subject, params).of_document is None:
        raise InputError(
            "Taking uses as independent would make nearly every word seem to differ; resample by "
            "file, row or a column.",
            "unit",
        )
    _entries(subject, params.words)
    if params.model:
        reading.model_for(subject, params.model, subject.require_corpus().normalizer.language)
        texts.require_passages(subject)


def _entries(subject: Subject, typed: str) -> list[str]:
    entries = list(dict.fromkeys(entry for _, entry in wordlists.parse(typed)))
    if len(entries) > limits.STUDIED_WORDS:
        raise InputError(f"Keep to {limits.STUDIED_WORDS} words.", "words")
    for entry in entries:
        uses.check(subject, entry)
    return entries


def _ranking(
    controls: Controls, words: list[tuple[str, uses.Uses, int]], run: Run
) -> list[RankedWord]:
    """Each word comes with an even sample of its uses, and the number of all of them."""
    rows = []
    for done, (word, gathered, count) in enumerate(words):
        verdict = controls.verdict(controls.contrast(gathered), count)
        if verdict.estimate:
            rows.append(RankedWord.tested(word, count, verdict))
        run.report(done / len(words))
    for row, rate in zip(rows, false_discovery_rates([row.p_value for row in rows]), strict=True):
        row.q_value = rate
    return sorted(rows, key=lambda row: (-row.score, -row.z))


def _add_trends(
    result: ChangesResult, controls: Controls, ids: list[int], labels: list[str]
) -> None:
    """The words that rose, fell or are new between the earlier and the later half of the text."""
    corpus = controls.space.corpus
    if not (texts := frequency.Texts.of(corpus, controls.comparison)).has_halves:
        return
    trends = texts.trends(counts := texts.counts_of_words(ids))
    rates = false_discovery_rates([trend.p_value for trend in trends])
    rows = [
        TrendingWord(
            word=corpus.words[id],
            count=int(controls.counts[id]),
            first_period=labels[first],
            q_value=rate,
            **dict(trend),
        )
        for id, trend, first, rate in zip(
            ids, trends, texts.first_periods(counts), rates, strict=True
        )
        if rate <= FALSE_DISCOVERY_RATE
    ]
    added = 2e6 * _ADDED_USES / texts.tokens.sum()
    rows.sort(key=lambda row: -abs(np.log((row.later + added) / (row.earlier + added))))
    result.later_from = labels[texts.middle]
    result.rose, result.fell, result.new = (
        [row for row in rows if row.trend == trend] for trend in ("rose", "fell", "new")
    )


def _commonest(subject: Subject, controls: Controls, least: int) -> list[int]:
    corpus = controls.space.corpus
    ids = [
        id
        for id in controls.commonest(least).tolist()
        if corpus.has_text or corpus.words[id] in subject.vectors.index
    ]
    if not ids:
        raise InputError(f"No word has {least:,} uses; ask for fewer uses.", "least")
    return ids[: limits.RANKED_WORDS]


@on_one_thread
def compute(subject: Subject, params: ChangesParams, run: Run) -> ChangesResult:
    grouping = design.grouping_for(corpus := subject.require_corpus(), params)
    units = design.units_for(corpus, params, grouping)
    comparison = Comparison.of(corpus, grouping, units, params)
    space = space_for(subject, params.window, run)
    run.begin("Testing every word")
    controls = Controls(space, comparison, run)
    entries, ids = _entries(subject, params.words), list[int]()
    if entries:
        asked = {entry: by_model.compared_uses(subject, entry, comparison) for entry in entries}
        tested = [
            (word, sampling.thinned(own), len(own)) for word, own in asked.items() if len(own)
        ]
    else:
        ids = _commonest(subject, controls, params.least)
        gathered = zip(ids, controls.gathered(ids), strict=True)
        tested = [(corpus.words[id], own, int(controls.counts[id])) for id, own in gathered]
    words = _ranking(controls, tested, run)
    result = ChangesResult(
        **dict(comparison.described(grouping)),
        groups=[grouping.labels[n] for n in np.flatnonzero(grouping.tokens).tolist()],
        unit=units.name,
        window=params.window,
        fit=space.fit,
        controls=controls.most_used,
        ranked=len(words),
        only_the_commonest=len(ids) == limits.RANKED_WORDS,
        untestable=len(entries or ids) - len(words),
        discoveries=sum(row.is_discovery for row in words),
        smallest_p=min((row.smallest_p for row in words), default=1.0),
        words=words,
    )
    if params.model and words and not result.tied_to_date:
        by_model.rank(result, subject, params, grouping, controls, run)
    ranked = {row.word for row in result.words}
    result.too_rare = [entry for entry in entries if entry not in ranked]
    if ids and grouping.has_public_labels and not params.model:
        _add_trends(result, controls, ids, grouping.labels)
    return result


def finish(subject: Subject, params: ChangesParams, result: ChangesResult) -> ChangesResult:
    if params.words or params.model:
        return result
    lists = ("words", "rose", "fell", "new")
    return result.model_copy(update={name: getattr(result, name)[: params.top] for name in lists})


def seconds(subject: Subject, params: ChangesParams) -> float:
    if (corpus := subject.corpus) is None:
        return 0.0
    words = min(limits.RANKED_WORDS, corpus.vocabulary_size(params.least))
    quick = fitting_seconds(corpus, subject.vectors.dim) + 0.003 * words
    if not params.model:
        return quick
    ranked = len(_entries(subject, params.words)) or by_model.CANDIDATES
    read = ranked * change.RANKED_USES + change.CONTROL_WORDS * change.CONTROL_USES
    return quick + min(read, corpus.tokens) / reading.USES_A_SECOND
