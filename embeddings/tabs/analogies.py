from embeddings.core.analysis.analogies import ANALYSIS, AnalogiesParams
from embeddings.core.questions.analysis import Data, Row
from embeddings.tabs import charts, maps
from embeddings.tabs.summary import Summary, columns, rare_words_sentence
from embeddings.tabs.tab import Context, Linker, Tab, Tables

RULES = {
    "3cosadd": ("3CosAdd", "the usual answer"),
    "3cosmul": ("3CosMul", "similarities multiplied"),
    "allowed": ("Question words allowed", "what is really nearest to the sum"),
    "only_c": ("Third word only", "its nearest neighbor, with no analogy at all"),
    "ignore_a": ("First word ignored", "the other two added up"),
    "opposite": ("Offset reversed", "a step in the wrong direction"),
}


def _parallelogram(corners: dict[str, Row], grant: Linker) -> charts.Figure:
    def path(*roles: str, dash: str = "solid") -> Row:
        x, y = ([corners[role][axis] for role in roles] for axis in "xy")
        style = {"color": charts.MUTED, "width": 1.5, "dash": dash}
        return {
            "type": "scatter",
            "mode": "lines",
            "x": x,
            "y": y,
            "line": style,
            "hoverinfo": "skip",
            "showlegend": False,
        }

    end = charts.dots(
        [corners["sum"]["x"]],
        [corners["sum"]["y"]],
        ["The sum"],
        symbol="circle-open",
        size=13,
        opacity=1,
    )
    traces = [
        path("b", "a", "c"),
        path("b", "sum", "c", dash="dot"),
        end | {"name": "The sum", "showlegend": True},
        maps.word_dots([corners[role] for role in "abc"], "Question", size=10, opacity=1),
    ]
    answer, expected = corners.get("answer"), corners.get("expected")
    drawn = {corners[role]["word"] for role in "abc"}
    if answer:
        drawn.add(answer["word"])
        marker: Row = {"color": charts.CONTRAST, "symbol": "diamond"}
        traces.append(maps.word_dots([answer], "Answer", size=10, opacity=1, **marker))
    if expected and expected["word"] not in drawn:
        marker = {"color": charts.MUTED, "symbol": "square"}
        traces.append(maps.word_dots([expected], "Expected", size=9, opacity=1, **marker))
    figure = maps.word_map(traces, grant)
    figure["layout"]["yaxis"]["scaleanchor"] = "x"
    a, b, c = (corners[role]["word"] for role in "abc")
    return charts.titled(figure, f"{b} − {a} + {c} by 3CosAdd, in the plane of the three words")


def present(data: Data, params: AnalogiesParams, grant: Linker) -> Context:
    rules = [
        row | dict(zip(("title", "gloss"), RULES[row["rule"]], strict=True))
        for row in data["rules"]
    ]
    answers = {row["rule"]: row["answer"] for row in rules}
    corners = {point["role"]: point for point in data.get("parallelogram", ())}
    return {
        "rules": rules,
        "unearned": "only_c" in answers and answers["only_c"] == answers["3cosadd"],
        "corners": corners,
        "figure": _parallelogram(corners, grant) if corners else None,
    }


def tables(data: Data) -> Tables:
    answers = [{"rule": rule, **row} for rule in ("3cosadd", "3cosmul") for row in data[rule]]
    return {"Answers": answers, "Baselines": data["rules"]}


def summary(data: Data, params: AnalogiesParams) -> Summary | None:
    if not data["3cosadd"]:
        return None
    rules = [row | {"rule": RULES[row["rule"]][0]} for row in data["rules"]]
    answers = {row["rule"]: row["answer"] for row in data["rules"]}
    ranked = [
        {
            "3CosAdd": add["word"],
            "Cosine": add["score"],
            "3CosMul": mul["word"],
            "Score": mul["score"],
        }
        for add, mul in zip(data["3cosadd"], data["3cosmul"], strict=False)
    ]
    terms = " ".join(
        f"{'−' if term['sign'] < 0 else '+'} {f'{weight:.3g} × ' * (weight != 1)}{term['word']}"
        for term in data["terms"]
        for weight in [term.get("weight") or 1]
    )
    baselines = columns(rules, rule="Rule", answer="Answer", expected_rank="Rank of the expected")
    return Summary(
        f"The nearest word to {terms.removeprefix('+ ')} is “{data['3cosadd'][0]['word']}”.",
        {"Answers": ranked, "Baselines": baselines},
        notes=[
            "The answer is simply the nearest neighbor of the third word."
            * (answers.get("only_c") == answers["3cosadd"])
        ],
        method="Analogies were solved by 3CosAdd (Mikolov et al. 2013a) and 3CosMul (Levy and "
        "Goldberg 2014a) with the question's words left out, and compared with baselines that "
        f"ignore a part of the question (Linzen 2016). {rare_words_sentence(data)}".strip(),
    )


TAB = Tab(
    ANALYSIS,
    "Analogies",
    "Adds and subtracts vectors, then lists the nearest words other than those you typed. "
    "Analogies need millions of words of text, so expect misses on a small corpus.",
    tables=tables,
    present=present,
    form_at_side=True,
    summary=summary,
)
