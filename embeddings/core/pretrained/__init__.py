"""Pretrained transformers. This module imports nothing heavy, and only workers load the rest of the
package."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from embeddings.core import wording
from embeddings.core.errors import InputError

DEFAULT_CONTEXT_MODELS = [
    "google-bert/bert-base-uncased",
    "openai-community/gpt2",
    "google-bert/bert-base-multilingual-cased",
]
DEFAULT_SENTENCE_MODELS = [
    "sentence-transformers/all-MiniLM-L6-v2",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    "intfloat/e5-small-v2",
]


def by_name(sources: Iterable[str]) -> dict[str, str]:
    """Name each model by the last part of its hub name or folder path, which is all that members
    see."""
    return {
        PurePosixPath(source.strip()).name: source.strip() for source in sources if source.strip()
    }


@dataclass(frozen=True)
class Models:
    """The models that an analysis may load, by the name that a question uses for each."""

    contextual: Mapping[str, str] = field(default_factory=dict)
    sentence: Mapping[str, str] = field(default_factory=dict)


def source_of(name: str, offered: Mapping[str, str], field: str = "model") -> str:
    if name not in offered:
        choices = (
            f"choose from {wording.listed(list(offered))}"
            if offered
            else "ask the administrator for one"
        )
        raise InputError(f"This portal offers no such model; {choices}.", field)
    return offered[name]


def suiting(language: str, names: list[str]) -> str:
    """The contextual model for a language, judged by the models' names. XL-LEXEME is made for
    senses, and knows many languages. Otherwise English gets the first, and any other language the
    first multilingual one."""
    wanted = ["lexeme"] if language in ("en", "") else ["lexeme", "multilingual", "xlm"]
    suited = (name for part in wanted for name in names if part in name.lower())
    return next(suited, names[0] if names else "")


def citation_of(model: str) -> str:
    """The papers behind a sentence model. The multilingual ones were distilled from an English
    one, which the second paper describes."""
    if PurePosixPath(model).name.startswith("e5-"):
        return "Wang et al. 2022"
    is_distilled = "multilingual" in model and ("paraphrase" in model or "distiluse" in model)
    return "Reimers and Gurevych 2019, 2020" if is_distilled else "Reimers and Gurevych 2019"
