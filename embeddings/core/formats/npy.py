"""NumPy's .npy: one array, which is either a matrix without words or the words of one."""

from pathlib import Path

import numpy as np

from embeddings.core.errors import InputError
from embeddings.core.formats.collector import Collector
from embeddings.core.system import folders

MAGIC = b"\x93NUMPY"


def mapped(path: Path, name: str) -> np.ndarray:
    with path.open("rb") as file:
        if b"'|O'" in file.read(256).partition(b"\n")[0]:
            raise InputError(
                f"{name} holds Python objects, and unpickling them could run code; save words as "
                "np.array(words, dtype=str), and vectors as one array of numbers."
            )
    try:
        return folders.map_npy(path)
    except MemoryError:
        raise
    except Exception:
        # numpy parses the header as Python, and passes on the errors of the parser.
        raise InputError(
            f"{name} is a NumPy file, but damaged or cut short; save it again."
        ) from None


def is_matrix(array: np.ndarray) -> bool:
    return array.ndim == 2 and array.dtype.kind in "fiu"


def read(path: Path, out: Collector) -> str:
    if not is_matrix(array := mapped(path, out.name)):
        holds = "text" if array.dtype.kind in "US" else f"an array of shape {array.shape}"
        raise InputError(
            f"{out.name} holds {holds}, not a matrix of numbers; save one matrix with a row for "
            "each word, and give it together with the words."
        )
    out.expect_wordless(array.shape[1], array)
    return "NumPy arrays"
