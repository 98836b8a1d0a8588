"""Notes that any answer may need: words without a vector, and where the vectors came from."""

import re
from collections.abc import Iterator, Sequence

from embeddings.analyses.shared.view import View
from embeddings.blocks import Note, Text, Word, words
from embeddings.core import wording
from embeddings.core.params import Params
from embeddings.core.questions.records import Missing, Record, Result
from embeddings.core.questions.subject import Subject
from embeddings.core.studies.records import Study
from embeddings.core.vector_parts.training_record import NOT_SHARED
from embeddings.core.words import lookup

_MOST_EXPLAINED, _MOST_MISSING = 3, 100
_MOST_MATCHES = 12
_TEACHER_IN_A_STUDY = "The uses are your text's own, but the model partly decides which are alike."
# The widgets of the parameters that take words.
_FOR_WORDS = ("word", "list", "suggesting", "roomy", "seeds", "axis")


def _reason(missing: Missing, subject: Subject) -> str:
    training = subject.training
    options = training.text_options
    if missing.reason == "no context":
        is_trained = training.method and not training.changed
        cause = ": training found no usable context for it" if is_trained else ""
        return f"is in the vocabulary, but its vector is all zeros{cause}."
    if missing.reason == "no match":
        return "fits no word that has a vector. A pattern is letters with a star, as in immigr*."
    if missing.reason == "several words":
        may_join = training.method and not options.get("phrases")
        way_out = ", or read the corpus again with “Join phrases”" if may_join else ""
        return f"is more than one word here; look them up one at a time{way_out}."
    if training.ready_made:
        size = wording.counted(len(subject.vectors.words), "word")
        return f"has no vector: it is not among this set's {size}."
    if not training.method:
        return "has no vector: it is not in the imported file."
    causes = ["it is not in the training text"]
    if (least := training.params.get("min_count", 1)) > 1:
        causes.append(f"occurs fewer than {least} times")
    if options.get("drop_stop_words") or options.get("stop_words"):
        causes.append("was dropped as a stop word")
    return f"has no vector: {', or '.join(causes)}."


def _corrections(missing: Missing, params: Params, view: View) -> Text:
    """A word that came from a preset is not in the question, so it gets no suggestions."""
    edge = r"[^\s,;:.!?+−–-]"
    whole_term = re.compile(rf"(?<!{edge}){re.escape(missing.typed)}(?!{edge})", re.IGNORECASE)
    asked = params.model_dump(exclude_defaults=True).items()
    pieces = {name: whole_term.split(value) for name, value in asked if isinstance(value, str)}
    if all(len(each) == 1 for each in pieces.values()) or not missing.suggestions:
        return ""
    *others, last = (
        Word(meant, view.changed_url(**{name: meant.join(each) for name, each in pieces.items()}))
        for meant in missing.suggestions
    )
    return [" Did you mean ", [words(others), " or "] if others else "", last, "?"]


def on_missing(missing: Sequence[Missing], params: Params, view: View) -> list[Note]:
    if len(missing) > _MOST_EXPLAINED:
        typed = words(Word(each.typed, "") for each in missing[:_MOST_MISSING])
        lead = f"{len(missing):,} words have no vector, and are left out: "
        return [Note([lead, typed, " and others." if missing[_MOST_MISSING:] else "."], "caution")]
    return [
        Note(
            [
                Word(each.typed, ""),
                f" {_reason(each, view.subject)}",
                _corrections(each, params, view),
            ],
            "caution",
        )
        for each in missing
    ]


def on_patterns(result: Result, params: Params, view: View) -> Iterator[Note]:
    """Which words each pattern in the question stood for, the commonest first."""
    vectors, values = view.subject.vectors, params.model_dump()
    # A study matches its word against the text, and names the forms that it found.
    own = ("word",) if "by" in values else ()
    asked = " ".join(
        str(values[spec.name])
        for spec in params.specs()
        if spec.widget in _FOR_WORDS and spec.name not in own and spec.applies_to(values)
    )
    absent = {each.typed for each in result.missing}
    pieces = (re.sub(r"^\d+\*|\*\d+$", "", each) for each in re.findall(r"[\w*'’]+", asked))
    patterns = (each for each in pieces if lookup.is_pattern(vectors, each) and each not in absent)
    for pattern in list(dict.fromkeys(patterns))[:_MOST_MATCHES]:
        if rows := lookup.matching(vectors, pattern):
            named = words(vectors.words[row] for row in rows[:_MOST_MATCHES])
            more = f" and {len(rows) - _MOST_MATCHES:,} more" if rows[_MOST_MATCHES:] else ""
            yield Note([f"“{pattern}” stands for ", named, f"{more}."], "notice")


def on_unseen(unseen: Sequence[str]) -> Note | None:
    """For the words whose vectors were built from their n-grams."""
    lead = "Not in the vocabulary, and so built from spelling alone, which can mislead: "
    return Note([lead, words(unseen), "."], "caution") if unseen else None


def _asked_words(result: Result) -> Iterator[str]:
    for name in ("query", "words", "associations"):
        value = getattr(result, name, None)
        for row in value if isinstance(value, list) else [value]:
            if isinstance(row, Record) and (word := getattr(row, "word", "")):
                yield word


def on_origin(risk: str, result: Result, view: View) -> Note | None:
    """`risk` is the analysis's `judges_the_text`."""
    training, vectors = view.subject.training, view.subject.vectors
    if risk and (start := training.warm_start):
        name = "other vectors" if start.name == NOT_SHARED else f"“{start.name}”"
        # A figure cannot mark the words that the text hardly moved, so they are named here.
        unmoved = [
            word
            for word in dict.fromkeys(_asked_words(result))
            if word in vectors.index and vectors.hardly_moved(vectors.index[word])
        ]
        lead = (
            f"These vectors started from {name}, so a part of what you see here came from those "
            f"and not from the text. {risk}"
        )
        moved = [" The text hardly moved ", words(unmoved), "."] if unmoved else ""
        return Note([lead, moved], "caution")
    is_study = isinstance(result, Study) and result.window > 0
    if (risk or is_study) and (teacher := training.facts.get("teacher")):
        return Note(
            f"These vectors were distilled from {teacher}, so a part of what you see here came "
            f"from that model and not from the text. {risk or _TEACHER_IN_A_STUDY}",
            "caution",
        )
    if risk and training.ready_made:
        return Note(
            "These are ready-made vectors. What you see comes from their makers' text, which is "
            "modern and general.",
            "notice",
        )
    return None
