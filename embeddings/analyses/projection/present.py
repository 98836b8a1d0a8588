"""The answer as blocks."""

import math
from collections import defaultdict
from dataclasses import dataclass

from embeddings import blocks
from embeddings.analyses.projection.result import (
    CategoryPurity,
    MapPoint,
    ProjectionParams,
    ProjectionResult,
)
from embeddings.analyses.shared import notes, word_rows
from embeddings.analyses.shared.view import View
from embeddings.blocks import Action, Block, Link, Text, Word, charts, maps, percent, words
from embeddings.core import limits, wording
from embeddings.core.concepts.definition import short_name

_EXAMPLE = """kin: father, mother, son, daughter, brother, sister, wife, husband, uncle
rank: king, queen, prince, duke, earl, lord, lady
body: hand, head, eye, heart, tongue, face, arm, foot
time: day, night, hour, year, morning, week, month
number: two, three, four, five, six, ten, twenty"""

_METHODS = {
    "pca": "Words were mapped by a principal component analysis of their unit vectors.",
    "tsne": "Words were mapped by t-SNE (van der Maaten and Hinton 2008) on cosine distances, "
    "started from their principal components with a fixed seed.",
    "umap": "Words were mapped by UMAP (McInnes, Healy and Melville 2018) on cosine distances, "
    "started from their principal components with a fixed seed.",
    "axes": "Words were placed by their cosines with axes made of chosen words.",
}
_MOST_STRAYS = 12
_MOST_LABELLED = 2000
# These choose the words, which is what the lasso does anew.
_CHOOSING = {"source", "word", "words", "lists", "find"}


@dataclass(frozen=True)
class _Marks:
    """The points of the word that was sought and of its neighbors, and the others by colour."""

    found: list[MapPoint]
    near: list[MapPoint]
    groups: dict[str, list[MapPoint]]

    @classmethod
    def of(cls, result: ProjectionResult) -> "_Marks":
        query, by_word = result.search.query, {point.word: point for point in result.points}
        sought = [query.word, *(query.matches or ())] if query else []
        found = [by_word.pop(word) for word in sought if word in by_word]
        near = [by_word[row.word] for row in result.search.neighbors if row.word in by_word]
        groups = defaultdict(list)
        for point in sorted(by_word.values(), key=lambda point: point.cluster or 0):
            if point.cluster:
                groups[", ".join(result.clusters[point.cluster - 1])].append(point)
            else:
                groups["" if point.category is None else point.category or "Others"].append(point)
        return cls(found, near, groups)

    @property
    def has_colours(self) -> bool:
        return any(self.groups)


def _traces(marks: _Marks) -> list[charts.Figure]:
    count = sum(map(len, marks.groups.values()))
    size = 9 if count < 200 else 5 if count < 3000 else 3
    if marks.has_colours:
        traces = [
            maps.word_dots(points, name, size=size, opacity=0.8, **charts.series(place))
            for place, (name, points) in enumerate(marks.groups.items())
        ]
    else:
        near = {point.word for point in marks.near}
        rest = [point for point in marks.groups.get("", ()) if point.word not in near]
        colour = charts.MUTED if marks.found or near else charts.ACCENT
        traces = [
            maps.word_dots(rest, color=colour, size=size, opacity=0.8 if len(rest) < 200 else 0.5),
            maps.word_dots(marks.near, size=9, opacity=1),
        ]
        traces[1]["textfont"] |= {"color": charts.ACCENT, "size": 14}
    colour = charts.INK if marks.has_colours else charts.CONTRAST
    # A rim in the background's colour sets the diamond off from the dots under it.
    rim = {"color": "var(--card)", "width": 1}
    diamond = maps.word_dots(
        marks.found, color=colour, size=13, symbol="diamond", opacity=1, line=rim
    )
    diamond["textfont"] |= {"color": colour, "size": 17, "weight": 600}
    return [trace for trace in (*traces, diamond) if trace["x"]]


def _title(result: ProjectionResult, params: ProjectionParams, marks: _Marks) -> str:
    points = result.points
    count = wording.counted(len(points), "word")
    if params.source == "common":
        drawn = f"the {wording.counted(len(points), 'commonest word')}"
    elif params.source == "near":
        drawn = f"{count} around “{points[0].word}”"
    else:
        categories = list(dict.fromkeys(point.category for point in points if point.category))
        drawn = f"{count} ({wording.listed(categories or [p.word for p in points], most=4)})"
    if result.method == "axes":
        sums = wording.listed([short_name(getattr(params, name)) for name in params.axes])
        title = f"Cosines of {drawn} with {sums}"
    elif result.method == "tsne":
        title = f"t-SNE of {drawn}, at perplexity {result.perplexity:.3g}"
    elif result.method == "umap":
        title = f"UMAP of {drawn}, with {result.neighbors} neighbors"
    else:
        title = f"PCA of {drawn}, holding {result.explained:.0%} of their variance"
    if params.view == "3d":
        title += ", in 3D"
    if result.clusters:
        title += f", in {wording.counted(len(result.clusters), 'k-means cluster')}"
    if marks.found and params.find and result.search.query:
        also = " and its neighbors" if marks.near and not marks.has_colours else ""
        title += f", with “{result.search.query.word}”{also} marked"
    return title


def _figure(
    result: ProjectionResult, params: ProjectionParams, marks: _Marks, view: View
) -> blocks.Figure:
    titles = (
        [short_name(getattr(params, name)) for name in params.axes]
        if result.method == "axes"
        else []
    )
    plot = maps.word_map(_traces(marks), view.url("neighbors"), titles)
    plot["layout"]["meta"] |= {
        "lasso": "lasso",
        "order": [point.word for point in result.points[:_MOST_LABELLED]],
        "categories": [[point.word, point.category] for point in result.points if point.category],
    }
    plot = charts.titled(plot, _title(result, params, marks))
    return blocks.Figure("figure", "A map of the words", plot, "map", id="projection")


def _verdict(result: ProjectionResult, params: ProjectionParams, marks: _Marks) -> blocks.Verdict:
    if purity := result.purity:
        return blocks.Verdict(
            f"In the full space, {percent(purity.share)} of the words are in the same category as "
            f"their nearest listed word; chance would give {percent(purity.chance)}."
        )
    return blocks.Verdict(f"{_title(result, params, marks)}.")


def _how_to_read(result: ProjectionResult, params: ProjectionParams) -> list[Block]:
    count = wording.counted(len(result.points), "word")
    if result.method == "axes":
        note = blocks.Note(
            f"{count}, each placed by its cosine with each axis. Zero leans neither way."
        )
    elif result.explained is not None:
        instead = "That method needs five words or more, so this is PCA. "
        apart = ", so words that touch here may lie far apart" if result.explained < 0.995 else ""
        held = f"These directions hold {percent(result.explained)} of their variance{apart}."
        note = blocks.Note(f"{instead if params.method != 'pca' else ''}PCA of {count}. {held}")
    else:
        made = f"UMAP of {count} by cosine, with {result.neighbors} neighbors"
        if result.method == "tsne":
            made = f"t-SNE of {count} by cosine, at perplexity {result.perplexity:.3g}"
        note = blocks.Note(
            f"{made}. Trust which words are near each other, but not the sizes of clusters or the "
            "gaps between them.",
            "notice",
        )
    colours = "Colours are k-means clusters in the full space, named by their most central words."
    return [note, blocks.Note(colours) if result.clusters else None]


def _on_sought(
    result: ProjectionResult, params: ProjectionParams, marks: _Marks, view: View
) -> list[Block]:
    if not (params.find and (query := result.search.query)):
        return []
    state = " is the large diamond. " if marks.found else " is not among the words drawn. "
    text: list[Text] = [Word(query.word), state]
    may_widen = params.source == "common" and not marks.found
    if may_widen and query.rank and query.rank <= limits.PROJECTED_WORDS:
        # We round up, so that searches for different words can share a few cached results.
        wider = view.changed_url(words=math.ceil(query.rank / 500) * 500)
        text.append(Action("Draw enough words to include it.", wider))
    if marks.near:
        drawn = "drawn" if marks.has_colours else "drawn in colour"
        lead = f" Of its ten nearest neighbors in the full space, these are {drawn}: "
        text += [lead, words(point.word for point in marks.near), "."]
    unseen = notes.on_unseen(word_rows.unseen_among([query]))
    return [unseen, blocks.Note(text, "help" if marks.found else "caution")]


def _on_strays(purity: CategoryPurity | None) -> blocks.Note | None:
    if not (purity and purity.strays):
        return None
    each: list[Text] = [
        [Word(row.word), " (nearest: ", Word(row.nearest), ")"] for row in purity.strays
    ]
    listed = [part for stray in each[:_MOST_STRAYS] for part in (", ", stray)][1:]
    return blocks.Note(
        ["The exceptions are ", listed, " and others." if each[_MOST_STRAYS:] else "."]
    )


def present(result: ProjectionResult, params: ProjectionParams, view: View) -> list[Block]:
    if not result.points and params.source == "lists":
        example = {"source": "lists", "lists": _EXAMPLE, "method": "tsne", "perplexity": 8}
        offer = Link("an example", view.url("projection", example))
        return [blocks.Empty(["Type some words, or try ", offer, "."])]
    if not result.points:
        return [blocks.Empty("Give words that have vectors, and they are drawn here.")]
    marks = _Marks.of(result)
    sought = _on_sought(result, params, marks, view)
    kept = params.model_dump(exclude_defaults=True, exclude=_CHOOSING)
    return [
        _verdict(result, params, marks),
        _on_strays(result.purity),
        *([] if marks.found else sought),
        _figure(result, params, marks, view),
        blocks.Custom("analyses/projection.html#lasso", {"source": "lists", **kept}),
        *_how_to_read(result, params),
        *(sought if marks.found else []),
        blocks.Download("Points", result.points),
        blocks.Method(_METHODS[result.method]),
    ]
