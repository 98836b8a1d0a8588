"""Do groups use a word in different ways? (Rodriguez, Spirling and Stewart 2023)"""

import numpy as np

from embeddings.core import wording
from embeddings.core.documents.texts import corpus_of
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.questions.analysis import Analysis, Data, Row
from embeddings.core.questions.fields import top_param, word_param
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.studies import bands, design, sample, uses, verdicts
from embeddings.core.studies.comparison import Comparison
from embeddings.core.studies.controls import on_one_thread
from embeddings.core.studies.sample import Sample
from embeddings.core.text import citations

_TYPICAL, _DISTINCTIVE, _AMONG_NEAREST = 3, 8, 30


class GroupsParams(design.StudyParams, design.OfWord):
    words: str = word_param("Cosines with", "Other words, with commas.")
    top: int = top_param(10)


def check(subject: Subject, params: GroupsParams) -> None:
    if params.word or subject.corpus:
        corpus = corpus_of(subject)
        grouping = design.grouping_for(corpus, params)
        design.Units.of(corpus.metadata_to_count_by, params.unit, [grouping.by])
        uses.check(subject, params.word)
        sample.chosen_words(subject, params.words)


def _distinctive(found: Sample, inside: np.ndarray) -> list[Row]:
    """Those of the group's nearest words that are nearer to it than to the other groups."""
    ours, theirs = (
        found.space.cosines(found.adjusted[side].mean(axis=0)) for side in (inside, ~inside)
    )
    rows: list[Row] = [
        {"word": found.space.word_at(n), "cosine": float(ours[n]), "elsewhere": float(theirs[n])}
        | {"ratio": float(ours[n] / theirs[n]) if theirs[n] > 0.01 else None}
        for n in found.nearest(ours, _AMONG_NEAREST)
        if ours[n] > theirs[n]
    ]
    return sorted(rows, key=lambda row: row["elsewhere"] - row["cosine"])[:_DISTINCTIVE]


def _sentence(data: Data) -> str:
    groups = [each for each in data["groups"] if each["instances"]]
    if len(groups) < 2:
        return f"“{data['word']}” occurs in only one group, so there is nothing to compare."
    between = f"by {data['by']}"
    if len(groups) == 2:
        between = f"between {groups[0]['value']} and {groups[1]['value']}"
    leanings = []
    for group in sorted(groups, key=lambda each: -each["instances"])[:2]:
        if words := [row["word"] for row in group["distinctive"][:2]]:
            leanings.append(f"nearer to {wording.listed(words)} for {group['value']}")
    detail = f": they are {', and '.join(leanings)}" if leanings else ""
    return verdicts.of_word(data, f"differ {between}", detail)


@on_one_thread
def compute(subject: Subject, params: GroupsParams, run: Run) -> Data:
    if not params.word:
        return {"groups": [], "p_value": None}
    corpus = subject.require_corpus()
    grouping = design.grouping_for(corpus, params)
    units = design.Units.of(corpus.metadata_to_count_by, params.unit, [grouping.by])
    comparison = Comparison.of(corpus, grouping, units, params)
    found = Sample.of(subject, params.word, params.window, comparison, run)
    run.begin("Testing")
    chosen, codes = (
        sample.chosen_words(subject, params.words),
        grouping.of_document[found.uses.documents],
    )
    targets = {each.word: found.space.target(each) for each in chosen.found}
    usual = bands.of_cosines(found, np.array(list(targets.values())), len(grouping.labels))
    groups = []
    for number in np.flatnonzero(grouping.tokens).tolist():
        inside = codes == number
        group = {"value": grouping.labels[number], "where": grouping.conditions[number]}
        group |= bands.with_bands(found.summary(inside, targets, params.top), usual[number])
        has_rest = group["enough"] and np.sum(~inside) >= sample.FEWEST_USES
        typical = found.by_fit(inside, unit(found.vectors[inside].sum(axis=0)))[:_TYPICAL]
        groups.append(
            group
            | {"distinctive": _distinctive(found, inside) if has_rest else []}
            | {"passages": [found.quote(n) for n in typical.tolist() if corpus.has_text]}
        )
    data = found.facts | found.test() | verdicts.date_facts(comparison) | grouping.described()
    data |= {"groups": groups, "missing": chosen.missing}
    data["without_value"] = int(grouping.is_blank[found.everywhere.documents].sum())
    return data | {"sentence": _sentence(data)}


def finish(subject: Subject, params: GroupsParams, data: Data) -> Data:
    citations.add_to(subject.corpus, (row for each in data["groups"] for row in each["passages"]))
    return data


def without_text(subject: Subject, data: Data) -> Data:
    labels = design.public_labels(data, [group["value"] for group in data["groups"]])
    groups = [
        group | {"value": label, "where": "", "passages": []}
        for label, group in zip(labels, data["groups"], strict=True)
    ]
    data = data | {"groups": groups}
    return data | {"sentence": _sentence(data)}


ANALYSIS = Analysis(
    "groups",
    GroupsParams,
    f"{__name__}:compute",
    ("dense",),
    lambda subject, params: sample.seconds(subject, params.word),
    reads_corpus=True,
    quotes=True,
    without_text=without_text,
    finish=finish,
    version=2,
    check=check,
)
