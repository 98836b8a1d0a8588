"""Shows the classifiers' scores, and one's mistakes."""

from embeddings.analyses.downstream.result import (
    FEATURES,
    ClassifierScore,
    DownstreamParams,
    DownstreamResult,
)
from embeddings.analyses.shared.texts import on_absent
from embeddings.analyses.shared.view import View
from embeddings.blocks import (
    Block,
    Column,
    Columns,
    Download,
    Figure,
    Method,
    Note,
    Quiet,
    Section,
    Table,
    Verdict,
    charts,
    number,
    percent,
)
from embeddings.core import wording
from embeddings.core.questions.records import Record

_MOST_WITH_FIGURES = 15
_MISTAKES = 8


class _Cell(Record):
    true: str
    predicted: str
    count: int


def _verdict(result: DownstreamResult) -> Verdict:
    by_name = {row.features: row for row in result.scores}
    frozen, tfidf = by_name["frozen"], by_name["tfidf"]
    if all(row.low <= result.majority for row in result.scores):
        return Verdict(
            "No classifier does clearly better than always guessing the commonest value, so this "
            f"does not show that the text predicts “{result.label}”."
        )
    score = (
        f"These vectors predict “{result.label}” for {percent(frozen.accuracy)} of the held-out "
        f"documents, where always guessing the commonest value gives {percent(result.majority)}."
    )
    if frozen.accuracy <= by_name["random"].high:
        return Verdict(f"{score} They do not clearly beat random vectors here.")
    if tfidf.accuracy > frozen.high:
        return Verdict(
            f"{score} TF-IDF, which needs no vectors, beats them with {percent(tfidf.accuracy)}."
        )
    return Verdict(f"{score} They clearly beat random vectors.")


def _scores(result: DownstreamResult) -> Table[ClassifierScore | None]:
    """The last row is the baseline."""
    columns: list[Column[ClassifierScore | None]] = [
        Column("Features", lambda s: FEATURES[s.features] if s else "Always the commonest value"),
        Column("Accuracy", lambda s: number(s.accuracy if s else result.majority), True),
        Column("95% interval", lambda s: Quiet(f"{s.low:.2f} to {s.high:.2f}") if s else "", True),
        Column("Macro-F1", lambda s: number(s.macro_f1) if s else "", True),
    ]
    return Table("Scores", [*result.scores, None], columns, is_quiet=lambda s: s is None)


def _on_the_test(result: DownstreamResult, params: DownstreamParams, view: View) -> list[Block]:
    unit, is_in_rounds = result.unit, result.rounds > 1
    turns = f", in {result.rounds} rounds" if is_in_rounds else ""
    by_units = (
        f"Labels were given for whole {unit}s, so each classifier was tested on {unit}s that it "
        f"had not seen. The intervals rest on the {wording.counted(result.held_out_units, unit)} "
        f"held out{turns}."
    )
    saw = "The vectors were trained on the held-out text too, though never on its labels."
    cautions = [
        by_units if result.held_out_units < result.held_out else "",
        saw if result.saw_the_text else "",
    ]
    chosen = "in all" if is_in_rounds else "drawn at random"
    facts = [
        f"“{result.label}” has {len(result.labels):,} values. Each classifier was trained on "
        f"{result.trained_on:,} documents{' at a time' if is_in_rounds else ''}, and tested on "
        f"{result.held_out:,} {f'from {params.test_file}' if params.test_file else chosen}.",
        f"{percent(result.known_share)} of the tokens have vectors.",
    ]
    if not view.may_quote:
        facts.append("The values' names are part of the text, which is not shared.")
    if left_out := [f"{count:,} {why}" for why, count in result.left_out.items()]:
        facts.append(f"Documents left out: {', '.join(left_out)}.")
    return [
        Note(" ".join(filter(None, cautions)), "notice") if any(cautions) else None,
        Note(" ".join(facts)),
    ]


def _figure(result: DownstreamResult) -> Figure:
    labels = result.labels
    plot = charts.heat_map(
        labels,
        labels,
        [[count or None for count in row] for row in result.matrix],
        "%{z} documents",
        colorscale=[[0, "var(--wash)"], [0.1, "var(--series-6)"], [1, charts.ACCENT]],
        zmin=0,
        hoverongaps=False,
        texttemplate="%{z}" if len(labels) <= _MOST_WITH_FIGURES else "",
    )
    for name, title in {"xaxis": "Predicted", "yaxis": "True"}.items():
        plot["layout"][name] |= charts.axis(title, ticks="", ticklen=0)
    held_out = wording.counted(result.held_out, "held-out document")
    title = f"Confusion matrix for “{result.label}” on {held_out}: {FEATURES[result.confusion]}"
    frame = "square" if len(labels) > 10 else "tall"
    return Figure("figure", "True labels against predicted ones", charts.titled(plot, title), frame)


def present(result: DownstreamResult, params: DownstreamParams, view: View) -> list[Block]:
    cells = [
        _Cell(true=true, predicted=predicted, count=count)
        for true, row in zip(result.labels, result.matrix, strict=True)
        for predicted, count in zip(result.labels, row, strict=True)
        if count
    ]
    wrong = sorted((c for c in cells if c.true != c.predicted), key=lambda cell: -cell.count)
    columns: list[Column[_Cell]] = [
        Column("Commonest mistakes", lambda c: [c.true, Quiet(" taken for "), c.predicted]),
        Column("Times", lambda c: number(c.count), True),
    ]
    mistakes = Table("Commonest mistakes", wrong[:_MISTAKES], columns)
    confusions = [
        Columns([mistakes if wrong else Note("There were no mistakes."), _figure(result)]),
        Note("Point at a cell for its two labels.") if len(result.labels) > 30 else None,
    ]
    return [
        _verdict(result),
        _scores(result),
        *_on_the_test(result, params, view),
        on_absent(result.absent, result.absent_count),
        Section(["Confusions ", Quiet(FEATURES[result.confusion])], confusions),
        Download("Scores", result.scores),
        Download("Confusions", cells),
        Method(
            "A linear classifier for each kind of features was trained on "
            f"{result.trained_on:,} documents and tested on others, {result.held_out:,} in all."
        ),
    ]
