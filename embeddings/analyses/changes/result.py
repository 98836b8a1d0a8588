"""The question and its result."""

from typing import Literal

from pydantic import computed_field

from embeddings.analyses.studies import verdicts
from embeddings.core import wording
from embeddings.core.params import param
from embeddings.core.questions.fields import list_param, word_param
from embeddings.core.questions.records import GroupName, Quoted, TextWord, optional
from embeddings.core.studies import design
from embeddings.core.studies.controls import Verdict, as_share
from embeddings.core.studies.records import Compared, Study, Trend

FALSE_DISCOVERY_RATE = 0.05


class ChangesParams(design.StudyParams):
    model: str = word_param("Read by", widget="context-model", example="The word vectors (quick)")
    words: str = list_param(
        "Only these words",
        "Left empty, all are tested, and a model reads those whose contexts differ most.",
        advanced=True,
    )
    least: int = param(50, "Fewest uses", "", ge=4, le=10**9)
    top: int = param(50, "How many", "", ge=1, le=10**6)


class RankedWord(TextWord):
    count: int
    # A low estimate of the share of what marks the word's contexts that goes with the groups.
    share: float
    usual_share: float
    z: float
    p_value: float
    smallest_p: float
    q_value: float = 1.0
    # The rest is set if a model read the word, and the test above is then of the model's vectors.
    # This is how unlike the uses in different groups are.
    distance: float | None = optional()
    # What differs: its senses' shares; those too, but no more than is usual for the control words;
    # only its contexts; or nothing for which there is evidence.
    change: Literal["meaning", "usual", "topic", "none"] | None = optional()
    senses: int | None = optional()
    # Which sense differs most, and how, if any does.
    detail: Quoted = optional("")

    @classmethod
    def tested(cls, word: str, count: int, verdict: Verdict) -> "RankedWord":
        estimate = verdict.estimate
        assert estimate
        return cls(
            word=word,
            count=count,
            share=as_share(estimate.size - 2 * estimate.variance**0.5),
            usual_share=as_share(verdict.usual.size),
            z=verdict.usual.z(estimate),
            p_value=verdict.p_value,
            smallest_p=verdict.smallest_p,
        )

    @property
    def is_discovery(self) -> bool:
        return self.q_value <= FALSE_DISCOVERY_RATE

    @computed_field  # type: ignore[prop-decorator]
    @property
    def score(self) -> float:
        """Evidence grows with a word's frequency, so it only decides which words are discoveries.
        Those are then ranked by the size of their difference."""
        if self.distance is not None:
            return self.distance
        return self.share if self.is_discovery else -self.p_value


class TrendingWord(Trend, TextWord):
    count: int
    first_period: str
    q_value: float


class ChangesResult(Compared, Study):
    groups: list[GroupName]
    controls: int
    ranked: int
    only_the_commonest: bool
    untestable: int
    discoveries: int
    smallest_p: float
    words: list[RankedWord]
    # The model that read the words, if one did.
    model: str = optional("")
    # The words that were asked about, and that too few texts use.
    too_rare: list[str] = optional([])
    # The first period of the later half, for the lists by frequency.
    later_from: str = ""
    rose: list[TrendingWord] = []
    fell: list[TrendingWord] = []
    new: list[TrendingWord] = []

    def public_names(self) -> set[str]:
        return set(self.groups if self.has_public_labels else ())

    def _on_meanings(self) -> str:
        read = f"Of {wording.counted(self.ranked, 'word')} that {self.model} read"
        beyond = " more than other words do" if self.controls else ""
        said = f"{read}, none differs in meaning by {self.by}{beyond}."
        if changed := [row.word for row in self.words if row.change == "meaning"]:
            verb = "differs" if len(changed) == 1 else "differ"
            said = f"{read}, {wording.listed(changed, 5)} {verb} in meaning by {self.by}."
        if usual := [row.word for row in self.words if row.change == "usual"]:
            said += (
                f" The senses of {wording.listed(usual, 3)} have shifted, but by no more than is "
                "usual in this corpus."
            )
        if topical := [row.word for row in self.words if row.change == "topic"]:
            said += (
                f" The contexts of {wording.listed(topical, 3)} differ, but with no sign that a "
                "sense came or went."
            )
        return said

    def _on_contexts(self) -> str:
        if self.tied_to_date:
            return verdicts.tied_text(self)
        if self.model and self.words:
            return f"{self._on_meanings()} {verdicts.held_text(self)}".strip()
        if self.smallest_p > FALSE_DISCOVERY_RATE:
            floor = verdicts.floor_text(self.smallest_p)
            return f"There are too few texts (counted by {self.unit}) to test any word{floor}."
        found = {0: "none has", 1: "1 has"}.get(self.discoveries, f"{self.discoveries:,} have")
        said = (
            f"Of {wording.counted(self.ranked, 'word')}, {found} contexts that differ by {self.by}"
            f"{verdicts.beyond_controls(self.controls)}, at a false discovery rate of "
            f"{FALSE_DISCOVERY_RATE:.0%}."
        )
        if first := [row.word for row in self.words[:3] if row.is_discovery]:
            said += f" The list is led by {wording.listed(first)}."
        return f"{said} {verdicts.held_text(self)}".strip()

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sentence(self) -> str:
        lists = {"rose most": self.rose, "fell most": self.fell, "is new": self.new}
        leaders = [f"“{rows[0].word}” {verb}" for verb, rows in lists.items() if rows]
        in_frequency = f" In frequency, {wording.joined(leaders)}." if leaders else ""
        return self._on_contexts() + in_frequency
