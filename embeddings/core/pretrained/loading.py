"""Loads a model from a folder or the Hugging Face hub: safetensors only, and no remote code."""

import logging
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

import huggingface_hub
import transformers
from huggingface_hub.errors import CachedRepoTreeNotFoundError

from embeddings.core.errors import InputError
from embeddings.core.pretrained import hub
from embeddings.core.run import Run

# We download no code, no pickles, and no copies of the weights for other runtimes.
_FILES = ["*.json", "*.txt", "*.model", "model*.safetensors", "*/model.safetensors"]
_NOT_FILES = ["onnx/*", "openvino/*", "coreml/*"]

log = logging.getLogger(__name__)
# The last model used, since the next question is often for the same one.
_loaded: dict[tuple[str, Callable[[str], Any]], Any] = {}


class _NoTokenizer(ValueError):
    pass


def check_tokenizer(tokenizer: Any, config: Any) -> None:
    """Without a tokenizer's files, transformers raises no error. It makes a tokenizer that has only
    special tokens, which reads every word as unknown."""
    if tokenizer is None or len(tokenizer) < getattr(config, "vocab_size", 0) / 2:
        raise _NoTokenizer("The tokenizer lacks most of the model's vocabulary.")


def load(source: str, read: Callable[[str], Any], run: Run, settings: Sequence[str] = ()) -> Any:
    """`read` makes the model from a folder. `settings` names the files without which it would raise
    no error, but fall back on defaults and give other vectors."""
    if (source, read) not in _loaded:
        _loaded.clear()
        transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
        transformers.logging.disable_progress_bar()  # type: ignore[no-untyped-call]
        _loaded[source, read] = _first_readable(source, read, run, settings)
    return _loaded[source, read]


def _first_readable(
    source: str, read: Callable[[str], Any], run: Run, settings: Sequence[str]
) -> Any:
    failure = None
    for folder in _folders(source, run, settings):
        run.begin("Loading the model")
        try:
            return read(folder)
        except (OSError, ValueError, KeyError, TypeError, RuntimeError) as error:
            failure = error
    log.warning("Could not load %s: %s", source, failure)
    if isinstance(failure, _NoTokenizer):
        raise InputError(
            f"The model {Path(source).name} could not be loaded, because its folder lacks its "
            "tokenizer; ask the administrator to add tokenizer.json from the same model."
        )
    raise InputError(
        f"The model {Path(source).name} could not be loaded. It needs all of its files, with a "
        "tokenizer and weights as safetensors, and no code of its own; ask the administrator to "
        "look in the worker's log."
    )


def _folders(source: str, run: Run, settings: Sequence[str] = ()) -> Iterator[str]:
    """Yield the folders to try loading from. Local ones come first, so that the network is needed
    only on first use."""
    if Path(source).is_dir():
        yield source
        return
    if source.startswith(("/", ".", "~")):
        raise InputError(
            f"The folder of the model {Path(source).name} is not on the worker's machine; ask "
            "the administrator to put it there."
        )
    repository, revision = hub.repository_and_revision(source)
    # If an interrupted download left the cached folder unreadable, the caller asks for the next
    # folder, and the download below completes it.
    if folder := _cached(repository, revision, settings):
        yield folder
    run.begin("Downloading the model, this once")
    try:
        with hub.giving_up_on_silence():
            huggingface_hub.snapshot_download(
                repository, revision=revision, allow_patterns=_FILES, ignore_patterns=_NOT_FILES
            )
    except Exception as error:
        # The hub's client raises several unrelated kinds of error when there is no network.
        log.warning("Could not download %s: %s", source, error)
    else:
        # Without a network, the client answers with whatever part of the model it has.
        if folder := _cached(repository, revision, settings):
            yield folder
            return
    raise InputError(
        f"The model {repository} is not on this server, or only a part of it is, and it could not "
        "be downloaded from Hugging Face. Ask the administrator to connect the worker to the "
        "internet once, or to list a folder that holds the model. Everything that needs no such "
        "model still works."
    )


def _cached(repository: str, revision: str, settings: Sequence[str]) -> str | None:
    """The model's folder in the hub's cache, unless it may lack a file of settings. Another program
    may have fetched only the files that it needed."""
    names = ["tokenizer_config.json", *settings]
    try:
        folder = huggingface_hub.snapshot_download(
            repository,
            revision=revision,
            allow_patterns=[*names, "*/config.json"],
            ignore_patterns=_NOT_FILES,
            local_files_only=True,
        )
    except (OSError, ValueError):
        return None
    try:
        # With the repository's listing in the cache, the call above has checked the folder by it.
        huggingface_hub.get_cached_repo_tree(repository, revision=revision)
    except CachedRepoTreeNotFoundError:
        # The cache also remembers which files were asked for and do not exist.
        for name in names:
            if huggingface_hub.try_to_load_from_cache(repository, name, revision=revision) is None:
                return None
    return str(folder)
