"""How were these vectors made?"""

from embeddings.analyses.provenance import full_record
from embeddings.core.params import Params
from embeddings.core.questions.analysis import Analysis, Data
from embeddings.core.questions.subject import Subject
from embeddings.core.run import Run


def compute(subject: Subject, params: Params, run: Run) -> Data:
    values = subject.vectors.singular_values
    return {
        **full_record(subject).as_dict(),
        "singular_values": [] if values is None else values.tolist(),
    }


ANALYSIS = Analysis("training", Params, f"{__name__}:compute", reads_corpus=True)
