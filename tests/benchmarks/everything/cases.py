"""What is timed. The lists come from the registries, so a new entry is timed with no change here,
unless it is an analysis that needs something to be asked."""

from typing import NamedTuple

from embeddings.analyses.registry import ANALYSES
from embeddings.core.formats import EXPORTS
from embeddings.core.methods import METHODS
from embeddings.core.text.readers import FORMATS


class Case(NamedTuple):
    kind: str
    name: str


CASES = [
    Case(kind, name)
    for kind, registry in {
        "analysis": ANALYSES,
        "method": METHODS,
        "reader": FORMATS,
        "export": EXPORTS,
    }.items()
    for name in registry
]
# The first question is about the first word, and the follow-up about the second.
WORDS = ("island", "church")
_POLES = {"high": "war battle army {}", "low": "peace trade farm"}
_QUESTIONS = {
    "why": {"a": "{}", "b": "coast"},
    "similarity": {"words": "{} coast river king queen music war peace"},
    "analogies": {"a": "man", "b": "woman", "c": "{}"},
    "projection": {"word": "", "find": "{}"},
    "direction": _POLES,
    "scores": _POLES,
    "bias": {
        "preset": "own",
        "x": "war army {}",
        "y": "art music",
        "a": "he man",
        "b": "she woman",
    },
    "debias": {"pairs": "he she\nman woman", "spare": "{}"},
    "groups": {"by": "shelf"},
    "regression": {"by": "shelf"},
    "changes": {"by": "shelf"},
    "search": {"query": "the history of the {} and its people"},
    "sentences": {"first": "the {} is old", "second": "an ancient place"},
    "documents": {"by": "shelf"},
    "labels": {"label": "shelf"},
    "downstream": {"label": "shelf"},
    "synonyms": {"words": "{} large begin"},
    "steps": {"a": "{}", "b": "coast", "step": "svd"},
    "source": {"position": 1000, "length": 2},
}


def question(name, word, other):
    """`other` stands for a second set of vectors."""
    fields = ANALYSES[name].params.model_fields
    usual = {"word": "{}", "others": other}
    asked = {key: usual[key] for key in usual.keys() & fields.keys()} | _QUESTIONS.get(name, {})
    return {
        key: value.format(word) if isinstance(value, str) else value
        for key, value in asked.items()
        if value
    }


def has_follow_up(case):
    """Whether the second word makes it another question. The same one would only be looked up."""
    if case.kind != "analysis":
        return False
    first, second = (question(case.name, word, "") for word in WORDS)
    return first != second


def is_asked_of_the_other_set(name):
    return name == "moved"
