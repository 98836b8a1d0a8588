"""How were these vectors made?"""

from operator import itemgetter

from pydantic import ConfigDict

from embeddings import blocks
from embeddings.analyses import provenance
from embeddings.analyses.shared import settings
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.view import View
from embeddings.blocks import Action, Block, Column, charts, number
from embeddings.blocks.kinds import Cell
from embeddings.core import wording
from embeddings.core.methods import METHODS
from embeddings.core.params import Params
from embeddings.core.questions.records import Result, optional
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vector_parts.training_record import (
    NOT_SHARED,
    Debiasing,
    ImportedFile,
    Reading,
    ShelfOrigin,
    TrainingRecord,
    WarmStart,
)

_MOST_EPOCHS_LISTED = 12


class TrainingResult(Result):
    """The training record. It has further keys for figures that only some methods report."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Cell]

    method: str | None = optional()
    params: dict[str, Cell] | None = optional()
    text_options: dict[str, Cell] | None = optional()
    tokens: int | None = optional()
    documents: int | None = optional()
    corpus_checksum: str | None = optional()
    seconds: float | None = optional()
    curve: list[list[float]] | None = optional()
    losses: list[float] | None = optional()
    version: str | None = optional()
    repeatable: bool | None = optional()
    engine: str | None = optional()
    resampled: str | None = optional()
    imported: ImportedFile | None = optional()
    changed: str | None = optional()
    debiasings: list[Debiasing] | None = optional()
    reading: Reading | None = optional()
    ready_made: ShelfOrigin | None = optional()
    warm_start: WarmStart | None = optional()
    singular_values: list[float]


def compute(subject: Subject, params: Params, run: Run) -> TrainingResult:
    values = subject.vectors.singular_values
    spectrum = [] if values is None else values.tolist()
    return TrainingResult.of(**settings.full_record(subject).as_dict(), singular_values=spectrum)


def on_repeating(record: TrainingRecord) -> str:
    if record.repeatable:
        return (
            "This run is repeatable: on the same hardware, the same corpus, settings and seed give "
            "the same bytes."
        )
    if record.facts.get("device") == "cuda":
        cause = "a GPU adds up its gradients in no fixed order."
    elif record.engine == "compiled":
        cause = (
            "an earlier version of Firth did its training, or part of it. A new run would give "
            "similar vectors, and would be repeatable."
        )
    else:
        cause = (
            "its threads update the vectors in no fixed order. A run on one thread would be "
            "repeatable."
        )
    return f"This run is not exactly repeatable, because {cause}"


def on_import(origin: ImportedFile) -> str:
    source, notes = f"{origin.file} ({origin.format})", " ".join(origin.notes)
    if origin.file == NOT_SHARED:
        source = f"a file ({origin.format}) whose name is not shared"
        notes = notes and "Its owner can see what the import left out or repaired."
    return f"Imported from {source}. {notes or 'Every row was sound.'}"


def _on_origin(record: TrainingRecord, view: View) -> list[Block]:
    notes: list[Block] = []
    if record.changed:
        lead = "This page describes the original vectors, from which these were made."
        notes.append(blocks.Note(f"{lead} {record.changed}", "caution"))
    if made := record.ready_made:
        text = f"A ready-made set, made from {made.source}. Licence: {made.licence}."
        if made.from_model:
            text += " A word's count is how often it occurs in a billion words of general text."
        notes.append(blocks.Note(text, "notice"))
    if start := record.warm_start:
        how = "continued" if start.continued else "started from"
        name = "other vectors" if start.name == NOT_SHARED else f"“{start.name}”"
        offer = Action("See what your text changed", view.url("moved"))
        notes.append(blocks.Note([f"This run {how} {name}. ", offer], "notice"))
    if record.imported:
        whose = " What follows is the record that came in the file." if record.method else ""
        notes.append(blocks.Note(on_import(record.imported) + whose, "notice"))
    return notes


def on_match(record: TrainingRecord) -> str:
    """How well a distilled set matches its teacher. Blank for any other."""
    if not (teacher := record.get("teacher")):
        return ""
    if "match" not in record:
        return (
            f"The text is too short to hold passages out, so the match with {teacher} is unknown."
        )
    return (
        f"On {record.get('held_out')} held-out passages, these vectors match {teacher} with a mean "
        f"cosine of {number(record['match'], 2)}, where 1 is a perfect match and 0 is chance. Its "
        f"own word vectors, before fitting, reach {number(record.get('unfitted_match'), 2)}."
    )


def _headline(record: TrainingRecord) -> list[Block]:
    facts = [("Method", METHODS[record.method].title), ("Tokens", number(record.tokens))]
    warning = None
    if nonzeros := record.get("nonzeros"):
        facts.append(("Non-zero counts", number(nonzeros)))
    if losses := record.losses:
        facts.append(("Loss, first to last epoch", f"{number(losses[0])} → {number(losses[-1])}"))
    if perplexity := record.get("perplexity"):
        unigram = record["unigram_perplexity"]
        facts.append(("Held-out perplexity", number(perplexity, 1)))
        facts.append(("A unigram model's", number(unigram, 1)))
        if perplexity > unigram:
            warning = blocks.Note(
                "On text that it never saw, this network predicts worse than word frequencies "
                "alone do. Add text, raise the dropout, or train for fewer epochs.",
                "caution",
            )
    if match := on_match(record):
        warning = blocks.Note(match, "notice")
    if "match" in record:
        facts.append(("Match with the teacher", number(record["match"], 2)))
    facts.append(("Took", wording.duration(record.seconds)))
    return [blocks.Numbers(facts), warning, blocks.Note(on_repeating(record), "notice")]


def _loss(record: TrainingRecord) -> blocks.Section | None:
    if not record.curve:
        return None
    curve = charts.loss_curve(record.curve, record.params["epochs"], METHODS[record.method].loss)
    figure = blocks.Figure("loss", "The training loss against epochs", curve)
    if len(record.losses) > _MOST_EPOCHS_LISTED:
        return blocks.Section("Loss", [figure])
    cells = [number(loss) for loss in record.losses]
    epochs = [Column[list[str]](f"Epoch {n + 1}", itemgetter(n), True) for n in range(len(cells))]
    return blocks.Section(
        "Loss", [figure, blocks.Table("Loss by epoch", [cells] if cells else [], epochs)]
    )


def _spectrum(values: list[float]) -> blocks.Section | None:
    if not values:
        return None
    plot = {
        "data": [charts.line(range(1, len(values) + 1), values, "%{x}: %{y:.4g}")],
        "layout": {
            "xaxis": charts.axis("Dimension"),
            "yaxis": charts.axis("Singular value", rangemode="tozero"),
            "meta": {"title": f"The {len(values)} largest singular values"},
        },
    }
    return blocks.Section(
        "Singular values",
        [blocks.Figure("spectrum", "The singular values, from the largest down", plot)],
        "How much of the matrix each dimension carries. Where the curve flattens, more dimensions "
        "add little.",
    )


def present(result: TrainingResult, params: Params, view: View) -> list[Block]:
    record = TrainingRecord.of(result.model_dump(exclude={"missing", "singular_values"}))
    losses, values = enumerate(record.losses, 1), enumerate(result.singular_values, 1)
    shown = [
        provenance.verdict(record),
        *_on_origin(record, view),
        blocks.Download("Loss", [{"epoch": epoch, "loss": loss} for epoch, loss in record.curve]),
        blocks.Download("Loss by epoch", [{"epoch": n, "loss": loss} for n, loss in losses]),
        blocks.Download(
            "Singular values", [{"dimension": n, "singular value": v} for n, v in values]
        ),
    ]
    if not record.method:
        return shown
    lists = {
        "Parameters": settings.method_settings(record),
        "Text options": settings.text_settings(record),
    }
    tables = [
        blocks.Section(title, [blocks.Table.of_facts(title, [*own.items()])])
        for title, own in lists.items()
    ]
    return [
        *shown,
        *_headline(record),
        _loss(record),
        _spectrum(result.singular_values),
        blocks.Columns(tables),
    ]


ANALYSIS = Analysis(
    name="training",
    title="Training",
    guide="How these vectors were made: the method, every setting, and what the run found.",
    params=Params,
    result=TrainingResult,
    compute=compute,
    present=present,
    reads_corpus=True,
)
