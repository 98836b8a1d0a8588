"""Neutralize and equalize (Bolukbasi et al. 2016), and the check that shows how much of the bias
is still there afterwards (Gonen and Goldberg 2019)."""

from embeddings.analyses.debias import compute, present
from embeddings.analyses.debias.compute import Plan
from embeddings.analyses.debias.result import DebiasParams, DebiasResult
from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.shared.concepts import BIAS_OF_THE_START

__all__ = ["ANALYSIS", "DebiasParams", "Plan"]

ANALYSIS = Analysis(
    name="debias",
    title="Debias",
    guide="Projecting out a direction hides bias; it does not remove it. Words that leant the same "
    "way stay near each other, so the lean can still be recovered, as this check measures.",
    button="Neutralize and check",
    form_at_side=True,
    params=DebiasParams,
    result=DebiasResult,
    compute=compute.compute,
    present=present.present,
    needs=("dense",),
    check=lambda subject, params: Plan.of(subject.vectors, params),
    seconds=lambda subject, params: 2 + 2e-8 * subject.vectors.rows.size,
    version=3,
    judges_the_text=BIAS_OF_THE_START,
)
