"""Shows the occurrences at each layer, and each cluster's typical ones."""

from dataclasses import replace

from embeddings.analyses.contextual.result import (
    OWN,
    ClusteredUse,
    ContextualParams,
    ContextualResult,
    NetworkLayer,
)
from embeddings.analyses.shared.view import View
from embeddings.blocks import (
    Action,
    Block,
    Column,
    Columns,
    Custom,
    Download,
    Empty,
    Figure,
    Method,
    Note,
    Passages,
    Quiet,
    Section,
    Table,
    Text,
    Verdict,
    Word,
    charts,
    maps,
    number,
)
from embeddings.core import wording
from embeddings.core.text.passages import shorten

_EXAMPLES = 4
# Under this silhouette, clusters are not distinct.
_DISTINCT = 0.2
BANK = """We sat on the bank of the river and watched the boats.
The heron stood on the muddy bank, waiting for fish.
Willows grow all along the bank of the stream.
The flood washed away the grassy bank.
She went to the bank to deposit her wages.
The bank refused him a second loan.
My bank charges a fee on every account.
Thieves stole a million dollars from the bank."""


def _clusters(result: ContextualResult) -> dict[int, list[int]]:
    """The places of each cluster's passages."""
    numbers = [passage.cluster for passage in result.passages]
    return {c: [n for n, own in enumerate(numbers) if own == c] for c in sorted(set(numbers))}


def _verdict(result: ContextualResult, word: str) -> Verdict:
    layer = next(each for each in result.layers if each.name == result.clustered_at)
    uses, count = f"{len(result.passages):,} uses of “{word}”", len(_clusters(result))
    if layer.silhouette is None:
        return Verdict(f"The {uses} have a mean cosine of {layer.mean_cosine:.2f} with each other.")
    score = f"(silhouette {number(layer.silhouette, 2)})"
    if layer.silhouette < _DISTINCT:
        return Verdict(f"The {uses} do not fall into {count} distinct clusters {score}.")
    return Verdict(f"The {uses} fall into {count} distinct clusters {score}.")


def _figure(result: ContextualResult, layer: NetworkLayer, word: str) -> Figure:
    clusters = _clusters(result)
    hover = [[f"{p.before}[{p.match}]{p.after}", p.document] for p in result.passages]
    traces = [
        maps.passage_dots(
            [layer.points[n] for n in members],
            [hover[n] for n in members],
            f"Cluster {cluster}",
            cluster - 1,
            size=10,
        )
        for cluster, members in clusters.items()
    ]
    plot = maps.passage_map(traces, legend=len(clusters) > 1, range=[-1.1, 1.1])
    title = f"PCA of {len(hover)} occurrences of “{word}”, at “{layer.name}”"
    if len(clusters) > 1:
        title += f", in {len(clusters)} k-means clusters"
    plot = charts.titled(plot, title, "" if result.model == OWN else result.model)
    return Figure(layer.name, "Each occurrence of the word", plot, is_for_library_only=True)


def _slider(result: ContextualResult, params: ContextualParams, view: View) -> Custom:
    figures = [_figure(result, layer, params.word) for layer in result.layers]
    columns: list[Column[NetworkLayer]] = [
        Column("Layer", lambda layer: layer.name),
        Column("Mean cosine", lambda layer: number(layer.mean_cosine), True),
        Column("Silhouette", lambda layer: number(layer.silhouette), True),
    ]
    shown = {
        "steps": list(zip(result.layers, figures, strict=True)),
        "url": view.url("contextual", params.model_dump(exclude_defaults=True, exclude={"layer"})),
    }
    chosen = replace(figures[result.layer], is_for_library_only=False)
    others = [figure for figure in figures if figure.name != chosen.name]
    table = Table("Layers", result.layers, columns)
    return Custom("analyses/contextual.html", shown, [chosen, *others, table])


def _on_the_map(result: ContextualResult) -> Note:
    count, pieces = len(result.passages), result.pieces or []
    sample = f", an even sample of {result.total:,}" if (result.total or 0) > count else ""
    said: list[Text] = [
        f"{count:,} occurrences{sample}, by PCA, with each layer scaled to fill the frame. The "
        f"colours are k-means clusters at “{result.clustered_at}”. It finds as many clusters as "
        f"you ask for: a silhouette under about {_DISTINCT} means that they are not distinct."
    ]
    if len(pieces) > 1:
        spelt = Word(" · ".join(pieces), "")
        said += [" The model splits the word into ", spelt, ", whose vectors are averaged."]
    if result.cut:
        near = "tokens to each side of" if result.model == OWN else "word pieces around"
        said.append(
            f" {wording.counted(result.cut, 'passage is', 'passages are')} too long for the model, "
            f"which read only the {result.limit} {near} the word."
        )
    if result.model != OWN:
        said.append(f" These vectors are {result.model}'s, and do not depend on this vector set.")
    return Note(said)


def _typical(cluster: int, uses: list[ClusteredUse]) -> Section:
    size = Quiet(f"{wording.counted(len(uses), 'occurrence')}; the most typical")
    examples = sorted(uses, key=lambda use: -use.typical)[:_EXAMPLES]
    return Section([f"Cluster {cluster} ", size], [Passages(f"Cluster {cluster}", examples)])


def _nothing(result: ContextualResult, view: View) -> Empty | None:
    if result.missing:
        return None
    if result.found is not None:
        return Empty(f"This needs the word in two passages or more, and found {result.found}.")
    example = view.url("contextual", {"word": "bank", "sentences": BANK})
    return Empty(
        ["Type a word that has several senses. ", Action("Try “bank” in eight sentences", example)]
    )


def present(result: ContextualResult, params: ContextualParams, view: View) -> list[Block]:
    lacking = ", ".join(f"“{shorten(line, 60)}”" for line in result.without_word)
    left_out = Note(f"Left out, as they lack the word: {lacking}.", "caution") if lacking else None
    if not result.layers:
        return [left_out, _nothing(result, view)]
    unknown = (
        f"{result.model} cannot spell this word, and reads it as “unknown”. These vectors come "
        "from the passages alone."
    )
    uses, places = result.passages, result.layers[result.layer].points
    model = "the set's own LSTM (Peters et al. 2018)" if result.model == OWN else result.model
    return [
        _verdict(result, params.word),
        left_out,
        Note(unknown, "caution") if {"[UNK]", "<unk>"} & set(result.pieces or ()) else None,
        _slider(result, params, view),
        _on_the_map(result),
        Columns([_typical(c, [uses[n] for n in own]) for c, own in _clusters(result).items()]),
        Download(
            "Passages",
            [
                use.model_dump(include={"before", "match", "after"})
                | use.model_dump()
                | {"x": x, "y": y}
                for use, (x, y) in zip(uses, places, strict=True)
            ],
        ),
        Download("Layers", [layer.model_dump(exclude={"points"}) for layer in result.layers]),
        Method(
            f"Each occurrence of a word was embedded in its passage by {model}, and the "
            f"occurrences were clustered by k-means at “{result.clustered_at}”."
        ),
    ]
