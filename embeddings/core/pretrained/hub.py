"""Which revision of a repository on Hugging Face is used, and how long the hub may be silent."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

# The models of the ready-made sets. A new revision could give the same words other vectors.
REVISIONS = {
    "intfloat/e5-small-v2": "ffb93f3bd4047442299a41ebb6fa998a38507c52",
    "sentence-transformers/all-mpnet-base-v2": "e8c3b32edf5434bc2275fc9bab85f82640a19130",
    "sentence-transformers/all-MiniLM-L6-v2": "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2": (
        "e8f8c211226b894fcb81acc59f3b34ba3efd5f42"
    ),
}


def repository_and_revision(source: str) -> tuple[str, str]:
    """`source` is a repository's name, which may end in `@` and a revision."""
    repository, _, revision = source.partition("@")
    return repository, revision or REVISIONS.get(repository, "main")


@contextmanager
def giving_up_on_silence() -> Iterator[None]:
    """The hub's client has a time limit for files, but waits for ever for a repository's listing.
    Within this block, that limit holds for every request that has none of its own."""
    import huggingface_hub

    def limit(request: Any) -> None:
        seconds = huggingface_hub.constants.HF_HUB_DOWNLOAD_TIMEOUT
        limits = request.extensions["timeout"]
        request.extensions["timeout"] = {step: own or seconds for step, own in limits.items()}

    hooks = huggingface_hub.get_session().event_hooks["request"]
    hooks.append(limit)
    try:
        yield
    finally:
        hooks.remove(limit)
