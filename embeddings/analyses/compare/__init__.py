"""How do two or more vector sets differ in their settings, their scores and their words?"""

from embeddings.analyses.compare import compute, present
from embeddings.analyses.compare.result import CompareParams, CompareResult
from embeddings.analyses.shared.analysis import Analysis

ANALYSIS = Analysis(
    name="compare",
    title="Compare",
    guide="These vectors beside others: another method, another window, or another author's or "
    "decade's text. Two runs always differ a little, so check a finding under Stability.",
    button="Compare",
    params=CompareParams,
    result=CompareResult,
    compute=compute.compute,
    present=present.present,
    requires=(("others",),),
    seconds=lambda subject, params: 1.5 * len(subject.others),
    finish=compute.finish,
    finish_params=("word", "top"),
    version=4,
    judges_the_text="Sets with the same start look more alike than their texts are.",
)
