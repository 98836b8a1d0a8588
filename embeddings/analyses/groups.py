"""Do groups use a word in different ways? (Rodriguez, Spirling and Stewart 2023)"""

import numpy as np
from pydantic import computed_field

from embeddings import blocks
from embeddings.analyses.shared.view import View
from embeddings.analyses.studies import showing
from embeddings.analyses.studies.declaring import StudyOfWord
from embeddings.analyses.studies.verdicts import TestedWord
from embeddings.blocks import Action, Block, Link, Quiet, Text, charts, number, plain
from embeddings.core import wording
from embeddings.core.linear_algebra.scaling import unit
from embeddings.core.questions.fields import top_param
from embeddings.core.questions.records import GroupName, Quoted, Use
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.studies import bands, design, sample
from embeddings.core.studies.controls import on_one_thread
from embeddings.core.studies.followed import Followed, FollowedParams
from embeddings.core.studies.records import Cosine, NearWord, UsesSummary
from embeddings.core.studies.sample import Sample

_TYPICAL, _DISTINCTIVE, _AMONG_NEAREST = 3, 8, 30


class GroupsParams(FollowedParams, design.StudyParams, design.OfWord):
    top: int = top_param(10, advanced=True)


class DistinctiveWord(NearWord):
    # Its cosine with the other groups' uses.
    elsewhere: float
    ratio: float | None


class StudiedGroup(UsesSummary):
    value: GroupName
    where: Quoted
    distinctive: list[DistinctiveWord]
    passages: list[Use]


class GroupsResult(TestedWord):
    groups: list[StudiedGroup] = []

    def public_names(self) -> set[str]:
        return {group.value for group in self.groups if self.has_public_labels}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sentence(self) -> str:
        groups = [each for each in self.groups if each.instances]
        if len(groups) < 2:
            only = f"“{self.word}” occurs in only one group, so there is nothing to compare."
            return only if groups else ""
        between = f"by {self.by}"
        if len(groups) == 2:
            between = f"between {groups[0].value} and {groups[1].value}"
        leanings = [
            f"nearer to {wording.listed(nearest)} for {group.value}"
            for group in sorted(groups, key=lambda each: -each.instances)[:2]
            if (nearest := [row.word for row in group.distinctive[:2]])
        ]
        detail = f": they are {', and '.join(leanings)}" if leanings else ""
        return self.verdict(f"differ {between}", detail)


def check(subject: Subject, params: GroupsParams) -> None:
    if params.word or subject.corpus:
        sample.check(subject, params, params.word)
        Followed.of(subject.vectors, params)


def _distinctive(found: Sample, inside: np.ndarray) -> list[DistinctiveWord]:
    """Those of the group's nearest words that are nearer to it than to the other groups."""
    if min(inside.sum(), (~inside).sum()) < sample.FEWEST_USES:
        return []
    ours, theirs = (
        found.space.cosines(found.adjusted[side].mean(axis=0)) for side in (inside, ~inside)
    )
    rows = [
        DistinctiveWord(
            word=found.space.word_at(n),
            cosine=ours[n],
            elsewhere=theirs[n],
            ratio=ours[n] / theirs[n] if theirs[n] > 0.01 else None,
        )
        for n in found.nearest(ours, _AMONG_NEAREST)
        if ours[n] > theirs[n]
    ]
    return sorted(rows, key=lambda row: row.elsewhere - row.cosine)[:_DISTINCTIVE]


@on_one_thread
def compute(subject: Subject, params: GroupsParams, run: Run) -> GroupsResult:
    if not params.word:
        return GroupsResult()
    grouping = design.grouping_for(corpus := subject.require_corpus(), params)
    found = Sample.by(grouping, subject, params.word, params, run)
    chosen = Followed.of(subject.vectors, params)
    targets = chosen.targets(found.space)
    usual = bands.of_cosines(found, targets, len(grouping.labels))
    groups = []
    for code in np.flatnonzero(grouping.tokens).tolist():
        inside = found.groups == code
        typical = found.by_fit(inside, unit(found.vectors[inside].sum(axis=0)))[:_TYPICAL]
        groups.append(
            StudiedGroup(
                value=grouping.labels[code],
                where=grouping.conditions[code],
                distinctive=_distinctive(found, inside),
                passages=[found.quote(n) for n in typical.tolist() if corpus.has_text],
                **dict(found.summary(inside, targets, usual[code], params.top)),
            )
        )
    return GroupsResult.of(
        **found.tested_facts(grouping) | {"groups": groups, "missing": chosen.missing}
    )


def _figure(result: GroupsResult, params: GroupsParams, view: View) -> blocks.Figure | None:
    groups = [each for each in result.groups if each.cosines and each.cosines[0].low is not None]
    if not groups:
        return None
    words, traces, usual = [row.word for row in groups[0].cosines], [], []
    for place, word in enumerate(words):
        rows, marker = [group.cosines[place] for group in groups], charts.series(place)
        heights = [n + 0.6 * (place + 0.5) / len(words) - 0.3 for n in range(len(rows))]
        ranges = [(row.low, row.corrected, row.high) for row in rows]
        hover = [f"{word}: {number(row.corrected)}" for row in rows]
        trace = showing.ranges_across(ranges, marker["color"], 9, hover, heights)
        trace["marker"] |= marker
        urls = [showing.uses_url(view, params, each.where, word) for each in groups]
        traces.append(trace | {"name": charts.label(word), "customdata": urls})
        usual += [
            (height, row.usual_low, row.usual_high)
            for height, row in zip(heights, rows, strict=True)
            if row.usual_low is not None and row.usual_high is not None
        ]
    if usual:
        traces.insert(0, showing.usual_ranges(usual, 0.27 / len(words)))
    layout = {
        "xaxis": charts.axis(showing.COSINE_AXIS),
        "yaxis": showing.row_names([group.value for group in groups]),
        "showlegend": True,
        "meta": {"opens": True, "height": 130 + len(groups) * (24 + 12 * len(words))},
    }
    title = f"Cosines of “{result.word}” with other words, by {result.by}"
    about = f"Bars are 95% intervals. {showing.BAND_TEXT}"
    plot = showing.captioned({"data": traces, "layout": layout}, title, about, result)
    return blocks.Figure("figure", "Each group's cosine with each word, with its interval", plot)


def _section(group: StudiedGroup, params: GroupsParams, view: View) -> blocks.Section:
    def near(rows: list[NearWord] | list[DistinctiveWord]) -> Text:
        return showing.near([row.word for row in rows], view, params, group.where)

    def cosine(row: Cosine) -> tuple[str, Text]:
        interval = " with too few texts for an interval"
        if row.low is not None:
            ends = f"{number(row.low, 2)} to {number(row.high, 2)}"
            interval = f" or {number(row.corrected)} without noise and drift ({ends})"
        url = showing.uses_url(view, params, group.where, row.word)
        return f"Cosine with {row.word}", [Link(number(row.cosine), url), Quiet(interval)]

    facts = [("Nearest words", near(group.neighbors))]
    if group.distinctive:
        facts.append(("Words that set it apart", near(group.distinctive)))
    uses = Link(
        wording.counted(group.instances, "use"), showing.uses_url(view, params, group.where)
    )
    size: Text = [uses, f" in {wording.counted(group.documents, 'text')}"]
    table = blocks.Table.of_facts(
        f"{group.value}: {plain(size)}", [*facts, *map(cosine, group.cosines)]
    )
    passages = blocks.Section(
        "Typical passages", [blocks.Passages(f"Typical of {group.value}", group.passages)]
    )
    return blocks.Section([f"{group.value} ", Quiet(size)], [table, passages])


def _downloads(result: GroupsResult) -> list[Block]:
    shown: list[Block] = []
    for group in result.groups:
        first = {"value": group.value}
        counts = group.model_dump(include={"instances", "documents", "units"})
        shown += [
            blocks.Download("Neighbors", group.neighbors, first),
            blocks.Download("Groups", [counts | {"p_value": result.p_value}], first),
            blocks.Download("Cosines", group.cosines, first),
            blocks.Download("Distinctive words", group.distinctive, first),
            blocks.Download("Typical passages", group.passages, first),
        ]
    return shown


def present(result: GroupsResult, params: GroupsParams, view: View) -> list[Block]:
    if not result.groups:
        ranking = Action("What changed", view.url("changes"))
        return [blocks.Empty(["Give a word. To see which words differ most, try ", ranking, "."])]
    thin = [
        f"{each.value} ({each.instances or 'none'})" for each in result.groups if not each.enough
    ]
    too_few = (
        f"Fewer than {sample.FEWEST_USES} uses, and so too few to describe: {', '.join(thin)}."
    )
    guide = f"Bars are 95% intervals. {showing.BAND_TEXT}"
    return [
        *showing.lead(result.sentence, result, result.smaller_groups),
        *_downloads(result),
        blocks.Section("Cosines with your words", [_figure(result, params, view)], guide),
        blocks.Columns([_section(group, params, view) for group in result.groups if group.enough]),
        blocks.Note(too_few, "notice") if thin else None,
        *showing.method(result, "Intervals of cosines are by jackknife."),
    ]


ANALYSIS = StudyOfWord(
    name="groups",
    title="Groups",
    guide="Do groups, such as parties or authors, use a word in different contexts? This needs no "
    "further training, only a corpus with metadata.",
    button="Compare the groups",
    params=GroupsParams,
    result=GroupsResult,
    compute=compute,
    present=present,
    check=check,
    unavailable=design.lack_of_groups,
    version=3,
)
