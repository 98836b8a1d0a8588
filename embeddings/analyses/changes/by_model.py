"""Ranks words by how their uses differ as a network reads them, and says whether a sense moved."""

from embeddings.analyses.changes.result import (
    FALSE_DISCOVERY_RATE,
    ChangesParams,
    ChangesResult,
    RankedWord,
)
from embeddings.analyses.contextual import verdict
from embeddings.analyses.contextual.shares import shares_of
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.senses import change, induction, inventory, reading, sentences
from embeddings.core.statistics.differences import false_discovery_rates
from embeddings.core.studies import design, uses
from embeddings.core.studies.comparison import Comparison
from embeddings.core.studies.controls import LEVEL, Controls
from embeddings.core.text import stop_lists
from embeddings.core.text.corpus import Corpus

# How many of the quick ranking's words are read, unless the question lists some.
CANDIDATES = 20
# A sense's share must move by this much for the word's meaning to count as changed.
_LEAST_SHIFT = 0.15


def compared_uses(subject: Subject, word: str, comparison: Comparison) -> uses.Uses:
    found = uses.find(subject, word)[0]
    return found[comparison.kept[found.documents]]


def _senses(
    corpus: Corpus, word: change.ReadWord, grouping: design.Grouping, units: design.Units
) -> tuple[int, str]:
    """How many senses the word has, and which of them differs between the groups, if any does."""
    rows, documents = word.reading.for_senses, word.uses.documents
    traits = induction.traits_of(word.reading.uses, induction.sources_of(corpus, documents))
    if not (labels := induction.induce(rows, traits).labels).any():
        return 1, ""
    contexts = [sentences.context_of(corpus, word.uses, n) for n in range(len(rows))]
    senses = inventory.Inventory(
        rows, contexts, stop_lists.dropped_words(corpus.normalizer, True, "")
    )
    senses.add_clusters(labels)
    names = (assigned := senses.assigned()).names
    shares = shares_of(assigned.senses, len(names), documents, grouping, units)[1]
    moved = {
        name: own for name, own in zip(names, shares, strict=True) if own.shift >= _LEAST_SHIFT
    }
    if (name := verdict.clearest(moved)) is None:
        return len(names), ""
    return len(names), f"“{name}” {verdict.on_sense(moved[name], grouping.is_by_date)}"


def rank(
    result: ChangesResult,
    subject: Subject,
    params: ChangesParams,
    grouping: design.Grouping,
    controls: Controls,
    run: Run,
) -> None:
    """Replace the quick ranking in the result by the model's."""
    corpus, comparison, quick = subject.require_corpus(), controls.comparison, result.words
    if not params.words:
        stop_words = stop_lists.dropped_words(corpus.normalizer, True, "")
        fit = [r for r in quick if r.word not in stop_words and any(map(str.isalpha, r.word))]
        if not (quick := fit[:CANDIDATES]):
            return
    result.model = reading.model_for(subject, params.model, corpus.normalizer.language)
    found = [compared_uses(subject, row.word, comparison) for row in quick]
    judge = change.Judge(reading.Reader(subject, result.model, run), controls, found)
    rows, contexts_differ = [], []
    for first, own in zip(quick, found, strict=True):
        if len(own) and (changed := judge.change(word := judge.read(own))):
            rows.append(row := RankedWord.tested(first.word, first.count, changed.verdict))
            row.distance = changed.score
            row.senses, row.detail = _senses(corpus, word, grouping, comparison.units)
            contexts_differ.append(first.is_discovery)
    rates = false_discovery_rates([row.p_value for row in rows])
    for row, rate, is_quick_discovery in zip(rows, rates, contexts_differ, strict=True):
        row.q_value = rate
        if row.detail:
            row.change = "meaning" if row.p_value <= LEVEL else "usual"
        else:
            row.change = "topic" if is_quick_discovery or rate <= FALSE_DISCOVERY_RATE else "none"
    result.words = sorted(rows, key=lambda row: -row.score)
    result.ranked, result.controls = len(rows), judge.usual.controls
    result.untestable, result.only_the_commonest = len(quick) - len(rows), False
    result.discoveries = sum(row.is_discovery for row in rows)
    result.smallest_p = min((row.smallest_p for row in rows), default=1.0)
