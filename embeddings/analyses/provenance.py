"""Where did these vectors come from? What another person needs to make them again."""

import re

from embeddings import __version__, blocks
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.settings import (
    document_units,
    full_record,
    settings_of,
    values_used,
)
from embeddings.analyses.shared.view import View
from embeddings.blocks import Block
from embeddings.blocks.kinds import Cell
from embeddings.core import wording
from embeddings.core.methods import METHODS
from embeddings.core.params import Params
from embeddings.core.pretrained import citation_of
from embeddings.core.questions.records import Result
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.vector_parts.training_record import (
    NOT_SHARED,
    Debiasing,
    TrainingRecord,
    WarmStart,
)

_TOKENIZERS = {
    "words": "split into words of letters and digits",
    "technical": "split into words, with technical terms such as version numbers kept whole",
    "letters": "split into runs of the letters a to z",
    "whitespace": "split at white space",
}


class ProvenanceResult(Result):
    paragraph: str
    version: str
    corpus_checksum: str | None
    seed: int | None
    method: str | None
    params: dict[str, Cell]
    text_options: dict[str, Cell]
    settings: dict[str, str]
    warm_start: WarmStart | None
    debiasings: list[Debiasing]


def _text_sentence(record: TrainingRecord) -> str:
    options, reading = record.text_options, record.reading
    stripped = reading.files_with_boilerplate if reading else 0
    steps = ["lower-cased" if options["lowercase"] else "", _TOKENIZERS[options["tokenizer"]]]
    further = {
        "Project Gutenberg's boilerplate was removed from "
        f"{wording.counted(stripped, 'file')}": stripped,
        **dict.fromkeys(reading.repairs if reading else (), True),
        "mail addresses and phone, card and account numbers were masked": options.get("mask"),
        "emoji, hashtags and mentions were kept as words": options.get("social_words"),
        "words were replaced by their lemmas (simplemma)": options.get("lemmas"),
        "duplicate documents were removed": options["drop_duplicates"],
        "stop words were removed": options["drop_stop_words"] or options["stop_words"],
        "listed spellings were replaced": options["replacements"],
        f"pairs of words with a normalized PMI of {options['phrase_threshold']:g} or more were "
        "joined into phrases": options["phrases"],
    }
    return (
        "; ".join(
            [
                f"The text was {wording.joined([*filter(None, steps)])}",
                *filter(further.get, further),
            ]
        )
        + "."
    )


def corpus_sentences(record: TrainingRecord) -> str:
    """Describes the text and its clean-ups. It begins in mid-sentence, with "a corpus of"."""
    where = record.text_options["where"].replace(NOT_SHARED, "a part of a larger one")
    where = re.sub(r"^([^=]*?)\s*=$", r"\1 is blank", where)
    documents = f" in {wording.counted(record.documents, 'document')}" if record.documents else ""
    sentences = [
        f"a corpus of {wording.counted(record.tokens, 'token')}{documents} "
        f"({f'{where}; ' if where else ''}"
        f"SHA-256 of the tokens {record.corpus_checksum[:16]}).",
        f"Each document was {document_units(record.reading)}." if record.reading else "",
        _text_sentence(record),
    ]
    return " ".join(filter(None, sentences))


def _start_sentences(record: TrainingRecord) -> list[str]:
    if not (start := record.warm_start):
        return []
    prior = "other vectors" if start.name == NOT_SHARED else f"the vectors “{start.name}”"
    how = "continued an earlier run, from" if start.continued else "started from"
    words = f"{start.given:,} of the {start.given + start.from_contexts:,} words"
    return [
        f"Training {how} {prior}{f', made from {start.source}' if start.source else ''}, and kept "
        f"{record.params['keep_to_start']} to them, so the result reflects their text too.",
        f"They gave a start to {words}, and the others started from their contexts (Khodak et "
        "al. 2018)."
        if start.from_contexts
        else "",
        f"{wording.counted(start.kept, 'word')} of the earlier run that this corpus lacks, or has "
        "too rarely, stayed unchanged."
        if start.kept
        else "",
    ]


def _teacher_sentences(record: TrainingRecord) -> list[str]:
    facts = record.facts
    if not (teacher := facts.get("teacher")):
        return []
    return [
        f"The sentence model {teacher} ({citation_of(str(teacher))}) read the tokens of "
        f"{blocks.number(record.get('passages'))} passages. Its vectors for words and word pieces, "
        f"with corrections for {blocks.number(record.get('pairs'))} common pairs, were then "
        "fitted by ridge regression so that each passage's sum matched the model's vector, "
        "smoothed over the most similar passages. So the result reflects the model's training "
        "text too.",
        f"On {facts.get('held_out')} held-out passages, the mean cosine with the model's centred "
        f"vectors was {facts['match']:.2f}."
        if isinstance(facts.get("match"), float)
        else "",
    ]


def _training_sentences(record: TrainingRecord, size: str) -> list[str]:
    method, values = METHODS[record.method], values_used(record)
    settings = ", ".join(
        f"{spec.name} = {value:g}" if isinstance(value, float) else f"{spec.name} = {value}"
        for spec in sorted(method.params.specs(), key=lambda spec: spec.advanced)
        if (value := values.get(spec.name)) is not None
        and spec.applies_to(values)
        and spec.group != "Start"
    )
    return [
        f"Word vectors were trained with {method.title}"
        f"{f' ({method.citation})' if method.citation else ''} in Firth {record.version}, "
        f"on {corpus_sentences(record)}",
        f"Words that occur at least {values['min_count']:,} times were given vectors: {size}."
        if values["min_count"] > 1
        else f"Every word was given a vector: {size}.",
        *_start_sentences(record),
        *_teacher_sentences(record),
        f"The parameters were {settings}.",
        "The same corpus and parameters give the same vectors on the same hardware."
        if record.repeatable
        else "Updates were made in parallel, so a repeated run gives similar but not "
        "identical vectors.",
    ]


def paragraph(subject: Subject) -> str:
    record, vectors = full_record(subject), subject.vectors
    size = " in ".join(
        [wording.counted(len(vectors.words), "word"), wording.counted(vectors.dim, "dimension")]
    )
    if record.method:
        sentences = _training_sentences(record, size)
        sentences += [record.changed, "Words were compared by cosine similarity."]
    elif made := record.ready_made:
        sentences = [
            f"The vectors ({size}) are Firth's ready-made set “{made.name}”, made from "
            f"{made.source}. They were not trained on any text of this study.",
            record.changed,
        ]
    elif origin := record.imported:
        sentences = [
            f"Vectors for {size} were read from {origin.file.replace(NOT_SHARED, 'a file')} "
            f"({origin.format}) with Firth {record.version}.",
            "The file does not record how they were trained.",
            record.changed,
        ]
    else:
        sentences = [f"There is no record of how these vectors ({size}) were made.", record.changed]
    return " ".join(filter(None, sentences))


def compute(subject: Subject, params: Params, run: Run) -> ProvenanceResult:
    record = full_record(subject)
    return ProvenanceResult(
        paragraph=paragraph(subject),
        version=record.version or __version__,
        corpus_checksum=record.corpus_checksum or None,
        seed=record.params.get("seed"),
        method=record.method or None,
        params=record.params,
        text_options=record.text_options,
        settings=settings_of(record),
        warm_start=record.warm_start,
        debiasings=record.debiasings,
    )


def verdict(record: TrainingRecord) -> blocks.Verdict:
    if record.method:
        tokens = wording.counted(record.tokens, "token")
        how = f"were trained with {METHODS[record.method].title} on {tokens}"
    elif record.ready_made:
        how = f"are the ready-made set “{record.ready_made.name}”"
    elif record.imported:
        how = "were imported from a file that does not record how they were trained"
    else:
        how = "have no record of how they were made"
    return blocks.Verdict(
        f"These vectors {how}{', and were changed afterwards' if record.changed else ''}."
    )


def _download(result: ProvenanceResult) -> blocks.Download:
    facts: dict[str, Cell] = {
        "version": result.version,
        "corpus_checksum": result.corpus_checksum,
        "method": result.method,
        "paragraph": result.paragraph,
        **result.params,
        **result.text_options,
    }
    for n, lists in enumerate(result.debiasings, 1):
        facts[f"debiasing {n}: spared"] = ", ".join(lists.spared)
        facts[f"debiasing {n}: pairs"] = "\n".join(map(", ".join, lists.pairs))
        facts[f"debiasing {n}: equalized"] = "\n".join(map(", ".join, lists.equalized))
    return blocks.Download(
        "Provenance", [{"name": name, "value": value} for name, value in facts.items()]
    )


def present(result: ProvenanceResult, params: Params, view: View) -> list[Block]:
    facts = {"Firth version": result.version} | result.settings
    on_checksum = None
    if result.corpus_checksum:
        # The settings have only its start.
        facts["Corpus checksum"] = result.corpus_checksum
        on_checksum = blocks.Note(
            "The checksum is the SHA-256 of the tokens, their order and the documents' bounds. "
            "Another corpus with the same one trains the same vectors."
        )
    return [
        verdict(view.subject.training),
        blocks.Custom("analyses/provenance.html", instead=[blocks.Note(result.paragraph)]),
        blocks.Section(
            "Settings", [blocks.Table.of_facts("Provenance", list(facts.items())), on_checksum]
        ),
        _download(result),
    ]


ANALYSIS = Analysis(
    name="provenance",
    title="Provenance",
    guide="What someone else needs to make these vectors again, and a paragraph for your paper.",
    params=Params,
    result=ProvenanceResult,
    compute=compute,
    present=present,
    reads_corpus=True,
)
