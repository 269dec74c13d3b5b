"""Merging the equal rows of a matrix."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def distinct_rows(matrix: NDArray[Any]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first of each set of equal rows, and for each row the number of its set."""
    rows = np.ascontiguousarray(matrix)
    whole = rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel()
    _, firsts, numbers = np.unique(whole, return_index=True, return_inverse=True)
    return firsts, numbers
