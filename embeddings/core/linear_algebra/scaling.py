"""Scales vectors to length 1, and words by their frequency."""

import numpy as np

# A word with this relative frequency gets the weight 1/2. The value is from the SIF paper.
SIF_A = 1e-3


def unit(rows: np.ndarray) -> np.ndarray:
    """Scale rows to length 1. Rows of zeros stay zeros."""
    lengths = np.sqrt(np.vecdot(rows, rows))[..., None]
    return np.asarray(rows / np.where(lengths > 1e-9, lengths, np.inf))
