"""Which of several runs is best, and can they be told apart at all?"""

from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.sweep import compute, present
from embeddings.analyses.sweep.result import SweepParams, SweepResult
from embeddings.core import limits

ANALYSIS = Analysis(
    name="sweep",
    title="Best run",
    guide="Scores several runs, such as those of a sweep, on the same items, and says whether one "
    "of them is really the best.",
    params=SweepParams,
    result=SweepResult,
    compute=compute.compute,
    present=present.present,
    requires=(("others",),),
    seconds=compute.seconds,
    reads_corpus=True,
    finish=compute.finish,
    check=compute.check,
    most_others=limits.SWEEP_RUNS - 1,
    version=2,
)
