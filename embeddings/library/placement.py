"""Finds a side of its marker for each label of a map that is drawn once: in a notebook or a report.

The portal's maps are placed again at every zoom and turn, which static/placement.js does in the
browser. Everything here is in pixels, with y upward.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from embeddings.blocks.charts import WORD_FONT

# Up to this many words, every one is labelled, as in static/placement.js.
_SMALL_MAP = 60
_MOST_TRIED = 600
# Steps across and up from a marker, from the best place for its label to the worst. The names are
# Plotly's.
_SIDES = {
    "top center": (0, 1),
    "middle right": (1, 0),
    "middle left": (-1, 0),
    "bottom center": (0, -1),
    "top right": (1, 1),
    "top left": (-1, 1),
    "bottom right": (1, -1),
    "bottom left": (-1, -1),
}


# Markers are told apart by identity, since a word may be on a map twice.
@dataclass(frozen=True, eq=False)
class Marker:
    word: str
    centre: np.ndarray
    radius: float
    font_size: float
    colour: str


@dataclass(frozen=True)
class Spot:
    side: str
    centre: np.ndarray


def markers_of(trace: dict[str, Any], centres: np.ndarray) -> list[Marker]:
    font, radius = trace["textfont"], trace["marker"]["size"] / 2
    return [
        Marker(word, centre, radius, font["size"], font["color"])
        for word, centre in zip(trace["customdata"], centres, strict=True)
    ]


def place(
    markers: Sequence[Marker],
    frame: np.ndarray,
    measure: Callable[[Marker], tuple[float, float]],
    order: Sequence[str] = (),
    may_cover_markers: bool = False,
) -> dict[Marker, Spot]:
    """Put each label on the side where it overlaps least. On a crowded map, leave out those that
    would overlap another label, or a marker unless they `may_cover_markers`.

    `frame` is the lower left and the upper right corner, and `measure` gives a label's width and
    height. Words in larger type choose first, and then those that are early in `order`.
    """
    ranks = {word: n for n, word in enumerate(order)}
    inside = [
        each for each in markers if ((frame[0] <= each.centre) & (each.centre <= frame[1])).all()
    ]
    inside.sort(key=lambda each: (-each.font_size, ranks.get(each.word, len(ranks))))
    is_small = len(inside) <= _SMALL_MAP
    avoided = inside if is_small or not may_cover_markers else []
    # A box is its centre, half its width and half its height.
    boxes = np.array([[*each.centre, each.radius, each.radius] for each in avoided]).reshape(-1, 4)
    steps, spots = np.array(list(_SIDES.values())), {}
    for marker in inside[:_MOST_TRIED]:
        half = np.array(measure(marker)) / 2
        centres = marker.centre + steps * (half + marker.radius + 1)
        depths = half + boxes[:, 2:] - abs(centres[:, None] - boxes[:, :2])
        overlaps = depths.clip(0).prod(axis=2).sum(axis=1)
        overlaps += 1e6 * ((centres - half < frame[0]) | (centres + half > frame[1])).any(axis=1)
        best = int(overlaps.argmin())
        if is_small or not overlaps[best] or marker.font_size > WORD_FONT["size"]:
            boxes = np.vstack([boxes, [*centres[best], *half]])
            spots[marker] = Spot(list(_SIDES)[best], centres[best])
    return spots
