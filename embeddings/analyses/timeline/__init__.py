"""How did the contexts of a word, and its frequency, change over time?"""

from embeddings.analyses.studies.declaring import StudyOfWord
from embeddings.analyses.timeline.compute import check, compute
from embeddings.analyses.timeline.present import present
from embeddings.analyses.timeline.result import TimelineParams, TimelineResult
from embeddings.core.studies import design

ANALYSIS = StudyOfWord(
    name="timeline",
    title="Over time",
    guide="How did the contexts of a word change from period to period? This needs no further "
    "training, only a corpus with dates.",
    button="Follow the word",
    params=TimelineParams,
    result=TimelineResult,
    compute=compute,
    present=present,
    check=check,
    unavailable=design.lack_of_dates,
    version=3,
)
