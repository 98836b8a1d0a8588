"""`firth.ready_made`, and the vectors that `start_from` names."""

import hashlib
import os
from pathlib import Path

from embeddings.core import ready_made as shelf
from embeddings.core.errors import InputError
from embeddings.core.formats import export_for
from embeddings.core.methods.warm_start import Prior
from embeddings.core.system import folders, machine
from embeddings.library.progress import progress_bar
from embeddings.library.vectors import Vectors, as_vectors, load


def entries() -> dict[str, shelf.Entry]:
    return shelf.shelf(os.environ.get("FIRTH_READY_MADE_FILE", ""))


def _kept_at(entry: shelf.Entry) -> Path:
    # An entry that is changed in FIRTH_READY_MADE_FILE must not get the set that it gave before.
    recipe = repr((entry.model, entry.language_code, entry.repository, entry.file, entry.words))
    digest = hashlib.sha256((recipe + entry.second_model).encode()).hexdigest()[:8]
    return machine.cache_folder() / "ready-made" / f"{entry.name}-{digest}.npz"


def ready_made(name: str) -> Vectors:
    """A ready-made set, such as "english". The first call downloads or builds it, and later ones
    read it from `~/.cache/firth`. The command `firth ready-made` lists the sets."""
    entry = shelf.entry_named(str(name), entries())
    if not (path := _kept_at(entry)).exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        with folders.temporary(path.parent) as folder, progress_bar() as run:
            draft = folder / path.name
            export_for(draft).save(entry.make(folder, run), draft)
            draft.replace(path)
    vectors = load(path)
    vectors.name = entry.name
    return vectors


def prior_of(given: object) -> Prior:
    """`given` is vectors, the path of a vector file, or the name of a ready-made set."""
    offered = entries()
    if isinstance(given, str) and not Path(given).expanduser().is_file():
        if given.lower() not in offered:
            raise InputError(
                f"“{given}” is neither a file nor a ready-made set; "
                "the command “firth ready-made” lists those.",
                "start_from",
            )
        given = ready_made(given)
    vectors = as_vectors(given)
    # A file may come from anywhere, so it can name an entry but not choose a model to download.
    made = vectors.training.ready_made
    entry = offered.get(made.name) if made and not vectors.training.changed else None
    return Prior(vectors._core, vectors.name, entry.model if entry else "")
