"""The answer as blocks."""

from embeddings.analyses.debias.compute import CLASSIFIED_EACH_SIDE
from embeddings.analyses.debias.result import DebiasParams, DebiasResult
from embeddings.analyses.shared.view import View
from embeddings.blocks import (
    Block,
    Column,
    Columns,
    Custom,
    Download,
    Empty,
    Figure,
    Method,
    Note,
    Section,
    Table,
    Verdict,
    charts,
    maps,
    number,
    percent,
)
from embeddings.core import wording

_SMALLEST_VOCABULARY = 30


def _finds_the_sides(accuracy: float, tested: int) -> bool:
    """Whether the accuracy is well above 50%, and also further above than guessing would reach on
    so few words."""
    return bool(accuracy > max(0.6, 0.5 + 2 * 0.5 / tested**0.5))


def _verdict(result: DebiasResult) -> Verdict:
    after, tested = result.checks[1], result.classified - result.trained
    if _finds_the_sides(after.classifier, tested):
        return Verdict(
            "With the direction gone, a classifier still finds the side of "
            f"{percent(after.classifier)} of {tested:,} held-out words, where chance is 50%. A "
            "model built on these vectors can do the same."
        )
    if _finds_the_sides(after.clustering, 2 * result.each_side):
        return Verdict(
            f"With the direction gone, clustering still puts {percent(after.clustering)} of the "
            "words with their own side, where chance is 50%."
        )
    return Verdict(
        "These checks cannot tell whether a lean is left. That does not show that the bias is "
        "gone: other probes, or more words, may find it."
    )


def _why_unchecked(result: DebiasResult, vocabulary: int) -> Empty:
    if result.projected_out:
        return Empty(
            "This direction has already been projected out of these vectors, so they no longer "
            "show which way each word leant. Run the check on the original vectors, or give "
            "another concept."
        )
    if vocabulary < _SMALLEST_VOCABULARY:
        return Empty(
            f"The check needs a vocabulary of {_SMALLEST_VOCABULARY} words, and this one has "
            f"{vocabulary}."
        )
    return Empty(
        "The check needs five words on each side, apart from the seeds and the spared words. Here "
        f"the sides have {result.leaning[0]:,} and {result.leaning[1]:,}."
    )


def _map(result: DebiasResult, stage: str, view: View) -> Section:
    points = [point for point in result.points if point.stage == stage]
    traces = [
        maps.word_dots(
            [point for point in points if point.side == side],
            f"leant to {pole}",
            size=5,
            **charts.series(side),
        )
        for side, pole in enumerate(result.concept.ends)
    ]
    axis = wording.shortened(result.concept.title)
    title = f"PCA of the {len(points):,} words that leant furthest, {stage} projecting out {axis}"
    plot = charts.titled(maps.word_map(traces, view.url("neighbors")), title)
    figure = Figure(stage, f"The most biased words, {stage}", plot, "map small")
    return Section(stage.capitalize(), [figure])


def _checks(result: DebiasResult) -> Section:
    tested = result.classified - result.trained
    rows = [
        ["Mean cosine with the direction, unsigned", *(number(c.direct) for c in result.checks)],
        [
            f"Sides found by clustering {2 * result.each_side:,} words",
            *(percent(check.clustering, 1) for check in result.checks),
        ],
        [
            f"Sides found by a classifier, trained on {result.trained:,} words and tested on "
            f"{tested:,}",
            *(percent(check.classifier, 1) for check in result.checks),
        ],
    ]
    columns: list[Column[list[str]]] = [
        Column("Measure", lambda row: row[0]),
        Column("Before", lambda row: row[1], True),
        Column("After", lambda row: row[2], True),
    ]
    guide = (
        "Gonen and Goldberg's check, on the words that leant furthest, half to each side. Chance "
        "is 50%."
    )
    if result.classified < 2 * CLASSIFIED_EACH_SIDE:
        guide += (
            " Their paper clusters 1,000 words and gives the classifier 5,000, training it on "
            "1,000. Too few words lean here for that."
        )
    title = "Can the lean still be recovered?"
    return Section(title, [Table(title, rows, columns)], guide)


def present(result: DebiasResult, params: DebiasParams, view: View) -> list[Block]:
    skipped = None
    if result.not_equalized:
        skipped = Note(
            "A word can be equalized with one partner only, and must be in the vocabulary. So "
            f"these pairs are not equalized: {', '.join(map('–'.join, result.not_equalized))}.",
            "caution",
        )
    saving = Custom("analyses/debias.html#save")
    if not result.checks:
        return [_why_unchecked(result, len(view.subject.vectors.words)), skipped, saving]
    return [
        _verdict(result),
        skipped,
        Columns([_map(result, "before", view), _map(result, "after", view)], "close"),
        Note(
            f"The {result.each_side:,} words that leant furthest to each side. These maps use PCA, "
            "so they show only a part of what a classifier can use."
        ),
        _checks(result),
        saving,
        Download("Checks", result.checks),
        Download("Words", result.points),
        Method(
            "A direction was projected out (Bolukbasi et al. 2016). What was left of it was sought "
            "by clustering and classifying the words that had leant furthest (Gonen and Goldberg "
            "2019)."
        ),
    ]
