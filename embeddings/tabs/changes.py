from embeddings.core.analysis.changes import ANALYSIS, FALSE_DISCOVERY_RATE, ChangesParams
from embeddings.core.questions.analysis import Data, Row
from embeddings.core.studies import verdicts
from embeddings.tabs import charts, studies
from embeddings.tabs.summary import Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab, Tables

_DRAWN_WORDS, _LISTED_TRENDS = 25, 15
_TRENDS = {"rose": "Words that rose", "fell": "Words that fell", "new": "New words"}


def present(data: Data, params: ChangesParams, grant: Linker) -> Context:
    shared = params.model_dump(exclude_defaults=True, exclude={"least", "top"})
    shared |= {"by": data["by"]} | ({"period": data["period"]} if data["period"] else {})
    study = "timeline" if data["is_by_date"] else "groups"

    def linked(row: Row) -> Row:
        return row | {"url": grant.url("tab", {"word": row["word"]} | shared, tab=study)}

    words: list[Row] = [
        linked(row)
        | {"is_discovery": row["q_value"] <= FALSE_DISCOVERY_RATE}
        | {"p": verdicts.p_number(row["p_value"]), "q": verdicts.p_number(row["q_value"])}
        for row in data["words"]
    ]
    trends = [
        {
            "title": title,
            "is_new": name == "new",
            "words": list(map(linked, data[name][:_LISTED_TRENDS])),
        }
        for name, title in _TRENDS.items()
        if data[name]
    ]
    context: Context = {"words": words, "trends": trends, "caveat": studies.CAVEAT}
    if drawn := [row for row in words if row["is_discovery"]][:_DRAWN_WORDS]:
        bars = [(row["word"], 100 * row["share"], "") for row in drawn]
        figure = charts.word_bars(bars, "Share of variation, in percent", [""])
        figure["data"][0]["customdata"] = [row["url"] for row in drawn]
        figure["layout"]["meta"]["opens"] = True
        about = (
            "Each bar is a low estimate of the share of the variation in a word's contexts that "
            f"goes with {data['by']}. All are discoveries at q ≤ {FALSE_DISCOVERY_RATE}."
        )
        title = f"The words whose contexts differ most by {data['by']}"
        context["figure"] = studies.captioned(figure, title, about, data)
    return context


def tables(data: Data) -> Tables:
    return {"Words": data["words"]} | {title: data[name] for name, title in _TRENDS.items()}


def summary(data: Data, params: ChangesParams) -> Summary | None:
    table = columns(
        data["words"], word="Word", count="Uses", share="Share", p_value="p", q_value="q"
    )
    rates = {"earlier": "Per million, earlier", "later": f"From {data['later_from']}"}
    trends = {
        title: columns(data[name][:_LISTED_TRENDS], word="Word", **rates, q_value="q")
        for name, title in _TRENDS.items()
    }
    return Summary(
        data["sentence"],
        {"Words": table} | trends,
        notes=[studies.CAVEAT],
        method=studies.method(
            data,
            f"Each word with at least {params.least:,} uses was tested, "
            f"and the false discovery rate was held at {FALSE_DISCOVERY_RATE:.0%} (Benjamini and "
            "Hochberg 1995).",
        ),
    )


TAB = Tab(
    ANALYSIS,
    "What changed",
    "Ranks the words whose contexts differ most between groups or periods, and lists those that "
    "rose, fell or are new.",
    tables=tables,
    present=present,
    summary=summary,
)
