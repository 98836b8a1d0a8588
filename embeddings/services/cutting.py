"""Queues the reading of sub-corpora."""

from collections.abc import Collection

from django.db import transaction

from embeddings.core import limits, wording
from embeddings.core.errors import InputError
from embeddings.core.text.metadata.cuts import Cut, Part
from embeddings.core.text.options import TextOptions
from embeddings.jobs import submit
from embeddings.jobs.slices import Slice, with_named_columns
from embeddings.models import Corpus


def _plain(label: str) -> str:
    """A form changes the line breaks in a value."""
    return " ".join(label.split())


def parts_named(cut: Cut, labels: Collection[str]) -> list[Part]:
    wanted = set(map(_plain, labels))
    parts = [part for part in cut.filled if _plain(part.label) in wanted]
    if unknown := wanted - {_plain(part.label) for part in parts}:
        offered = wording.listed([part.label for part in cut.filled])
        raise InputError(
            f"There is no part “{min(unknown)[:60]}”; choose from {offered}.", "values"
        )
    return parts


@transaction.atomic
def make_parts(corpus: Corpus, cut: Cut, parts: list[Part], joined: bool = False) -> list[Corpus]:
    """One sub-corpus for each part, or with `joined`, one for them all."""
    if not parts or (len(parts) > limits.SUBCORPORA_AT_ONCE and not joined):
        raise InputError(
            f"Choose at least one part, and {limits.SUBCORPORA_AT_ONCE} at most.", "values"
        )
    made = []
    for group in [parts] if joined else [[part] for part in parts]:
        where = cut.where(*group)
        if len(where) > limits.WHERE_CHARACTERS:
            raise InputError("Those are too many parts to join; choose fewer.", "values")
        names = [cut.name_of(part) for part in group]
        label = ", ".join(names) if len(names) <= 3 else f"{names[0]} and {len(names) - 1} more"
        label += f", {cut.narrowed_to}" if cut.narrowed_to else ""
        options = TextOptions.parse(corpus.options | {"where": where})
        name = f"{corpus.name[:100]}: {label}"
        conditions = [each for each in (cut.narrowed_to, cut.condition(*group)) if each]
        needs_slicing = corpus.is_sliced or with_named_columns(corpus, conditions).saved
        slicing = Slice(whole=corpus.id, conditions=conditions) if needs_slicing else None
        made.append(submit.reading(corpus.upload, name, options, corpus.sheet_id, slicing))
    return made
