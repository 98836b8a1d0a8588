"""Where do words lie on a concept's axis, and how sound is that axis?"""

from embeddings.analyses.direction.compute import compute
from embeddings.analyses.direction.present import present
from embeddings.analyses.direction.result import DirectionParams, DirectionResult
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.concepts import BIAS_OF_THE_START

ANALYSIS = Analysis(
    name="direction",
    title="Words",
    guide="A concept is an axis between two poles of seed words, such as good and bad. A word's "
    "cosine with it shows which way the word leans.",
    button="Place the words",
    form_at_side=True,
    params=DirectionParams,
    result=DirectionResult,
    compute=compute,
    present=present,
    reads_concepts=True,
    judges_the_text=BIAS_OF_THE_START,
)
