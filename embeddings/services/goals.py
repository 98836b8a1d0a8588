"""What someone may want from a text, and the sensible way to train vectors for each."""

from dataclasses import dataclass, field

import numpy as np
from django.conf import settings

from embeddings.core.methods import METHODS, recommended
from embeddings.core.methods.method import Method
from embeddings.core.ready_made import Entry
from embeddings.core.text.corpus import Corpus

# With fewer tokens, a text can only show how the methods work.
_FEW_SENTENCES = 2_000
# With fewer, it teaches little of what words mean. With far more, a warm start adds nothing.
_LITTLE_TEXT, _MUCH_TEXT = 200_000, 5_000_000
# The ready-made sets and the sentence models know the language of the years since this one.
_MODERN = np.datetime64("1990")


@dataclass(frozen=True)
class Goal:
    title: str
    # What Firth will do, and why.
    plan: str
    method: Method
    params: dict[str, str] = field(default_factory=dict)
    # The analysis to show when the vectors are ready, or blank for their overview.
    opens: str = ""


def suited_set(corpus: Corpus) -> Entry | None:
    """The ready-made set for the corpus's language."""
    language = corpus.normalizer.language
    # The language detector has one code for both kinds of Norwegian.
    code = "nb" if language == "no" else language
    return next((e for e in settings.SHELF.values() if code and e.language_code == code), None)


def offered(corpus: Corpus) -> dict[str, Goal]:
    goals = {
        "study": Goal(
            "Study how it uses words",
            "Firth trains skip-gram on this text alone, so that no modern meanings get into what "
            "you find.",
            METHODS["skipgram"],
        )
    }
    if settings.MODELS.sentence:
        goals["search"] = Goal(
            "Search, sort or label its documents",
            "Firth learns vectors from a sentence model as it reads this text, because those match "
            "documents best. The model is downloaded once.",
            METHODS["distilled"],
        )
    if (entry := suited_set(corpus)) and corpus.tokens < _MUCH_TEXT:
        goals["explore"] = Goal(
            "Get the best neighbors",
            f"Firth starts from the ready-made set “{entry.title}”, and adapts its vectors to "
            "this text. That brings in modern meanings. The set is made "
            f"once, from a download of {entry.download or 'its model'}.",
            METHODS["skipgram"],
            {"start_from": entry.name},
        )
    goals["learn"] = Goal(
        "See how embeddings work",
        "Firth counts the words' neighbors, which takes seconds, and then shows each step with "
        "this text's own numbers.",
        METHODS["ppmi-svd"],
        opens="steps",
    )
    return goals


def _is_old(corpus: Corpus) -> bool:
    date = corpus.metadata.date if corpus.has_quick_metadata else None
    return bool(date and np.any(date.days < _MODERN)) or any(
        file.lost_boilerplate for file in corpus.files
    )


def likeliest(corpus: Corpus, goals: dict[str, Goal]) -> str:
    """The name of one of the `goals` that are offered."""
    if corpus.tokens < _FEW_SENTENCES:
        return "learn"
    if _is_old(corpus):
        return "study"
    goal = "explore" if corpus.tokens < _LITTLE_TEXT else "study"
    goal = "search" if recommended(corpus).name == "distilled" else goal
    return goal if goal in goals else "study"
