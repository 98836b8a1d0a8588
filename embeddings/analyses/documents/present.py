"""Shows the themes, their map, and how they differ between groups."""

from embeddings.analyses.documents import figures
from embeddings.analyses.documents.result import (
    NO_KNOWN_WORD,
    DocumentsParams,
    DocumentsResult,
    Theme,
    ThemedPassage,
)
from embeddings.analyses.shared.texts import DOCUMENT_VECTORS, on_reading
from embeddings.analyses.shared.view import View
from embeddings.analyses.studies import group_means
from embeddings.blocks import (
    Action,
    Block,
    Column,
    Columns,
    Custom,
    Download,
    Empty,
    Link,
    Method,
    Note,
    Passages,
    Section,
    Table,
    Text,
    Verdict,
    number,
    percent,
    words,
)
from embeddings.blocks.kinds import Cell
from embeddings.core import pretrained, wording
from embeddings.core.documents import themes
from embeddings.core.studies.controls import LEVEL


def _verdict(result: DocumentsResult, params: DocumentsParams) -> Verdict:
    noun, purity, largest = figures.noun(result), result.purity, result.clusters[0]
    counted = wording.counted(result.total - result.empty, noun)
    if not result.has_themes:
        said = [
            f"Firth finds no themes to speak of among {counted}: there is next to no sign that one "
            "half of a text says anything about its other half."
        ]
    elif len(result.clusters) == 1:
        said = [f"There is one theme among {counted}."]
    else:
        said = [
            f"Of {len(result.clusters)} themes among {counted}, the largest is “{largest.name}”, "
            f"with {percent(largest.share)}."
        ]
    # With one file to each value, no other file could have the same value. On a scale, near values
    # matter more than equal ones.
    if params.label and purity and purity.chance and not result.scale:
        elsewhere = f" from another {purity.from_another}" if purity.from_another else ""
        said.append(
            f"In the full space, {purity.share:.0%} of the {noun}s that shape the map have the "
            f"same “{result.label}” as their nearest {noun}{elsewhere}; chance would give "
            f"{purity.chance:.0%}."
        )
    return Verdict(" ".join(said))


def _cautions(result: DocumentsResult, params: DocumentsParams) -> list[Block]:
    found: list[Block] = []
    if not result.has_themes:
        text = (
            "The first half of a text picks out its own second half from another's "
            f"{percent(result.coherence or 0)} of the time, and shuffled words give 50%. Any "
            "themes here group single words by chance, unless the texts are too few to tell or "
            "these vectors do not suit them. To see some anyway, ask for a number of themes."
        )
        found.append(Note(text, "caution"))
    if result.skipped:
        text = (
            f"Skipped {wording.listed(result.skipped, 3)}. An edit must name one of these themes, "
            "and a theme to split must have enough different texts."
        )
        found.append(Note(text, "caution"))
    if result.empty:
        counted = wording.counted(result.empty, figures.noun(result))
        text = f"In {counted}, no word has a vector. Such a document's theme is “{NO_KNOWN_WORD}”."
        found.append(Note(text, "notice"))
    return [*found, *on_reading(result.reading, params.model, "the documents")]


def _map(result: DocumentsResult, params: DocumentsParams) -> Block:
    """The page fetches every dot, and a dot's text when it is pointed at."""
    figure = figures.map_of(result, params)
    traces = [trace | {"hovertext": [], "hoverinfo": "skip"} for trace in figure.plot["data"]]
    layout = figure.plot["layout"] | {"margin": dict.fromkeys("lrtb", 4)}
    layout["meta"] = layout["meta"] | {"lasso": "caught", "dots": True}
    for name in "xy":
        values = [getattr(point, name) for point in result.points]
        margin = 0.06 * (max(values) - min(values)) or 1
        ends = [min(values) - margin, max(values) + margin]
        layout[f"{name}axis"] = {"visible": False, "range": ends}
    return Custom("analyses/documents.html#map", {"data": traces, "layout": layout}, [figure])


def _on_the_map(result: DocumentsResult, params: DocumentsParams, view: View) -> Note:
    method = "t-SNE" if result.method == "tsne" else "PCA"
    if result.method != params.method:
        method = "Too few for t-SNE, so this is PCA"
    known, shaping = result.total - result.empty, len(result.points)
    sample = f"a sample of {result.drawn:,} among " if result.drawn < known else ""
    said: list[Text] = [f"{method} of {sample}{wording.counted(known, figures.noun(result))}."]
    if shaping < result.drawn:
        said.append(f" {shaping:,} shape the map, and a saved figure shows those.")
    if result.cut:
        said.append(" Documents of over 200 tokens are cut into passages.")
    if params.clusters and params.clusters != result.suggested:
        suggestion = f"Firth suggests {wording.counted(result.suggested, 'theme')}"
        said += [" ", Link(suggestion, view.changed_url(clusters=None, edits=None)), "."]
    values = len({point.value for point in result.points})
    if params.label and values > figures.LONGEST_LEGEND and not result.scale:
        said.append(f" With {values} values of “{result.label}”, colours repeat.")
    return Note(said)


def _difference(theme: Theme, by: str) -> str:
    if theme.q_value is None:
        return f"Too few groups of “{by}” have enough texts to compare."
    if theme.q_value > LEVEL:
        return f"There is no evidence that its share differs by {by}."
    tested = [(group.mean or 0, group.value) for group in theme.groups if group.low is not None]
    (low, lowest), (high, highest) = min(tested), max(tested)
    return (
        f"Its share differs by {by}, from {percent(low, 1)} ({lowest}) to {percent(high, 1)} "
        f"({highest})."
    )


def _opened(result: DocumentsResult, params: DocumentsParams, view: View) -> Block:
    if not (theme := result.theme_named(params.theme)):
        return None
    close = Action("Close this theme", view.changed_url(theme=None))
    size = wording.counted(theme.size, figures.noun(result))
    ends = {"Most typical": theme.typical, "Least typical": theme.fringe}
    shown: list[Block] = [
        Note([f"{size} · {percent(theme.share, 1)} · ", words(theme.words), " · ", close]),
        Custom("analyses/documents.html#editing", theme),
        Columns([Section(title, [Passages(title, own)]) for title, own in ends.items()]),
    ]
    if found := result.by_group:
        title = f"The share of “{theme.name}”, by {found.by}"
        shown += [
            Note(f"{_difference(theme, found.by)} {found.on_intervals}", "notice"),
            *group_means.shown(found, theme.groups, "Share", title, params.model, view),
        ]
    return Section(theme.name, shown)


def _listed(result: DocumentsResult, view: View) -> Section:
    rows = [(theme, view.changed_url(theme=theme.name)) for theme in result.clusters]
    nested = [
        (each, [row for row in rows if row[0].broader == place])
        for place, each in enumerate(result.broader, 1)
    ]
    columns: list[Column[Theme]] = [
        Column("Theme", lambda theme: theme.name),
        Column("Within", lambda t: result.broader[t.broader - 1].name if t.broader else ""),
        Column(f"{figures.noun(result).capitalize()}s", lambda theme: number(theme.size), True),
        Column("Distinctive words", lambda theme: words(theme.words)),
    ]
    title = wording.counted(len(result.clusters), "theme")
    title += f", within {len(nested)} broader ones" if nested else ""
    instead: list[Block] = [Table("Themes", result.clusters, columns)]
    instead += [Passages(f"Typical of “{t.name}”", t.typical) for t in result.clusters]
    listed = Custom("analyses/documents.html#listed", nested or [(None, rows)], instead)
    return Section(title, [listed], "Open a theme to read more of it, or to change it.")


def _by_group(result: DocumentsResult, params: DocumentsParams) -> Block:
    if not (found := result.by_group):
        return None
    rates = [theme.q_value for theme in result.clusters if theme.q_value is not None]
    said = f"Too few groups of “{found.by}” have enough texts to compare."
    if rates:
        said = (
            f"The shares of {sum(rate <= LEVEL for rate in rates)} of the {len(result.clusters)} "
            f"themes differ by {found.by}, at a false discovery rate of {percent(LEVEL)}."
        )
    method = (
        f"A theme's share of a group was its mean share of the group's documents, with a Wilson "
        f"interval whose variance was by jackknife over whole texts (by {found.unit}). Shares were "
        "compared by Welch's test (Welch 1951), and corrected for the number of themes (Benjamini "
        "and Hochberg 1995)."
    )
    figure = figures.shares_by_group(result, found, params.model)
    shown: list[Block] = [Note(said + found.on_left_out, "notice"), figure, Method(method)]
    return Section(f"By {found.by}", shown, "Open a theme to see its intervals.")


def _downloads(result: DocumentsResult) -> list[Download]:
    order = ("document", "text", "position", "length", "x", "y", "cluster", "citation", "value")

    def row(point: ThemedPassage) -> dict[str, Cell]:
        cells, name = point.model_dump(), result.clusters[point.cluster - 1].name
        return {key: cells[key] for key in order if key in cells} | {"cluster_name": name}

    def summary(theme: Theme) -> dict[str, Cell]:
        broader = result.broader[theme.broader - 1].name if theme.broader else None
        cells = theme.model_dump(exclude={"typical", "fringe", "groups", "can_split"})
        return cells | {"broader": broader}

    return [
        Download("Documents", list(map(row, result.points))),
        Download("Themes", list(map(summary, result.clusters))),
        Download("Typical documents", [row(p) for t in result.clusters for p in t.typical]),
        *(Download("Shares", t.groups, {"theme": t.name}) for t in result.clusters),
    ]


def _method(result: DocumentsResult, params: DocumentsParams) -> Method:
    embedded = "the weighted mean of their words' vectors"
    if params.model:
        embedded = f"{params.model} ({pretrained.citation_of(params.model)})"
    mapped = "t-SNE (van der Maaten and Hinton 2008)" if result.method == "tsne" else "PCA"
    count = f"{params.clusters} themes"
    if not params.clusters:
        count = "the number of themes that gave the graph of neighbors the highest modularity"
    text = (
        f"Passages of up to 200 tokens were embedded by {embedded}, and each was averaged with its "
        f"nearest neighbors. They were clustered by k-means and then by Ward's method (Ward 1963), "
        f"into {count}. A document got the theme that most of its passages had. The map was by "
        f"{mapped}."
    )
    if edits := len(themes.edits_in(params.edits)) - len(result.skipped):
        text += f" Themes were renamed, merged or split by hand {wording.counted(edits, 'time')}."
    if result.moved:
        text += f" {wording.counted(result.moved, 'document was', 'documents were')} moved by hand."
    return Method(text)


def present(result: DocumentsResult, params: DocumentsParams, view: View) -> list[Block]:
    if not result.points:
        return [Empty("No document has a word with a vector here.")]
    return [
        _verdict(result, params),
        _method(result, params),
        *_cautions(result, params),
        _map(result, params),
        _on_the_map(result, params, view),
        Custom("analyses/documents.html#changes", themes.edits_in(params.edits)),
        _opened(result, params, view),
        _by_group(result, params),
        _listed(result, view),
        Custom("analyses/applying.html"),
        DOCUMENT_VECTORS,
        *_downloads(result),
    ]
