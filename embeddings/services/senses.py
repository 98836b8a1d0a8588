"""Keeps a member's edits of a word's senses, as a saved list.

A list belongs to no corpus, so it outlasts added files, and it can be opened to a group.
"""

from itertools import chain, count

from django.contrib.auth.models import User

from embeddings.accounts import access
from embeddings.core.senses.inventory import HEADING
from embeddings.models import WordList
from embeddings.models.owned import owner_locked
from embeddings.services import word_lists


def saved_for(member: User, word: str) -> list[WordList]:
    """The member's own, and those that others have opened to them."""
    lists = access.open_to(member, WordList).select_related("owner")
    return list(lists.filter(text__istartswith=f"{HEADING}{' '.join(word.split())}\n"))


def keep(member: User, word: str, earlier: str, edits: str) -> WordList:
    """The list that holds the `earlier` edits is brought up to date. If there is none, a new one is
    made, so that starting afresh overwrites nothing."""
    with owner_locked(member.id):
        own = access.own(member, WordList)
        if earlier and (continued := own.filter(text=earlier).first()):
            return word_lists.save(member, continued.name, edits)
        plain, taken = f"Senses of {word[:150]}", set(own.values_list("name", flat=True))
        names = chain([plain], (f"{plain} ({number})" for number in count(2)))
        return word_lists.save(member, next(name for name in names if name not in taken), edits)
