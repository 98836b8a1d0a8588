"""How were these vectors made?"""

from embeddings.core.analysis.analysis import Analysis, Data, Subject
from embeddings.core.params import Params
from embeddings.core.run import Run


def compute(subject: Subject, params: Params, run: Run) -> Data:
    values = subject.vectors.singular_values
    return {
        **subject.shareable_training,
        "singular_values": [] if values is None else values.tolist(),
    }


ANALYSIS = Analysis("training", Params, f"{__name__}:compute")
