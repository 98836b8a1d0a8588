from django.db import models

from embeddings.models.owned import NAME_LENGTH, Owned


class WordList(Owned):
    """Text to fill a list's field with. Views carry the words, so they outlive this row."""

    name = models.CharField(max_length=NAME_LENGTH)
    text = models.TextField()

    class Meta(Owned.Meta):
        constraints = (models.UniqueConstraint("owner", "name", name="one_list_of_a_name"),)

    def __str__(self) -> str:
        return self.name
