"""Declarations of the parameters that many analyses have."""

from typing import Any

from embeddings.core import limits
from embeddings.core.params import param


def word_param(label: str, help: str = "", widget: str = "word", **more: Any) -> Any:
    return param("", label, help, widget=widget, max_length=limits.QUERY_CHARACTERS, **more)


def list_param(
    label: str,
    help: str = "",
    widget: str = "list",
    most: int = limits.WORD_LIST_CHARACTERS,
    **more: Any,
) -> Any:
    return param("", label, help, multiline=True, widget=widget, max_length=most, **more)


def axis_param(label: str, help: str = "", widget: str = "axis", **more: Any) -> Any:
    """Its value is a whole concept, as `Concept.parse` reads it."""
    return param("", label, help, widget=widget, max_length=limits.RATED_WORD_CHARACTERS, **more)


def top_param(default: int, **more: Any) -> Any:
    return param(default, "How many", "", ge=1, le=200, **more)


def id_param(label: str, **more: Any) -> Any:
    """A form offers what the reader may name here. The parameter's name says what that is."""
    return param("", label, "", widget="id", max_length=40 * limits.COMPARED_SETS, **more)
