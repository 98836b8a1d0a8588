"""The registry of a vector set's tabs, in the groups and order that they are shown."""

from importlib import import_module

from embeddings.pages.page import Page

_MODULES = {
    "Explore": ["neighbors", "word", "why", "similarity", "analogies", "projection"],
    "Meanings": ["senses", "contextual", "sentences", "search", "documents"],
    "Bias": ["bias", "direction", "debias"],
    "Check": ["evaluate", "downstream", "stability", "compare"],
    "Origin": ["training", "theory", "provenance"],
}

GROUPS: dict[str, list[Page]] = {
    title: [import_module(f"{__name__}.{module}").PAGE for module in modules]
    for title, modules in _MODULES.items()
}
PAGES: dict[str, Page] = {page.name: page for pages in GROUPS.values() for page in pages}
