from embeddings.core.analysis.regression import ANALYSIS, RegressionParams
from embeddings.core.questions.analysis import Data, Row
from embeddings.core.studies import verdicts
from embeddings.tabs import charts, studies
from embeddings.tabs.summary import INTERVAL, Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab, Tables

_ABOUT = "Only one in twenty words of like frequency would lie beyond the grey band."


def _figure(terms: list[Row], data: Data) -> charts.Figure:
    """Sizes per decade and between groups have no common scale, so the figure shows shares."""
    shares = [100 * term["share"] for term in terms]
    hover = [f"{share:.2g}%" for share in shares]
    trace = charts.dots(shares, range(len(terms)), hover, size=9, opacity=1)
    trace |= {"name": charts.label(data["word"]), "customdata": [term["url"] for term in terms]}
    usual = [(float(n), 0.0, 100 * term["usual_limit"]) for n, term in enumerate(terms)]
    layout = {
        "xaxis": charts.axis("Share of variation, %", rangemode="tozero"),
        "yaxis": studies.row_names([term["name"] for term in terms]),
        "showlegend": True,
        "meta": {"opens": True, "height": 130 + 36 * len(terms)},
    }
    title = f"The contexts of “{data['word']}”, regressed on {', '.join(data['columns'])}"
    figure = {"data": [studies.usual_ranges(usual, 0.25), trace], "layout": layout}
    return studies.captioned(figure, title, _ABOUT, data)


def present(data: Data, params: RegressionParams, grant: Linker) -> Context:
    def linked(term: Row) -> Row:
        nearest = {
            side: studies.linked([{"word": word} for word in term[side]], grant, params, term[key])
            for side, key in (("towards", "where"), ("away", "against_where"))
        }
        p = term["p_value"] and verdicts.p_number(term["p_value"])
        url = studies.uses_url(grant, params, term["where"])
        return term | nearest | {"url": url, "p": p}

    terms = [linked(term) for term in data["terms"]]
    tested = [term for term in terms if term["p_value"]]
    figure = _figure(tested, data) if tested else None
    return {"terms": terms, "figure": figure, "about": _ABOUT, "caveat": studies.CAVEAT}


def tables(data: Data) -> Tables:
    columns = (
        "name",
        "against",
        "per",
        "squared_norm",
        "debiased",
        "low",
        "high",
        "p_value",
        "share",
    )
    return {
        "Effects": [
            {key: term[key] for key in columns}
            | {k: " ".join(term[k]) for k in ("towards", "away")}
            for term in data["terms"]
        ],
        "Columns": [
            {key: test[key] for key in ("column", "share", "usual_share", "p_value", "held_within")}
            for test in data.get("tests", ())
        ],
    }


def summary(data: Data, params: RegressionParams) -> Summary | None:
    if not data["terms"]:
        return None
    terms = data["terms"]
    effects = columns(
        terms,
        name="Effect",
        against="Against",
        share="Share",
        p_value="p",
        debiased="Size",
        per="Per",
        **INTERVAL,
    )
    tested = [term for term in terms if term["p_value"]]
    words = columns(tested, name="Effect", towards="Towards", away="Away from")
    return Summary(
        data["sentence"],
        {"Effects": effects, "Where each effect leads": words},
        notes=[studies.CAVEAT],
        method=studies.method(
            data,
            "An effect's size is the squared length of its regression coefficients, less their "
            "variance (Green et al. 2025). Each column was tested as a whole, and the p-values of "
            "its single values are not corrected for their number.",
        ),
    )


TAB = Tab(
    ANALYSIS,
    "Regression",
    "Weighs several columns at once, so that party, say, is judged with the date held constant.",
    tables=tables,
    present=present,
    summary=summary,
)
