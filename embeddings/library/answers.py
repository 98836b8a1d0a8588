"""What `firth.ask` returns."""

import sys
from collections.abc import Iterable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from embeddings.analyses.shared import scope
from embeddings.analyses.shared.analysis import MISSING, AnyAnalysis
from embeddings.analyses.shared.view import View
from embeddings.blocks import Block, Figure
from embeddings.blocks.charts import facts_of
from embeddings.blocks.downloads import downloads_of
from embeddings.blocks.html import Html, tag
from embeddings.blocks.kinds import leaves
from embeddings.core import wording
from embeddings.core.documents import predicting
from embeddings.core.errors import InputError
from embeddings.core.params import Params
from embeddings.core.questions.predictor import Prediction
from embeddings.core.questions.records import Result
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run
from embeddings.library.figures import to_plotly
from embeddings.library.reading import Corpus

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go


class Answer:
    """The result of an analysis. A word that has no vector is listed in `data["missing"]`."""

    def __init__(
        self, analysis: AnyAnalysis, params: Params, result: Result, subject: Subject
    ) -> None:
        self._analysis, self._params, self._result = analysis, params, result
        self._subject = subject
        # The same data that the portal's API returns.
        self.data: dict[str, Any] = result.model_dump(mode="json")

    @cached_property
    def _blocks(self) -> list[Block]:
        return self._analysis.blocks(self._result, self._params, View(self._subject))

    @cached_property
    def tables(self) -> "dict[str, pd.DataFrame]":
        """Every table that has rows, by its title. They are the portal's CSV downloads."""
        import pandas as pd

        downloads = downloads_of(self._blocks).items()
        return {title: pd.DataFrame(rows) for title, rows in downloads if rows}

    def _main_rows(self) -> list[dict[str, Any]]:
        found = (rows for title, rows in downloads_of(self._blocks).items() if title != MISSING)
        return next(filter(None, found), [])

    @property
    def table(self) -> "pd.DataFrame":
        """The main table, which is empty if the analysis found nothing."""
        import pandas as pd

        return pd.DataFrame(self._main_rows())

    @property
    def column(self) -> "pd.Series[Any]":
        """A value for each document, in the corpus's order, for `Corpus.with_column`."""
        import pandas as pd

        if (column := self._result.column()) is None:
            raise InputError(
                f"This answer of {self._analysis.name} has no value for each document."
            )
        kind = float if column.kind == "number" else object
        return pd.Series(column.values, name=column.name, dtype=kind)

    def predict(self, texts: "Corpus | str | Iterable[str]") -> "pd.DataFrame":
        """Give new texts, or another corpus's documents, this answer's themes or labels. Each gets
        a row with its `label`, the `confidence` in that, and whether it `fits` any label."""
        import pandas as pd

        predictor, vectors = predicting.predictor_of(self._result), self._subject.vectors
        if isinstance(texts, Corpus):
            made = predicting.of_corpus(predictor, Subject(vectors, corpus=texts._encoded), Run())
        else:
            listed = [texts] if isinstance(texts, str) else list(texts)
            if isinstance(texts, pd.DataFrame) or not all(isinstance(t, str) for t in listed):
                raise InputError("Give texts as strings, or a corpus from `firth.read`.", "texts")
            made = predicting.of_texts(predictor, vectors, listed)
        index = texts.index if isinstance(texts, pd.Series) else None
        return pd.DataFrame(list(map(dict, made)), index, list(Prediction.model_fields))

    @cached_property
    def figures(self) -> "dict[str, go.Figure]":
        subject = self._subject
        facts = [*facts_of(subject.training, subject.vectors.dim), *scope.facts(self._params)]
        return {
            block.name: to_plotly(block.plot, subject.name, facts)
            for block in leaves(self._blocks)
            if isinstance(block, Figure)
        }

    @property
    def figure(self) -> "go.Figure | None":
        """The main figure, or None if this analysis has none."""
        return next(iter(self.figures.values()), None)

    def __repr__(self) -> str:
        facts = [wording.counted(len(self._main_rows()), "row")]
        if words := [" ".join(each.typed.split()) for each in self._result.missing]:
            facts.append(f"no vector for {wording.listed(words, most=3)}")
        return f"<firth.Answer {self._analysis.name!r}: {', '.join(facts)}>"

    def _repr_html_(self) -> str:
        parts = [tag("h4", self._analysis.title), Html().blocks(self._blocks, level=5)]
        # The classes stop Jupyter from reading the text between two dollar signs as a formula.
        return str(tag("div", parts, "tex2jax_ignore mathjax_ignore"))

    def _ipython_display_(self) -> None:
        from IPython.display import display

        shown = {"text/html": self._repr_html_(), "text/plain": repr(self)}
        display(shown, raw=True)
        # In a terminal, Plotly would open a browser window for every answer.
        if "ipykernel" in sys.modules and self.figure:
            display(self.figure)
