"""The registry of a vector set's tabs, in the order that they are shown."""

from importlib import import_module

from embeddings.pages.page import Page

_MODULES = [
    "neighbors",
    "analogies",
    "projection",
    "evaluate",
    "training",
]

PAGES: dict[str, Page] = {
    page.name: page for page in (import_module(f"{__name__}.{module}").PAGE for module in _MODULES)
}
