"""Lets a program pass lists and dicts for the parameters that a form takes as typed text."""

from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

from embeddings.core.params import InvalidParams, Params

Declared = TypeVar("Declared", bound=Params)

# In these parameters each item is a line. The items of all others are words in one list.
_ONE_A_LINE = {"sentences", "pairs", "equalize", "axis", "edits", "descriptions"}
# These may be a concept, as in {"high": [...], "low": [...]}.
_AXES = {"axis", "x", "y", "z", "towards"}


def as_text(name: str, value: Any) -> Any:
    if isinstance(value, str) or not isinstance(value, Iterable):
        return value
    if name.endswith("ratings"):
        # `dict` also takes a pandas Series, and a list of pairs.
        return "\n".join(f"{word}: {float(rating):f}" for word, rating in dict(value).items())
    if isinstance(value, Mapping):
        return "\n".join(
            f"{part}: {as_text(part if name in _AXES else '', own)}" for part, own in value.items()
        )
    value = list(value)
    if (
        name in ("pairs", "equalize", "axis")
        and len(value) == 2
        and all(str(each).isalpha() for each in value)
    ):
        value = [value]
    if name in _ONE_A_LINE:
        return "\n".join(as_text("", line) for line in value)
    # With a comma after the last item too, a lone "new york" is not split at its space.
    items = [str(item) for item in value]
    return ", ".join(items) + "," * (len(items) == 1 and " " in items[0])


@contextmanager
def _naming_the_argument() -> Iterator[None]:
    """A message uses the label of a form's field, so we add the name that a program uses."""
    try:
        yield
    except InvalidParams as error:
        if error.field and error.field not in str(error).replace(";", " ").split():
            error.args = (f"{error.field}: {error}",)
        raise


def parse(declared: type[Declared], values: Mapping[str, Any]) -> Declared:
    with _naming_the_argument():
        return declared.parse(values)


def as_params(declared: type[Declared], values: Mapping[str, Any]) -> Declared:
    given = {name: as_text(name, value) for name, value in values.items() if value is not None}
    with _naming_the_argument():
        return declared.parse_chosen(given)
