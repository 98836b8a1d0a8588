from typing import Any

from embeddings.core.analysis.analogies import ANALYSIS
from embeddings.core.analysis.analysis import Data
from embeddings.pages.page import Page


def table(data: Data) -> list[dict[str, Any]]:
    return [{"rule": rule, **row} for rule in ("3cosadd", "3cosmul") for row in data[rule]]


PAGE = Page(
    ANALYSIS,
    "Analogies",
    "Adds and subtracts vectors, then lists the nearest words other than those you typed. "
    "Analogies need millions of words of text, so expect misses on a small corpus.",
    table=table,
)
