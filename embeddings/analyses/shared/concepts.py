"""What the analyses of a concept all say: how its axis was made, and whether people agree."""

from embeddings import blocks
from embeddings.blocks import Block, Text, number
from embeddings.core import wording
from embeddings.core.concepts import ratings
from embeddings.core.concepts.axes import Seeds
from embeddings.core.concepts.definition import Concept
from embeddings.core.concepts.ratings import Agreement, Check

BIAS_OF_THE_START = "Some of this bias may come from modern text and not from yours."
# Someone who rates on the page has these keys.
SCALE = range(1, 8)
_MEASURES = {
    ratings.SEEDS: "The seeds alone",
    ratings.FITTED: "The seeds and the ratings",
    ratings.COUNTED: "Counting the seed words",
}


def definition_of(seeds: Seeds, concept: Concept) -> str:
    """For a methods section."""
    axis = f"The axis of “{seeds.name}”" if seeds.name else "The axis"
    source = f" The seeds are from {concept.citation}." if concept.citation else ""
    if seeds.are_pairs:
        pairs = ", ".join(map("–".join, zip(seeds.high, seeds.low, strict=True)))
        return (
            f"{axis} was the first principal component of the differences within the pairs "
            f"{pairs} (Bolukbasi et al. 2016).{source}"
        )
    high, low = (
        f"the mean vector of {wording.listed(each, len(each))}" if each else "the overall mean"
        for each in (seeds.high, seeds.low)
    )
    return f"{axis} ran from {low} to {high} (An, Kwak and Ahn 2018).{source}"


def _figures(each: Agreement) -> str:
    return f"r = {number(each.pearson, 2)}, 95% interval {blocks.interval(each.low, each.high, 2)}"


def on_agreement(check: Check, noun: str, offer: Text) -> blocks.Note:
    """`noun` is what was rated, and `offer` leads to rating more of those."""
    rated = wording.counted(check.rated, f"rated {noun}")
    if not check.agreements:
        so_far = (
            f" A check needs {ratings.FEWEST_TO_CHECK} ratings that vary, and it has {rated}."
            if check.rated
            else ""
        )
        text = f"This axis is unchecked: it has not been compared with people's ratings.{so_far} "
        return blocks.Note([text, offer], "caution")
    used = check.agreements[check.is_improved]
    if (used.high or 0) < 0:
        text = f"This axis runs against your {rated} ({_figures(used)}). Swap its poles. "
        return blocks.Note([text, offer], "caution")
    if (used.low or 0) <= 0:
        found = "" if used.pearson is None else f" ({_figures(used)})"
        text = f"There is no evidence that this axis agrees with your {rated}{found}. "
        return blocks.Note([text, offer], "caution")
    text = f"This axis agrees with your {rated} at {_figures(used)}. "
    if check.is_improved:
        text += "The ratings have improved it, and each was predicted without being seen. "
        if (check.agreements[0].high or 0) < 0:
            text += "They run against the seeds, so a high score means a high rating. "
    return blocks.Note([text, offer], "notice")


def agreement_table(check: Check, noun: str) -> list[Block]:
    if not check.agreements:
        return []
    columns: list[blocks.Column[Agreement]] = [
        blocks.Column("Measure", lambda each: _MEASURES[each.measure]),
        blocks.Column("Pearson's r", lambda each: number(each.pearson, 2), True),
        blocks.Column("95% interval", lambda each: blocks.interval(each.low, each.high, 2), True),
    ]
    guide = "The axis is still that of the seeds, since the ratings did not improve on it."
    method = (
        f"Agreement with the ratings of {wording.counted(check.rated, noun)} was Pearson's "
        "correlation, with a bootstrap interval."
    )
    if check.is_improved:
        guide = "Each rating was predicted from a fit to nine tenths of the others."
        method += (
            " The axis was corrected by a ridge regression on what it left of the ratings, and "
            "its agreement was measured by ten-fold cross-validation."
        )
    elif check.rated < ratings.FEWEST_TO_FIT:
        guide = f"From {ratings.FEWEST_TO_FIT} ratings on, they are also used to improve the axis."
    title = "Agreement with people"
    table = blocks.Table(title, check.agreements, columns, "Agreement")
    return [blocks.Section(title, [table], guide), blocks.Method(method)]
