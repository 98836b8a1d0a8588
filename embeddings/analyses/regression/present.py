"""Shows a regression."""

from embeddings import blocks
from embeddings.analyses.regression.result import Effect, RegressionParams, RegressionResult
from embeddings.analyses.shared.view import View
from embeddings.analyses.studies import showing, verdicts
from embeddings.blocks import Block, Column, Line, Link, Quiet, Strong, Text, charts, percent

_BAND = "Only one in twenty words of similar frequency would lie beyond the grey band."
_HELP = (
    "The share is how much of the word's typical context the effect explains. The size is the "
    "squared length of the shift in the word's vector, minus what noise alone would add (Green et "
    "al. 2025), with its 95% interval. The answer above tests each column as a whole. If it finds "
    "no evidence for a column, do not rely on the rows for that column's single values."
)
_SIZE = ("squared_norm", "debiased", "low", "high")
_DOWNLOADED = ("name", "against", "per", *_SIZE, "p_value", "share", "towards", "away")


def _figure(result: RegressionResult, params: RegressionParams, view: View) -> list[Block]:
    """Sizes per decade and between groups have no common scale, so the figure shows shares."""
    if not (terms := [term for term in result.terms if term.p_value]):
        return []
    shares = [100 * (term.share or 0) for term in terms]
    trace = charts.dots(shares, range(len(terms)), [f"{s:.2g}%" for s in shares], size=9, opacity=1)
    trace["name"] = charts.label(result.word)
    trace["customdata"] = [showing.uses_url(view, params, term.where) for term in terms]
    usual = [(float(n), 0.0, 100 * (term.usual_limit or 0)) for n, term in enumerate(terms)]
    layout = {
        "xaxis": charts.axis("Share, %", rangemode="tozero"),
        "yaxis": showing.row_names([term.name for term in terms]),
        "showlegend": True,
        "meta": {"opens": True, "height": 130 + 36 * len(terms)},
    }
    title = f"The contexts of “{result.word}”, regressed on {', '.join(result.columns)}"
    plot = {"data": [showing.usual_ranges(usual, 0.25), trace], "layout": layout}
    plot = showing.captioned(plot, title, _BAND, result)
    described = "The share of each effect, beside that of control words"
    return [blocks.Figure("figure", described, plot, frame="prose"), blocks.Note(_BAND)]


def _table(result: RegressionResult, params: RegressionParams, view: View) -> blocks.Table[Effect]:
    def described(term: Effect) -> Text:
        said: list[Text] = [Strong(term.name), f", against {term.against}" if term.against else ""]
        if term.overlaps:
            said.append(Quiet(" (hard to tell from what is held constant)"))
        if term.p_value:
            per = f" per {term.per}" if term.per else ""
            said += [
                Line([Quiet("Towards "), showing.near(term.towards, view, params, term.where)]),
                Line(
                    [Quiet("Away from "), showing.near(term.away, view, params, term.against_where)]
                ),
                Line(Quiet(f"Size{per}: {term.debiased:.3g} ({term.low:.2g} to {term.high:.2g})")),
            ]
        return said

    def share(term: Effect) -> Text:
        if term.share is None:
            return Quiet("Too little data")
        return Link(percent(term.share, 1), showing.uses_url(view, params, term.where))

    p = Column[Effect]("p", lambda t: verdicts.p_number(t.p_value) if t.p_value else "", True)
    return blocks.Table(
        "Effects", result.terms, [Column("Effect", described), Column("Share", share, True), p]
    )


def present(result: RegressionResult, params: RegressionParams, view: View) -> list[Block]:
    if not result.terms:
        return [blocks.Empty("Give a word, and tick the columns.")]
    effects = [{name: getattr(term, name) for name in _DOWNLOADED} for term in result.terms]
    return [
        *showing.lead(result.sentence, result, sum(test.smaller_groups for test in result.tests)),
        blocks.Download("Effects", effects),
        blocks.Download("Columns", result.tests),
        *_figure(result, params, view),
        _table(result, params, view),
        blocks.Note(_HELP),
        *showing.method(
            result,
            "An effect's size is the squared length of its regression coefficients, less their "
            "variance (Green et al. 2025). Each column was tested as a whole, and the p-values of "
            "its single values are not corrected for their number.",
        ),
    ]
