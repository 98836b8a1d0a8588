"""Did training reach the optimum that theory predicts? Skip-gram's dot products against shifted
PMI (Levy and Goldberg 2014), and GloVe's fit against the log counts."""

from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.theory import compute, present
from embeddings.analyses.theory.result import TheoryParams, TheoryResult

ANALYSIS = Analysis(
    name="theory",
    title="Theory",
    guide="What skip-gram computes: at its optimum, each word–context dot product is the pair's "
    "PMI less log k. GloVe's is the log of the count. This page measures how near a run came.",
    button="Plot",
    params=TheoryParams,
    result=TheoryResult,
    compute=compute.compute,
    present=present.present,
    check=compute.check,
    unavailable=compute.unavailable,
    seconds=compute.seconds,
    reads_corpus=True,
    version=2,
)
