"""Shows the map of documents, and each cluster's typical ones."""

from collections import defaultdict
from dataclasses import replace

import numpy as np

from embeddings.analyses.documents.result import (
    DocumentsParams,
    DocumentsResult,
    MappedDocument,
    Theme,
)
from embeddings.analyses.shared.texts import DOCUMENT_VECTORS, on_reading
from embeddings.analyses.shared.view import View
from embeddings.blocks import (
    Action,
    Block,
    Column,
    Columns,
    Download,
    Empty,
    Figure,
    Method,
    Note,
    Passages,
    Section,
    Table,
    Text,
    Verdict,
    Word,
    charts,
    maps,
    number,
    percent,
    words,
)
from embeddings.blocks.kinds import Cell
from embeddings.core import wording

_LONGEST_LEGEND = 16


def _dot(result: DocumentsResult) -> str:
    return "passage" if result.cut else "document"


def _values(result: DocumentsResult) -> int:
    return len({point.value for point in result.points})


def _is_by_cluster(result: DocumentsResult, params: DocumentsParams) -> bool:
    """Clusters give the colours if no column was chosen, and the likeliest has too few or too many
    values to be of use."""
    return bool(result.clusters) and not params.label and not 1 < _values(result) <= _LONGEST_LEGEND


def _verdict(result: DocumentsResult) -> Verdict:
    dot, purity = _dot(result), result.purity
    drawn = wording.counted(len(result.points), dot)
    said = [f"The map shows {drawn}."]
    if len(result.clusters) > 1:
        largest = result.clusters[0]
        about = f" and is marked by {wording.listed(largest.words[:3])}" if largest.words else ""
        said = [
            f"Of {len(result.clusters)} clusters among {drawn}, the largest holds "
            f"{percent(largest.share)}{about}."
        ]
    # With one file to each value, no other file could have the same value. On a scale, near values
    # matter more than equal ones.
    if purity and purity.chance and not result.scale:
        elsewhere = f" from another {purity.from_another}" if purity.from_another else ""
        said.append(
            f"In the full space, {purity.share:.0%} of the {dot}s drawn have the same "
            f"“{result.label}” as their nearest {dot}{elsewhere}; chance would give "
            f"{purity.chance:.0%}."
        )
    return Verdict(" ".join(said))


def _name_on_map(theme: Theme, points: list[MappedDocument]) -> dict[str, object]:
    """The cluster's number and first word, on the dot nearest to the middle of its dots. The
    middle itself may lie in another cluster."""
    places = np.array([(p.x, p.y) for p in points if p.cluster == theme.cluster])
    x, y = places[abs(places - np.median(places, axis=0)).sum(axis=1).argmin()].tolist()
    return {
        "x": x,
        "y": y,
        "text": charts.label(" ".join([str(theme.cluster), *theme.words[:1]])[:24]),
        "showarrow": False,
        "font": dict(charts.WORD_FONT),
        "bgcolor": "var(--card)",
        "bordercolor": charts.MUTED,
        "opacity": 0.9,
    }


def _groups(result: DocumentsResult, by_cluster: bool) -> dict[str, list[MappedDocument]]:
    """The points of each trace, by its name."""
    points = result.points
    if by_cluster:
        return {
            f"{t.cluster} {t.name}": [p for p in points if p.cluster == t.cluster]
            for t in result.clusters
        }
    groups = defaultdict(list)
    for point in points:
        on_scale = "" if point.level is None else result.label
        groups[on_scale if result.scale else point.value or ""].append(point)
    return dict(sorted(groups.items()))


def _figure(result: DocumentsResult, params: DocumentsParams) -> Figure:
    by_cluster = _is_by_cluster(result, params)
    groups, scale = _groups(result, by_cluster), None if by_cluster else result.scale
    ranks, traces = charts.ranks_by_size(list(map(len, groups.values()))), []
    for (name, own), rank in zip(groups.items(), ranks, strict=True):
        hover = [[p.text, p.value or p.citation or p.document] for p in own]
        trace = maps.passage_dots([(p.x, p.y) for p in own], hover, name[:40] or "No value", rank)
        if scale and name:
            trace["marker"] |= charts.on_scale([p.level or 0 for p in own], name, scale == "date")
            trace["showlegend"] = False
        elif scale:
            trace["marker"] |= {"color": charts.MUTED, "symbol": "circle-open"}
        traces.append(trace)
    plot = maps.passage_map(traces, legend=1 < len(groups) <= _LONGEST_LEGEND)
    plot["layout"]["annotations"] = [_name_on_map(each, result.points) for each in result.clusters]
    method = "t-SNE" if result.method == "tsne" else "PCA"
    title = f"{method} of {wording.counted(len(result.points), _dot(result))}"
    title += "" if params.model else ", each the SIF average of its words"
    if len(groups) > 1 or scale:
        title += ", coloured by cluster" if by_cluster else f", coloured by “{result.label}”"
    return Figure(
        "figure", "A map of the documents", charts.titled(plot, title, params.model), "map"
    )


def _on_the_map(result: DocumentsResult, params: DocumentsParams, view: View) -> Note:
    method = "t-SNE" if result.method == "tsne" else "PCA"
    if result.method != params.method:
        method = "Too few for t-SNE, so this is PCA"
    drawn, values = len(result.points), _values(result)
    sample = f"an even sample of {drawn:,} among " if drawn < result.total else ""
    said: list[Text] = [f"{method} of {sample}{wording.counted(result.total, _dot(result))}."]
    if result.cut:
        said.append(" Documents of over 200 tokens are cut into passages.")
    if result.empty:
        has, is_ = ("has", "is") if result.empty == 1 else ("have", "are")
        said.append(f" {result.empty:,} {has} no word with a vector, and {is_} left out.")
    if _is_by_cluster(result, params) and values > 1:
        said.append(f" Colours are clusters, since “{result.label}” has {values} values. ")
        said.append(Action("Colour by it anyway", view.changed_url(label=result.label)))
    elif _is_by_cluster(result, params):
        said.append(" Colours are clusters.")
    elif values > _LONGEST_LEGEND and not result.scale:
        said.append(
            f" With {values} values of “{result.label}”, colours repeat; "
            "point at a dot to see its value."
        )
    elif not result.label:
        said.append(" The corpus has no metadata to colour by.")
    return Note(said)


def _themes(result: DocumentsResult) -> Section:
    dot = _dot(result)

    def section(theme: Theme) -> Section:
        also = [" · also ", words(theme.words[3:])] if theme.words[3:] else ""
        size = Note([f"{wording.counted(theme.size, dot)} · {percent(theme.share)}", also])
        typical = Passages(f"Typical of cluster {theme.cluster}", theme.typical)
        return Section([f"{theme.cluster}. ", Word(theme.name, "")], [size, typical])

    return Section(
        wording.counted(len(result.clusters), "cluster"),
        [Columns(list(map(section, result.clusters)), "close")],
        "k-means finds as many as you ask for, in the full space, whether or not the text has that "
        f"many topics. Each shows its size among the {dot}s drawn, its distinctive words and its "
        f"most central {dot}s.",
    )


def _downloads(result: DocumentsResult) -> list[Download]:
    names = {theme.cluster: theme.name for theme in result.clusters}
    order = ("document", "text", "position", "length", "x", "y", "cluster", "citation", "value")

    def row(point: MappedDocument) -> dict[str, Cell]:
        cells = point.model_dump()
        named = {"cluster_name": names[point.cluster]} if point.cluster else {}
        return {key: cells[key] for key in order if key in cells} | named

    return [
        Download("Documents", list(map(row, result.points))),
        Download(
            "Clusters",
            [
                t.model_dump(exclude={"typical"}) | {"words": " ".join(t.words)}
                for t in result.clusters
            ],
        ),
        *(
            Download(
                "Typical documents",
                list(map(row, t.typical)),
                {"cluster": t.cluster, "cluster_name": t.name},
            )
            for t in result.clusters
        ),
    ]


def present(result: DocumentsResult, params: DocumentsParams, view: View) -> list[Block]:
    if not result.points:
        return [Empty("No document has a word with a vector here.")]
    dots = f"{_dot(result).capitalize()}s"
    embedded = params.model or "SIF (Arora, Liang and Ma 2017)"
    mapped = "t-SNE (van der Maaten and Hinton 2008)" if result.method == "tsne" else "PCA"
    columns: list[Column[Theme]] = [
        Column("Cluster", lambda theme: str(theme.cluster)),
        Column(dots, lambda theme: number(theme.size), True),
        Column("Distinctive words", lambda theme: words(theme.words)),
    ]
    return [
        _verdict(result),
        _figure(result, params),
        _on_the_map(result, params, view),
        *on_reading(result.reading, params.model, "the documents drawn"),
        _themes(result),
        # A report has no sections, so it gets the clusters' sizes and words as a table.
        replace(DOCUMENT_VECTORS, instead=[Table("Clusters", result.clusters, columns)]),
        *_downloads(result),
        Method(f"{dots} were embedded by {embedded} and mapped by {mapped}."),
        Method("Clusters were found by k-means in the full space.") if result.clusters else None,
    ]
