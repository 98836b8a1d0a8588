"""Saves word lists and concepts."""

from dataclasses import replace

from django.contrib.auth.models import User

from embeddings.accounts import access
from embeddings.accounts.limits import SAVED_WORD_LISTS
from embeddings.core import limits
from embeddings.core.concepts import ratings
from embeddings.core.concepts.definition import Concept, is_written_out
from embeddings.core.errors import InputError
from embeddings.core.senses.inventory import HEADING
from embeddings.models import WordList


def text_of(concept: Concept) -> str:
    """The concept as the text of a list, whose name it takes."""
    if not concept.has_seeds:
        raise InputError("Both poles are empty; give some seed words.", "high")
    ratings.parse(concept.ratings, "ratings")
    parts = replace(concept, name="").parts.items()
    return (
        "\n".join(f"{part}: {value}" for part, value in parts).replace("\0", "").replace("\r", "")
    )


def save(owner: User, name: str, text: str) -> WordList:
    """This replaces the words of the owner's list of that name, if they have one."""
    if not (name and text):
        raise InputError("Type some words and a name first.")
    most = limits.SAVED_CONCEPT_CHARACTERS if is_written_out(text) else limits.WORD_LIST_CHARACTERS
    if text.startswith(HEADING):
        most = limits.EDIT_CHARACTERS
    if len(text) > most:
        raise InputError(f"A list can have {most:,} characters; shorten it.")
    if access.own(owner, WordList).exclude(name=name).count() >= SAVED_WORD_LISTS:
        raise InputError(f"You have {SAVED_WORD_LISTS} lists, which is the most; delete one.")
    return WordList.objects.update_or_create({"text": text}, owner=owner, name=name)[0]
