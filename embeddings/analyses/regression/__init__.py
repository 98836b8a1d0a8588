"""Which of several columns go with a word's contexts, when the others are held constant?
(Rodriguez, Spirling and Stewart 2023; Green et al. 2025)"""

from embeddings.analyses.regression.compute import check, compute
from embeddings.analyses.regression.present import present
from embeddings.analyses.regression.result import RegressionParams, RegressionResult
from embeddings.analyses.studies.declaring import StudyOfWord
from embeddings.core.studies import design

ANALYSIS = StudyOfWord(
    name="regression",
    title="Regression",
    guide="Weighs several columns at once, so that each is judged with the others held constant.",
    button="Fit",
    params=RegressionParams,
    result=RegressionResult,
    compute=compute,
    present=present,
    check=check,
    unavailable=design.lack_of_groups,
    version=2,
)
