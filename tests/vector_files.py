"""What the tests of vector files share."""

import io
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

from embeddings.core.archives.unpacking import Source
from embeddings.core.formats.importing import import_vectors
from embeddings.core.run import Run
from embeddings.library.vector_files import in_memory

WORDS = ["cat", "dog"]
ROWS = [[0.5, 0.25, 1.0], [0.75, 0.5, -1.0]]


def saved(write, *args, **options):
    """The bytes that a function such as `np.save` writes to a file."""
    write(file := io.BytesIO(), *args, **options)
    return file.getvalue()


def load(given):
    """Import the content of one file, or a dict from the names of several to their contents."""
    named = given if isinstance(given, dict) else {"upload": given}
    with tempfile.TemporaryDirectory() as folder:
        sources = [Source(name, Path(folder, name)) for name in named]
        for source, content in zip(sources, named.values(), strict=True):
            source.path.write_bytes(content.encode() if isinstance(content, str) else content)
        imported = import_vectors(sources[0], Path(folder), Run(), sources[1:])
        return replace(imported, vectors=in_memory(imported.vectors))


def assert_holds(imported, words=WORDS, rows=ROWS, notes=0):
    assert imported.vectors.words == words
    np.testing.assert_array_equal(imported.vectors.rows, np.float32(rows))
    assert len(imported.notes) == notes, imported.notes
