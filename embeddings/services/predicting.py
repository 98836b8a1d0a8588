"""Gives new texts the themes or labels of an answer."""

from collections.abc import Sequence

from embeddings.accounts.grants import Grant
from embeddings.analyses.shared.analysis import AnyAnalysis
from embeddings.core.documents import predicting
from embeddings.core.params import Params
from embeddings.core.questions.predictor import Prediction
from embeddings.models import Job
from embeddings.services.asking import ask_about


def of_texts(
    grant: Grant, analysis: AnyAnalysis, params: Params, texts: Sequence[str]
) -> list[Prediction] | Job:
    """The predictions, or the job that the answer waits for or that failed."""
    inputs = grant.inputs(analysis, params)
    answer = ask_about(grant, inputs, analysis, params)
    if answer.result is None:
        assert answer.job
        return answer.job
    predictor = predicting.predictor_of(answer.result)
    return predicting.of_texts(predictor, inputs.subject().vectors, texts)
