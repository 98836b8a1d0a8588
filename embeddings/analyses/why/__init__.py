"""Why are two words close? The contexts that they share, and those that tell them apart."""

from embeddings.analyses.shared.analysis import Analysis
from embeddings.analyses.why import compute, present
from embeddings.analyses.why.result import WhyParams, WhyResult
from embeddings.core.words import contexts

ANALYSIS = Analysis(
    name="why",
    title="Why close?",
    guide="Two words are close when they keep the same company. Here is that company, with "
    "passages, so that you can judge whether it means what you think.",
    button="Explain",
    params=WhyParams,
    result=WhyResult,
    compute=compute.compute,
    present=present.present,
    requires=(("a", "b"),),
    seconds=lambda subject, params: contexts.seconds(subject, params.a, params.b),
    reads_corpus=True,
    quotes=True,
    version=2,
)
