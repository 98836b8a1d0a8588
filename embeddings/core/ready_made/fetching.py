"""Makes a ready-made set from a published vector file, cut to its commonest words."""

import logging
from pathlib import Path
from typing import Any

import huggingface_hub
import numpy as np
from huggingface_hub.errors import HfHubHTTPError
from tqdm.auto import tqdm

from embeddings.core.archives.unpacking import Source
from embeddings.core.errors import InputError, Stopped
from embeddings.core.formats.importing import import_vectors
from embeddings.core.pretrained import hub
from embeddings.core.ready_made import Entry
from embeddings.core.run import Run
from embeddings.core.vectors import Vectors

_DOWNLOADING = "Downloading"

log = logging.getLogger(__name__)


def _download(entry: Entry, folder: Path, run: Run) -> Path:
    """The file goes into `folder` and not into the hub's cache, so that no part of it outlasts the
    job."""

    class Progress(tqdm):  # type: ignore[type-arg]
        def __init__(self, *arguments: Any, **options: Any) -> None:
            super().__init__(
                total=options.get("total"), initial=options.get("initial", 0), disable=True
            )
            run.begin(_DOWNLOADING)

        def update(self, n: float | None = 1) -> None:
            self.n += n or 0
            run.report(self.n / (self.total or np.inf))

    run.begin("Connecting to Hugging Face")
    repository, revision = hub.repository_and_revision(entry.repository)
    try:
        return Path(
            huggingface_hub.hf_hub_download(
                repository,
                entry.file,
                revision=revision,
                local_dir=folder / "download",
                tqdm_class=Progress,
            )
        )
    except Stopped:
        raise
    except Exception as error:
        # The hub's client raises several unrelated kinds of error when a connection fails.
        log.warning("Could not download %s from %s: %s", entry.file, entry.repository, error)
        if isinstance(error, OSError) and error.filename:
            raise
        refusal = error if isinstance(error, HfHubHTTPError) else error.__cause__
        if run.stage == _DOWNLOADING:
            cause = "the download broke off"
        elif isinstance(refusal, HfHubHTTPError):
            cause = f"Hugging Face answered with status {refusal.response.status_code}"
        else:
            cause = "Hugging Face could not be reached"
        raise InputError(
            f"{entry.file} was not fetched from {entry.repository}, because {cause}. Nothing was "
            "kept; try again, or fetch the file elsewhere and import it."
        ) from None


def make(entry: Entry, folder: Path, run: Run) -> Vectors:
    path = _download(entry, folder, run) if entry.repository else Path(entry.file).expanduser()
    if not path.is_file():
        raise InputError(f"{path.name} is not on the worker's machine; put it there.")
    whole = import_vectors(Source(path.name, path), folder, run).vectors
    whole.require(["dense"])
    cut = slice(entry.words)
    counts = None if whole.counts is None else np.array(whole.counts[cut])
    return Vectors(whole.words[cut], np.array(whole.rows[cut]), counts, whole.normalizer)
