"""The answer as blocks."""

from embeddings.analyses.analogies.result import (
    AnalogiesParams,
    AnalogiesResult,
    AnalogyAnswer,
    Corner,
    RuleOutcome,
)
from embeddings.analyses.shared import notes, word_rows
from embeddings.analyses.shared.view import View
from embeddings.blocks import (
    Block,
    Column,
    Columns,
    Download,
    Empty,
    Figure,
    Line,
    Method,
    Note,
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

_RULES = {
    "3cosadd": ("3CosAdd", "the usual answer"),
    "3cosmul": ("3CosMul", "similarities multiplied"),
    "allowed": ("Question words allowed", "what is really nearest to the sum"),
    "only_c": ("Third word only", "its nearest neighbor, with no analogy at all"),
    "ignore_a": ("First word ignored", "the other two added up"),
    "opposite": ("Offset reversed", "a step in the wrong direction"),
}
_EXAMPLE = {"a": "he", "b": "she", "c": "his", "expected": "her"}


def _verdict(result: AnalogiesResult) -> Verdict:
    written: list[Text] = []
    for term in result.terms:
        sign = " − " if term.sign < 0 else " + " if written else ""
        written += [sign, f"{term.weight:.3g} × " if term.weight != 1 else "", Word(term.word)]
    if not result.added:
        return Verdict(["No other word can be compared with ", written, "."])
    return Verdict(["The nearest word to ", written, f" is “{result.added[0].word}”."])


def _ranking(rule: str, rows: list[AnalogyAnswer], guide: str) -> Section:
    columns: list[Column[AnalogyAnswer]] = [
        Column("Answer", lambda row: Word(row.word)),
        Column("Score", lambda row: number(row.score), True),
        Column("Count", lambda row: Quiet(number(row.count)) if row.count else "", True),
    ]
    title = _RULES[rule][0]
    answers = Download("Answers", rows, first={"rule": rule})
    return Section(title, [Table(title, rows, columns), answers], guide)


def _baselines(result: AnalogiesResult) -> Section:
    def rank(row: RuleOutcome) -> Text:
        return number(row.expected_rank) if row.expected_rank else Quiet("left out")

    columns: list[Column[RuleOutcome]] = [
        Column("Rule", lambda row: [_RULES[row.rule][0], Line(Quiet(f"({_RULES[row.rule][1]})"))]),
        Column("Answer", lambda row: Word(row.answer) if row.answer else "", True),
    ]
    if result.expected:
        columns.append(Column(f"Rank of “{result.expected.word}”", rank, True))
    guide = "Baselines need an analogy: two words added and one taken away, with no weights."
    if result.parallelogram:
        guide = (
            "If a rule that ignores part of the question gives the same word, the analogy added "
            "nothing (Linzen 2016)."
        )
    table = Table("Baselines", result.rules, columns, download="Baselines")
    return Section("Did the analogy earn it?", [table], guide)


def _plot(corners: dict[str, Corner], view: View) -> charts.Figure:
    def path(*roles: str, dash: str = "solid") -> charts.Figure:
        x, y = [corners[role].x for role in roles], [corners[role].y for role in roles]
        style = {"color": charts.MUTED, "width": 1.5, "dash": dash}
        return charts.line(
            x, y, "", line=style, hovertemplate=None, hoverinfo="skip", showlegend=False
        )

    def dots(name: str, roles: list[str], **marker: str) -> charts.Figure:
        points = [corners[role] for role in roles]
        return maps.word_dots(points, name, size=10, opacity=1, **marker)

    end = corners["sum"]
    ring = charts.dots([end.x], [end.y], ["The sum"], symbol="circle-open", size=13, opacity=1)
    traces = [
        path("b", "a", "c"),
        path("b", "sum", "c", dash="dot"),
        ring | {"name": "The sum", "showlegend": True},
        dots("Question", ["a", "b", "c"]),
    ]
    if "answer" in corners:
        traces.append(dots("Answer", ["answer"], color=charts.CONTRAST, symbol="diamond"))
    drawn = {corner.word for role, corner in corners.items() if role != "expected"}
    if "expected" in corners and corners["expected"].word not in drawn:
        traces.append(dots("Expected", ["expected"], color=charts.MUTED, symbol="square"))
    plot = maps.word_map(traces, view.url("neighbors"))
    plot["layout"]["yaxis"]["scaleanchor"] = "x"
    a, b, c = (corners[role].word for role in "abc")
    return charts.titled(plot, f"{b} − {a} + {c} by 3CosAdd, in the plane of the three words")


def _parallelogram(corners: dict[str, Corner], view: View) -> Section:
    answer, expected = corners.get("answer"), corners.get("expected")
    guide = "The plane through the three words. A perfect answer would lie on the ring."
    if answer:
        guide += (
            f" The answer also lies {answer.off:.2f} away from the plane, on a scale where every "
            "vector has length 1."
        )
    if expected and not (answer and answer.word == expected.word):
        guide += (
            f" The word that you expected lies {expected.off:.2f} away, so it can look nearer to "
            "the ring than it is."
        )
    figure = Figure("figure", "The three words, their sum and the answer", _plot(corners, view))
    return Section("The parallelogram", [figure], guide)


def present(result: AnalogiesResult, params: AnalogiesParams, view: View) -> list[Block]:
    if not result.terms:
        example = Word("he : she :: his : ?", view.url("analogies", _EXAMPLE))
        hint: Text = ["Give three words, or a sum of your own. Try ", example]
        return [] if result.missing else [Empty(hint)]
    corners = {corner.role: corner for corner in result.parallelogram}
    answers = {row.rule: row.answer for row in result.rules}
    unearned = None
    if result.added and answers.get("only_c") == answers["3cosadd"]:
        third = Word(corners["c"].word)
        unearned = Note(["The answer is simply the nearest neighbor of ", third, "."], "caution")
    hyphen = "is not one word in this vocabulary, so its hyphen was read as a minus sign."
    rankings = [
        _ranking("3cosadd", result.added, "The cosine with the sum of the vectors."),
        _ranking("3cosmul", result.multiplied, "A product, so that no one word decides."),
    ]
    return [
        _verdict(result),
        unearned,
        *(Note(f"“{each}” {hyphen}", "caution") for each in result.split_hyphens),
        notes.on_unseen(word_rows.unseen_among([*result.terms, result.expected])),
        Method(
            "Analogies were solved by 3CosAdd (Mikolov et al. 2013a) and 3CosMul (Levy and "
            "Goldberg 2014a) with the question's words left out, and compared with baselines that "
            "ignore a part of the question (Linzen 2016)."
        ),
        *word_rows.on_rare_words(result.left_out, view),
        Columns(rankings, "close"),
        Columns([_baselines(result), _parallelogram(corners, view) if corners else None]),
    ]
