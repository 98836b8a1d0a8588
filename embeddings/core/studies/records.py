"""The records that the studies' results are made of."""

from embeddings.core.questions.records import Record, Result, TextWord, optional


class Form(TextWord):
    count: int


class TransformFit(Record):
    """How well the transform predicts words that it was not fitted on. Empty if it was given."""

    words: int | None = optional()
    cosine: float | None = optional()


class NearWord(Record):
    word: str
    cosine: float


class Band(Record):
    """The range in which nine control words in ten stay."""

    usual_low: float | None = None
    usual_high: float | None = None


class Cosine(Band, NearWord):
    # Without noise and drift, and the ends of its 95% interval.
    corrected: float | None = None
    low: float | None = None
    high: float | None = None


class UsesSummary(Record):
    """What the uses in one group or period say together."""

    instances: int
    documents: int
    units: int
    enough: bool
    neighbors: list[NearWord] = []
    cosines: list[Cosine] = []


class Tested(Record):
    """The outcome of the studies' one test. The defaults say that there was too little to test."""

    p_value: float = 1.0
    smallest_p: float = 1.0
    share: float | None = None
    # The control words' share, and the one that only one in twenty of them passes.
    usual_share: float | None = None
    usual_limit: float | None = None
    controls: int = 0


class Compared(Record):
    """What was compared."""

    by: str = ""
    period: str = ""
    is_by_date: bool = False
    # Periods say nothing private, so every reader gets their labels. Dates of birth do.
    has_public_labels: bool = False
    # How many groups were left out to keep only the largest.
    smaller_groups: int = 0
    # The period within which texts were compared, or "" if the dates were not held constant.
    held_within: str = ""
    # Whether no two groups ever meet in such a period.
    tied_to_date: bool = False


class Study(Result):
    window: int = 0
    unit: str = ""
    fit: TransformFit = TransformFit()


class WordStudy(Study):
    """The uses that a study of one word rests on."""

    word: str = ""
    forms: list[Form] = []
    absent: list[str] = []
    instances: int = 0
    documents: int = 0
    units: int = 0
    sampled_from: int | None = None
    without_context: int = 0
    without_value: int = 0


class Trend(Record):
    """Uses per million tokens in the earlier and the later half of the text."""

    earlier: float
    later: float
    # "rose", "fell", "new", or "" if the change is too small to report.
    trend: str
    p_value: float


class Burst(Record):
    # The numbers of its first and last period.
    first: int
    last: int
    # Uses per million tokens.
    inside: float
    outside: float
    p_value: float
