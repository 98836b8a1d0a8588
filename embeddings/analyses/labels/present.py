"""Shows how good the predictions are, and the documents that a person should look at."""

from embeddings.analyses.labels.result import (
    PREDICTED,
    ConfidenceBand,
    Label,
    LabelsParams,
    LabelsResult,
    column_name,
)
from embeddings.analyses.shared.view import View
from embeddings.analyses.studies import showing
from embeddings.blocks import (
    Block,
    Column,
    Columns,
    Custom,
    Download,
    Empty,
    Figure,
    Link,
    Method,
    Note,
    Passages,
    Section,
    Table,
    Verdict,
    charts,
    number,
    percent,
)
from embeddings.core import wording
from embeddings.core.documents.labelling import FALSE_MISFITS, FEWEST_TESTED


def _counts(result: LabelsResult) -> tuple[int, int]:
    """Of the given labels, and of the predicted ones."""
    return sum(each.given for each in result.labels), sum(each.predicted for each in result.labels)


def _verdict(result: LabelsResult) -> Verdict:
    (given, predicted), found = _counts(result), result.accuracy
    lead = f"{wording.counted(predicted, 'label is', 'labels are')} predicted, and {given:,} given."
    if result.label:
        lead = f"For “{result.label}”, {lead}"
    if not predicted:
        lead = f"All {given:,} labels are given."
    if not found:
        return Verdict(
            f"{lead} How often predictions are right is not known yet. That needs {FEWEST_TESTED} "
            f"labels to test on, and there {'is' if result.tested == 1 else 'are'} {result.tested}."
        )
    tested = (
        f"On {wording.counted(result.tested, 'held-out document')}, predictions are right for "
        f"{percent(found.accuracy)} ({percent(found.low)} to {percent(found.high)})"
    )
    if found.low <= (majority := result.majority or 0):
        return Verdict(
            f"{lead} {tested}. That is not clearly better than always guessing the commonest "
            f"label ({percent(majority)}), so do not rely on them."
        )
    return Verdict(f"{lead} {tested}.")


def _on_the_test(result: LabelsResult) -> list[Block]:
    notes: list[Block] = []
    if result.label.endswith(PREDICTED):
        text = f"“{result.label}” holds predictions, so accuracy only means agreeing with those."
        notes.append(Note(text, "caution"))
    if result.accuracy and result.tested_units < result.tested:
        text = (
            f"Labels were given for whole {result.unit}s, so those were held out whole, and the "
            f"interval rests on {result.tested_units:,} of them."
        )
        notes.append(Note(text, "notice"))
    if blank := result.values.count(None):
        counted = wording.counted(blank, "document has", "documents have")
        notes.append(Note(f"{counted} no word with a vector, and so no prediction.", "notice"))
    return notes


def _how_tested(result: LabelsResult) -> str:
    said = "Each label was predicted by a classifier that had not seen it."
    if result.is_tested_on_reserve:
        said += (
            " Choosing documents for what they teach would bias the test, so only the labels in a "
            "fixed random fifth of the corpus are counted. Every fourth question is from there."
        )
    return f"{said} The accuracy holds for documents like the labelled ones."


def _curve(result: LabelsResult) -> Figure | None:
    if len(result.curve) < 2:
        return None
    hover = [f"{each.learned_from:,} labels: {percent(each.accuracy)}" for each in result.curve]
    line = charts.dots(range(len(hover)), [e.accuracy for e in result.curve], hover, opacity=1)
    line |= {"mode": "lines+markers", "line": {"color": charts.ACCENT, "width": 2}}
    counts = showing.period_names([f"{each.learned_from:,}" for each in result.curve])
    layout = {
        "xaxis": counts | charts.axis("Labels learned from"),
        "yaxis": charts.axis("Share right", range=[0, 1.02]),
        "showlegend": False,
        "meta": {"height": 240, "caption": "With 95% intervals."},
    }
    band = showing.band([(each.low, each.high) for each in result.curve], charts.ACCENT)
    title = "Held-out accuracy by the number of labels"
    return Figure("figure", title, charts.titled({"data": [*band, line], "layout": layout}, title))


def _quality(result: LabelsResult) -> Block:
    if not result.accuracy:
        return None
    columns: list[Column[ConfidenceBand]] = [
        Column("Confidence", lambda band: f"{percent(band.start)} to {percent(band.stop)}"),
        Column("Documents", lambda band: number(band.documents), True),
        Column("Expected", lambda band: percent(band.confidence), True),
        Column("Right", lambda band: percent(band.accuracy), True),
    ]
    table = Table("Confidence against accuracy", result.calibration, columns)
    return Section(
        "How good the predictions are", [Columns([_curve(result), table])], _how_tested(result)
    )


def _own_column(result: LabelsResult, params: LabelsParams) -> str:
    """Where the labels that the reader gives are saved."""
    return params.by_hand or f"{column_name(result.label)} by hand"


def _to_look_over(result: LabelsResult, column: str) -> list[Block]:
    wrong = Passages("Labels that look wrong", result.wrong)
    misfits = Passages("Documents that fit no label", result.misfits)
    fit = wording.counted(len(result.misfit_numbers), "document fits", "documents fit")
    by_chance = round(FALSE_MISFITS * _counts(result)[1])
    sections = [
        Section(
            f"{wording.counted(len(result.wrong_numbers), 'label looks', 'labels look')} wrong",
            [Custom("analyses/labels.html#wrong", column, [wrong]) if result.wrong else None],
            "A classifier that had not seen the label gives it under 10%, and another over 60%.",
        ),
        Section(
            f"{fit} no label",
            [misfits],
            f"They are further from every label than {percent(1 - FALSE_MISFITS)} of the labelled "
            f"documents are. Even if all had one of the labels, up to {by_chance:,} might be.",
        ),
    ]
    return [Columns(sections)]


def _labels(result: LabelsResult) -> Section:
    columns: list[Column[Label]] = [
        Column("Label", lambda label: label.name),
        Column("Given", lambda label: number(label.given), True),
        Column("Predicted", lambda label: number(label.predicted), True),
        Column(
            "Right when held out", lambda e: f"{e.right} of {e.tested}" if e.tested else "", True
        ),
    ]
    rows = sorted(result.labels, key=lambda label: -label.given - label.predicted)
    return Section(wording.counted(len(rows), "label"), [Table("Labels", rows, columns, "Labels")])


def _method(result: LabelsResult, params: LabelsParams) -> Method:
    given, predicted = _counts(result)
    sources = [
        f"{given:,} given labels" if given else "",
        f"the themes in “{params.themes}”" if params.themes else "",
        "a description of each label" if params.descriptions else "",
    ]
    text = (
        f"{wording.counted(predicted, 'label was', 'labels were')} predicted from "
        f"{wording.joined(list(filter(None, sources)))}, by a logistic regression on the "
        "weighted mean of each document's word vectors, whose output was spread over a graph of "
        "nearest neighbors (Zhou et al. 2003)."
    )
    if found := result.accuracy:
        text += (
            f" In cross-validation by {result.unit}, {percent(found.accuracy)} of "
            f"{result.tested:,} labels were predicted rightly. Confidence was calibrated on the "
            "held-out predictions."
        )
        if result.is_tested_on_reserve:
            text += (
                " Only a random fifth of the corpus was counted, which active learning left out."
            )
    return Method(text)


def present(result: LabelsResult, params: LabelsParams, view: View) -> list[Block]:
    if not result.values:
        themes = Link("find themes", view.url("documents", params.model_dump(include={"corpus"})))
        return [
            Empty(
                ["Choose a column with a few labels, describe each label, or ", themes, " first."]
            )
        ]
    return [
        _verdict(result),
        *_on_the_test(result),
        Custom("analyses/labels.html#labelling", _own_column(result, params)),
        _quality(result),
        *_to_look_over(result, _own_column(result, params)),
        _labels(result),
        Custom("analyses/applying.html"),
        Download("Accuracy", result.curve),
        Download("Calibration", result.calibration),
        _method(result, params),
    ]
