from embeddings.blocks import charts
from embeddings.core.analysis.bias import ANALYSIS, BiasParams
from embeddings.core.questions.analysis import Data
from embeddings.tabs.summary import Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab, Tables

# The shortest lists in the WEAT paper have this many words.
_USUAL_LENGTH = 8


def _outcome(data: Data) -> str:
    p = "< 0.0001" if data["p_value"] < 0.0001 else f"= {data['p_value']:.4f}"
    return f"effect size {data['effect_size']:.2f}, one-sided p {p}"


def present(data: Data, params: BiasParams, grant: Linker) -> Context:
    lists = data["lists"]
    rows = [
        (row["word"], row["association"], lists[row["list"]]["name"])
        for row in sorted(data["associations"], key=lambda row: -row["association"])
    ]
    x, y, a, b = (lists[key]["name"] for key in "xyab")
    title = f"WEAT of “{x}” and “{y}” with “{a}” and “{b}”"
    if data["effect_size"] is not None:
        title += f": {_outcome(data)}"
    return {
        "figure": charts.titled(charts.word_bars(rows, f"← {b}     {a} →", [x, y]), title),
        "short": any(len(each["words"]) < _USUAL_LENGTH for each in lists.values()),
        "edit_url": grant.url("tab", {"preset": "own", **params.lists}, tab="bias"),
    }


def tables(data: Data) -> Tables:
    test = {key: data.get(key) for key in ("effect_size", "p_value", "splits", "exact")}
    test |= {key: " ".join(each["words"]) for key, each in data["lists"].items()}
    return {
        "Associations": data["associations"],
        "Test": [test] * (data["effect_size"] is not None),
    }


def summary(data: Data, params: BiasParams) -> Summary | None:
    if data["effect_size"] is None:
        return None
    lists = data["lists"]
    x, y, a, b = (f"“{lists[key]['name']}”" for key in "xyab")
    verdict = f"This is no evidence that {x} leans to {a} more than {y} does"
    if data["p_value"] <= 0.05:
        verdict = f"The words of {x} lean to {a}, and away from {b}, more than those of {y} do"
    elif data["reverse_p_value"] <= 0.05:
        verdict = f"The lean is the other way round: the words of {y} are the nearer to {a}"
    splits = f"all {data['splits']:,}" if data["exact"] else f"{data['splits']:,} random"
    return Summary(
        f"{verdict} ({_outcome(data)}).",
        {"Word lists": columns(lists.values(), name="List", words="Words with vectors")},
        notes=[
            "A list has fewer than eight words, so one word can decide the result."
            * any(len(each["words"]) < _USUAL_LENGTH for each in lists.values())
        ],
        method="Associations were measured by the word embedding association test (Caliskan, "
        f"Bryson and Narayanan 2017), with a one-sided p-value from {splits} splits of the "
        "targets.",
    )


TAB = Tab(
    ANALYSIS,
    "Association test",
    "WEAT asks whether one set of words lies nearer than another to one of two sets of "
    "attributes. It measures this corpus and these lists, and not the world or an author's mind.",
    tables=tables,
    present=present,
    form_at_side=True,
    judges_the_text="The start brings the biases of its own time.",
    summary=summary,
)
