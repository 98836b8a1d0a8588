"""The answer as blocks."""

from embeddings.analyses.shared import notes, word_rows
from embeddings.analyses.shared.view import View
from embeddings.analyses.why.result import (
    EvidenceSource,
    Probe,
    SharedContext,
    WhyParams,
    WhyResult,
)
from embeddings.blocks import (
    Block,
    Column,
    Download,
    Empty,
    Link,
    Method,
    Note,
    Numbers,
    Passages,
    Quiet,
    Section,
    Table,
    Text,
    Verdict,
    Word,
    number,
    percent,
)
from embeddings.core.questions.subject import Subject


def _on_source(source: EvidenceSource, view: View) -> Note:
    if source.share_of_text == 1:
        text = "The whole corpus is one document, so all the evidence comes from it."
        advice = " Read it again by paragraph to see how the evidence is spread."
        return Note(text + advice if view.may_change else text, "caution")
    name: Text = source.name or ""
    if source.citation:
        url = view.url("source", {"position": source.position, "length": source.length})
        name = Link(source.citation, url and f"{url}#passage")
    size = "under 1%" if source.share_of_text < 0.005 else percent(source.share_of_text)
    return Note(
        [
            f"{percent(source.share)} of the evidence comes from a single {source.unit}",
            [" (", name, ")"] if source.name else "",
            f", which is {size} of the text.",
        ],
        "caution" if source.share > 0.5 else "help",
    )


def _bearing(subject: Subject) -> str:
    """How the counted contexts bear on the vectors."""
    if subject.training.changed:
        return (
            "These vectors were debiased afterwards, so this describes the text, which still has "
            "its bias."
        )
    if subject.training.params.get("window"):
        return (
            "Each method weighs these counts in its own way, so this is the vectors' evidence and "
            "not their exact arithmetic."
        )
    return (
        "This method counts no windows, so this describes the text and not how the vectors were "
        "made."
    )


def _shared(result: WhyResult, a: str, b: str, view: View) -> list[Block]:
    if not result.window:
        return [word_rows.on_no_contexts(view.subject)]
    if not result.shared:
        spelling = " or their spelling" if "subwords" in view.subject.vectors.parts else ""
        text = (
            "These two share no context that is above chance for both. Any closeness comes from "
            f"weaker contexts or through other words{spelling}."
        )
        return [Note(text, "caution")]
    largest = result.shared[0].share
    columns: list[Column[SharedContext]] = [
        Column("Context", lambda row: Word(row.word)),
        Column("Share", lambda row: percent(row.share, 1), True, lambda row: row.share / largest),
        Column(f"With “{a}”", lambda row: number(row.with_a), True),
        Column(f"With “{b}”", lambda row: number(row.with_b), True),
    ]
    guide = (
        f"Words within {result.window} of both, by their share of the cosine between the two PPMI "
        f"rows. {_bearing(view.subject)}"
    )
    quoted = [
        Section(["Near ", Word(row.word)], [Passages(f"Near “{row.word}”", row.passages, True)])
        for row in result.shared
    ]
    # A paragraph's small share would reassure a reader when its file supplies most of the
    # evidence. So a smaller unit is named only if it holds over half.
    telling = result.sources[:1] + [each for each in result.sources[1:] if each.share > 0.5]
    return [
        *(_on_source(source, view) for source in telling),
        Section("Shared contexts", [Table("Shared contexts", result.shared, columns)], guide),
        Section("Passages", quoted if view.may_quote else [word_rows.NOT_SHARED]),
    ]


def _ratio(probe: Probe) -> Text:
    if probe.with_a and probe.with_b:
        return number(probe.ratio, 2)
    if probe.with_a or probe.with_b:
        return Quiet("first only" if probe.with_a else "second only")
    return Quiet("with neither")


def _probes(probes: list[Probe], a: str, b: str) -> Section:
    def chance(value: float, count: int) -> Text:
        return [number(value, 4), " ", Quiet(f"({count:,})")]

    columns: list[Column[Probe]] = [
        Column("Probe k", lambda row: Word(row.word)),
        Column(f"P(k | {a})", lambda row: chance(row.chance_a, row.with_a), True),
        Column(f"P(k | {b})", lambda row: chance(row.chance_b, row.with_b), True),
        Column("Ratio", _ratio, True),
    ]
    return Section(
        "What tells them apart",
        [Table("What tells them apart", probes, columns, download="Probes")],
        "GloVe's probe table. A probe with a ratio far above 1 goes with the first word, and one "
        "far below 1 with the second. Near 1, it goes with both or neither.",
    )


def present(result: WhyResult, params: WhyParams, view: View) -> list[Block]:
    if not result.pair:
        neighbors = Link("neighbors", view.url("neighbors"))
        hint: Text = [
            "Give two words. Or open a word's ",
            neighbors,
            " and press “Why?” beside one.",
        ]
        return [] if result.missing else [Empty(hint)]
    a, b = (query.word for query in result.pair)
    facts = [("Shared contexts", number(result.shared_count))] if result.window else []
    if result.shared:
        facts.append(("Cosine of PPMI rows", number(result.ppmi_cosine)))
    method = Method(
        "Two words' shared contexts were ranked by their share of the cosine between the words' "
        "PPMI rows, and probe words by the ratio of their probabilities near each (Pennington, "
        "Socher and Manning 2014)."
    )
    return [
        Verdict(
            f"The cosine of “{a}” and “{b}” is {number(result.cosine)}. Among the neighbors of "
            f"“{a}”, “{b}” is number {result.rank:,}."
        ),
        notes.on_unseen(word_rows.unseen_among(result.pair)),
        Numbers(facts) if facts else None,
        *_shared(result, a, b, view),
        Download(
            "Shared contexts", [row.model_dump(exclude={"passages"}) for row in result.shared]
        ),
        _probes(result.probes, a, b),
        Download("Cosine", [row.model_dump() | {"cosine": result.cosine} for row in result.pair]),
        method if result.shared or result.probes else None,
    ]
