"""The baseline that PMI compares a count with. This module loads no kernel."""

import numpy as np


def smoothed(totals: np.ndarray, alpha: float) -> np.ndarray:
    """Each context's share of all pairs, after its count is raised to the power `alpha`."""
    raised = np.where(totals > 0, totals.astype(float) ** alpha, 0)
    return np.asarray(raised / raised.sum())
