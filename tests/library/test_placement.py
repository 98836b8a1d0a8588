from itertools import combinations

import numpy as np
import pytest
from matplotlib.transforms import Bbox

from embeddings.library.placement import Marker, place

FRAME, SIZE = np.array([[0, 0], [400, 300]]), np.array([40, 14])


def marker(word, centre, font_size=13):
    return Marker(word, np.array(centre), 3, font_size, "black")


def placed(markers, **more):
    spots = place(markers, FRAME, lambda marker: SIZE, **more)
    return {m.word: Bbox([s.centre - SIZE / 2, s.centre + SIZE / 2]) for m, s in spots.items()}


@pytest.mark.parametrize("may_cover", [False, True])
def test_labels_of_a_crowded_map_are_apart_and_in_the_frame(may_cover):
    centres = np.random.default_rng(0).uniform(*FRAME, (200, 2))
    boxes = placed(
        [marker(str(n), at) for n, at in enumerate(centres)], may_cover_markers=may_cover
    )
    assert 20 < len(boxes) < 200
    assert not any(a.overlaps(b) for a, b in combinations(boxes.values(), 2))
    assert all(Bbox(FRAME).count_contains(box.corners()) == 4 for box in boxes.values())
    assert any(box.count_contains(centres) for box in boxes.values()) == may_cover


def test_a_small_map_labels_every_word_in_view():
    markers = [marker(str(n), (200, 150)) for n in range(60)]
    assert set(placed([*markers, marker("outside", (500, 0))])) == {each.word for each in markers}


def test_larger_type_and_then_the_order_choose_first():
    markers = [marker(str(n), (200, 150)) for n in range(99)] + [marker("large", (200, 150), 16)]
    assert list(placed(markers, order=["70"]))[:2] == ["large", "70"]
