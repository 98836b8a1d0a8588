"""How a tab declares itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from embeddings.access import Grant
from embeddings.core.analysis.analysis import Analysis, Data, Row
from embeddings.core.params import Params

Tables = dict[str, list[Row]]
Context = dict[str, Any]


@dataclass(frozen=True)
class Page:
    """Its template is `tabs/<analysis name>.html`, with the partials `form` and `answer`."""

    analysis: Analysis
    title: str
    # One line on what the tab shows and how to read it.
    guide: str
    # The rows of each CSV download, by its title. Empty ones are not offered.
    tables: Callable[[Data], Tables]
    # What the template needs besides the data, such as figures.
    present: Callable[[Data, Any, Grant], Context] = lambda data, params, grant: {}

    @property
    def name(self) -> str:
        return self.analysis.name

    def downloads(self, data: Data) -> Tables:
        missing = [
            {"word": row["typed"], "reason": row["reason"]} for row in data.get("missing", ())
        ]
        return self.tables(data) | {"Missing words": missing}

    @property
    def params(self) -> type[Params]:
        return self.analysis.params


def without(rows: list[Row], *keys: str) -> list[Row]:
    return [{key: value for key, value in row.items() if key not in keys} for row in rows]
