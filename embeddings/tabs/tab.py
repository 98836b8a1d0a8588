"""How a tab declares itself. Tabs use no Django, so the library can show the same results."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol

from embeddings.blocks.charts import Figure
from embeddings.core.params import Params
from embeddings.core.questions.analysis import Analysis, Data, Row
from embeddings.tabs.summary import Summary, is_passage

Tables = dict[str, list[Row]]
Context = dict[str, Any]


class Linker(Protocol):
    """Makes the address of another view for the same caller. In the portal it is their Grant."""

    def url(self, route: str, query: dict[str, Any] | None = None, **arguments: Any) -> str: ...


class NoLinks:
    """For an answer that is shown away from its vector set."""

    def url(self, route: str, query: dict[str, Any] | None = None, **arguments: Any) -> str:
        return ""


def _figures_at_top(data: Data, context: Context) -> dict[str, Figure]:
    return {
        name: value
        for name, value in context.items()
        if isinstance(value, dict) and value.keys() == {"data", "layout"}
    }


@dataclass(frozen=True)
class Tab:
    """Its template is `tabs/<analysis name>.html`, with the partials `form` and `answer`."""

    analysis: Analysis
    title: str
    # One line on what the tab shows and how to read it.
    guide: str
    # The rows of each CSV download, by its title. Empty ones are not offered.
    tables: Callable[[Data], Tables]
    # What the template needs besides the data, such as figures.
    present: Callable[[Data, Any, Linker], Context] = lambda data, params, grant: {}
    # Picks the figures out of what `present` returned, the main one first, for the library.
    figures: Callable[[Data, Context], dict[str, Figure]] = _figures_at_top
    # Set this if the answer is mainly a figure. The form then stands beside the answer, or folds
    # away on a narrow screen, so that the figure is in view without scrolling.
    form_at_side: bool = False
    # Set this if people take the answer as a finding about their text. It is a sentence on how a
    # warm start's prior can mislead them here.
    judges_the_text: str = ""
    # What a report shows. It returns None if nothing has been asked yet. Without it, a report shows
    # the tables as they are downloaded.
    summary: Callable[[Data, Any], Summary | None] | None = None

    @property
    def name(self) -> str:
        return self.analysis.name

    @property
    def params(self) -> type[Params]:
        return self.analysis.params

    def unlinked_figures(self, data: Data, params: Params) -> dict[str, Figure]:
        return self.figures(data, self.present(data, params, NoLinks()))

    def summarize(self, data: Data, params: Params) -> Summary | None:
        if self.summary:
            return self.summary(data, params)
        tables = {title: rows for title, rows in self.tables(data).items() if rows}
        passages = {title: rows for title, rows in tables.items() if is_passage(rows[0])}
        plain = {title: rows for title, rows in tables.items() if title not in passages}
        return Summary(tables=plain, passages=passages) if tables else None

    def downloads(self, data: Data) -> Tables:
        missing = [
            {"word": row["typed"], "reason": row["reason"]} for row in data.get("missing", ())
        ]
        return self.tables(data) | {"Missing words": missing}


def without(rows: list[Row], *keys: str) -> list[Row]:
    return [{key: value for key, value in row.items() if key not in keys} for row in rows]
