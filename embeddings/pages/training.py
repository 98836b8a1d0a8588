from collections.abc import Mapping
from typing import Any

from embeddings.access import Grant
from embeddings.core.analysis.analysis import Data
from embeddings.core.analysis.training import ANALYSIS
from embeddings.core.methods import METHODS
from embeddings.core.params import Params
from embeddings.core.text.options import TextOptions
from embeddings.pages import charts
from embeddings.pages.page import Page


def settings_shown(declared: type[Params], values: Mapping[str, Any]) -> list[tuple[str, str]]:
    """The values that had an effect, under the labels that the form gave them."""

    def shown(value: Any, choices: dict[str, str]) -> str:
        if isinstance(value, bool):
            return "Yes" if value else "No"
        return f"{value:g}" if isinstance(value, float) else choices.get(value, str(value))

    return [
        (spec.label, shown(values[spec.name], spec.choices))
        for spec in sorted(declared.specs(), key=lambda spec: spec.advanced)
        if spec.name in values and spec.applies_to(values)
        # The text options are many, and most concern only some kinds of file.
        if spec.group in ("", "Words") or values[spec.name] != spec.default
    ]


def present(data: Data, params: Params, grant: Grant) -> dict[str, Any]:
    if "imported" in data:
        return {}
    method = METHODS[data["method"]]
    values = data["params"] | ({"engine": data["engine"]} if "engine" in data else {})
    context: dict[str, Any] = {
        "method": method,
        "settings": settings_shown(method.params, values),
        "text_settings": settings_shown(TextOptions, data["text_options"]),
    }
    if data["curve"]:
        context["loss"] = charts.loss_curve(data["curve"], data["params"]["epochs"], method.loss)
    if spectrum := data["singular_values"]:
        context["spectrum"] = {
            "data": [charts.line(range(1, len(spectrum) + 1), spectrum, "%{x}: %{y:.4g}")],
            "layout": {
                "xaxis": charts.axis("Dimension"),
                "yaxis": charts.axis("Singular value", rangemode="tozero"),
            },
        }
    return context


def table(data: Data) -> list[dict[str, Any]]:
    values = enumerate(data["singular_values"], 1)
    return [{"epoch": epoch, "loss": loss} for epoch, loss in data.get("curve", ())] or [
        {"dimension": dimension, "singular value": value} for dimension, value in values
    ]


PAGE = Page(
    ANALYSIS,
    "Training",
    "How these vectors were made: the method, every setting, and what the run found.",
    table=table,
    present=present,
)
