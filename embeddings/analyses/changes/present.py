"""The answer as blocks."""

from embeddings import blocks
from embeddings.analyses.changes.result import (
    FALSE_DISCOVERY_RATE,
    ChangesParams,
    ChangesResult,
    RankedWord,
    TrendingWord,
)
from embeddings.analyses.shared.view import View
from embeddings.analyses.studies import showing, verdicts
from embeddings.blocks import Block, Column, Word, charts, number, percent
from embeddings.core import wording
from embeddings.core.senses import change, reading
from embeddings.core.studies import design

_DRAWN_WORDS, _LISTED_TRENDS = 25, 15


def _figure(result: ChangesResult, urls: dict[str, str]) -> blocks.Figure | None:
    if not (drawn := [row for row in result.words if row.is_discovery][:_DRAWN_WORDS]):
        return None
    plot = charts.word_bars([(row.word, 100 * row.share, "") for row in drawn], "Share, %", [""])
    plot["data"][0]["customdata"] = [urls[row.word] for row in drawn]
    plot["layout"]["meta"]["opens"] = True
    about = (
        "Each bar is a cautious estimate of how much of a word's typical context depends on "
        f"{result.by}. Every word here has a false discovery rate of q ≤ {FALSE_DISCOVERY_RATE}."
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
        "Click a word to study it alone; its p-value stays the same. The words with a q of 0.05 or "
        "less come first, and about one in twenty of them is a false alarm. They are in order of "
        "their share: a cautious estimate of how much of their typical context depends on the "
        "group. For the other words, in grey, the evidence is too weak. The groups are "
        f"{', '.join(result.groups)}, and texts are counted by {result.unit}."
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


def _by_model(result: ChangesResult, urls: dict[str, str]) -> list[Block]:
    kinds = {
        "meaning": "Its meaning",
        "usual": "Its senses, no more than is usual",
        "topic": "Its topics or wording",
        "none": "No evidence",
    }

    def differs(row: RankedWord) -> blocks.Text:
        return [kinds[row.change or "none"], blocks.Line(blocks.Quiet(row.detail))]

    columns = [
        Column[RankedWord]("Word", lambda row: Word(row.word, urls[row.word])),
        Column[RankedWord]("What differs", differs),
        Column[RankedWord]("Score", lambda row: number(row.score, 2), True),
        Column[RankedWord]("Senses", lambda row: number(row.senses), True),
        Column[RankedWord]("Uses", lambda row: number(row.count), True),
        Column[RankedWord]("q", lambda row: verdicts.p_number(row.q_value), True),
    ]
    beside = f"beside those of {result.controls} control words" if result.controls else "by itself"
    limit = (
        "A word's meaning counts as different only if it moved more than the control words did, "
        "and one of its senses grew or shrank. A sense that is rare, or close to another, can be "
        "missed."
    )
    help = (
        "The score says how unlike the uses in different groups are. A word of many senses scores "
        "high even if they keep their shares, so read it with “What differs”. Each word opens its "
        f"senses. The groups are {', '.join(result.groups)}."
    )
    return [
        blocks.Table("Words", result.words, columns, "Words", lambda row: row.change == "none"),
        blocks.Note(limit, "notice"),
        blocks.Note(help),
        blocks.Method(
            f"Up to {change.RANKED_USES} uses of each word, about equally from each group, were "
            f"embedded by {result.model} with {reading.READ_WORDS} words to each side, and its "
            "layers were averaged. The score added the mean cosine distance between uses in "
            "different groups to half the distance between the groups' means (Kutuzov and "
            "Giulianelli 2020), from which the common drift was taken out. Each difference was "
            f"tested over whole texts (by {result.unit}; Chen and Qin 2010), {beside}, at a false "
            f"discovery rate of {FALSE_DISCOVERY_RATE:.0%} (Benjamini and Hochberg 1995)."
        ),
    ]


def present(result: ChangesResult, params: ChangesParams, view: View) -> list[Block]:
    shared = params.model_dump(exclude_defaults=True, exclude={"least", "top", "words", "model"})
    shared |= {"by": result.by} | ({"period": result.period} if result.period else {})
    rare = f"Left out, as too few texts use them: {wording.listed(result.too_rare, 30)}."
    too_rare = blocks.Note(rare, "caution") if result.too_rare else None
    if result.model:
        shared = {n: v for n, v in shared.items() if n in design.GroupingParams.model_fields}
        shared["model"] = params.model
        urls = {r.word: view.url("contextual", {"word": r.word} | shared) for r in result.words}
        lead = showing.lead(result.sentence, result, result.smaller_groups, caveat="")
        return [*lead, too_rare, *_by_model(result, urls)]
    urls = {
        row.word: view.url(
            "timeline" if result.is_by_date else "groups", {"word": row.word} | shared
        )
        for row in (*result.words, *result.rose, *result.fell, *result.new)
    }
    tested = "listed word" if params.words else f"word with at least {params.least:,} uses"
    return [
        *showing.lead(result.sentence, result, result.smaller_groups),
        too_rare,
        *_ranking_blocks(result, urls),
        *_trend_blocks(result, urls),
        *showing.method(
            result,
            f"Each {tested} was tested, and the false discovery "
            f"rate was held at {FALSE_DISCOVERY_RATE:.0%} (Benjamini and Hochberg 1995).",
        ),
    ]
