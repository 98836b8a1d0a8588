"""Where did these vectors come from? What another person needs to make them again."""

import re
from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from embeddings import __version__
from embeddings.core import wording
from embeddings.core.methods import METHODS
from embeddings.core.params import Params
from embeddings.core.questions.analysis import Analysis, Data
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.core.text.options import TextOptions
from embeddings.core.vector_parts.training_record import NOT_SHARED, Reading, TrainingRecord

Training = Mapping[str, Any]

_TOKENIZERS = {
    "words": "split into words of letters and digits",
    "technical": "split into words, with technical terms such as version numbers kept whole",
    "letters": "split into runs of the letters a to z",
    "whitespace": "split at white space",
}


def shown(declared: type[Params], values: Mapping[str, Any]) -> dict[str, str]:
    """The values that had an effect, under the labels that the form gave them."""

    def text(value: Any, choices: dict[str, str]) -> str:
        if isinstance(value, bool):
            return "Yes" if value else "No"
        return f"{value:g}" if isinstance(value, float) else choices.get(value, str(value))

    return {
        spec.label: text(values[spec.name], spec.choices)
        for spec in sorted(declared.specs(), key=lambda spec: spec.advanced)
        if spec.name in values and spec.applies_to(values)
        # Most text options concern only some kinds of file, so they are shown only if changed.
        if spec.group in ("", "Words") or values[spec.name] != spec.default
    }


def _values(record: TrainingRecord) -> dict[str, Any]:
    """The parameters, with the engine that really ran in place of "auto"."""
    start = {"start_from": record.warm_start.name} if record.warm_start else {}
    return record.params | ({"engine": record.engine} if record.engine else {}) | start


def method_settings(training: Training) -> dict[str, str]:
    record = TrainingRecord.of(training)
    return shown(METHODS[record.method].params, _values(record))


def full_record(subject: Subject) -> TrainingRecord:
    """Older records do not say what the reading did, but their corpus does while it is kept."""
    record = subject.training
    if record.reading or not (subject.corpus and subject.has_training_text):
        return record
    return replace(record, reading=Reading.of(subject.corpus.files))


def _units(reading: Reading) -> str:
    names = {"file": "whole file", "row": "table's row"}
    return " or ".join(f"a {names.get(unit, unit)}" for unit in reading.units)


def text_settings(training: Training) -> dict[str, str]:
    """The text options, with what was done in place of what was left to be guessed."""
    record = TrainingRecord.of(training)
    settings = shown(TextOptions, record.text_options)
    if reading := record.reading:
        labels = {spec.name: spec.label for spec in TextOptions.specs()}
        settings[labels["documents"]] = _units(reading).capitalize()
        settings[labels["language"]] = ", ".join(reading.languages) or "Not recognized"
    return settings


def _debiasing_settings(record: TrainingRecord) -> dict[str, str]:
    settings: dict[str, str] = {}
    for number, each in enumerate(record.debiasings, 1):
        which = f", debiasing {number}" if len(record.debiasings) > 1 else ""
        settings |= {
            f"Defining pairs{which}": ", ".join(map("–".join, each.pairs)),
            f"Equalized pairs{which}": ", ".join(map("–".join, each.equalized)) or "None",
            f"Spared words{which}": ", ".join(each.spared) or "None",
        }
    return settings


def settings_of(training: Training) -> dict[str, str]:
    record = TrainingRecord.of(training)
    settings = {"Method": "Imported" if record.imported else "Unknown"}
    if record.method:
        settings = {
            "Method": METHODS[record.method].title,
            "Corpus checksum": record.corpus_checksum[:12],
            "Tokens": f"{record.tokens:,}",
            **method_settings(record),
            **text_settings(record),
        }
    if origin := record.ready_made:
        settings |= {"Method": "Ready-made", "Source": origin.source, "Licence": origin.licence}
    if record.imported:
        settings["File"] = record.imported.file
    if record.changed:
        settings["Changed afterwards"] = record.changed
    return settings | _debiasing_settings(record)


def _text_sentence(record: TrainingRecord) -> str:
    options, reading = record.text_options, record.reading
    stripped = reading.files_with_boilerplate if reading else 0
    steps = ["lower-cased"] * options["lowercase"] + [_TOKENIZERS[options["tokenizer"]]]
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
    return "; ".join([f"The text was {' and '.join(steps)}", *filter(further.get, further)]) + "."


def corpus_sentences(record: TrainingRecord) -> str:
    """Describes the text and its clean-ups. It begins in mid-sentence, with "a corpus of"."""
    where = record.text_options["where"].replace(NOT_SHARED, "a part of a larger one")
    where = re.sub(r"^([^=]*?)\s*=$", r"\1 is blank", where)
    documents = f" in {wording.counted(record.documents, 'document')}" if record.documents else ""
    sentences = [
        f"a corpus of {wording.counted(record.tokens, 'token')}{documents} "
        f"({f'{where}; ' if where else ''}"
        f"SHA-256 of the tokens {record.corpus_checksum[:16]}).",
        f"Each document was {_units(record.reading)}." if record.reading else "",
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
        "al. 2018)." * bool(start.from_contexts),
        f"{wording.counted(start.kept, 'word')} of the earlier run that this corpus lacks, or has "
        "too rarely, stayed unchanged." * bool(start.kept),
    ]


def _training_sentences(record: TrainingRecord, size: str) -> list[str]:
    method, values = METHODS[record.method], _values(record)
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


def compute(subject: Subject, params: Params, run: Run) -> Data:
    record = full_record(subject)
    return {
        "paragraph": paragraph(subject),
        "version": record.version or __version__,
        "corpus_checksum": record.corpus_checksum or None,
        "seed": record.params.get("seed"),
        "method": record.method or None,
        "params": record.params,
        "text_options": record.text_options,
        "settings": settings_of(record),
        "warm_start": record.get("warm_start"),
        "debiasings": [asdict(each) for each in record.debiasings],
    }


ANALYSIS = Analysis("provenance", Params, f"{__name__}:compute", reads_corpus=True)
