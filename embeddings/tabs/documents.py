from collections import defaultdict

import numpy as np

from embeddings.core import wording
from embeddings.core.analysis.documents import ANALYSIS, DocumentsParams
from embeddings.core.questions.analysis import Data, Row
from embeddings.tabs import charts, maps
from embeddings.tabs.summary import Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab, Tables

_LONGEST_LEGEND = 16


def _dot(data: Data) -> str:
    return "passage" if data["cut"] else "document"


def _purity_sentence(data: Data) -> str:
    if not (purity := data["purity"]):
        return ""
    # With one file to each value, no other file could have the same value.
    if not purity["chance"]:
        return ""
    elsewhere = f" from another {purity['from_another']}" if purity["from_another"] else ""
    return (
        f"In the full space, {purity['share']:.0%} of the {_dot(data)}s drawn have the same "
        f"“{data['label']}” as their nearest {_dot(data)}{elsewhere}; chance would give "
        f"{purity['chance']:.0%}."
    )


def _cluster_label(cluster: Row, points: list[Row]) -> Row:
    """The cluster's number and first word, on the dot nearest to the middle of its dots. The
    middle itself may lie in another cluster."""
    places = np.array([(p["x"], p["y"]) for p in points if p["cluster"] == cluster["cluster"]])
    x, y = places[abs(places - np.median(places, axis=0)).sum(axis=1).argmin()].tolist()
    return {
        "x": x,
        "y": y,
        "text": charts.label(" ".join([str(cluster["cluster"]), *cluster["words"][:1]])[:24]),
        "showarrow": False,
        "font": dict(charts.WORD_FONT),
        "bgcolor": "var(--card)",
        "bordercolor": charts.MUTED,
        "opacity": 0.9,
    }


def present(data: Data, params: DocumentsParams, grant: Linker) -> Context:
    names = {each["cluster"]: f"{each['cluster']} {each['name']}" for each in data["clusters"]}
    values = len({point.get("value", "") for point in data["points"]})
    # Clusters give the colours if the column has too few or too many values to be of use.
    by_cluster = bool(names) and not params.label and not 1 < values <= _LONGEST_LEGEND
    groups: dict[str, list[Row]] = defaultdict(list)
    for point in data["points"]:
        groups[names[point["cluster"]] if by_cluster else point.get("value", "")].append(point)
    traces = [
        maps.passage_dots(
            [(p["x"], p["y"]) for p in groups[name]],
            [
                [p["text"], p.get("value") or p.get("citation") or p["document"]]
                for p in groups[name]
            ],
            name[:40] or "No value",
            number,
        )
        for number, name in enumerate(names.values() if by_cluster else sorted(groups))
    ]
    figure = maps.passage_map(traces, legend=1 < len(groups) <= _LONGEST_LEGEND)
    figure["layout"]["annotations"] = [_cluster_label(c, data["points"]) for c in data["clusters"]]
    method = "t-SNE" if data["method"] == "tsne" else "PCA"
    title = f"{method} of {wording.counted(len(data['points']), _dot(data))}"
    title += "" if params.model else ", each the SIF average of its words"
    if len(groups) > 1:
        title += ", coloured by cluster" if by_cluster else f", coloured by “{data['label']}”"
    return {
        "figure": charts.titled(figure, title, params.model),
        "values": values,
        "crowded": len(groups) > _LONGEST_LEGEND,
        "by_cluster": by_cluster,
        "dot": _dot(data),
        "purity": _purity_sentence(data),
    }


def tables(data: Data) -> Tables:
    names = {each["cluster"]: each["name"] for each in data["clusters"]}
    return {
        "Documents": [
            point | {"cluster_name": names[point["cluster"]]} if names else point
            for point in data["points"]
        ],
        "Clusters": [
            {key: each[key] for key in ("cluster", "name", "size", "share")}
            | {"words": " ".join(each["words"])}
            for each in data["clusters"]
        ],
        "Typical documents": [
            {"cluster": each["cluster"], "cluster_name": each["name"]} | point
            for each in data["clusters"]
            for point in each["typical"]
        ],
    }


def summary(data: Data, params: DocumentsParams) -> Summary | None:
    if not data["points"]:
        return None
    clusters, dots = data["clusters"], f"{_dot(data).capitalize()}s"
    embedded = f"by {params.model}" if params.model else "by SIF (Arora, Liang and Ma 2017)"
    mapped = "t-SNE (van der Maaten and Hinton 2008)" if data["method"] == "tsne" else "PCA"
    return Summary(
        _purity_sentence(data),
        {"Clusters": columns(clusters, cluster="Cluster", size=dots, words="Distinctive words")},
        {f"Typical of cluster {each['cluster']}": each["typical"] for each in clusters},
        method=f"{dots} were embedded {embedded} and mapped by {mapped}."
        + " Clusters were found by k-means in the full space." * bool(clusters),
    )


TAB = Tab(
    ANALYSIS,
    "Document map",
    "Each dot is a document, near others that mean alike. Point at one to read it. Clusters are "
    "named by the words that set them apart.",
    tables=tables,
    present=present,
    form_at_side=True,
    summary=summary,
)
