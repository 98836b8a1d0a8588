"""NumPy's .npz: `words`, with `vectors`, or with the arrays that `scipy.sparse.load_npz` reads."""

import tempfile
import zipfile
from collections.abc import Iterator
from typing import Any

import numpy as np

from embeddings.core.vectors import Vectors

VERSION = 1


def write(vectors: Vectors) -> Iterator[bytes]:
    arrays: dict[str, Any] = {"version": VERSION, "words": vectors.words}
    rows = vectors.rows
    if isinstance(rows, np.ndarray):
        arrays["vectors"] = rows
    else:
        arrays |= {"format": b"csr", "shape": rows.shape, "_is_array": True}
        arrays |= {"data": rows.data, "indices": rows.indices, "indptr": rows.indptr}
    if vectors.counts is not None:
        arrays["counts"] = vectors.counts
    with tempfile.TemporaryFile() as file:
        # Not np.savez, which stamps the time, so that equal vectors would give unequal files.
        with zipfile.ZipFile(file, "w") as archive:
            for name, array in arrays.items():
                with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w", force_zip64=True) as member:
                    np.lib.format.write_array(member, np.asarray(array), allow_pickle=False)
        file.seek(0)
        while block := file.read(2**20):
            yield block
