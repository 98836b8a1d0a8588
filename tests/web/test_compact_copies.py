"""The compact copy of a large set lives in the cache for as long as the set does."""

from embeddings import storage
from embeddings.core import vectors
from embeddings.jobs import janitor
from embeddings.models import open_folders


def test_the_copy_outlives_tidying_and_goes_with_its_set(
    world, owner, monkeypatch, django_capture_on_commit_callbacks
):
    monkeypatch.setattr(vectors, "LARGE_NUMBERS", 1)
    open_folders._open.clear()
    cache = storage.path(storage.cache_key(world.vectors.folder))
    for _ in range(2):
        assert owner.get(f"{world.url}/neighbors/?word=plum").status_code == 200
    open_folders._open.clear()
    janitor.tidy(0)
    assert list(cache.glob("*/*.npy"))
    with django_capture_on_commit_callbacks(execute=True):
        world.vectors.delete()
    assert not cache.exists()
