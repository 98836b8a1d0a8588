"""The blocks and the parts of figures that several studies show."""

from collections.abc import Iterable, Sequence
from itertools import groupby

import numpy as np

from embeddings.analyses.shared.view import View
from embeddings.analyses.studies import verdicts
from embeddings.blocks import Block, Method, Note, Text, Verdict, Word, charts, words
from embeddings.core import wording
from embeddings.core.concepts.definition import Concept
from embeddings.core.params import Params
from embeddings.core.studies.records import Study, WordStudy

CAVEAT = (
    "This compares the words that stand around a word. They can differ with the topic, or through "
    "a fixed phrase, even if its meaning is the same."
)
BAND = "Words of similar frequency"
BAND_TEXT = "Nine in ten words of similar frequency stay inside the grey band."
COSINE_AXIS = "Cosine, without noise and drift"
_POOR_FIT = 0.3
_MOST_TICKS = 7
_TEST = (
    "The drift that all words share was taken out. A word's difference was estimated from pairs of "
    "different texts (Chen and Qin 2010), and tested against those of up to 100 control words of "
    "similar frequency (Efron 2004)."
)


def uses_url(view: View, params: Params, where: str, towards: str = "") -> str:
    """The address of the passages behind a number. It is blank if the caller may not read them."""
    query = params.model_dump(include={"word", "corpus", "window"}, exclude_defaults=True)
    if "–" in towards:
        # Only the title of an axis has a dash.
        towards = Concept.parse(getattr(params, "axis", "")).text
    query |= {"where": where} | ({"towards": towards} if towards else {})
    return view.url("uses", query) if where else ""


def near(listed: Iterable[str], view: View, params: Params, where: str) -> Text:
    """Each word leads to the passages that are nearest to it."""
    return words(Word(word, uses_url(view, params, where, word)) for word in listed)


def lead(sentence: str, study: Study, smaller_groups: int, caveat: str = CAVEAT) -> list[Block]:
    """The verdict, and what a reader must know about it."""
    blocks: list[Block] = [Verdict(sentence), Note(caveat)]
    if smaller_groups:
        text = (
            f"Only the largest groups are compared, and {smaller_groups:,} smaller are left out. "
            "Choose others under “Only where”."
        )
        blocks.append(Note(text, "notice"))
    if isinstance(study, WordStudy) and study.absent:
        absent = words(Word(each, "") for each in study.absent)
        blocks.append(Note(["Not in this corpus: ", absent, "."], "caution"))
    if study.unit == "occurrence":
        text = (
            "Uses in one text are not independent, so these p-values and intervals are too small."
        )
        blocks.append(Note(text, "caution"))
    return blocks


def _on_uses(study: WordStudy) -> Text:
    said: list[Text] = []
    if len(study.forms) > 1:
        forms = ", ".join(f"{form.word} ({form.count:,})" for form in study.forms)
        said.append(f"Counted as one word: {forms}. ")
    if study.sampled_from:
        said.append(f"This is an even sample of the {study.sampled_from:,} uses. ")
    for count, reason in (
        (study.without_value, "in documents with no value"),
        (study.without_context, "with no known word nearby"),
    ):
        if count:
            said.append(f"Left out {wording.counted(count, 'use')} {reason}. ")
    return said


def method(study: Study, test: str | None = None) -> list[Block]:
    """`test` is what a study adds to the test that all share. It is None if nothing was tested."""
    window, fit = wording.counted(study.window, "word"), ""
    if study.fit.words and study.fit.cosine is not None:
        poor = ", which is poor: these vectors suit this text badly"
        fit = (
            f" The transform was fitted on {wording.counted(study.fit.words, 'word')}, and "
            f"predicts the vectors of held-out words with a mean cosine of {study.fit.cosine:.2f}"
            f"{poor if study.fit.cosine < _POOR_FIT else ''}."
        )
    embedded = f"Each use is embedded from the {window} to either side (Khodak et al. 2018).{fit}"
    written = (
        f"Each use of a word was embedded from the {window} to either side, by à la carte "
        "embedding (Khodak et al. 2018; Rodriguez, Spirling and Stewart 2023)."
    )
    if test is not None:
        counted = (
            f"Tests and intervals counted whole texts (by {study.unit}), and not single uses. A "
            "text and any reprints of it counted as one."
        )
        if study.unit == "occurrence":
            counted = "Each use was taken as independent, which overstates the evidence."
        written = f"{written} {counted} {_TEST} {test}"
    return [
        Note([_on_uses(study) if isinstance(study, WordStudy) else "", embedded]),
        Method(written),
    ]


def shaded(
    x: Sequence[float | None], y: Sequence[float | None], colour: str, **trace: object
) -> charts.Figure:
    """Closed shapes, with None between one outline and the next."""
    style = {"fill": "toself", "fillcolor": colour, "opacity": 0.18, "hoverinfo": "skip"}
    return {"type": "scatter", "mode": "none", "x": x, "y": y, **style, **trace}


def band(
    ranges: Sequence[tuple[float | None, float | None]], colour: str, **trace: object
) -> list[charts.Figure]:
    """One closed shape for each run of periods that have a range, and no trace if none has."""
    x: list[float | None] = []
    y: list[float | None] = []
    for is_known, run in groupby(range(len(ranges)), lambda n: ranges[n][0] is not None):
        if is_known:
            places = list(run)
            # A lone period's band is widened, or it would have no area.
            outline = [places[0] - 0.15, places[0] + 0.15] if len(places) == 1 else places
            x += [*outline, *outline[::-1], None]
            y += [ranges[round(n)][1] for n in outline]
            y += [*(ranges[round(n)][0] for n in outline[::-1]), None]
    return [shaded(x, y, colour, **trace)] if x else []


def ranges_across(
    ranges: Sequence[tuple[float | None, float | None, float | None]],
    colour: str,
    size: int,
    hover: Sequence[str] = (),
    heights: Sequence[float] = (),
) -> charts.Figure:
    """A dot with a horizontal bar for each (low, value, high), by default a row for each."""
    values = [value for _, value, _ in ranges]
    low, middle, high = np.array(ranges, float).T
    above, below = (np.nan_to_num(reach).tolist() for reach in (high - middle, middle - low))
    bars = {"array": above, "arrayminus": below, "color": colour, "thickness": 1.5, "width": 3}
    dots = charts.dots(
        values, heights or range(len(ranges)), hover, size=size, opacity=1, color=colour
    )
    return dots | {"error_x": bars} | ({} if hover else {"hoverinfo": "skip", "showlegend": False})


def usual_ranges(ranges: list[tuple[float, float, float]], half_height: float) -> charts.Figure:
    """A grey box for each (place on the vertical axis, low, high)."""
    x: list[float | None] = []
    y: list[float | None] = []
    for place, low, high in ranges:
        x += [low, high, high, low, None]
        y += [*[place - half_height] * 2, *[place + half_height] * 2, None]
    return shaded(x, y, charts.MUTED, name=BAND)


def row_names(names: list[str]) -> charts.Figure:
    """A vertical axis with a row for each name, from the top down."""
    return {
        "tickvals": list(range(len(names))),
        "ticktext": [charts.label(name[:40]) for name in names],
        "range": [len(names) - 0.5, -0.5],
    }


def period_names(labels: list[str]) -> charts.Figure:
    """A horizontal axis with a place for each period, of which a few are named."""
    ticks = list(range(0, len(labels), -(-len(labels) // _MOST_TICKS)))
    return {
        "tickvals": ticks,
        "ticktext": [charts.label(labels[n]) for n in ticks],
        "range": [-0.5, len(labels) - 0.5],
        "showgrid": False,
    }


def captioned(figure: charts.Figure, title: str, about: str, study: Study) -> charts.Figure:
    """A saved file carries its method and its caveat, since it will be shown without the page."""
    basis = f", on {verdicts.basis(study)}" if isinstance(study, WordStudy) else ""
    caption = f"{about} À la carte embedding with a window of {study.window}{basis}. {CAVEAT}"
    figure["layout"].setdefault("meta", {})["caption"] = caption
    return charts.titled(figure, title)
