"""Shows the sets side by side."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import TypeVar

from embeddings import blocks
from embeddings.analyses import evaluate
from embeddings.analyses.compare.result import (
    AlignedSet,
    ComparedNeighbor,
    CompareParams,
    CompareResult,
    DifferingSetting,
    Mover,
    NeighborsInSet,
    WordShift,
)
from embeddings.analyses.shared.view import View
from embeddings.blocks import (
    Action,
    Block,
    Column,
    Line,
    Quiet,
    Strong,
    Text,
    Word,
    charts,
    number,
    words,
)
from embeddings.core import wording
from embeddings.core.methods import METHODS
from embeddings.core.statistics.scoring import BenchmarkScore

T = TypeVar("T")

_VERDICTS = {
    "moved more": "“{}” moved far more than other words",
    "moved less": "“{}” moved less than other words",
    "alike": "“{}” has much the same vector",
    "cannot tell": "This test cannot tell whether “{}” changed its meaning",
}
_LONGEST_SETTING = 80


def _with_distinct_names(result: CompareResult) -> CompareResult:
    """Sets that share a name also get their place in the list."""
    result, names = result.model_copy(deep=True), [each.name for each in result.sets]
    distinct = [
        f"{name} ({n})" if names.count(name) > 1 else name for n, name in enumerate(names, 1)
    ]
    for n, name in enumerate(distinct):
        result.sets[n].name = name
        if result.neighbors:
            result.neighbors[n].name = name
        if n:
            result.alignments[n - 1].name = name
    return result


def _verdict(result: CompareResult, word: str) -> blocks.Verdict:
    sentences = []
    for each in result.alignments:
        span = f"from “{result.sets[0].name}” to “{each.name}”"
        if each.problem:
            sentences.append(f"No word's move can be measured {span}.")
        elif each.query:
            asked = each.matches[:3] or [each.query]
            sentences += [f"{_VERDICTS[row.verdict].format(row.word)} {span}." for row in asked]
        elif word:
            sentences.append(f"“{word}” is not among the words that were aligned {span}.")
        elif each.moved:
            movers = wording.listed([row.word for row in each.moved[:3]])
            sentences.append(f"{movers} moved most {span}.")
        else:
            sentences.append(f"No word that is frequent enough moved more than usual {span}.")
    return blocks.Verdict(" ".join(sentences))


def _matches(other: AlignedSet) -> blocks.Section:
    columns: list[Column[WordShift]] = [
        Column("Word", lambda row: Word(row.word)),
        Column("Shift", lambda row: number(row.shift, 1), True),
        Column("Cosine", lambda row: number(row.cosine, 2), True),
        Column("At similar frequency", lambda row: Quiet(number(row.usual, 2)), True),
    ]
    title = f"Your words, aligned with “{other.name}”"
    return blocks.Section(title, [blocks.Table(title, other.matches, columns)])


def _on_shift(shift: WordShift, name: str) -> blocks.Note:
    text = (
        f"After alignment with “{name}”, the cosine of “{shift.word}” with itself is "
        f"{number(shift.cosine, 2)}, while words of similar frequency have "
        f"{number(shift.usual, 2)}."
    )
    if shift.verdict != "cannot tell":
        return blocks.Note(text, "notice")
    return blocks.Note(
        f"{text} Those words move too, by real change and by chance, so a large change can go "
        "unnoticed. Judge by the neighbors and the passages, and check the neighbors under "
        "Stability.",
        "caution",
    )


def _on_starts(result: CompareResult) -> blocks.Note | None:
    """Every analysis has its own note for a first set that had a warm start."""
    started = [each.name for each in result.sets if each.had_warm_start]
    if not started or result.sets[0].had_warm_start:
        return None
    return blocks.Note(
        f"{wording.listed(started)} started from other vectors, so a part of each difference came "
        "from those and not from the text.",
        "caution",
    )


def _word_in(set_id: str, word: str, view: View) -> Word:
    return Word(word, view.url("neighbors", {"word": word}, set_id))


def _neighbors(own: NeighborsInSet, view: View) -> blocks.Section:
    if not own.query:
        return blocks.Section(own.name, [blocks.Note("It has no vector in this set.")])
    count: Text = ""
    if own.query.count:
        look_up = Action("Look it up", view.url("word", {"word": own.query.word}, own.id))
        count = [f"It occurs {wording.counted(own.query.count, 'time')}. ", look_up]
    columns: list[Column[ComparedNeighbor]] = [
        Column(
            "Neighbor",
            lambda row: [_word_in(own.id, row.word, view), Quiet(" •" if row.shared else "")],
        ),
        Column("Cosine", lambda row: number(row.cosine), True),
    ]
    return blocks.Section(
        own.name, [blocks.Table(f"Neighbors in {own.name}", own.neighbors, columns)], count
    )


def _movers(first: str, other: AlignedSet, has_counts: bool, view: View) -> blocks.Section:
    title = f"Words that moved most, from “{first}” to “{other.name}”"
    if other.problem:
        return blocks.Section(title, [blocks.Note(other.problem, "caution")])
    columns: list[Column[Mover]] = [
        Column("Word", lambda row: Strong(Word(row.word, view.changed_url(word=row.word)))),
        Column("Shift", lambda row: number(row.shift, 1), True),
        Column("Cosine", lambda row: number(row.cosine, 2), True),
        Column(
            "Counts",
            lambda row: Quiet(f"{number(row.count_here)} / {number(row.count_there)}"),
            True,
        ),
        Column(f"Nearest in {first}", lambda row: words(row.near_here)),
        Column(
            f"Nearest in {other.name}",
            lambda row: words(_word_in(other.id, word, view) for word in row.near_there),
        ),
    ]
    guide = (
        f"The sets share {number(other.shared)} words. One space is rotated to fit the other. "
        "Words that were held out of that fit then have a mean cosine of "
        f"{number(other.mean_cosine, 2)} with themselves, where unrelated words have "
        f"{number(other.chance, 2)} and seldom more than {number(other.chance_high, 2)}. Rare "
        "words always move more, so a word's shift is how much further it moved than words of "
        "similar frequency, in standard deviations."
    )
    if not has_counts:
        guide += (
            " A set without counts is taken to list its commonest words first, and “Fewest "
            "occurrences” does not apply to it."
        )
    none = blocks.Note("No word that is frequent enough moved more than usual.")
    no_test = blocks.Note(
        "This ranking is no test: even two random halves of one text give large shifts, and a word "
        "that is not listed may still have changed.",
        "caution",
    )
    table = blocks.Table(title, other.moved, columns)
    return blocks.Section(title, [table if table.rows else none, no_test], guide)


def _by_set(result: CompareResult, cell: Callable[[int, T], Text]) -> list[Column[T]]:
    return [Column(each.name, partial(cell, n), True) for n, each in enumerate(result.sets)]


def _settings(result: CompareResult) -> blocks.Section:
    def cell(n: int, row: DifferingSetting) -> Text:
        value = row.values[n] or "–"
        return value if len(value) <= _LONGEST_SETTING else f"{value[:_LONGEST_SETTING]}…"

    title = "Settings that differ"
    columns = [Column[DifferingSetting]("Setting", lambda row: row.setting), *_by_set(result, cell)]
    table = blocks.Table(title, result.differences, columns)
    return blocks.Section(
        title, [table if table.rows else blocks.Note("None that Firth has on record.")]
    )


def _scores(result: CompareResult) -> blocks.Section:
    def cell(n: int, row: tuple[BenchmarkScore, ...]) -> Text:
        return [evaluate.shown_score(row[n]), Line(evaluate.coverage(row[n]))]

    rows = list(zip(*(each.scores for each in result.sets), strict=True))
    names = Column[tuple[BenchmarkScore, ...]]("Benchmark", lambda row: row[0].benchmark)
    table = blocks.Table("Scores", rows, [names, *_by_set(result, cell)])
    return blocks.Section("Scores", [table], "On the items whose words every set has.")


def _losses(result: CompareResult) -> blocks.Section | None:
    traces = [
        charts.line(
            [epoch for epoch, _ in each.curve],
            [loss for _, loss in each.curve],
            "epoch %{x:.2f}<br>loss %{y:.4f}",
            name=charts.label(each.name),
            line={"color": charts.series(n)["color"], "width": 2},
        )
        for n, each in enumerate(result.sets)
        if each.curve
    ]
    if not traces:
        return None
    layout = {"xaxis": charts.axis("Epoch"), "yaxis": charts.axis("Mean loss"), "showlegend": True}
    title = f"Training loss of {wording.counted(len(traces), 'vector set')}"
    plot = charts.titled({"data": traces, "layout": layout}, title)
    guide = (
        "Another window or corpus makes another task, so a lower loss need not mean better vectors."
    )
    if len({METHODS[each.method].loss for each in result.sets if each.method and each.curve}) > 1:
        guide = "These methods measure different losses, so compare only the shapes."
    return blocks.Section("Loss", [blocks.Figure("loss", "The loss curves, overlaid", plot)], guide)


def _downloads(result: CompareResult) -> Iterator[blocks.Download]:
    for other in result.alignments:
        yield blocks.Download("Moved words", other.moved, {"against": other.name})
    for own in result.neighbors:
        yield blocks.Download("Neighbors", own.neighbors, {"set": own.name})
    for each in result.sets:
        yield blocks.Download("Scores", each.scores, {"set": each.name})
    for other in result.alignments:
        fit = other.model_dump(include={"shared", "mean_cosine", "chance"})
        fit |= {key: getattr(other.query, key, None) for key in ("cosine", "usual")}
        yield blocks.Download("Alignments", [] if other.problem else [fit], {"against": other.name})
    for row in result.differences:
        values = zip(result.sets, row.values, strict=True)
        yield blocks.Download(
            "Differences",
            [{"set": each.name, "value": value} for each, value in values],
            {"setting": row.setting},
        )


def present(result: CompareResult, params: CompareParams, view: View) -> list[Block]:
    if not result.sets:
        return [
            blocks.Empty(
                "Tick one or more other sets. To compare authors or decades, split a corpus into "
                "sub-corpora and train on each."
            )
        ]
    result = _with_distinct_names(result)
    word = next((own.query.word for own in result.neighbors if own.query), params.word)
    has_counts = all(each.has_counts for each in result.sets)
    method = blocks.Method(
        "Vector sets were aligned by rotation (Hamilton, Leskovec and Jurafsky 2016). A word's "
        "shift is how much further it moved than words of similar frequency, in standard "
        "deviations, since rare words move more by chance (Dubossarsky, Weinshall and Grossman "
        "2017)."
    )
    is_aligned = not all(each.problem for each in result.alignments)
    return [
        _verdict(result, word),
        *(_on_shift(each.query, each.name) for each in result.alignments if each.query),
        _on_starts(result),
        blocks.Custom("analyses/compare.html"),
        blocks.Section(
            ["Neighbors of ", Word(word, "")],
            [blocks.Columns([_neighbors(own, view) for own in result.neighbors], "many close")],
            "A dot marks a word that is in more than one list. Cosines are comparable only within "
            "a set.",
        ),
        *map(_matches, result.alignments),
        *(_movers(result.sets[0].name, each, has_counts, view) for each in result.alignments),
        blocks.Columns([_settings(result), _scores(result)]),
        _losses(result),
        *_downloads(result),
        method if is_aligned else None,
    ]
