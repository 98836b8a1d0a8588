"""The answer as blocks."""

import re
from urllib.parse import urlencode

from embeddings import blocks
from embeddings.analyses.scores.result import ByGroup, ScoresParams, ScoresResult
from embeddings.analyses.shared import concepts
from embeddings.analyses.shared.texts import on_reading
from embeddings.analyses.shared.view import View
from embeddings.analyses.studies import group_means
from embeddings.analyses.studies.verdicts import p_text
from embeddings.blocks import Block, charts, number
from embeddings.core import pretrained, wording
from embeddings.core.studies.controls import LEVEL

# A difference is the concept's own only if fewer of the control axes than this match it.
_USUAL_SHARE = 0.1
_TRY_A_MODEL = (
    "Word vectors ignore word order, as in “not good”. A sentence model is slower, and agrees "
    "better with people; for English, choose e5-small-v2 under “Read by”."
)


def _difference(found: ByGroup) -> str:
    if found.p_value is None:
        return f"Too few groups of “{found.by}” have enough texts to compare."
    if found.p_value > LEVEL:
        return f"There is no evidence that they differ by {found.by} ({p_text(found.p_value)})."
    differ = f"They differ by {found.by} ({p_text(found.p_value)})"
    if found.controls_as_large > _USUAL_SHARE * found.controls:
        return f"{differ}, but no more than they do on axes of random words."
    tested = [(group.mean or 0, group.value) for group in found.groups if group.low is not None]
    (low, lowest), (high, highest) = min(tested), max(tested)
    return f"{differ}, from a mean of {number(low, 2)} ({lowest}) to {number(high, 2)} ({highest})."


def _verdict(result: ScoresResult) -> blocks.Verdict:
    high, low = result.concept.ends
    axis = result.concept.name or f"the axis from “{low}” to “{high}”"
    verb = "scores" if result.documents == 1 else "score"
    text = (
        f"On {axis}, {wording.counted(result.documents, 'document')} {verb} "
        f"{number(result.mean, 2)} on average."
    )
    return blocks.Verdict(f"{text} {_difference(result.by_group)}" if result.by_group else text)


def _on_controls(found: ByGroup | None) -> blocks.Note | None:
    if not found or found.p_value is None or found.p_value > LEVEL:
        return None
    if found.controls_as_large > _USUAL_SHARE * found.controls:
        return blocks.Note(
            f"These texts differ as much on {found.controls_as_large} of {found.controls} axes of "
            "random words. So the difference may come from their language or topics in general, "
            "and not from this concept.",
            "caution",
        )
    larger = found.controls - found.controls_as_large
    text = f"That is a larger difference than on {larger} of {found.controls} axes of random words."
    return blocks.Note(text, "notice")


def _distribution(result: ScoresResult, model: str) -> blocks.Figure:
    bins = result.distribution
    bars = {
        "type": "bar",
        "x": [(each.start + each.stop) / 2 for each in bins],
        "y": [each.documents for each in bins],
        "width": 0.9 * (bins[0].stop - bins[0].start),
        "marker": {"color": charts.ACCENT},
        "hovertemplate": "%{y:,} near %{x:.2f}<extra></extra>",
    }
    scale = "Predicted rating" if result.check.is_improved else charts.label(result.concept.arrows)
    layout = {"xaxis": charts.axis(scale), "yaxis": charts.axis("Documents")}
    plot = {"data": [bars], "layout": layout | {"meta": {"height": 240}}}
    title = f"The documents' scores on {result.concept.title}"
    return blocks.Figure("figure", "How many have each score", charts.titled(plot, title, model))


def _means(result: ScoresResult, found: ByGroup, params: ScoresParams, view: View) -> Block:
    title = f"Mean score on {result.concept.title}, by {found.by}"
    shown = group_means.shown(found, found.groups, "Mean score", title, params.model, view)
    method = blocks.Method(
        f"Intervals of means were by jackknife over whole texts (by {found.unit}), and means were "
        f"compared by Welch's test (Welch 1951), beside {found.controls} axes of random words."
    )
    return blocks.Section(
        f"By {found.by}", [*shown, method], found.on_intervals + found.on_left_out
    )


def _rater(result: ScoresResult, params: ScoresParams, view: View) -> Block:
    """Further ratings go into the column that is being checked against, if that is a saved one."""
    if not (view.may_quote and (corpus := view.subject.corpus)):
        return None
    column = re.sub(r"[^\w -]", "", result.concept.name.lower())[:40].strip() or "my"
    is_saved = any(each.name == params.ratings for each in corpus.saved)
    column = params.ratings if is_saved else f"{column} ratings"
    high, low = result.concept.ends
    query = urlencode({"column": column, "high": high[:200], "low": low[:200]})
    shown = {"query": query, "check_url": view.changed_url(ratings=column)}
    return blocks.Custom("analyses/scores.html#rating", shown)


def _method(result: ScoresResult, params: ScoresParams) -> blocks.Method:
    read = "the weighted mean of its words' vectors"
    if params.model:
        read = f"its vector from {params.model} ({pretrained.citation_of(params.model)})"
    text = (
        f"{concepts.definition_of(result.concept, params.concept)} A passage of up to 200 tokens "
        f"was scored by projecting {read} on that axis, and a document by the mean of its passages."
    )
    return blocks.Method(text)


def present(result: ScoresResult, params: ScoresParams, view: View) -> list[Block]:
    if not result.documents:
        return [blocks.Empty("Choose a concept, or give some seed words for each pole.")]
    found = result.by_group
    unscored = (
        f"{wording.counted(result.unscored, 'document has', 'documents have')} no word with a "
        "vector, and so no score."
    )
    ends = [
        blocks.Section(title, [blocks.Passages(title, passages)])
        for title, passages in (("Highest", result.highest), ("Lowest", result.lowest))
    ]
    return [
        _verdict(result),
        _on_controls(found),
        concepts.on_agreement(result.check, "document", ""),
        _rater(result, params, view),
        blocks.Note(unscored, "notice") if result.unscored else None,
        None if params.model else blocks.Note(_TRY_A_MODEL),
        *on_reading(result.reading, params.model, "the documents"),
        _method(result, params),
        _distribution(result, params.model),
        _means(result, found, params, view) if found else None,
        blocks.Download("Means", found.groups) if found else None,
        blocks.Columns(ends),
        blocks.Download("Passages at the ends", [*result.highest, *result.lowest]),
        blocks.Download("Distribution", result.distribution),
        *concepts.agreement_table(result.check, "document"),
    ]
