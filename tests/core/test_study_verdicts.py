"""Each branch of the verdicts of Over time, on results that are written out by hand."""

import pytest

from embeddings.analyses.timeline.result import TimelineResult

SIZE = {"instances": 40, "documents": 20, "units": 20}
PERIOD = SIZE | {"enough": True, "where": "", "tokens": 1000, "per_million": 1}
TURN = {"label": "1910s", "before": ["mill"], "after": ["loan"], "p_value": 0, "smallest_p": 0}


def said(periods, **found):
    return TimelineResult.of(
        **SIZE | {"word": "bank", "unit": "row", "p_value": 0.01, "smallest_p": 0.001},
        periods=[PERIOD | {"label": f"19{n}0s"} for n in range(periods)],
        **found,
    ).sentence


def test_the_turning_point():
    claim, sides = "(p = 0.01; 40 uses in 20 rows)", "“mill”, and from then on to “loan”."
    assert said(4) == f"The contexts of “bank” changed over time {claim}."
    assert said(4, turning_point=TURN).endswith(
        f"{claim}, most clearly at the start of the 1910s: before, they were nearer to {sides}"
    )
    assert said(2, turning_point=TURN).endswith(
        f"changed after the start of the 1910s {claim}: before, they were nearer to {sides}"
    )
    assert said(4, turning_point=TURN | {"after": []}).endswith("at the start of the 1910s.")


@pytest.mark.parametrize(
    ("trend", "burst", "end"),
    [
        ("new", (3, 3), "It is new, and first occurs in the 1920s."),
        ("new", (2, 2), "Its use peaked in the 1920s, at 90 per million tokens against 3 at"),
        ("", (2, 3), "Its use peaked from the 1920s to the 1930s, at 90"),
        ("rose", None, "Its use rose from 2 per million tokens before the 1920s to 50 from"),
        ("fell", None, "Its use fell from"),
        ("", None, "One text holds 60% of its uses."),
    ],
)
def test_the_frequency(trend, burst, end):
    peak = burst and {"first": burst[0], "last": burst[1], "inside": 90, "outside": 3, "p_value": 0}
    rates = {"earlier": 2, "later": 50, "trend": trend, "p_value": 0, "in_one_text": 0.6}
    assert end in said(4, frequency=rates | {"first_period": 2, "later_from": 2, "burst": peak})
