"""What the tabs of the studies share."""

from typing import Any

from embeddings.blocks import charts
from embeddings.core import wording
from embeddings.core.params import Params
from embeddings.core.questions.analysis import Data, Row
from embeddings.core.studies import verdicts
from embeddings.tabs.summary import INTERVAL, columns
from embeddings.tabs.tab import Linker

CAVEAT = (
    "Contexts can differ through topic, genre or style alone, so this "
    "need not be a change of meaning."
)
BAND = "Words of like frequency"
BAND_TEXT = "Nine in ten words of like frequency stay inside the grey band."
_TEST = (
    "The drift that all words share was taken out. A word's difference was "
    "estimated from pairs of different texts (Chen and Qin 2010), and tested against those of up "
    "to 100 control words of like frequency (Efron 2004)."
)


def usual_ranges(ranges: list[tuple[float, float, float]], half_height: float) -> dict[str, Any]:
    """A grey box for each (place on the vertical axis, low, high)."""
    x: list[float | None] = []
    y: list[float | None] = []
    for place, low, high in ranges:
        x += [low, high, high, low, None]
        y += [*[place - half_height] * 2, *[place + half_height] * 2, None]
    return shaded(x, y, charts.MUTED, name=BAND)


def shaded(
    x: list[float | None], y: list[float | None], colour: str, **trace: Any
) -> dict[str, Any]:
    """Closed shapes, with None between one outline and the next."""
    style = {"fill": "toself", "fillcolor": colour, "opacity": 0.18, "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "none", "x": x, "y": y, **style, **trace}


def uses_url(grant: Linker, params: Params, where: str, towards: str = "") -> str:
    """The address of the passages behind a number. It is blank if the caller may not read them."""
    query = params.model_dump(include={"word", "corpus", "window"}, exclude_defaults=True)
    query |= {"where": where} | ({"towards": towards} if towards else {})
    return grant.url("tab", query, tab="uses") if where else ""


def linked(rows: list[Row], grant: Linker, params: Params, where: str) -> list[Row]:
    """Rows that each have a `word`, with the address of the passages that are nearest to it."""
    return [row | {"url": uses_url(grant, params, where, row["word"])} for row in rows]


def error_bars(rows: list[Row], middle: str, colour: str) -> dict[str, Any]:
    return {
        "array": [row["high"] - row[middle] for row in rows],
        "arrayminus": [row[middle] - row["low"] for row in rows],
        "color": colour,
        "thickness": 1.5,
        "width": 3,
    }


def row_names(names: list[str]) -> dict[str, Any]:
    """A vertical axis with a row for each name, from the top down."""
    texts = [charts.label(name[:40]) for name in names]
    return {
        "tickvals": list(range(len(names))),
        "ticktext": texts,
        "range": [len(names) - 0.5, -0.5],
    }


def captioned(figure: charts.Figure, title: str, about: str, data: Data) -> charts.Figure:
    """A saved file carries its method and its caveat, since it will be shown without the page."""
    basis = f", on {verdicts.basis(data)}" if "instances" in data else ""
    caption = f"{about} À la carte embedding with a window of {data['window']}{basis}. {CAVEAT}"
    figure["layout"].setdefault("meta", {})["caption"] = caption
    return charts.titled(figure, title)


def flat(rows: list[Row], part: str, *keys: str) -> list[Row]:
    """The rows of each row's list `part`, beside that row's own `keys`."""
    return [{key: row[key] for key in keys} | each for row in rows for each in row[part]]


def method(data: Data, test: str = "") -> str:
    """For a report's methods section. `test` is what the study adds to the test that all share."""
    unit = data["unit"]
    resampled = (
        "Each use was taken as independent, which overstates the evidence."
        if unit == "occurrence"
        else f"Tests and intervals counted whole texts (by {unit}), and not single uses."
    )
    embedded = (
        f"Each use of a word was embedded from the {wording.counted(data['window'], 'word')} to "
        "either side, by à la carte embedding (Khodak et al. 2018; Rodriguez, Spirling and "
        "Stewart 2023)."
    )
    return f"{embedded} {resampled} {_TEST} {test}" if test else embedded


def cosine_table(rows: list[Row], **keys: str) -> list[Row]:
    cosines = flat(rows, "cosines", *keys)
    return columns(
        cosines,
        **keys,
        word="With",
        cosine="Cosine",
        corrected="Without noise and drift",
        **INTERVAL,
    )
