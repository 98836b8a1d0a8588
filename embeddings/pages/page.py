"""How a tab declares itself."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from embeddings.access import Grant
from embeddings.core.analysis.analysis import Analysis, Data
from embeddings.core.params import Params


@dataclass(frozen=True)
class Page:
    """Its template is `tabs/<analysis name>.html`, with the partials `form` and `answer`."""

    analysis: Analysis
    title: str
    # One line on what the tab shows and how to read it.
    guide: str
    # The rows of its CSV download.
    table: Callable[[Data], list[dict[str, Any]]]
    # What the template needs besides the data, such as figures.
    present: Callable[[Data, Any, Grant], dict[str, Any]] = lambda data, params, grant: {}
    # The analysis's parameters plus some that change only how its data is shown.
    view_params: type[Params] | None = None

    @property
    def name(self) -> str:
        return self.analysis.name

    @property
    def params(self) -> type[Params]:
        return self.view_params or self.analysis.params

    def question(self, params: Params) -> Params:
        """The part of `params` that the analysis answers."""
        asked = self.analysis.params
        return asked.parse(params.model_dump(include=set(asked.model_fields)))
