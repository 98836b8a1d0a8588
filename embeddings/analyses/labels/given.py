"""What a question says about the labels: which documents have one, and what stands for each."""

from dataclasses import dataclass

import numpy as np

from embeddings.analyses.labels.result import LabelsParams
from embeddings.core import limits, wording
from embeddings.core.documents import embedding, texts, themes
from embeddings.core.documents.labelling import Seeds
from embeddings.core.errors import InputError
from embeddings.core.text import copies, passages, units
from embeddings.core.text.corpus import Corpus
from embeddings.core.text.metadata import categories
from embeddings.core.text.metadata.columns import Column

# A theme is stood for by this many of its documents. Together they weigh as much as a few labels.
_THEME_EXAMPLES, _THEME_WEIGHT, _DESCRIPTION_WEIGHT = 20, 4, 2


def _descriptions(text: str) -> list[tuple[str, str]]:
    """Each label with its description. A bare name describes itself."""
    parts = (line.partition(":") for line in text.splitlines() if line.strip())
    return [
        (themes.checked_name(name, "descriptions"), said.strip() or name.replace("_", " "))
        for name, _, said in parts
    ]


def _usual_column(corpus: Corpus) -> str:
    label = corpus.likeliest_label
    return label if label not in ("", "file") and label in corpus.metadata else ""


@dataclass(frozen=True)
class Given:
    corpus: Corpus
    names: list[str]
    # The columns that the parameters of these names choose.
    columns: dict[str, Column]
    descriptions: list[tuple[str, str]]

    @classmethod
    def of(cls, corpus: Corpus, params: LabelsParams) -> "Given":
        asked = params.model_dump(include={"label", "themes", "by_hand"})
        asked["label"] = _usual_column(corpus) if params.is_blank else params.label
        columns = {key: corpus.metadata.column(name, key) for key, name in asked.items() if name}
        descriptions = _descriptions(params.descriptions)
        for key, column in columns.items():
            if len(column.labels) > limits.LABELS:
                raise InputError(
                    f"“{column.name}” has {len(column.labels):,} values; choose a column with "
                    f"{limits.LABELS} at most.",
                    key,
                )
        spelt = [*(n for c in columns.values() for n in c.labels), *(n for n, _ in descriptions)]
        names = sorted({categories.key(name): name for name in spelt[::-1]}.values())
        if not params.is_blank and len(names) < 2:
            raise InputError(
                f"There must be two labels to choose between, and this has {len(names)}; label "
                "more documents, or describe another label.",
                next(iter(columns), "descriptions"),
            )
        if len(names) > limits.LABELS:
            raise InputError(f"There can be {limits.LABELS} labels; give fewer.", "descriptions")
        return cls(corpus, names, columns, descriptions)

    def _places(self, names: list[str]) -> list[int]:
        place = {categories.key(name): n for n, name in enumerate(self.names)}
        return [place[categories.key(name)] for name in names]

    def codes(self, key: str) -> np.ndarray:
        """Each document's label in one of the columns, or -1."""
        if not (column := self.columns.get(key)):
            return np.full(self.corpus.documents, -1)
        return np.asarray(np.array([*self._places(list(column.labels)), -1])[column.codes])

    @property
    def labels(self) -> np.ndarray:
        by_hand = self.codes("by_hand")
        return np.where(by_hand >= 0, by_hand, self.codes("label"))

    @property
    def came_with_the_text(self) -> np.ndarray:
        """Whether each document has a label that Firth cannot have asked for."""
        column = self.columns.get("label")
        is_saved = any(column and each.name == column.name for each in self.corpus.saved)
        return (self.codes("label") >= 0) & (not is_saved)

    @property
    def units(self) -> units.Units:
        """What the labels were given for. A text and its reprints are one."""
        corpus, found = self.corpus, units.Units("document", np.arange(self.corpus.documents))
        if column := self.columns.get("label"):
            whole = units.of_label(corpus, column.name)
            # In a saved column, the paragraphs of one file may each have a label of their own.
            pairs = whole.numbers.astype(np.int64) * (len(column.labels) + 1) + column.codes
            if len(np.unique(pairs)) == len(np.unique(whole.numbers)):
                found = whole
        if not corpus.has_quick_originals:
            return found
        return units.Units(found.name, copies.joined(corpus, found.numbers))

    def seeds(self, documents: texts.Texts) -> Seeds:
        names, said = [name for name, _ in self.descriptions], [s for _, s in self.descriptions]
        rows = [np.zeros((0, documents.subject.vectors.dim), np.float32)]
        if said:
            rows.append(embedding.of_texts(documents.subject.vectors, said).rows)
        if unknown := [name for name, row in zip(names, rows[-1], strict=True) if not row.any()]:
            raise InputError(
                f"No word in the description of {wording.listed(unknown, 3)} has a vector; "
                "describe it in the documents' own words.",
                "descriptions",
            )
        labels, weights = self._places(names), [float(_DESCRIPTION_WEIGHT)] * len(names)
        of_theme = np.where((self.labels < 0) & documents.has_vector, self.codes("themes"), -1)
        for theme in np.unique(of_theme[of_theme >= 0]).tolist():
            members = passages.spread(np.flatnonzero(of_theme == theme), _THEME_EXAMPLES)
            rows.append(documents.rows[members])
            labels += [theme] * len(members)
            weights += [min(1, _THEME_WEIGHT / len(members))] * len(members)
        return Seeds(np.vstack(rows), np.array(labels, int), np.array(weights, np.float32))
