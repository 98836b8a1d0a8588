from embeddings.blocks import charts
from embeddings.analyses.direction import ANALYSIS, DirectionParams
from embeddings.core.questions.analysis import Data
from embeddings.tabs.summary import Summary, columns
from embeddings.tabs.tab import Context, Linker, Tab


def present(data: Data, params: DirectionParams, grant: Linker) -> Context:
    if not data["pairs"]:
        return {}
    rows = [(row["word"], row["cosine"], row["category"]) for row in data["words"]]
    title = "← {second}     {first} →".format(**data["pairs"][0])
    context: Context = {"contrary": [pair for pair in data["pairs"] if not pair["agrees"]]}
    if any(cosine for _, cosine, _ in rows):
        categories = list(dict.fromkeys(row[2] for row in rows))
        context["figure"] = charts.word_bars(rows, title, categories)
    return context


def summary(data: Data, params: DirectionParams) -> Summary | None:
    if not data["pairs"]:
        return None
    return Summary(
        f"One direction holds {data['explained']:.0%} of the differences within the pairs."
        if len(data["pairs"]) > 1 and not data["projected_out"]
        else "",
        {"Defining pairs": columns(data["pairs"], first="First", second="Second", agrees="Agrees")},
        notes=["This direction has been projected out of these vectors." * data["projected_out"]],
        method="A direction was defined by the differences within pairs of words (Bolukbasi et "
        "al. 2016), and a word's lean is its cosine with that direction.",
    )


TAB = Tab(
    ANALYSIS,
    "Direction",
    "Pairs that differ in one respect, such as she and he, define a direction. Any word's cosine "
    "with it shows which way the word leans in this text.",
    tables=lambda data: {"Words": data["words"], "Pairs": data["pairs"]},
    present=present,
    form_at_side=True,
    judges_the_text="The start brings the biases of its own time.",
    summary=summary,
)
