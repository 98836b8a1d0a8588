"""The answer as blocks."""

from embeddings import blocks
from embeddings.analyses.contextual import figures, verdict
from embeddings.analyses.contextual.result import (
    NOT_READ,
    ClusteredUse,
    ContextualParams,
    ContextualResult,
    Sense,
)
from embeddings.analyses.shared.view import View
from embeddings.analyses.studies.group_means import Grouped, GroupMean
from embeddings.blocks import Action, Block, Note, Passages, Quiet, Section, Text, Word, percent
from embeddings.core import limits, wording
from embeddings.core.senses.reading import OWN, READ_WORDS
from embeddings.core.studies.controls import LEVEL
from embeddings.core.text.passages import shorten

_EXAMPLES, _USES_A_PAGE = 3, 20
BANK = """We sat on the bank of the river and watched the boats.
The heron stood on the muddy bank, waiting for fish.
Willows grow all along the bank of the stream.
The flood washed away the grassy bank.
She went to the bank to deposit her wages.
The bank refused him a second loan.
My bank charges a fee on every account.
Thieves stole a million dollars from the bank."""


def _most_typical(result: ContextualResult, name: str, group: str = "") -> list[ClusteredUse]:
    own = (use for use in result.passages if use.sense == name and group in ("", use.group))
    return sorted(own, key=lambda use: (not use.is_sure, -use.typical))


def _of_sense(result: ContextualResult, sense: Sense, view: View) -> Section:
    distinct = {use.id: use for use in _most_typical(result, sense.name)}
    about: list[Text] = [f"Near {', '.join(sense.words)}. " if sense.words else ""]
    if sense.p_value is not None and sense.p_value <= LEVEL:
        about.append(f"It {verdict.on_sense(sense, result.is_by_date)}. ")
    opened = view.changed_url(sense=sense.name, group=None, page=None)
    about.append(Action("Read its sentences", opened, f"Read the sentences of {sense.name}"))
    ends: list[Block] = [
        Section(title, [Passages(f"{sense.name}: {title.lower()}", [use])])
        for title, use in (("First sure use", sense.first), ("Last sure use", sense.last))
        if use
    ]
    return Section(
        [sense.name, " ", Quiet(f"{percent(sense.share)} · {wording.counted(sense.uses, 'use')}")],
        [
            blocks.Custom("analyses/contextual.html#editing", sense),
            Passages(sense.name, list(distinct.values())[:_EXAMPLES]),
            blocks.Columns(ends),
        ],
        about,
    )


def _opened(result: ContextualResult, params: ContextualParams, view: View) -> Section:
    """The uses of one sense, a page at a time, each with a way to move it."""
    uses = _most_typical(result, params.sense, params.group)
    pages = max(1, -(-len(uses) // _USES_A_PAGE))
    page = min(params.page, pages)
    listed = uses[(page - 1) * _USES_A_PAGE :][:_USES_A_PAGE]
    turning: list[Text] = [
        [" · ", Action(text, view.changed_url(page=to))]
        for text, to in (("Previous", page - 1), ("Next", page + 1), ("The least sure", pages))
        if 1 <= to <= pages and to != page
    ]
    back = Action("Back to all senses", view.changed_url(sense=None, group=None, page=None))
    place = f" in {params.group}" if params.group else ""
    corpus = params.model_dump(include={"corpus"}, exclude_defaults=True)
    places = [{"position": use.position, "length": use.length} | corpus for use in listed]
    shown = [
        (use, "" if use.position is None else view.url("source", place))
        for use, place in zip(listed, places, strict=True)
    ]
    return Section(
        [params.sense, " ", Quiet(wording.counted(len(uses), "use") + place)],
        [
            Note(["The most typical come first. " if uses else "It has no use here. ", back]),
            blocks.Custom(
                "analyses/contextual.html#moving", shown, [Passages(params.sense, listed)]
            ),
            Note([f"Page {page:,} of {pages:,}", turning]) if pages > 1 else None,
        ],
    )


def _shares(result: ContextualResult, grouped: Grouped, view: View) -> Section:
    def cell(sense: Sense, number: int) -> Text:
        if (group := sense.groups[number]).mean is None:
            return "–"
        url = view.changed_url(sense=sense.name, group=group.value, page=None)
        reach = "" if group.low is None else f"{percent(group.low)} to {percent(group.high or 0)}"
        return [blocks.Link(percent(group.mean), url), " ", Quiet(reach)]

    def column(sense: Sense) -> blocks.Column[tuple[int, GroupMean]]:
        return blocks.Column(sense.name, lambda row: cell(sense, row[0]), True)

    columns: list[blocks.Column[tuple[int, GroupMean]]] = [
        blocks.Column(grouped.by, lambda row: row[1].value),
        blocks.Column("Uses", lambda row: blocks.number(row[1].documents), True),
        *map(column, result.senses),
    ]
    table = blocks.Table("Shares", list(enumerate(result.senses[0].groups)), columns)
    uneven = (
        f"The groups of “{grouped.by}” come from different times, so a difference between them may "
        "be a change over time. To compare them within one period, use “Only where”."
    )
    return Section(
        f"By {grouped.by}",
        [
            Note(uneven, "caution") if result.is_uneven_in_time else None,
            figures.shares(result, grouped, view),
            blocks.Folded("The numbers", [table]),
        ],
        f"{grouped.on_intervals}{grouped.on_left_out} Click a point to read its sentences.",
    )


def _on_sample(result: ContextualResult, view: View) -> Note | None:
    if (total := result.total or 0) <= len(result.passages):
        return None
    each = f", in similar numbers for each value of {result.by_group.by}" if result.by_group else ""
    said = (
        f"These are {len(result.passages):,} of the {total:,} uses, drawn at random{each}. An "
        "earlier or later use of a sense may be among the others. "
    )
    if unread := sum(not sense for _, sense in result.first_uses):
        said += f"In a column, {wording.counted(unread, 'document')} would say “{NOT_READ}”. "
    most = min(total, limits.STUDIED_USES)
    more = Action(f"Read {most:,}", view.changed_url(occurrences=most))
    return Note([said, more if most > len(result.passages) else ""], "notice")


def _cautions(result: ContextualResult) -> list[Block]:
    lacking = ", ".join(f"“{shorten(line, 60)}”" for line in result.without_word)
    cautions = {
        f"Left out, as they lack the word: {lacking}.": lacking,
        f"Not in this corpus: {wording.listed(result.absent)}.": result.absent,
        f"These edits or senses fit nothing in this text: {wording.listed(result.skipped)}.": (
            result.skipped
        ),
        f"{result.model} cannot spell this word, and reads it as “unknown”. These vectors come "
        "from the passages alone.": {"[UNK]", "<unk>"} & set(result.pieces or ()),
    }
    return [Note(text, "caution") for text, applies in cautions.items() if applies]


def _on_the_map(result: ContextualResult) -> Note:
    pieces = result.pieces or []
    said: list[Text] = [
        f"Up to {limits.CONTEXTUAL_PASSAGES} uses, by PCA, with each layer scaled to fill the "
        f"frame. The colours are the senses, which were found at “{result.clustered_at}”."
    ]
    if len(result.forms) > 1:
        forms = ", ".join(f"{form.word} ({form.count:,})" for form in result.forms)
        said.append(f" Read as one word: {forms}.")
    if len(pieces) > 1:
        spelt = Word(" · ".join(pieces), "")
        said += [" The model splits the word into ", spelt, ", whose vectors are averaged."]
    if result.cut:
        near = "tokens to each side of" if result.model == OWN else "word pieces around"
        said.append(
            f" {wording.counted(result.cut, 'passage is', 'passages are')} too long for the model, "
            f"which read only the {result.limit} {near} the word."
        )
    if result.set_aside:
        said.append(
            f" Not counted as senses: {wording.counted(result.set_aside, 'cluster')} that only "
            "followed one text, or the word's place in its sentence."
        )
    if result.model != OWN:
        said.append(f" These vectors are {result.model}'s, and do not depend on this vector set.")
    return Note(said)


def _nothing(result: ContextualResult, view: View) -> blocks.Empty | None:
    if result.missing:
        return None
    if result.found is not None:
        return blocks.Empty(
            f"This needs the word in two passages or more, and found {result.found}. Try a "
            "pattern such as immigr*, or a larger corpus."
        )
    example = view.url("contextual", {"word": "bank", "sentences": BANK})
    return blocks.Empty(
        ["Type a word that has several senses. ", Action("Try “bank” in eight sentences", example)]
    )


def _downloads(result: ContextualResult) -> list[Block]:
    places = result.layers[result.layer].points
    uses = [
        use.model_dump(include={"before", "match", "after"}) | use.model_dump() | {"x": x, "y": y}
        for use, (x, y) in zip(result.passages, places, strict=True)
    ]
    senses = [
        sense.model_dump(include={"cluster", "name", "words", "uses", "share", "p_value"})
        for sense in result.senses
    ]
    shares: list[dict[str, blocks.kinds.Cell]] = [
        {
            "sense": sense.name,
            "group": g.value,
            "uses": g.documents,
            "units": g.units,
            "share": g.mean,
            "low": g.low,
            "high": g.high,
        }
        for sense in result.senses
        for g in sense.groups
    ]
    return [
        blocks.Download("Passages", uses),
        blocks.Download("Layers", [each.model_dump(exclude={"points"}) for each in result.layers]),
        blocks.Download("Senses", senses),
        blocks.Download("Shares", shares),
    ]


def _method(result: ContextualResult, params: ContextualParams) -> blocks.Method:
    model = "the set's own LSTM (Peters et al. 2018)" if result.model == OWN else result.model
    is_cut = not (params.sentences or result.model == OWN)
    passage = f"with {READ_WORDS} words to each side" if is_cut else "in its passage"
    found = "by average linkage, and clusters without a gap between them were joined"
    if params.clusters:
        found = f"by k-means into {params.clusters}"
    edited = " The senses were then edited by hand." if params.edits else ""
    text = (
        f"Each use of the word was embedded {passage} by {model}. The uses were clustered at "
        f"“{result.clustered_at}” {found}.{edited} Each use was given the sense whose examples' "
        "mean was nearest."
    )
    if result.by_group:
        text += (
            f" Intervals of shares were by jackknife over whole texts (by {result.by_group.unit}), "
            "and shares were compared by Welch's test (Welch 1951), with Bonferroni's correction."
        )
    return blocks.Method(text)


def present(result: ContextualResult, params: ContextualParams, view: View) -> list[Block]:
    if not result.senses:
        return [*_cautions(result), _nothing(result, view)]
    grouped = result.by_group if len(result.senses) > 1 else None
    is_open = any(sense.name == params.sense for sense in result.senses)
    every: list[Block] = [
        *(_of_sense(result, sense, view) for sense in result.senses),
        Section("Layer by layer", [figures.slider(result, params, view), _on_the_map(result)]),
    ]
    return [
        blocks.Verdict(result.sentence),
        *_cautions(result),
        blocks.Custom("analyses/contextual.html#saved", view.changed_url(edits=None, sense=None)),
        _on_sample(result, view),
        _shares(result, grouped, view) if grouped else None,
        *([_opened(result, params, view)] if is_open else every),
        *_downloads(result),
        _method(result, params),
    ]
