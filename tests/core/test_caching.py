import errno
from unittest.mock import Mock

import numpy as np
import pytest

from embeddings.core import caching
from embeddings.core.run import Run


def test_arrays_are_made_once_for_each_name(tmp_path):
    made = []

    def make():
        made.append(len(made))
        return {"counts": np.arange(3) + made[-1], "nothing": np.zeros((0, 2))}

    found = [caching.kept_arrays(Run(cache=tmp_path), name, make) for name in "aab"]
    assert [each["counts"].tolist() for each in found] == [[0, 1, 2], [0, 1, 2], [1, 2, 3]]


def test_a_cache_that_cannot_be_written_loses_nothing(tmp_path):
    (tmp_path / "file").touch()
    run = Run(cache=tmp_path / "file")
    assert caching.kept_arrays(run, "a", lambda: {"one": np.ones(1)})["one"] == 1


def test_arrays_are_made_once_and_used_although_the_disk_is_full(tmp_path, monkeypatch):
    monkeypatch.setattr(np, "save", Mock(side_effect=OSError(errno.ENOSPC, "No space left")))
    make = Mock(return_value={"one": np.ones(1)})
    assert caching.kept_arrays(Run(cache=tmp_path), "a", make)["one"] == 1
    assert (make.call_count, list(tmp_path.iterdir())) == (1, [])


def test_work_that_fails_leaves_nothing_in_the_cache(tmp_path):
    with pytest.raises(ZeroDivisionError):
        caching.kept_arrays(Run(cache=tmp_path), "a", lambda: {"one": 1 / 0})
    assert not list(tmp_path.iterdir())


def test_different_values_have_different_digests():
    long = np.arange(10_000)
    changed = np.where(long == 5_000, 0, long)
    values = [(long,), (changed,), (long.reshape(2, -1),), ("a", "b"), ("ab",), ("1",), (1,)]
    assert len({caching.digest(*each) for each in values}) == len(values)
