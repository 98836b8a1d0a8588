"""A timeline's question and its result."""

from pydantic import computed_field

from embeddings.analyses.studies.verdicts import TestedWord, p_text
from embeddings.core import wording
from embeddings.core.params import param
from embeddings.core.questions.fields import top_param
from embeddings.core.questions.records import GroupName, Quoted, Record
from embeddings.core.studies import design
from embeddings.core.studies.followed import FollowedParams
from embeddings.core.studies.records import Band, Burst, Trend, UsesSummary
from embeddings.core.studies.sample import FEWEST_USES


class TimelineParams(FollowedParams, design.StudyParams, design.OfWord):
    by: str = param("", "By", "", widget="ordered", example="Its dates", max_length=1000)
    split: str = param("", "Split by", "", widget="category", example="Nothing", max_length=1000)
    top: int = top_param(6, advanced=True)


class Period(Band, UsesSummary):
    """Its band is that of the frequency."""

    label: GroupName
    where: Quoted
    tokens: int
    per_million: float | None


class Series(Record):
    value: GroupName
    periods: list[Period]


class TurningPoint(Record):
    """The clearest cut. It only describes the change, and its p-value is that of the one test."""

    label: GroupName
    before: list[str]
    after: list[str]
    p_value: float
    smallest_p: float


class PathStop(Record):
    label: GroupName
    where: Quoted
    x: float
    y: float


class PathWord(Record):
    word: str
    x: float
    y: float


class WordPath(Record):
    periods: list[PathStop] = []
    words: list[PathWord] = []


class Frequency(Trend):
    # These are numbers of periods.
    first_period: int
    later_from: int
    burst: Burst | None
    # The share of the uses that the richest text holds.
    in_one_text: float


def _named(label: str) -> str:
    """A period's label as it stands in a sentence."""
    return f"the {label}" if label.endswith("0s") or label.startswith("week") else label


def _start_of(label: str) -> str:
    first, _, last = label.removeprefix("from ").partition("–")
    # In 431–404 BCE, the era is that of both years.
    return _named(first + last.lstrip("0123456789") if first.isdecimal() else first)


def _rate(per_million: float) -> str:
    return f"{per_million:,.0f}" if per_million >= 10 else f"{per_million:.2g}"


class TimelineResult(TestedWord):
    periods: list[Period] = []
    series: list[Series] = []
    # The words and the axis whose cosines are given, and whether Firth picked them.
    followed: list[str] = []
    chosen_by_firth: bool = False
    turning_point: TurningPoint | None = None
    path: WordPath = WordPath()
    frequency: Frequency | None = None

    def public_names(self) -> set[str]:
        return {period.label for period in self.periods if self.has_public_labels}

    def _on_contexts(self) -> str:
        turn, difference, detail = self.turning_point, "changed over time", ""
        if len(self.periods) == 2:
            difference = f"changed after the start of {_start_of(self.periods[1].label)}"
        elif turn:
            detail = f", most clearly at the start of {_start_of(turn.label)}"
        if turn and turn.before and turn.after:
            before, after = wording.listed(turn.before[:2]), wording.listed(turn.after[:2])
            detail += f": before, they were nearer to {before}, and from then on to {after}"
        return self.verdict(difference, detail)

    def _on_frequency(self, found: Frequency) -> str:
        names = [_named(period.label) for period in self.periods]
        burst, is_new = found.burst, found.trend == "new" and len(names) > 2
        if burst and not (is_new and burst.last == len(names) - 1):
            first, last = names[burst.first], names[burst.last]
            when = f"in {first}" if first == last else f"from {first} to {last}"
            return (
                f"Its use peaked {when}, at {_rate(burst.inside)} per million tokens against "
                f"{_rate(burst.outside)} at other times ({p_text(burst.p_value)})."
            )
        if is_new:
            return f"It is new, and first occurs in {names[found.first_period]}."
        if found.trend:
            verb = "fell" if found.trend == "fell" else "rose"
            return (
                f"Its use {verb} from {_rate(found.earlier)} "
                f"per million tokens before {_start_of(self.periods[found.later_from].label)} to "
                f"{_rate(found.later)} from then on ({p_text(found.p_value)})."
            )
        if found.in_one_text > 0.5 and self.instances >= FEWEST_USES:
            return f"One text holds {found.in_one_text:.0%} of its uses."
        return ""

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sentence(self) -> str:
        if not self.periods:
            return ""
        on_frequency = self._on_frequency(self.frequency) if self.frequency else ""
        return f"{self._on_contexts()} {on_frequency}".strip()
