import json
from functools import lru_cache
from uuid import UUID

from django.db import models
from django.urls import reverse

from embeddings.core import limits
from embeddings.core.text.cleaning import masking
from embeddings.core.text.metadata.saved import ColumnValues, Value
from embeddings.models.corpus import Corpus
from embeddings.models.owned import NAME_LENGTH, Owned
from embeddings.reports.snapshots import MadeColumn, Making


class SavedColumn(Owned):
    """A value for each document of a corpus, which may be another member's. The values are an
    analysis's, or were entered by hand, or some of each."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="saved_columns")
    name = models.CharField(max_length=NAME_LENGTH)
    # "number" or "category".
    kind = models.CharField(max_length=10)
    # The analysis's values as a JSON list, and its `Making`. Both are blank if there was none.
    computed = models.TextField(blank=True)
    made = models.TextField(blank=True)
    # The values that were entered by hand, by the documents' numbers from 0.
    edits = models.JSONField(default=dict)
    # This rises with every change, so that nothing worked out from earlier values is used.
    revision = models.IntegerField(default=0)
    size = models.BigIntegerField(default=0)
    # Set once it is given a value from a column that only the owner sees, as labels may be.
    has_private_values = models.BooleanField(default=False)

    class Meta(Owned.Meta):
        constraints = (
            models.UniqueConstraint("owner", "corpus", "name", name="one_column_of_a_name"),
        )

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("column", args=[self.id])

    @property
    def making(self) -> Making | None:
        return Making.model_validate_json(self.made) if self.made else None

    @property
    def recipe(self) -> MadeColumn:
        return MadeColumn(name=self.name, making=self.making, edits=self.edits)

    def open(self) -> ColumnValues:
        return _opened(self.id, self.revision)

    @property
    def is_private(self) -> bool:
        """Whether it is kept from other members and from links."""
        is_category = self.kind == "category"
        return self.has_private_values or (is_category and _looks_private(self.id, self.revision))


@lru_cache(4096)
def _looks_private(id: UUID, revision: int) -> bool:
    """As with a corpus's own columns, that is so if it has too many values to be categories, or if
    any is a mail address, a phone number or the like."""
    column = _opened(id, revision)
    values = column.coded[0]
    return len(values) > limits.FACET_VALUES or masking.has_personal_cells(values, column.name)


@lru_cache(16)
def _opened(id: UUID, revision: int) -> ColumnValues:
    row = SavedColumn.objects.select_related("corpus").defer("corpus__summary").get(id=id)
    values: list[Value] = json.loads(row.computed or "[]") or [None] * row.corpus.documents
    for document, value in row.edits.items():
        values[int(document)] = value
    return ColumnValues(row.name, values, row.kind)
