"""Adds an answer to a report, in a version for each kind of reader."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from django.contrib.auth.models import User

from embeddings.accounts import disguises
from embeddings.accounts.grants import Grant
from embeddings.accounts.inputs import Inputs
from embeddings.accounts.visibility import FILE_PARAMS, without_private_names
from embeddings.analyses import provenance
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.analyses.shared.view import View
from embeddings.blocks.charts import facts_of
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.questions import citing, privacy
from embeddings.core.questions.records import Result
from embeddings.core.vector_parts.training_record import NOT_SHARED, Reading, TrainingRecord
from embeddings.models import Block, Finding, Job, Report, VectorSet
from embeddings.reports import snapshots
from embeddings.reports.freezing import freeze
from embeddings.reports.snapshots import Snapshot
from embeddings.services.asking import ask_about
from embeddings.services.reports import editing


def source_of(row: VectorSet, may_quote: bool, resamples: Sequence[str] = ()) -> snapshots.Source:
    subject = Inputs(row, may_quote=may_quote).subject()
    record, text, recipe = subject.training, None, None
    if record.method:
        id = str(row.corpus_id or "")
        text = snapshots.Text(id=id, checksum=record.corpus_checksum, options=record.text_options)
        if record.repeatable and not (record.changed or record.warm_start):
            recipe = {"method": record.method} | record.params
    return snapshots.Source(
        id=str(row.id),
        name=subject.name,
        facts=facts_of(record, row.dim),
        paragraph=provenance.paragraph(subject),
        text=text,
        recipe=recipe,
        resamples=list(resamples),
    )


def recipes(inputs: Inputs, member: User) -> list[snapshots.MadeColumn]:
    """A recipe spells out the values that were entered by hand, for all who read its report."""
    return [
        each.recipe
        if each.owner_id == member.id and not (each.is_private and each.edits)
        else snapshots.MadeColumn(name=each.name, is_withheld=True)
        for each in inputs.columns
    ]


def _text(inputs: Inputs) -> snapshots.Text | None:
    if not inputs.corpus:
        return None
    corpus = inputs.corpus.open()
    record = TrainingRecord(
        text_options=inputs.corpus.text_options.model_dump(),
        tokens=corpus.tokens,
        documents=corpus.documents,
        corpus_checksum=corpus.checksum,
        reading=Reading.of(corpus.files),
    )
    record = record if inputs.may_quote else without_private_names(record)
    return snapshots.Text(
        id=str(inputs.corpus.id),
        checksum=corpus.checksum,
        options=record.text_options,
        paragraph=f"The vectors were applied to {provenance.corpus_sentences(record)}",
    )


def _snapshot(
    grant: Grant, analysis: AnyAnalysis, inputs: Inputs, params: Params, result: Result
) -> Snapshot:
    resamples = [str(each.id) for each in inputs.others if each.resample_of_id]
    # A question about another corpus may quote from that, and still not name the training text.
    sources = [
        source_of(row, inputs.may_quote and Grant(row, grant.member).may_quote, resamples)
        for row in inputs.vector_sets
        if not row.resample_of_id
    ]
    names = {"benchmark": inputs.benchmark.name} if inputs.benchmark else {}
    if inputs.corpus and inputs.may_quote and params.model_dump().get("corpus"):
        names["corpus"] = inputs.corpus.name
    if not inputs.may_quote:
        private = {
            name: NOT_SHARED for name in ("where", *FILE_PARAMS) if getattr(params, name, "")
        }
        params = params.model_copy(update=private)
    answer = analysis.blocks(result, params, View(inputs.subject()))
    snapshot = freeze(analysis, params, answer, names, sources, _text(inputs))
    # A recipe may name groups and quote conditions, so it goes only with the names.
    if inputs.may_quote:
        snapshot.columns = recipes(inputs, grant.member)
        snapshot.method = " ".join(
            [*(each.described for each in snapshot.columns), snapshot.method]
        )
    return snapshot


def _anonymous(
    grant: Grant, analysis: AnyAnalysis, inputs: Inputs, params: Params, result: Result
) -> Snapshot | None:
    """The finding as someone sees it who may not read the text. None if that leaves nothing."""
    could_quote, inputs = inputs.may_quote, replace(inputs, may_quote=False)
    if analysis.is_only_text and not result.quotes_only_the_question:
        return None
    try:
        if could_quote and not analysis.quotes:
            # The slow part of such an answer is stored for both kinds of caller, so this is quick.
            if not (again := ask_about(grant, inputs, analysis, params).result):
                return None
            result = again
        else:
            result = privacy.without_text(result, inputs.vector_set.open().index)
        if stand_ins := disguises.stand_ins_of(inputs.vector_sets):
            result = result.model_validate(disguises.in_data(result.model_dump(), stand_ins))
            params = params.model_copy(update=disguises.in_data(params.model_dump(), stand_ins))
        snapshot = _snapshot(grant, analysis, inputs, params, result)
        snapshot.is_disguised = bool(stand_ins)
        return snapshot
    except InputError:
        return None


def _zoomed(snapshot: Snapshot, view: list[float]) -> None:
    """`view` is the x range and the y range that the user had zoomed a flat map to."""
    for figure in snapshot.figures[:1]:
        if (
            len(view) == 4
            and "wordUrl" in figure.layout.get("meta", {})
            and "xaxis" in figure.layout
        ):
            figure.layout["xaxis"]["range"], figure.layout["yaxis"]["range"] = view[:2], view[2:]


@dataclass(frozen=True)
class Taken:
    finding: Finding
    vector_sets: list[VectorSet]

    def add_to(self, report: Report, caption: str) -> Block:
        with editing.changing(report):
            block = editing.append(report, caption, self.finding)
            self.finding.vector_sets.set(self.vector_sets)
        return block


def take(
    grant: Grant, analysis: AnyAnalysis, params: Params, view: list[float] | None = None
) -> Taken | Job:
    """The finding, or the job that it waits for or that failed."""
    own = replace(grant.inputs(analysis, params), reader_id=None)
    answer = ask_about(grant, own, analysis, params)
    if answer.result is None:
        assert answer.job
        return answer.job
    inputs = replace(own, owns_text=False)
    # Others will read this, so its citations leave out the columns that only the text's owner sees.
    citing.cite(inputs.subject().corpus, answer.result)
    full = _snapshot(grant, analysis, inputs, params, answer.result)
    anonymous: Snapshot | None = full
    if inputs.may_quote or disguises.stand_ins_of(inputs.vector_sets):
        anonymous = _anonymous(grant, analysis, own, params, answer.result)
    for each in filter(None, (full, anonymous)):
        _zoomed(each, view or [])
    # Typed sentences are passages too, but they are no part of a corpus and may stay.
    named = (
        full.without_passages() if inputs.corpus and not (anonymous and anonymous.quotes) else full
    )
    sets = [each for each in inputs.vector_sets if not each.resample_of_id]
    owners = {
        each.corpus.owner_id if each.corpus else each.owner_id
        for each in sets
        if not each.ready_made
    }
    owners |= {inputs.corpus.owner_id} if inputs.corpus else set()
    finding = Finding(
        analysis=analysis.name,
        quoting=full.model_dump_json() if full != named else "",
        named=named.model_dump_json() if named != anonymous else "",
        anonymous=anonymous.model_dump_json() if anonymous else "",
        is_own_text=owners <= {grant.member.id},
        corpus=inputs.corpus,
        benchmark=inputs.benchmark,
    )
    return Taken(finding, sets)
