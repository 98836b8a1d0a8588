"""Where did these vectors come from? What another person needs to make them again."""

from collections.abc import Mapping
from typing import Any

from embeddings.core import wording
from embeddings.core.analysis.analysis import NOT_SHARED, Analysis, Data, Subject
from embeddings.core.methods import METHODS
from embeddings.core.params import Params
from embeddings.core.run import Run
from embeddings.core.text.options import TextOptions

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
        # The text options are many, and most concern only some kinds of file.
        if spec.group in ("", "Words") or values[spec.name] != spec.default
    }


def _values(training: Training) -> dict[str, Any]:
    return {
        **training["params"],
        **({"engine": training["engine"]} if "engine" in training else {}),
    }


def method_settings(training: Training) -> dict[str, str]:
    return shown(METHODS[training["method"]].params, _values(training))


def settings_of(training: Training) -> dict[str, str]:
    changed = {"Changed afterwards": training["changed"]} if "changed" in training else {}
    if "imported" in training:
        return {"Method": "Imported", "File": training["imported"]["file"], **changed}
    return {
        "Method": METHODS[training["method"]].title,
        "Corpus checksum": training["corpus_checksum"][:12],
        "Tokens": f"{training['tokens']:,}",
        **method_settings(training),
        **shown(TextOptions, training["text_options"]),
        **changed,
    }


def _text_sentence(options: Mapping[str, Any]) -> str:
    steps = ["lower-cased"] * options["lowercase"] + [_TOKENIZERS[options["tokenizer"]]]
    further = {
        "Project Gutenberg's boilerplate, where present, was removed": options["drop_boilerplate"],
        "duplicate documents were removed": options["drop_duplicates"],
        "stop words were removed": options["drop_stop_words"] or options["stop_words"],
        "listed spellings were replaced": options["replacements"],
        f"pairs of words with a normalized PMI of {options['phrase_threshold']:g} or more were "
        "joined into phrases": options["phrases"],
    }
    return "; ".join([f"The text was {' and '.join(steps)}", *filter(further.get, further)]) + "."


def paragraph(subject: Subject) -> str:
    training, vectors = subject.shareable_training, subject.vectors
    size = " in ".join(
        [wording.counted(len(vectors.words), "word"), wording.counted(vectors.dim, "dimension")]
    )
    changed = [training["changed"]] if "changed" in training else []
    if origin := training.get("imported"):
        return " ".join(
            [
                f"Vectors for {size} were read from {origin['file']} ({origin['format']}) with "
                f"Firth {training['version']}. The file does not record how they were trained.",
                *changed,
            ]
        )
    method, values = METHODS[training["method"]], _values(training)
    settings = ", ".join(
        f"{spec.name} = {value:g}" if isinstance(value, float) else f"{spec.name} = {value}"
        for spec in sorted(method.params.specs(), key=lambda spec: spec.advanced)
        if (value := values.get(spec.name)) is not None and spec.applies_to(values)
    )
    where = training["text_options"]["where"].replace(NOT_SHARED, "a part of a larger one")
    documents = (
        f" in {wording.counted(training['documents'], 'document')}"
        if "documents" in training
        else ""
    )
    return " ".join(
        [
            f"Word vectors were trained with {method.title}"
            f"{f' ({method.citation})' if method.citation else ''} in Firth {training['version']}, "
            f"on a corpus of {wording.counted(training['tokens'], 'token')}{documents} "
            f"({f'{where}; ' if where else ''}"
            f"SHA-256 of the tokens {training['corpus_checksum'][:16]}).",
            _text_sentence(training["text_options"]),
            f"Words that occur at least {wording.counted(values['min_count'], 'time')} were "
            f"given vectors: {size}.",
            f"The parameters were {settings}.",
            "The same corpus and parameters give the same vectors on the same hardware."
            if training["repeatable"]
            else "Updates were made in parallel, so a repeated run gives similar but not "
            "identical vectors.",
            *changed,
            "Words were compared by cosine similarity.",
        ]
    )


def compute(subject: Subject, params: Params, run: Run) -> Data:
    training = subject.shareable_training
    return {
        "paragraph": paragraph(subject),
        "version": training["version"],
        "corpus_checksum": training.get("corpus_checksum"),
        "seed": training.get("params", {}).get("seed"),
        "method": training.get("method"),
        "params": training.get("params", {}),
        "text_options": training.get("text_options", {}),
        "settings": settings_of(training),
    }


ANALYSIS = Analysis("provenance", Params, f"{__name__}:compute")
