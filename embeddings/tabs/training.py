from embeddings.analyses import provenance
from embeddings.analyses.training import ANALYSIS
from embeddings.blocks import charts
from embeddings.core.methods import METHODS
from embeddings.core.params import Params
from embeddings.core.questions.analysis import Data
from embeddings.tabs.summary import Summary
from embeddings.tabs.tab import Context, Linker, Tab, Tables


def present(data: Data, params: Params, grant: Linker) -> Context:
    if "method" not in data:
        return {}
    method = METHODS[data["method"]]
    context: Context = {
        "method": method,
        "settings": provenance.method_settings(data).items(),
        "text_settings": provenance.text_settings(data).items(),
    }
    if data["curve"]:
        context["loss"] = charts.loss_curve(data["curve"], data["params"]["epochs"], method.loss)
    if spectrum := data["singular_values"]:
        context["spectrum"] = {
            "data": [charts.line(range(1, len(spectrum) + 1), spectrum, "%{x}: %{y:.4g}")],
            "layout": {
                "xaxis": charts.axis("Dimension"),
                "yaxis": charts.axis("Singular value", rangemode="tozero"),
                "meta": {"title": f"The {len(spectrum)} largest singular values"},
            },
        }
    return context


def tables(data: Data) -> Tables:
    values = enumerate(data["singular_values"], 1)
    return {
        "Loss": [{"epoch": epoch, "loss": loss} for epoch, loss in data.get("curve", ())],
        "Loss by epoch": [
            {"epoch": n, "loss": loss} for n, loss in enumerate(data.get("losses", ()), 1)
        ],
        "Singular values": [{"dimension": n, "singular value": value} for n, value in values],
    }


def summary(data: Data, params: Params) -> Summary | None:
    if "method" not in data:
        return None
    settings = provenance.method_settings(data).items()
    return Summary(tables={"Parameters": [{"Parameter": k, "Value": v} for k, v in settings]})


TAB = Tab(
    ANALYSIS,
    "Training",
    "How these vectors were made: the method, every setting, and what the run found.",
    tables=tables,
    present=present,
    summary=summary,
)
