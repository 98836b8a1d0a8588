"""The question and its result."""

from pydantic import computed_field, field_validator

from embeddings.analyses.contextual import verdict
from embeddings.analyses.contextual.shares import SenseShares
from embeddings.analyses.studies.group_means import Grouped
from embeddings.core import limits
from embeddings.core.params import param
from embeddings.core.questions.fields import list_param, word_param
from embeddings.core.questions.records import GroupName, Quoted, Record, Result, Use, optional
from embeddings.core.senses.inventory import MOST_SENSES
from embeddings.core.studies.design import GroupingParams, OfWord
from embeddings.core.studies.records import Form
from embeddings.core.text.metadata.saved import ColumnValues

NOT_READ = "not read"


class ContextualParams(GroupingParams, OfWord):
    model: str = word_param("Model", widget="context-model", advanced=True)
    occurrences: int = param(
        2000,
        "Most uses to read",
        "Of more, each period or group supplies a like number.",
        ge=2,
        le=limits.STUDIED_USES,
        advanced=True,
    )
    clusters: int = param(
        0, "Senses", "With 0, Firth finds how many.", ge=0, le=MOST_SENSES, advanced=True
    )
    sentences: str = param(
        "",
        "Sentences of your own",
        "One a line. Left empty, the corpus's passages are used.",
        multiline=True,
        max_length=limits.WORD_LIST_CHARACTERS,
        widget="line",
        advanced=True,
    )
    edits: str = list_param(
        "Edits",
        "One a line: “name: id id” for a sense and its examples, “old name => new name”, which "
        "merges if the name is taken, “id => name” or “split name”.",
        widget="absent",
        most=limits.EDIT_CHARACTERS,
    )
    sense: str = word_param("Open sense", "The name of one whose uses to list.", widget="absent")
    group: str = param(
        "", "Open group", "List only its uses in this one.", widget="absent", max_length=1000
    )
    page: int = param(1, "Page of uses", "", widget="absent", ge=1, le=10**8)
    layer: int = param(
        -1, "Layer", "0 is the static input, and -1 is the last.", ge=-1, le=200, widget="absent"
    )

    @field_validator("edits")
    @classmethod
    def _with_plain_line_ends(cls, edits: str) -> str:
        """A browser sends them in another way, and edits are compared with saved ones."""
        return "\n".join(edits.splitlines())


class ClusteredUse(Use):
    # The number of its sense, and how near it is to that sense's examples.
    cluster: int
    typical: float
    sense: Quoted = ""
    # Whether it is clearly nearer to this sense than to any other.
    is_sure: bool = True
    # Its period or group, if it has one.
    group: GroupName = ""
    # What edits call it. This depends only on the words around it.
    id: Quoted = ""

    @property
    def remark(self) -> str:
        return "" if self.is_sure else "unsure"


class Sense(SenseShares):
    # From 1, and from the commonest down.
    cluster: int
    name: Quoted
    words: list[Quoted]
    # How many of the uses that were read have it, and its estimated share of all uses.
    uses: int
    share: float
    # Its first and last sure use: by date if the corpus has dates, and else in the text's order.
    first: ClusteredUse | None = None
    last: ClusteredUse | None = None


class NetworkLayer(Record):
    name: str
    mean_cosine: float
    silhouette: float | None
    # The place of each passage on the plane.
    points: list[list[float]]


class ContextualResult(Result):
    word: str = ""
    senses: list[Sense] = []
    # The senses as they stand. Given as `edits`, this gives them again, also after files are added.
    edits: Quoted = ""
    # Whether Firth chose the number of senses, and how many clusters it took for none.
    is_automatic: bool = True
    set_aside: int = 0
    # The edits that could not be made, and the senses that have no example in this text.
    skipped: list[Quoted] = []
    by_group: Grouped | None = None
    is_by_date: bool = False
    # Whether the groups come from different times, which may be why their senses differ.
    is_uneven_in_time: bool = False
    layers: list[NetworkLayer] = []
    # The place in `layers` of the one that was asked for.
    layer: int = -1
    passages: list[ClusteredUse] = []
    forms: list[Form] = []
    # The entries of a list of words that the corpus lacks.
    absent: list[str] = []
    # How many documents the corpus has. For each that has the word: its number, from 1, and the
    # number of its first use's sense, which is 0 if that use was not read.
    documents: int = 0
    first_uses: list[list[int]] = []
    # The typed sentences that lack the word.
    without_word: list[str] = []
    # The word's occurrences in the corpus, and how many were found if that is too few.
    total: int | None = optional()
    found: int | None = optional()
    model: str = optional("")
    # How many typed sentences were too long for the model to read whole, and its limit.
    cut: int | None = optional()
    limit: int | None = optional()
    # The name of the layer at which the senses were found.
    clustered_at: str = optional("")
    # The model's spelling of the word.
    pieces: list[str] | None = optional()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sentence(self) -> str:
        if not self.senses:
            return ""
        counted = verdict.on_count(
            self.word, len(self.senses), len(self.passages), self.is_automatic
        )
        named = {sense.name: sense for sense in self.senses}
        differing = verdict.on_shares(named, self.by_group, self.is_by_date)
        return f"{counted} {differing}".strip()

    @property
    def quotes_only_the_question(self) -> bool:
        return all(passage.position is None for passage in self.passages)

    def column(self) -> ColumnValues | None:
        if not self.first_uses:
            return None
        names = [NOT_READ, *(sense.name for sense in self.senses)]
        senses = {document: names[sense] for document, sense in self.first_uses}
        values = [senses.get(number) for number in range(1, self.documents + 1)]
        word = "".join(filter(lambda sign: sign.isalnum() or sign == " ", self.word))
        return ColumnValues(f"sense of {word}"[:60].strip(), values, "category")
