"""The record of how a vector set was made."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass, field, fields
from typing import Any

from embeddings.core.text.options import from_stored
from embeddings.core.text.report import FileReport

# This stands in a record in place of a value that was withheld from its reader.
NOT_SHARED = "(not shared)"
_WORD2VEC_FAMILY = ("skipgram", "cbow", "fasttext")


def word2vec_loop(tokens_in_all_epochs: int) -> int:
    """Raise this for the runs to which the compiled engine gives other bytes than before. Records
    have it as the fact `loop_version`, and those of the first loop lack it."""
    return 2 if tokens_in_all_epochs < 150_000_000 else 3


@dataclass(frozen=True)
class ImportedFile:
    file: str
    format: str
    # What the import left out or repaired.
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Reading:
    """What the reading of the corpus did, where the text options left that to each file."""

    # What counted as one document, such as "paragraph", from the commonest down.
    units: list[str]
    languages: list[str]
    files_with_boilerplate: int
    repairs: list[str] = field(default_factory=list)

    @classmethod
    def of(cls, files: Sequence[FileReport]) -> "Reading":
        read = [file for file in files if file.tokens]

        def commonest(values: Iterable[str]) -> list[str]:
            return [value for value, _ in Counter(values).most_common() if value]

        return cls(
            commonest(file.unit for file in read),
            commonest(file.language for file in read),
            sum(file.lost_boilerplate for file in read),
            commonest(repair for file in read for repair in file.repairs),
        )


@dataclass(frozen=True)
class Debiasing:
    """The lists that took effect in one debiasing, as the vocabulary spells them."""

    pairs: list[list[str]]
    equalized: list[list[str]]
    spared: list[str]


@dataclass(frozen=True)
class ShelfOrigin:
    """The entry on the shelf that a set was made from."""

    name: str
    source: str
    licence: str
    language: str
    # If so, the counts are per billion words of general text.
    from_model: bool


@dataclass(frozen=True)
class WarmStart:
    """The vectors that a run started from."""

    name: str
    # Where a ready-made set came from. Blank for any other set.
    source: str
    # How many of the corpus's words started from those vectors, and how many from their contexts.
    given: int
    from_contexts: int
    # Whether the run went on from an earlier one in the same space, and how many words it kept
    # from that run although they are not in its own vocabulary.
    continued: bool = False
    kept: int = 0


@dataclass(frozen=True, repr=False)
class TrainingRecord(Mapping[str, Any]):
    """`method` is blank if the vectors were trained by another tool.

    It can also be read as a mapping, and `dict(record)` is the JSON that is stored.
    """

    method: str = ""
    params: dict[str, Any] = field(default_factory=dict)
    text_options: dict[str, Any] = field(default_factory=dict)
    tokens: int = 0
    documents: int = 0
    corpus_checksum: str = ""
    seconds: float = 0.0
    # Pairs of (epochs done, mean loss since the previous point).
    curve: list[list[float]] = field(default_factory=list)
    # The mean loss of each epoch.
    losses: list[float] = field(default_factory=list)
    # The version of Firth that trained or imported the vectors.
    version: str = ""
    # Whether today's code gives the same bytes again, on the same hardware.
    repeatable: bool = False
    engine: str = ""
    # For a resample, what was drawn at random: "files", "rows", "documents" or "blocks".
    resampled: str = ""
    imported: ImportedFile | None = None
    # Sentences on what was done to the vectors afterwards, such as debiasing.
    changed: str = ""
    debiasings: list[Debiasing] = field(default_factory=list)
    reading: Reading | None = None
    ready_made: ShelfOrigin | None = None
    warm_start: WarmStart | None = None
    # Figures that only some methods report, such as a language model's perplexity.
    facts: dict[str, int | float | str | bool] = field(default_factory=dict)

    @classmethod
    def of(cls, stored: Mapping[str, Any]) -> "TrainingRecord":
        if isinstance(stored, cls):
            return stored
        facts = dict(stored)
        known = {name: facts.pop(name) for name in _FIELDS if name in facts}
        known |= {name: kind(**known[name]) for name, kind in _PARTS.items() if known.get(name)}
        known["debiasings"] = [Debiasing(**each) for each in known.get("debiasings", ())]
        if known.get("text_options"):
            known["text_options"] = from_stored(known["text_options"])
        is_word2vec = known.get("method") in _WORD2VEC_FAMILY and known.get("engine") == "compiled"
        if is_word2vec:
            length = known.get("tokens", 0) * known.get("params", {}).get("epochs", 1)
            if facts.get("loop_version") != word2vec_loop(length):
                known["repeatable"] = False
        return cls(**known, facts=facts)

    def as_dict(self) -> dict[str, Any]:
        always = _OF_EVERY_RUN if self.method else ()
        values = {
            name: value for name in _FIELDS if (value := getattr(self, name)) or name in always
        }
        values |= {name: asdict(values[name]) for name in _PARTS if name in values}
        if self.debiasings:
            values["debiasings"] = [asdict(each) for each in self.debiasings]
        return values | self.facts

    def __getitem__(self, name: str) -> Any:
        return self.as_dict()[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.as_dict())

    def __len__(self) -> int:
        return len(self.as_dict())

    def __repr__(self) -> str:
        if self.method:
            return f"<TrainingRecord: {self.method} on {self.tokens:,} tokens>"
        kind = "ready-made" if self.ready_made else "imported" if self.imported else "empty"
        return f"<TrainingRecord: {kind}>"


_PARTS: dict[str, type] = {
    "imported": ImportedFile,
    "reading": Reading,
    "ready_made": ShelfOrigin,
    "warm_start": WarmStart,
}
_FIELDS = [each.name for each in fields(TrainingRecord) if each.name != "facts"]
# These are stored for a training run even when they are empty or false.
_OF_EVERY_RUN = ("params", "text_options", "seconds", "curve", "losses", "repeatable")
