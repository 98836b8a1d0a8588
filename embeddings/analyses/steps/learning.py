"""The last three steps: vectors that are learnt, and what is asked of them."""

import math

from embeddings import blocks
from embeddings.analyses import analogies
from embeddings.analyses.shared.view import View
from embeddings.analyses.steps.counting import formula
from embeddings.analyses.steps.result import Ngram, Ratio, Scored, StepsParams, StepsResult, Update
from embeddings.blocks import Block, Word, charts, maps, number, words
from embeddings.core.lessons.skipgram import UPDATES
from embeddings.core.questions.records import Record

_DASHED = {"color": charts.MUTED, "width": 1, "dash": "dash"}


class _Tip(Record):
    word: str
    x: float
    y: float


def _arrows(tips: list[_Tip], name: str, colour: str, symbol: str) -> list[charts.Figure]:
    """A line from the origin to each labelled tip."""
    x, y = ([end for tip in tips for end in (0, getattr(tip, own), None)] for own in "xy")
    lines: charts.Figure = {"type": "scatter", "mode": "lines", "x": x, "y": y, "hoverinfo": "skip"}
    lines |= {"line": {"color": colour, "width": 1.5}, "showlegend": False}
    return [lines, maps.word_dots(tips, name, size=9, opacity=1, color=colour, symbol=symbol)]


def _plane(title: str, traces: list[charts.Figure], reach: float, view: View) -> blocks.Figure:
    plot = maps.word_map([each for each in traces if "customdata" in each], view.url("neighbors"))
    plot["data"] = traces
    plot["layout"]["xaxis"]["range"] = plot["layout"]["yaxis"]["range"] = [-reach, reach]
    plot["layout"]["yaxis"]["scaleanchor"] = "x"
    return blocks.Figure("figure", title, charts.titled(plot, title), "map small")


def _vectors(update: Update, params: StepsParams, view: View) -> blocks.Figure:
    moved = [each for each in update.vectors if each.before != each.after]
    x, y = (
        [end for each in moved for end in (each.before[n], each.after[n], None)] for n in (0, 1)
    )
    trails = {"type": "scatter", "mode": "lines", "x": x, "y": y, "hoverinfo": "skip"}
    traces = [trails | {"line": {"color": charts.INK, "width": 3}, "name": "This update"}]
    for is_context, name, colour, symbol in (
        (False, "Words", charts.ACCENT, "circle"),
        (True, "Contexts", charts.CONTRAST, "diamond"),
    ):
        own = (each for each in update.vectors if each.is_context == is_context)
        tips = [_Tip(word=each.word, x=each.after[0], y=each.after[1]) for each in own]
        traces += _arrows(tips, name, colour, symbol)
    longest = max(abs(value) for each in update.vectors for value in each.after)
    reach = math.ceil(2.2 * longest) / 2
    return _plane(f"The vectors after update {params.update:,}", traces, reach, view)


def _settling(update: Update) -> blocks.Figure:
    traces = [
        charts.line(
            [0, UPDATES], [update.optimum] * 2, "%{y:.2f}", line=_DASHED, name="PMI − log k"
        ),
        charts.line(update.updates, update.dots, "update %{x}: %{y:.2f}", name="Dot product"),
    ]
    span = [
        min(*update.dots, update.optimum - 1) - 0.1,
        max(*update.dots, update.optimum + 1) + 0.1,
    ]
    layout = {
        "xaxis": charts.axis("Update", range=[0, UPDATES]),
        "yaxis": charts.axis("Dot product", range=span),
        "showlegend": True,
        "meta": {"height": 350},
    }
    title = "The dot product of “{}” and “{}” during training".format(*update.followed)
    return blocks.Figure(
        "settling", title, charts.titled({"data": traces, "layout": layout}, title)
    )


def _pair(values: list[float]) -> str:
    return f"({', '.join(number(each, 2) for each in values)})"


def skipgram(result: StepsResult, params: StepsParams, view: View) -> list[Block]:
    update = result.skipgram
    assert update
    true, (word, context) = update.scored[0], update.followed
    own = next(each for each in update.vectors if each.word == update.word and not each.is_context)
    columns: list[blocks.Column[Scored]] = [
        blocks.Column("Context", lambda each: Word(each.context, "")),
        blocks.Column("Role", lambda each: "true" if each.is_true else "negative"),
        blocks.Column("c · w", lambda each: number(each.dot, 2), True),
        blocks.Column("σ", lambda each: number(each.sigmoid, 2), True),
        blocks.Column("After", lambda each: number(each.dot_after, 2), True),
    ]
    parts = " + ".join(f"{each.loss:.2f}" for each in update.scored)
    formulas: list[Block] = [
        formula(
            "loss = −log σ(c · w) − Σ log σ(−n · w)",
            f"{parts} = {sum(each.loss for each in update.scored):.2f}",
        ),
        formula(
            "w ← w − rate × [ (σ(c · w) − 1) c + Σ σ(n · w) n ]",
            f"{_pair(own.before)} − {update.rate:.3f} × {_pair(update.gradient)} "
            f"= {_pair(own.after)}",
        ),
    ]
    return [
        blocks.Verdict(
            f"Update {params.update:,} pulls “{update.word}” towards its context “{true.context}”, "
            "and pushes it from contexts that were drawn at random."
        ),
        blocks.Columns([_vectors(update, params, view), _settling(update)]),
        blocks.Note(
            f"The dot product of “{word}” and “{context}” is now {number(update.dots[-1], 2)}, and "
            f"should settle at PMI − log k = {number(update.optimum, 2)}. This model's whole text "
            "is the pairs of the words that are drawn here, so its PMI is not that of step 3.",
            "notice",
        ),
        blocks.Columns(
            [
                blocks.Table("This update", update.scored, columns, "Update"),
                blocks.Columns(formulas, "stacked"),
            ]
        ),
        blocks.Method(
            f"Two words were trained in two dimensions by skip-gram with k = {params.negatives} "
            "negatives (Mikolov et al. 2013b), whose optimum is the shifted PMI (Levy and Goldberg "
            "2014b)."
        ),
    ]


def _weighting(ratios: list[Ratio], params: StepsParams) -> blocks.Figure:
    most = 1.2 * max(params.x_max, *(each.count for each in ratios))
    counts = [most * n / 100 for n in range(101)]
    curve = [params.glove_weight(count) for count in counts]
    x, y = [each.count for each in ratios], [each.weight for each in ratios]
    traces = [
        charts.line(counts, curve, "%{y:.2f}"),
        charts.dots(
            x, y, [each.context for each in ratios], size=10, opacity=1, color=charts.CONTRAST
        ),
    ]
    layout = {"xaxis": charts.axis("Count X"), "yaxis": charts.axis("Weight f(X)")}
    plot = {"data": traces, "layout": layout | {"showlegend": False, "meta": {"height": 280}}}
    title = "GloVe's weight for each count, with this word's cells"
    return blocks.Figure("figure", title, charts.titled(plot, title))


def glove(result: StepsResult, params: StepsParams, view: View) -> list[Block]:
    found = result.glove
    assert found
    a, other = result.a, found.other
    cell = next(each for each in found.ratios if each.context == result.b)
    verdict = f"“{result.b}” is never near “{other}”, so it has no ratio for “{a}” and “{other}”."
    if cell.ratio is not None:
        verdict = f"“{result.b}” is {cell.ratio:,.2f} times as likely near “{a}” as near “{other}”."
    ratios: list[blocks.Column[Ratio]] = [
        blocks.Column("Context", lambda each: Word(each.context, "")),
        blocks.Column(f"Near {a}", lambda each: number(each.chance, 4), True),
        blocks.Column(f"Near {other}", lambda each: number(each.other_chance, 4), True),
        blocks.Column("Ratio", lambda each: number(each.ratio, 2), True),
    ]
    ngrams: list[blocks.Column[Ngram]] = [
        blocks.Column("n-gram", lambda each: Word(each.ngram, "")),
        blocks.Column("Also in", lambda each: words(Word(word, "") for word in each.examples)),
        blocks.Column("Words", lambda each: number(each.shared_by), True),
    ]
    pieces = " + ".join(f"v({each.ngram})" for each in found.ngrams[:3])
    summed = formula(
        "fastText: a word's vector is the sum of its own and its n-grams'", f"v({a}) + {pieces} + …"
    )
    shared = (
        "Words that share n-grams share a part of their vectors, so an unseen word gets one too."
    )
    return [
        blocks.Verdict(verdict),
        blocks.Note("A ratio far from 1 tells two words apart. GloVe fits vectors to such ratios."),
        formula(
            "GloVe fits w · c + biases to log X, with the weight f(X) = min(1, (X / x_max)^0.75)",
            f"f = min(1, ({cell.count:,} / {params.x_max:,})^0.75) = {cell.weight:.2f}"
            + (
                f", and log X = {math.log(cell.count):.2f}" if cell.count else ", so it is left out"
            ),
        ),
        blocks.Columns(
            [
                blocks.Table("Ratios", found.ratios, ratios, "Ratios"),
                _weighting(found.ratios, params),
            ]
        ),
        blocks.Section(
            "A word as the sum of its n-grams",
            [summed, blocks.Table("n-grams", found.ngrams, ngrams)],
            shared,
        ),
        blocks.Method(
            "Ratios and weights were GloVe's (Pennington, Socher and Manning 2014), and n-grams "
            "fastText's (Bojanowski et al. 2017)."
        ),
    ]


def cosine(result: StepsResult, params: StepsParams, view: View) -> list[Block]:
    if not (found := result.cosine):
        return [blocks.Empty("This step uses the trained vectors; choose two words that have one.")]
    a, b, angle = result.a, result.b, math.acos(max(-1, min(1, found.cosine)))
    tips = [_Tip(word=a, x=1, y=0), _Tip(word=b, x=found.cosine, y=math.sin(angle))]
    arrows = _arrows(tips, "", charts.ACCENT, "circle")
    figure = _plane(f"The angle between “{a}” and “{b}”", arrows, 1.3, view)
    first, second = found.lengths
    analogy = None
    if found.analogy.added:
        answer = found.analogy.added[0].word
        summed = formula(
            "b − a + c, and then the nearest other word", f"{b} − {a} + {found.third} ≈ {answer}"
        )
        title = f"“{a}” is to “{b}” as “{found.third}” is to what?"
        analogy = blocks.Section(title, [summed, analogies.baselines(found.analogy)])
    return [
        blocks.Verdict(
            f"In the trained vectors, “{a}” and “{b}” have a cosine of {number(found.cosine, 2)}, "
            f"which is an angle of {math.degrees(angle):.0f}°."
        ),
        formula(
            "cos(u, v) = u · v / (‖u‖ ‖v‖)",
            f"{number(found.dot, 2)} / ({first:.2f} × {second:.2f}) = {number(found.cosine, 2)}",
        ),
        blocks.Columns([blocks.Section("The angle", [figure]), analogy]),
    ]
