"""The first four steps: from a window to a factorized table."""

import math
from collections.abc import Sequence

from embeddings import blocks
from embeddings.analyses.shared.view import View
from embeddings.analyses.steps.result import Grid, StepsParams, StepsResult, WindowPair
from embeddings.blocks import Block, Line, Link, Strong, Text, Word, charts, number
from embeddings.core import wording

_SHADES = [[0, "var(--card)"], [1, "var(--accent)"]]


def formula(general: str, *filled_in: str) -> blocks.Note:
    """A formula, and under it the same with this text's numbers."""
    return blocks.Note([Strong(general), *map(Line, filled_in)], "notice")


def _heat_map(
    name: str, title: str, grid: Grid, values: Sequence[Sequence[float]], **more: object
) -> blocks.Figure:
    plot = charts.heat_map(
        grid.words, grid.contexts, values, "%{z:.3~f}", colorscale=_SHADES, **more
    )
    plot["layout"]["meta"] = {"height": 130 + 30 * len(grid.words)}
    return blocks.Figure(name, title, charts.titled(plot, title))


def _cells(
    title: str, result: StepsResult, values: Sequence[Sequence[float]], view: View
) -> blocks.Table[int]:
    """Each cell is a link that makes its word and its context the pair that is followed."""
    grid = result.table
    kept = {"words": ", ".join(grid.words), "contexts": ", ".join(grid.contexts)}

    def column(place: int, context: str) -> blocks.Column[int]:
        def cell(row: int) -> Text:
            word, text = grid.words[row], number(values[row][place], 1)
            if (word, context) == (result.a, result.b):
                return Strong(text)
            url = view.changed_url(a=word, b=context, **kept)
            return Link(text, url, f"{text}: {word} with {context}")

        return blocks.Column(context, cell, True)

    first = blocks.Column[int]("Word", lambda row: Word(grid.words[row], ""))
    columns = [first, *(column(*each) for each in enumerate(grid.contexts))]
    return blocks.Table(title, range(len(grid.words)), columns)


def window(result: StepsResult, params: StepsParams, view: View) -> list[Block]:
    found = result.window
    assert found
    columns: list[blocks.Column[WindowPair]] = [
        blocks.Column("Word", lambda pair: Word(result.a, "")),
        blocks.Column("Context", lambda pair: Word(pair.context, "")),
        blocks.Column("Distance", lambda pair: number(pair.distance), True),
    ]
    rare = wording.counted(found.rare, "word of the window is", "words of the window are")
    order, size = sorted(found.places), result.vocabulary
    one_hot = Grid(words=result.table.words, contexts=[f"{place:,}" for place in order])
    ones = [[int(place == own) for place in order] for own in found.places]
    title = f"{len(order)} of the {size:,} places in some one-hot vectors"
    guide = (
        f"Without contexts, a word is only its place among {size:,}: a vector with one 1, and 0 "
        "everywhere else. That says nothing of which words are alike."
    )
    apart = formula("one-hot(u) · one-hot(v) = 0 for any two different words")
    return [
        blocks.Verdict(
            f"With a window of {params.window}, this use of “{result.a}” gives "
            f"{wording.counted(len(found.pairs), 'pair')} of a word and a context."
        ),
        blocks.Passages("The window", [found.passage] if found.passage else []),
        formula(
            "pairs ≤ 2 × window, for each word of the text",
            f"Here {len(found.pairs)} ≤ 2 × {params.window}. The text gives {result.pairs:,}.",
        ),
        blocks.Note(f"{rare} too rare to count.") if found.rare else None,
        blocks.Columns(
            [
                blocks.Section("Its pairs", [blocks.Table("Pairs", found.pairs, columns, "Pairs")]),
                blocks.Section(
                    "Why not one-hot vectors?",
                    [apart, _heat_map("figure", title, one_hot, ones, showscale=False)],
                    guide,
                ),
            ]
        ),
    ]


def counts(result: StepsResult, params: StepsParams, view: View) -> list[Block]:
    grid, a, b = result.table, result.a, result.b
    table = _cells("Counts", result, grid.counts, view)
    passages = blocks.Passages(f"“{a}” with “{b}”", result.passages)
    return [
        blocks.Verdict(f"“{b}” is in the window of “{a}” {wording.counted(result.count, 'time')}."),
        formula(
            "#(w, c) = how often c is in the window of w",
            f"#({a}, {b}) = {result.count:,}, of the {result.pairs_of_a:,} pairs that “{a}” has",
        ),
        blocks.Columns(
            [table, _heat_map("figure", "Counts of word and context", grid, grid.counts)]
        ),
        blocks.Note("Each row is already a vector for its word. Click a cell for its passages."),
        blocks.Section(f"Passages of “{a}” with “{b}”", [passages]),
    ]


def _arithmetic(result: StepsResult, params: StepsParams) -> list[Block]:
    a, b, share = result.a, result.b, result.count / max(1, result.pairs_of_a)
    value = "−∞" if result.pmi is None else number(result.pmi, 2)
    raised = result.pairs_of_b**params.alpha
    fraction = f"{raised:,.1f} / {raised / result.chance_of_b:,.1f} = " if result.pairs_of_b else ""
    return [
        formula(
            "PMI(w, c) = log( P(c | w) / P(c) )",
            f"P({b} | {a}) = {result.count:,} / {result.pairs_of_a:,} = {share:.3g}",
            f"P({b}) = {result.pairs_of_b:,}^α / Σ #(c)^α = {fraction}{result.chance_of_b:.3g}",
            f"PMI = log({share:.3g} / {result.chance_of_b:.3g}) = {value}",
        ),
        formula(
            "PPMI = max(PMI − log k, 0)",
            f"max({value} − {math.log(params.shift):.2f}, 0) = {result.ppmi:.2f}",
        ),
    ]


def pmi(result: StepsResult, params: StepsParams, view: View) -> list[Block]:
    grid, a, b = result.table, result.a, result.b
    verdict = f"“{a}” and “{b}” never meet, so their PMI is minus infinity, and their PPMI is 0."
    if result.pmi is not None:
        verdict = (
            f"“{b}” is near “{a}” {math.exp(result.pmi):,.{2 if result.pmi < 0 else 1}f} times as "
            f"often as chance would have it, so their PMI is {number(result.pmi, 2)}."
        )
    table = _cells("PPMI", result, grid.ppmi, view)
    return [
        blocks.Verdict(verdict),
        blocks.Columns(_arithmetic(result, params)),
        blocks.Columns(
            [table, _heat_map("figure", "PPMI of word and context", grid, grid.ppmi, zmin=0)]
        ),
        blocks.Note("Common words no longer lead. Choose a cell to see its arithmetic."),
        blocks.Method(
            f"Counts were weighted by PPMI with α = {params.alpha:g} and k = {params.shift:g} "
            "(Levy, Goldberg and Dagan 2015)."
        ),
    ]


def _strangers(result: StepsResult) -> blocks.Section:
    found = result.svd
    assert found
    title = "Close without a shared context"
    if not found.strangers:
        lack = "Every two rows here share a column. Try other words, or a larger shift under PMI."
        return blocks.Section(title, [blocks.Note(lack)])
    pair, ranks = wording.listed(found.strangers), list(range(1, len(found.cosines) + 1))
    now = found.cosines[found.rank - 1]
    traces = [
        charts.line(ranks, found.cosines, "rank %{x}: %{y:.2f}"),
        charts.dots([found.rank], [now], ["Now"], size=12, opacity=1, color=charts.CONTRAST),
    ]
    layout = {"xaxis": charts.axis("Rank d", dtick=1), "yaxis": charts.axis("Cosine")}
    plot = {"data": traces, "layout": layout | {"showlegend": False, "meta": {"height": 240}}}
    named = f"The cosine of {pair} at each rank"
    guide = (
        f"{pair} share no column of the table, so their cosine there is 0. At rank {found.rank} it "
        f"is {number(now, 2)}. With few dimensions, words can be linked through other words."
    )
    return blocks.Section(
        title, [blocks.Figure("ranks", named, charts.titled(plot, named), "prose")], guide
    )


def svd(result: StepsResult, params: StepsParams, view: View) -> list[Block]:
    found = result.svd
    assert found
    grid, values, rank = result.table, found.singular_values, found.rank
    kept, whole = (sum(each**2 for each in part) for part in (values[:rank], values))
    scale = {"zmin": 0, "zmax": max(map(max, grid.ppmi)) or 1}
    listed = ", ".join(f"{each:.1f}" for each in values[:rank])
    dropped = ", ".join(f"{each:.1f}" for each in values[rank:]) or "none"
    rebuilt = f"Rebuilt at rank {rank}"
    return [
        blocks.Verdict(
            f"With {wording.counted(rank, 'number')} for each word in place of "
            f"{len(grid.contexts)}, the rebuilt table keeps {kept / (whole or 1):.0%} of the "
            "original's sum of squares."
        ),
        formula(
            "M ≈ U Σ Vᵀ, with only the d largest singular values in Σ",
            f"Kept: {listed}. Dropped: {dropped}.",
        ),
        blocks.Columns(
            [
                blocks.Section(
                    "The PPMI table", [_heat_map("whole", "PPMI", grid, grid.ppmi, **scale)]
                ),
                blocks.Section(
                    rebuilt, [_heat_map("figure", rebuilt, grid, found.rebuilt, **scale)]
                ),
            ],
            "close",
        ),
        _strangers(result),
    ]
