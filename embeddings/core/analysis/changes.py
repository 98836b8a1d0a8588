"""Which words' contexts differ most between groups or periods, and which words rose or fell?"""

import numpy as np

from embeddings.core import limits, wording
from embeddings.core.documents.texts import corpus_of
from embeddings.core.errors import InputError
from embeddings.core.params import param
from embeddings.core.questions.analysis import Analysis, Data, Row
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics.differences import false_discovery_rates
from embeddings.core.studies import design, frequency, verdicts
from embeddings.core.studies.comparison import Comparison
from embeddings.core.studies.controls import Controls, as_share, on_one_thread
from embeddings.core.studies.space import fitting_seconds, space_for

FALSE_DISCOVERY_RATE = 0.05
TRENDS = ("rose", "fell", "new")
# Each half gets this many more uses before their ratio is taken, or rare words would lead.
_ADDED_USES = 5


class ChangesParams(design.StudyParams):
    least: int = param(50, "Fewest uses", "", ge=4, le=10**9)
    top: int = param(50, "How many", "", ge=1, le=10**6)


def check(subject: Subject, params: ChangesParams) -> None:
    corpus = corpus_of(subject)
    by = design.grouping_for(corpus, params).by
    if design.Units.of(corpus.metadata_to_count_by, params.unit, [by]).of_document is None:
        raise InputError(
            "Taking uses as independent would make nearly every word seem to differ; resample by "
            "file, row or a column.",
            "unit",
        )


def _with_rates(rows: list[Row]) -> list[Row]:
    rates = false_discovery_rates(np.array([row["p_value"] for row in rows]))
    return [row | {"q_value": rate} for row, rate in zip(rows, rates.tolist(), strict=True)]


def _ranking(controls: Controls, ids: list[int], run: Run) -> list[Row]:
    rows, words = [], controls.space.corpus.words
    for done, (id, uses) in enumerate(zip(ids, controls.gathered(ids), strict=True)):
        verdict = controls.verdict(uses, count := int(controls.counts[id]))
        if estimate := verdict.estimate:
            low_share = as_share(estimate.size - 2 * estimate.variance**0.5)
            rows.append(
                {"word": words[id], "count": count, "share": low_share}
                | {"usual_share": as_share(verdict.usual.size), "controls": verdict.usual.controls}
                | {"z": verdict.usual.z(estimate), "p_value": verdict.p_value}
                | {"smallest_p": verdict.smallest_p}
            )
        run.report(done / len(ids))
    # Evidence grows with a word's frequency, so it only decides which words are discoveries. Those
    # are then ranked by the size of their difference.
    for row in (rows := _with_rates(rows)):
        row["score"] = row["share"] if row["q_value"] <= FALSE_DISCOVERY_RATE else -row["p_value"]
    return sorted(rows, key=lambda row: (-row["score"], -row["z"]))


def _trends(controls: Controls, ids: list[int], labels: list[str]) -> Data:
    """The words that rose, fell or are new between the earlier and the later half of the text."""
    corpus = controls.space.corpus
    texts = frequency.Texts.of(corpus, controls.comparison)
    if not texts.has_halves:
        return {}
    added = 2e6 * _ADDED_USES / texts.tokens.sum()
    rows: list[Row] = [
        {"word": corpus.words[id], "count": int(controls.counts[id])} | row
        for id, row in zip(ids, texts.trends(texts.counts_of_words(ids)), strict=True)
    ]
    rows = [row for row in _with_rates(rows) if row["q_value"] <= FALSE_DISCOVERY_RATE]
    rows.sort(key=lambda row: -abs(np.log((row["later"] + added) / (row["earlier"] + added))))
    for row in rows:
        row["first_period"] = labels[row["first_period"]]
    lists = {trend: [row for row in rows if row["trend"] == trend] for trend in TRENDS}
    return lists | {"later_from": labels[texts.middle]}


def _ranking_sentence(data: Data) -> str:
    if data["tied_to_date"]:
        return verdicts.tied_text(data, data["by"])
    if data["smallest_p"] > FALSE_DISCOVERY_RATE:
        return (
            f"There are too few texts (counted by {data['unit']}) to test any word"
            f"{verdicts.floor_text(data['smallest_p'])}."
        )
    claim = (
        f"Of {wording.counted(data['ranked'], 'word')}, {data['discoveries']:,}"
        if data["discoveries"]
        else f"Of {wording.counted(data['ranked'], 'word')}, none"
    )
    claim += " has contexts" if data["discoveries"] < 2 else " have contexts"
    claim += (
        f" that differ by {data['by']}{verdicts.beyond_controls(data)}, at a false discovery rate "
        f"of {FALSE_DISCOVERY_RATE:.0%}."
    )
    if first := [
        row["word"] for row in data["words"][:3] if row["q_value"] <= FALSE_DISCOVERY_RATE
    ]:
        claim += f" The list is led by {wording.listed(first)}."
    return f"{claim} {verdicts.held_text(data)}".strip()


def _sentence(data: Data) -> str:
    leaders = [
        f"{wording.listed([data[trend][0]['word']])} {verb}"
        for trend, verb in zip(TRENDS, ("rose most", "fell most", "is new"), strict=True)
        if data[trend]
    ]
    in_frequency = f" In frequency, {wording.joined(leaders)}." if leaders else ""
    return _ranking_sentence(data) + in_frequency


@on_one_thread
def compute(subject: Subject, params: ChangesParams, run: Run) -> Data:
    corpus = subject.require_corpus()
    grouping = design.grouping_for(corpus, params)
    units = design.Units.of(corpus.metadata_to_count_by, params.unit, [grouping.by])
    comparison = Comparison.of(corpus, grouping, units, params)
    space = space_for(subject, params.window, run)
    run.begin("Testing every word")
    controls = Controls(space, comparison)
    ids = [
        id
        for id in controls.commonest(params.least).tolist()
        if corpus.has_text or corpus.words[id] in subject.vectors.index
    ][: limits.RANKED_WORDS]
    if not ids:
        raise InputError(f"No word has {params.least:,} uses; ask for fewer uses.", "least")
    words = _ranking(controls, ids, run)
    data = grouping.described() | verdicts.date_facts(comparison)
    data |= {
        "groups": [grouping.labels[n] for n in np.flatnonzero(grouping.tokens).tolist()],
        "unit": units.name,
        "window": params.window,
        "fit": space.fit,
        "controls": max((row["controls"] for row in words), default=0),
        "ranked": len(words),
        "only_the_commonest": len(ids) == limits.RANKED_WORDS,
        "untestable": len(ids) - len(words),
        "discoveries": sum(row["q_value"] <= FALSE_DISCOVERY_RATE for row in words),
        "smallest_p": min((row["smallest_p"] for row in words), default=1.0),
        "words": words,
        "later_from": "",
    } | {trend: [] for trend in TRENDS}
    if grouping.is_by_date and grouping.has_public_labels:
        data |= _trends(controls, ids, grouping.labels)
    return data | {"sentence": _sentence(data)}


def finish(subject: Subject, params: ChangesParams, data: Data) -> Data:
    return data | {name: data[name][: params.top] for name in ("words", *TRENDS)}


def seconds(subject: Subject, params: ChangesParams) -> float:
    if (corpus := subject.corpus) is None:
        return 0.0
    words = min(limits.RANKED_WORDS, corpus.vocabulary_size(params.least))
    return fitting_seconds(corpus, subject.vectors.dim) + 0.003 * words


def without_text(subject: Subject, data: Data) -> Data:
    data = data | {"groups": design.public_labels(data, data["groups"])}
    for name in ("words", *TRENDS):
        data[name] = [row for row in data[name] if row["word"] in subject.vectors.index]
    return data | {"sentence": _sentence(data)}


ANALYSIS = Analysis(
    "changes",
    ChangesParams,
    f"{__name__}:compute",
    ("dense",),
    seconds,
    reads_corpus=True,
    quotes=True,
    without_text=without_text,
    finish=finish,
    finish_params=("top",),
    version=2,
    check=check,
)
