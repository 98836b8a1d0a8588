"""What was found about a word's senses, in words."""

from collections.abc import Mapping

from embeddings.analyses.contextual.shares import SenseShares, SenseTurn
from embeddings.analyses.studies.group_means import Grouped
from embeddings.analyses.studies.verdicts import p_text
from embeddings.blocks import percent
from embeddings.core import wording
from embeddings.core.senses.induction import FEWEST_USES
from embeddings.core.studies.controls import LEVEL


def on_count(word: str, senses: int, uses: int, is_automatic: bool) -> str:
    counted = wording.counted(uses, "use")
    if not is_automatic:
        return f"The {counted} of “{word}” are sorted into {wording.counted(senses, 'sense')}."
    if senses > 1:
        return f"“{word}” has {senses} senses in {counted}."
    if uses < FEWEST_USES:
        return (
            f"“{word}” has only {counted}, which is too few to tell whether it has several senses."
        )
    return f"“{word}” has one sense: its {counted} do not fall into separate groups."


def clearest(senses: Mapping[str, SenseShares]) -> str | None:
    """The name of the sense whose share differs most tellingly, if any does. A sense that was
    gained or lost comes before one that only made room for it."""
    differing = {n: s for n, s in senses.items() if s.p_value is not None and s.p_value <= LEVEL}

    def rank(name: str) -> tuple[bool, float, bool]:
        kind = turn.kind if (turn := differing[name].turn) else ""
        return (
            kind in ("gained", "lost"),
            round(differing[name].shift, 6),
            kind in ("gained", "rose"),
        )

    return max(differing, key=rank, default=None)


def _on_turn(turn: SenseTurn, is_by_date: bool) -> str:
    between = f"between {turn.last_before} and {turn.first_after}"
    if is_by_date and turn.first_after[-2:] == "0s":
        between = f"between the {turn.last_before} and the {turn.first_after}"
    shares = f"from {percent(turn.earlier)} of the uses to {percent(turn.later)}"
    if turn.kind in ("gained", "lost"):
        return f"was {turn.kind} {between}, going {shares}"
    return f"{turn.kind} {shares}, most clearly {between}"


def on_sense(sense: SenseShares, is_by_date: bool) -> str:
    """What follows the name of a sense whose share differs."""
    if sense.turn:
        return _on_turn(sense.turn, is_by_date)
    low, high = (f"{percent(group.mean or 0)} ({group.value})" for group in sense.ends)
    return f"has a share from {low} to {high}"


def on_shares(senses: Mapping[str, SenseShares], grouped: Grouped | None, is_by_date: bool) -> str:
    if len(senses) < 2 or not grouped:
        return ""
    if all(sense.p_value is None for sense in senses.values()):
        return f"There are too few texts to compare their shares by {grouped.by}."
    if (name := clearest(senses)) is None:
        return f"There is no evidence that their shares differ by {grouped.by}."
    sense = senses[name]
    return f"The sense “{name}” {on_sense(sense, is_by_date)} ({p_text(sense.p_value or 0)})."
