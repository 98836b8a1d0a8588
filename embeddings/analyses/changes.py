"""Which words' contexts differ most between groups or periods, and which words rose or fell?"""

import numpy as np
from pydantic import computed_field

from embeddings import blocks
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.view import View
from embeddings.analyses.studies import showing, verdicts
from embeddings.blocks import Block, Column, Word, charts, number, percent
from embeddings.core import limits, wording
from embeddings.core.errors import InputError
from embeddings.core.params import param
from embeddings.core.questions.records import GroupName, TextWord
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.statistics.differences import false_discovery_rates
from embeddings.core.studies import design, frequency, sample
from embeddings.core.studies.comparison import Comparison
from embeddings.core.studies.controls import Controls, as_share, on_one_thread
from embeddings.core.studies.records import Compared, Study, Trend
from embeddings.core.studies.space import fitting_seconds, space_for

_FALSE_DISCOVERY_RATE = 0.05
# Each half gets this many more uses before their ratio is taken, or rare words would lead.
_ADDED_USES = 5
_DRAWN_WORDS, _LISTED_TRENDS = 25, 15


class ChangesParams(design.StudyParams):
    least: int = param(50, "Fewest uses", "", ge=4, le=10**9)
    top: int = param(50, "How many", "", ge=1, le=10**6)


class RankedWord(TextWord):
    count: int
    # A low estimate of the share of what marks the word's contexts that goes with the groups.
    share: float
    usual_share: float
    z: float
    p_value: float
    smallest_p: float
    q_value: float = 1.0

    @property
    def is_discovery(self) -> bool:
        return self.q_value <= _FALSE_DISCOVERY_RATE

    @computed_field  # type: ignore[prop-decorator]
    @property
    def score(self) -> float:
        """Evidence grows with a word's frequency, so it only decides which words are discoveries.
        Those are then ranked by the size of their difference."""
        return self.share if self.is_discovery else -self.p_value


class TrendingWord(Trend, TextWord):
    count: int
    first_period: str
    q_value: float


class ChangesResult(Compared, Study):
    groups: list[GroupName]
    controls: int
    ranked: int
    only_the_commonest: bool
    untestable: int
    discoveries: int
    smallest_p: float
    words: list[RankedWord]
    # The first period of the later half, for the lists by frequency.
    later_from: str = ""
    rose: list[TrendingWord] = []
    fell: list[TrendingWord] = []
    new: list[TrendingWord] = []

    def public_names(self) -> set[str]:
        return set(self.groups if self.has_public_labels else ())

    def _on_contexts(self) -> str:
        if self.tied_to_date:
            return verdicts.tied_text(self)
        if self.smallest_p > _FALSE_DISCOVERY_RATE:
            floor = verdicts.floor_text(self.smallest_p)
            return f"There are too few texts (counted by {self.unit}) to test any word{floor}."
        found = {0: "none has", 1: "1 has"}.get(self.discoveries, f"{self.discoveries:,} have")
        said = (
            f"Of {wording.counted(self.ranked, 'word')}, {found} contexts that differ by {self.by}"
            f"{verdicts.beyond_controls(self.controls)}, at a false discovery rate of "
            f"{_FALSE_DISCOVERY_RATE:.0%}."
        )
        if first := [row.word for row in self.words[:3] if row.is_discovery]:
            said += f" The list is led by {wording.listed(first)}."
        return f"{said} {verdicts.held_text(self)}".strip()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sentence(self) -> str:
        lists = {"rose most": self.rose, "fell most": self.fell, "is new": self.new}
        leaders = [f"“{rows[0].word}” {verb}" for verb, rows in lists.items() if rows]
        in_frequency = f" In frequency, {wording.joined(leaders)}." if leaders else ""
        return self._on_contexts() + in_frequency


def check(subject: Subject, params: ChangesParams) -> None:
    if sample.check(subject, params).of_document is None:
        raise InputError(
            "Taking uses as independent would make nearly every word seem to differ; resample by "
            "file, row or a column.",
            "unit",
        )


def _ranking(controls: Controls, ids: list[int], run: Run) -> list[RankedWord]:
    rows = []
    for done, (id, uses) in enumerate(zip(ids, controls.gathered(ids), strict=True)):
        verdict = controls.verdict(controls.contrast(uses), count := int(controls.counts[id]))
        if estimate := verdict.estimate:
            rows.append(
                RankedWord(
                    word=controls.space.corpus.words[id],
                    count=count,
                    share=as_share(estimate.size - 2 * estimate.variance**0.5),
                    usual_share=as_share(verdict.usual.size),
                    z=verdict.usual.z(estimate),
                    p_value=verdict.p_value,
                    smallest_p=verdict.smallest_p,
                )
            )
        run.report(done / len(ids))
    for row, rate in zip(rows, false_discovery_rates([row.p_value for row in rows]), strict=True):
        row.q_value = rate
    return sorted(rows, key=lambda row: (-row.score, -row.z))


def _add_trends(
    result: ChangesResult, controls: Controls, ids: list[int], labels: list[str]
) -> None:
    """The words that rose, fell or are new between the earlier and the later half of the text."""
    corpus = controls.space.corpus
    if not (texts := frequency.Texts.of(corpus, controls.comparison)).has_halves:
        return
    trends = texts.trends(counts := texts.counts_of_words(ids))
    rates = false_discovery_rates([trend.p_value for trend in trends])
    rows = [
        TrendingWord(
            word=corpus.words[id],
            count=int(controls.counts[id]),
            first_period=labels[first],
            q_value=rate,
            **dict(trend),
        )
        for id, trend, first, rate in zip(
            ids, trends, texts.first_periods(counts), rates, strict=True
        )
        if rate <= _FALSE_DISCOVERY_RATE
    ]
    added = 2e6 * _ADDED_USES / texts.tokens.sum()
    rows.sort(key=lambda row: -abs(np.log((row.later + added) / (row.earlier + added))))
    result.later_from = labels[texts.middle]
    result.rose, result.fell, result.new = (
        [row for row in rows if row.trend == trend] for trend in ("rose", "fell", "new")
    )


@on_one_thread
def compute(subject: Subject, params: ChangesParams, run: Run) -> ChangesResult:
    grouping = design.grouping_for(corpus := subject.require_corpus(), params)
    units = design.units_for(corpus, params, grouping)
    comparison = Comparison.of(corpus, grouping, units, params)
    space = space_for(subject, params.window, run)
    run.begin("Testing every word")
    controls = Controls(space, comparison)
    ids = [
        id
        for id in controls.commonest(params.least).tolist()
        if corpus.has_text or corpus.words[id] in subject.vectors.index
    ][: limits.RANKED_WORDS]
    if not ids:
        raise InputError(f"No word has {params.least:,} uses; ask for fewer uses.", "least")
    words = _ranking(controls, ids, run)
    result = ChangesResult(
        **dict(comparison.described(grouping)),
        groups=[grouping.labels[n] for n in np.flatnonzero(grouping.tokens).tolist()],
        unit=units.name,
        window=params.window,
        fit=space.fit,
        controls=controls.most_used,
        ranked=len(words),
        only_the_commonest=len(ids) == limits.RANKED_WORDS,
        untestable=len(ids) - len(words),
        discoveries=sum(row.is_discovery for row in words),
        smallest_p=min((row.smallest_p for row in words), default=1.0),
        words=words,
    )
    if grouping.has_public_labels:
        _add_trends(result, controls, ids, grouping.labels)
    return result


def finish(subject: Subject, params: ChangesParams, result: ChangesResult) -> ChangesResult:
    lists = ("words", "rose", "fell", "new")
    return result.model_copy(update={name: getattr(result, name)[: params.top] for name in lists})


def seconds(subject: Subject, params: ChangesParams) -> float:
    if (corpus := subject.corpus) is None:
        return 0.0
    words = min(limits.RANKED_WORDS, corpus.vocabulary_size(params.least))
    return fitting_seconds(corpus, subject.vectors.dim) + 0.003 * words


def _figure(result: ChangesResult, urls: dict[str, str]) -> blocks.Figure | None:
    if not (drawn := [row for row in result.words if row.is_discovery][:_DRAWN_WORDS]):
        return None
    plot = charts.word_bars([(row.word, 100 * row.share, "") for row in drawn], "Share, %", [""])
    plot["data"][0]["customdata"] = [urls[row.word] for row in drawn]
    plot["layout"]["meta"]["opens"] = True
    about = (
        "Each bar is a low estimate of how much of what marks a word's contexts goes with "
        f"{result.by}. All are discoveries at q ≤ {_FALSE_DISCOVERY_RATE}."
    )
    title = f"The words whose contexts differ most by {result.by}"
    return blocks.Figure("figure", title, showing.captioned(plot, title, about, result))


def _ranking_blocks(result: ChangesResult, urls: dict[str, str]) -> list[Block]:
    columns = [
        Column[RankedWord]("Word", lambda row: Word(row.word, urls[row.word])),
        Column[RankedWord]("Uses", lambda row: number(row.count), True),
        Column[RankedWord](
            "Share", lambda row: percent(row.share) if row.is_discovery else "–", True
        ),
        Column[RankedWord]("p", lambda row: verdicts.p_number(row.p_value), True),
        Column[RankedWord]("q", lambda row: verdicts.p_number(row.q_value), True),
    ]
    table = blocks.Table("Words", result.words, columns, "Words", lambda row: not row.is_discovery)
    help = (
        "Each word opens its own study, which has the same p. Among the words with a q of 0.05 or "
        "less, about one in twenty is a false alarm. These come first, by a low estimate of how "
        "much of what marks their contexts goes with the groups. For the other words, in grey, the "
        f"evidence is too weak. The groups are {', '.join(result.groups)}, and texts are counted "
        f"by {result.unit}."
    )
    if result.only_the_commonest:
        help += " Only the commonest words were tested."
    if result.untestable:
        help += f" Left out {wording.counted(result.untestable, 'word')} that too few texts use."
    return [
        blocks.Columns([table, _figure(result, urls)]),
        blocks.Note(help) if result.words else None,
    ]


def _trend_blocks(result: ChangesResult, urls: dict[str, str]) -> list[Block]:
    word = Column[TrendingWord]("Word", lambda row: Word(row.word, urls[row.word]))
    earlier = Column[TrendingWord]("Earlier", lambda row: number(row.earlier, 0), True)
    first = Column[TrendingWord]("First in", lambda row: row.first_period, True)
    later = Column[TrendingWord]("Later", lambda row: number(row.later, 0), True)
    sections: list[Block] = [
        blocks.Section(
            title,
            [
                blocks.Table(title, rows[:_LISTED_TRENDS], [word, second, later]),
                blocks.Download(title, rows),
            ],
        )
        for title, rows, second in (
            ("Words that rose", result.rose, earlier),
            ("Words that fell", result.fell, earlier),
            ("New words", result.new, first if len(result.groups) > 2 else earlier),
        )
    ]
    rates = (
        f"These are uses per million tokens, and “later” begins with {result.later_from}. A word "
        "is listed only if the change shows in many texts, so one speech is not enough."
    )
    has_any = result.rose or result.fell or result.new
    return [blocks.Columns(sections, "trio"), blocks.Note(rates, "notice") if has_any else None]


def present(result: ChangesResult, params: ChangesParams, view: View) -> list[Block]:
    shared = params.model_dump(exclude_defaults=True, exclude={"least", "top"})
    shared |= {"by": result.by} | ({"period": result.period} if result.period else {})
    urls = {
        row.word: view.url(
            "timeline" if result.is_by_date else "groups", {"word": row.word} | shared
        )
        for row in (*result.words, *result.rose, *result.fell, *result.new)
    }
    return [
        *showing.lead(result.sentence, result, result.smaller_groups),
        *_ranking_blocks(result, urls),
        *_trend_blocks(result, urls),
        *showing.method(
            result,
            f"Each word with at least {params.least:,} uses was tested, and the false discovery "
            f"rate was held at {_FALSE_DISCOVERY_RATE:.0%} (Benjamini and Hochberg 1995).",
        ),
    ]


ANALYSIS = Analysis(
    name="changes",
    title="What changed",
    guide="Ranks the words whose contexts differ most between groups or periods, and lists those "
    "that rose, fell or are new.",
    button="Rank the words",
    params=ChangesParams,
    result=ChangesResult,
    compute=compute,
    present=present,
    needs=("dense",),
    reads_corpus=True,
    check=check,
    unavailable=design.lack_of_groups,
    seconds=seconds,
    quotes=True,
    finish=finish,
    finish_params=("top",),
    version=2,
)
