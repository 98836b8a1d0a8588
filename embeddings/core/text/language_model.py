"""Loads py3langid's model.

Unpacking it takes longer than reading a few novels. So the first process keeps the unpacked arrays
in the user's cache folder, and later ones map them from there.
"""

import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np
import py3langid
from py3langid.langid import MODEL_FILE, LanguageIdentifier

from embeddings.core.system import folders, machine

_ARRAYS = ("nb_ptc", "nb_pc", "nb_classes", "tk_nextmove", "tk_output", "tk_row")


def load() -> Any:
    kept = machine.cache_folder() / f"py3langid-{py3langid.__version__}"
    # The cache only saves time, so one that is missing, damaged or read-only is no error.
    with suppress(OSError, ValueError, EOFError):
        return _mapped(kept)
    identifier = LanguageIdentifier.from_model_file(MODEL_FILE, norm_probs=True)
    with suppress(OSError):
        _keep(identifier, kept)
    return identifier


def _mapped(kept: Path) -> Any:
    arrays = [folders.map_npy(kept / f"{name}.npy") for name in _ARRAYS]
    weights, priors, languages, *tables = arrays
    # The detector looks into these once for each byte, which is quicker in a plain buffer.
    moves, outputs, rows = (table.data for table in tables)
    return LanguageIdentifier(
        weights, priors, languages.tolist(), moves, outputs, norm_probs=True, tk_row=rows
    )


def _keep(identifier: Any, kept: Path) -> None:
    kept.mkdir(parents=True, exist_ok=True)
    # Each file appears whole or not at all, since several processes may start together.
    with tempfile.TemporaryDirectory(dir=kept) as unfinished:
        for name in _ARRAYS:
            path = Path(unfinished, f"{name}.npy")
            np.save(path, getattr(identifier, name))
            path.replace(kept / path.name)
