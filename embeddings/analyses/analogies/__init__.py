"""A is to B as C is to what?

Solves an analogy, or any sum of words, by 3CosAdd and 3CosMul (Levy and Goldberg 2014). The
baselines of Linzen (2016) show whether a rule that ignores part of the question does as well.
"""

from embeddings.analyses.analogies import compute, present
from embeddings.analyses.analogies.result import AnalogiesParams, AnalogiesResult
from embeddings.analyses.shared.analysis import Analysis

ANALYSIS = Analysis(
    name="analogies",
    title="Analogies",
    guide="Adds and subtracts vectors, then lists the nearest words other than those you typed. "
    "Analogies need millions of words of text, so expect misses on a small corpus.",
    form_at_side=True,
    params=AnalogiesParams,
    result=AnalogiesResult,
    compute=compute.compute,
    present=present.present,
    requires=(("a", "b", "c"), ("sum",)),
)
