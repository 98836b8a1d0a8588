from embeddings.core.analysis.groups import ANALYSIS, GroupsParams
from embeddings.core.questions.analysis import Data, Row
from embeddings.core.studies import sample
from embeddings.tabs import charts, studies
from embeddings.tabs.summary import Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab, Tables


def _cosines(groups: list[Row], data: Data) -> charts.Figure | None:
    groups = [each for each in groups if each["cosines"] and each["cosines"][0]["low"] is not None]
    if not groups:
        return None
    words, traces = [row["word"] for row in groups[0]["cosines"]], []
    usual: list[tuple[float, float, float]] = []
    for number, word in enumerate(words):
        rows, marker = [group["cosines"][number] for group in groups], charts.series(number)
        shift = 0.6 * (number + 0.5) / len(words) - 0.3
        places, values = [n + shift for n in range(len(rows))], [row["corrected"] for row in rows]
        hover = [f"{word}: {value:.3f}" for value in values]
        usual += [
            (place, row["usual_low"], row["usual_high"])
            for place, row in zip(places, rows, strict=True)
            if row["usual_low"] is not None
        ]
        traces.append(
            charts.dots(values, places, hover, size=9, opacity=1, **marker)
            | {"error_x": studies.error_bars(rows, "corrected", marker["color"])}
            | {"name": charts.label(word), "customdata": [row["url"] for row in rows]}
        )
    if usual:
        traces.insert(0, studies.usual_ranges(usual, 0.27 / len(words)))
    layout = {
        "xaxis": charts.axis("Cosine, without noise and drift"),
        "yaxis": studies.row_names([group["value"] for group in groups]),
        "showlegend": True,
        "meta": {"opens": True, "height": 120 + len(groups) * (24 + 12 * len(words))},
    }
    title = f"Cosines of “{data['word']}” with other words, by {data['by']}"
    about = f"Bars are 95% intervals. {studies.BAND_TEXT}"
    return studies.captioned({"data": traces, "layout": layout}, title, about, data)


def present(data: Data, params: GroupsParams, grant: Linker) -> Context:
    groups = [
        group
        | {"url": studies.uses_url(grant, params, group["where"])}
        | {
            part: studies.linked(group[part], grant, params, group["where"])
            for part in ("neighbors", "cosines", "distinctive")
        }
        for group in data["groups"]
    ]
    return {
        "studied": [group for group in groups if group["enough"]],
        "thin": [group for group in groups if not group["enough"]],
        "figure": _cosines(groups, data),
        "caveat": studies.CAVEAT,
        "fewest": sample.FEWEST_USES,
    }


def tables(data: Data) -> Tables:
    groups, counts = data["groups"], ("value", "instances", "documents", "units")
    return {
        "Neighbors": studies.flat(groups, "neighbors", "value"),
        "Groups": [
            {key: each[key] for key in counts} | {"p_value": data["p_value"]} for each in groups
        ],
        "Cosines": studies.flat(groups, "cosines", "value"),
        "Distinctive words": studies.flat(groups, "distinctive", "value"),
        "Typical passages": studies.flat(groups, "passages", "value"),
    }


def summary(data: Data, params: GroupsParams) -> Summary | None:
    if not (groups := data["groups"]):
        return None
    return Summary(
        data["sentence"],
        {
            "Groups": columns(
                groups,
                value="Group",
                instances="Uses",
                documents="Texts",
                neighbors="Nearest words",
                distinctive="Words that set it apart",
            ),
            "Cosines": studies.cosine_table(groups, value="Group"),
        },
        {f"Typical of {group['value']}": group["passages"] for group in groups if group["enough"]},
        [studies.CAVEAT],
        studies.method(data, "Intervals of cosines are by jackknife."),
    )


TAB = Tab(
    ANALYSIS,
    "Groups",
    "Do groups, such as parties or authors, use a word in different contexts? This needs no "
    "further training, only a corpus with metadata.",
    tables=tables,
    present=present,
    summary=summary,
)
