"""The shelf of ready-made vector sets. This module only lists them, and imports nothing heavy."""

import pkgutil
import re
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pydantic import TypeAdapter, ValidationError

from embeddings import __version__
from embeddings.core import wording
from embeddings.core.errors import InputError
from embeddings.core.params import explain
from embeddings.core.pretrained import citation_of
from embeddings.core.pretrained.hub import REVISIONS
from embeddings.core.run import Run
from embeddings.core.vector_parts.training_record import ShelfOrigin, TrainingRecord

if TYPE_CHECKING:
    from embeddings.core.vectors import Vectors

# The first agrees best with people on how pleasant a word is, and the second on which are related.
_ENGLISH_MODELS = "intfloat/e5-small-v2", "sentence-transformers/all-mpnet-base-v2"
_MULTILINGUAL_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# The languages that the multilingual model was trained on and that wordfreq has a list for.
_LANGUAGES = {
    "ar": "Arabic", "bg": "Bulgarian", "ca": "Catalan", "zh": "Chinese", "cs": "Czech",
    "da": "Danish", "nl": "Dutch", "fi": "Finnish", "fr": "French", "de": "German", "el": "Greek",
    "he": "Hebrew", "hi": "Hindi", "hu": "Hungarian", "id": "Indonesian", "it": "Italian",
    "ja": "Japanese", "lv": "Latvian", "lt": "Lithuanian", "mk": "Macedonian", "ms": "Malay",
    "nb": "Norwegian", "fa": "Persian", "pl": "Polish", "pt": "Portuguese", "ro": "Romanian",
    "ru": "Russian", "sk": "Slovak", "sl": "Slovenian", "es": "Spanish", "sv": "Swedish",
    "tr": "Turkish", "uk": "Ukrainian", "ur": "Urdu",
}  # fmt: skip


@dataclass(frozen=True)
class Entry:
    """A set is built with `model`, or read from `file`."""

    __pydantic_config__ = {"extra": "forbid"}  # noqa: RUF012

    name: str
    title: str
    language: str
    source: str
    licence: str
    # The set is cut to this many of the commonest words.
    words: int = 100_000
    # A sentence model's name on Hugging Face or its folder, and wordfreq's code for the language.
    # A name on Hugging Face, here or in `repository`, may end in `@` and a revision.
    model: str = ""
    language_code: str = ""
    # Its vectors are joined to the first model's. Only the first is asked about further words.
    second_model: str = ""
    # A file in this repository on Hugging Face or, without a repository, on the worker's machine.
    file: str = ""
    repository: str = ""
    # The size of the download, such as "90 MB".
    download: str = ""

    @property
    def size(self) -> str:
        words = f"up to {wording.counted(self.words, 'word')}"
        return f"{words}, from a download of {self.download}" if self.download else words

    def make(self, folder: Path, run: Run) -> "Vectors":
        """`folder` takes temporary files, and can be removed as soon as this returns."""
        module = "building" if self.model else "fetching"
        vectors: Vectors = pkgutil.resolve_name(f"{__name__}.{module}:make")(self, folder, run)
        origin = ShelfOrigin(self.name, self.source, self.licence, self.language, bool(self.model))
        vectors.training = TrainingRecord(ready_made=origin, version=__version__)
        return vectors


def _from_models(code: str, language: str, download: str, *models: str) -> Entry:
    named = " and ".join(
        f"{model} at revision {REVISIONS[model][:7]} ({citation_of(model)})" for model in models
    )
    plural = "s" if models[1:] else ""
    licences = "MIT and Apache 2.0" if models[1:] else "Apache 2.0"
    return Entry(
        language.lower(),
        language,
        language,
        f"the sentence model{plural} {named}, applied to each word of the {language} list of "
        "wordfreq (Speer 2022)",
        f"{licences} (the model{plural}) and CC BY-SA 4.0 (the word list)",
        words=50_000,
        model=models[0],
        second_model="".join(models[1:]),
        language_code=code,
        download=download,
    )


_BUILT_IN = [
    _from_models("en", "English", "570 MB", *_ENGLISH_MODELS),
    Entry(
        "glove-english",
        "GloVe, English",
        "English",
        "Stanford's GloVe vectors for Wikipedia 2014 and Gigaword 5 (Pennington, Socher and "
        "Manning 2014)",
        "Public Domain Dedication and License 1.0",
        repository="stanfordnlp/glove",
        file="glove.6B.zip",
        download="820 MB",
    ),
    Entry(
        "fasttext-english",
        "fastText, English",
        "English",
        "Meta's fastText vectors for Common Crawl and Wikipedia (Grave et al. 2018)",
        "CC BY-SA 3.0",
        repository="facebook/fasttext-en-vectors",
        file="model.bin",
        download="7 GB",
    ),
    *(_from_models(*each, "480 MB", _MULTILINGUAL_MODEL) for each in _LANGUAGES.items()),
]


def shelf(more: str = "") -> dict[str, Entry]:
    """`more` is the path of a TOML file with further entries. They replace any of their names."""
    return {entry.name: entry for entry in [*_BUILT_IN, *(_read(Path(more)) if more else ())]}


def _read(path: Path) -> list[Entry]:
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(
            f"The list of ready-made sets, {path}, cannot be read ({error})."
        ) from None
    entries = []
    for name, table in tables.items():
        problem = ""
        try:
            entry = TypeAdapter(Entry).validate_python({"title": name, **table, "name": name})
        except TypeError:
            problem = f"it should be a table, under the heading [{name}]"
        except ValidationError as error:
            problem = "; ".join(explain(str(e["loc"][0]), e).rstrip(".") for e in error.errors())
        else:
            if not re.fullmatch(r"[a-z][a-z0-9-]{0,59}", name):
                problem = "a name has only lower-case letters, digits and hyphens"
            elif bool(entry.file) == bool(entry.model and entry.language_code):
                problem = "give either file, or model and language_code"
            elif entry.words < 2:
                problem = "words should be 2 or more"
        if problem:
            raise InputError(f"In {path}, the ready-made set “{name}” is wrong: {problem}.")
        entries.append(entry)
    return entries


def entry_named(name: str, entries: dict[str, Entry], field: str | None = None) -> Entry:
    if name.lower() not in entries:
        offered = f"choose from {wording.listed(list(entries))}" if entries else "none is offered"
        raise InputError(f"There is no ready-made set “{name[:60]}”; {offered}.", field)
    return entries[name.lower()]
