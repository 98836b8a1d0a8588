"""A regression's question and its result."""

from pydantic import computed_field

from embeddings.analyses.studies import verdicts
from embeddings.core import wording
from embeddings.core.params import param
from embeddings.core.questions.records import GroupName, Quoted, Record
from embeddings.core.studies import design
from embeddings.core.studies.controls import LEVEL
from embeddings.core.studies.records import Compared, Tested, WordStudy


class RegressionParams(design.StudyParams, design.OfWord):
    by: str = param(
        "", "Columns", "Several, with commas.", several=True, widget="columns", max_length=1000
    )


class ColumnTest(Compared, Tested):
    """The test of one column as a whole."""

    # A column that is held constant, and within whose values no two of these groups ever meet.
    tied_to: str

    @property
    def answer(self) -> str:
        if self.tied_to:
            return f"{self.by} cannot be told from {self.tied_to}"
        if self.smallest_p > LEVEL:
            return (
                f"there are too few texts to test {self.by}{verdicts.floor_text(self.smallest_p)}"
            )
        claim = f"they vary with {self.by} ({verdicts.p_text(self.p_value)})"
        return claim if self.p_value <= LEVEL else f"there is no evidence that {claim}"


class Effect(Record):
    """A column of dates or numbers as a line, or one group against another. Its figures are None
    if there is too little data."""

    column: str
    value: GroupName = ""
    against: GroupName = ""
    # The conditions that select the documents on each side.
    where: Quoted = ""
    against_where: Quoted = ""
    per: str = ""
    # Whether it is hard to tell from what is held constant.
    overlaps: bool = False
    squared_norm: float | None = None
    debiased: float | None = None
    low: float | None = None
    high: float | None = None
    p_value: float | None = None
    smallest_p: float | None = None
    share: float | None = None
    usual_limit: float | None = None
    towards: list[str] = []
    away: list[str] = []

    @computed_field  # type: ignore[prop-decorator]
    @property
    def name(self) -> str:
        return f"{self.column} = {self.value}" if self.value else self.column


class RegressionResult(WordStudy):
    columns: list[str] = []
    tests: list[ColumnTest] = []
    terms: list[Effect] = []

    def public_names(self) -> set[str]:
        public = {test.by for test in self.tests if test.has_public_labels}
        terms = (term for term in self.terms if term.column in public)
        return {label for term in terms for label in (term.value, term.against)}

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sentence(self) -> str:
        if not (tests := sorted(self.tests, key=lambda test: test.p_value)):
            return ""
        against = ", judged against those of words of similar frequency"
        said = (
            f"For the contexts of “{self.word}” in {verdicts.basis(self)}"
            f"{against if any(test.controls for test in tests) else ''}: "
            f"{'; '.join(test.answer for test in tests)}."
        )
        if len(tests) > 1:
            said += " Each column was judged with the others held constant."
        if held := [test for test in tests if test.held_within]:
            names = wording.joined([test.by for test in held])
            said += f" {verdicts.held_text(held[0], f'The values of {names}')}"
        return said
