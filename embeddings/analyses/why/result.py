"""The question and its result."""

from embeddings.core.params import Params
from embeddings.core.questions.fields import top_param, word_param
from embeddings.core.questions.records import Cited, Quoted, Record, Result, Use, optional
from embeddings.core.words.records import Query


class WhyParams(Params):
    a: str = word_param("This word", example="ice")
    b: str = word_param("and this one", example="steam")
    probes: str = word_param(
        "Probe words, if you have your own", widget="suggesting", advanced=True
    )
    top: int = top_param(12, advanced=True)


class SharedContext(Record):
    word: str
    # Of the cosine between the two PPMI rows.
    share: float
    passages: list[Use]
    with_a: int
    ppmi_a: float
    with_b: int
    ppmi_b: float


class EvidenceSource(Cited):
    """The file, row or document that supplies the most evidence."""

    unit: str
    name: Quoted | None = None
    share: float
    share_of_text: float
    length: int | None = optional()


class Probe(Record):
    word: str
    with_a: int
    with_b: int
    chance_a: float
    chance_b: float
    ratio: float | None


class WhyResult(Result):
    pair: list[Query] = []
    shared: list[SharedContext] = []
    probes: list[Probe] = []
    cosine: float | None = optional()
    # Of the second word among the neighbors of the first.
    rank: int | None = optional()
    # These need the corpus.
    window: int | None = optional()
    shared_count: int | None = optional()
    ppmi_cosine: float | None = optional()
    sources: list[EvidenceSource] = []
