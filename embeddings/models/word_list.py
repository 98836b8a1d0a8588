from dataclasses import replace

from django.db import models
from django.urls import reverse

from embeddings.core.concepts.definition import Concept, is_written_out
from embeddings.core.senses.inventory import HEADING
from embeddings.models.group import Openable
from embeddings.models.owned import NAME_LENGTH


class WordList(Openable):
    """A saved word list, used to fill in a form's field. A view's URL holds the words themselves,
    so it still works after the list is deleted. A concept is a list that is written out as one."""

    name = models.CharField(max_length=NAME_LENGTH)
    text = models.TextField()

    class Meta(Openable.Meta):
        constraints = (models.UniqueConstraint("owner", "name", name="one_list_of_a_name"),)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("materials")

    @property
    def has_senses(self) -> bool:
        return self.text.startswith(HEADING)

    @property
    def concept(self) -> Concept | None:
        is_concept = (
            not self.has_senses and is_written_out(self.text) and Concept.parse(self.text).has_seeds
        )
        return replace(Concept.parse(self.text), name=self.name) if is_concept else None
