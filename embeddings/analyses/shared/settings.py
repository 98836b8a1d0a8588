"""The settings that vectors were made with, under the labels that the forms give them."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from embeddings.core.methods import METHODS
from embeddings.core.params import Params
from embeddings.core.questions.subject import Subject
from embeddings.core.text.options import TextOptions
from embeddings.core.vector_parts.training_record import Reading, TrainingRecord


def _shown(declared: type[Params], values: Mapping[str, Any]) -> dict[str, str]:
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


def values_used(record: TrainingRecord) -> dict[str, Any]:
    """The parameters, with the engine or teacher that really ran in place of "auto"."""
    start = {"start_from": record.warm_start.name} if record.warm_start else {}
    chosen = {"engine": record.engine, "teacher": record.facts.get("teacher")}
    return record.params | {name: value for name, value in chosen.items() if value} | start


def method_settings(record: TrainingRecord) -> dict[str, str]:
    return _shown(METHODS[record.method].params, values_used(record))


def full_record(subject: Subject) -> TrainingRecord:
    """Older records do not say what the reading did, but their corpus does while it is kept."""
    record = subject.training
    if record.reading or not (subject.corpus and subject.has_training_text):
        return record
    return replace(record, reading=Reading.of(subject.corpus.files))


def document_units(reading: Reading) -> str:
    names = {"file": "whole file", "row": "table's row"}
    return " or ".join(f"a {names.get(unit, unit)}" for unit in reading.units)


def text_settings(record: TrainingRecord) -> dict[str, str]:
    """The text options, with what was done in place of what was left to be guessed."""
    settings = _shown(TextOptions, record.text_options)
    if reading := record.reading:
        labels = {spec.name: spec.label for spec in TextOptions.specs()}
        settings[labels["documents"]] = document_units(reading).capitalize()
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


def settings_of(record: TrainingRecord) -> dict[str, str]:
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


def differing(settings: list[dict[str, str]]) -> list[str]:
    """The labels of the settings that are not the same for every set."""
    labels = dict.fromkeys(label for each in settings for label in each)
    return [label for label in labels if len({each.get(label) for each in settings}) > 1]
