"""The one filter that makes any result fit for someone who may not read the text."""

import re
from collections.abc import Container
from functools import cache
from typing import Any, TypeVar, get_args

from embeddings.core.questions.records import Passage, Private, Record, Result, TextWord

R = TypeVar("R", bound=Result)
_NUMBERED = re.compile(r"(group|file) \d+")


def _mark_in(annotation: Any) -> Private | None:
    if isinstance(annotation, Private):
        return annotation
    return next(filter(None, map(_mark_in, get_args(annotation))), None)


@cache
def _marks(record: type[Record]) -> dict[str, Private | None]:
    return {
        name: next(filter(None, map(_mark_in, [*field.metadata, field.annotation])), None)
        for name, field in record.model_fields.items()
    }


def without_text(result: R, vocabulary: Container[str]) -> R:
    """The same numbers, without passages, names or words that have no vector."""
    if result.quotes_only_the_question:
        return result
    public, numbers = result.public_names(), {"group": dict[str, int](), "file": dict[str, int]()}

    def is_kept(value: object) -> bool:
        is_unknown = isinstance(value, TextWord) and value.word not in vocabulary
        return not (isinstance(value, Passage) or is_unknown)

    def hidden(value: Any, mark: Private | None) -> Any:
        match value:
            case Passage():
                return None
            case Record():
                marks = _marks(type(value)).items()
                return value.model_copy(update={n: hidden(getattr(value, n), m) for n, m in marks})
            case list() if mark and mark.kind == "quoted":
                return []
            case list() | tuple():
                return type(value)(hidden(each, mark) for each in value if is_kept(each))
            case dict():
                return {hidden(key, mark): hidden(each, mark) for key, each in value.items()}
            case str() if mark and mark.kind == "quoted":
                return ""
            case str() if mark and value and value not in public:
                own = numbers[mark.kind]
                return f"{mark.kind} {own.setdefault(value, len(own) + 1)}"
        return value

    renumbered = hidden(result, None)
    # An analysis that ran without the text has numbered its own names, and its errors and its form
    # use those numbers.
    settled = [own for own in numbers.values() if own and all(map(_NUMBERED.fullmatch, own))]
    public.update(*settled)
    return hidden(result, None) if settled else renumbered
