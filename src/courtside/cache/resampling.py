"""Features at any times, as a fixed number of equal steps."""

import numpy as np
from scipy.sparse import csr_array


def resample(time: np.ndarray, values: np.ndarray, duration: float, length: int) -> np.ndarray:
    """(rows, width) values at increasing times -> their mean over each of `length` equal steps.

    A row holds until halfway to the next. The first and last hold to the video's ends.
    """
    edges = np.concatenate([[0], (time[1:] + time[:-1]) / 2, [duration]]).clip(0, duration)
    steps = np.linspace(0, duration, length + 1)
    cuts = np.union1d(edges, steps)
    row, step = (np.searchsorted(part, cuts[:-1], "right") - 1 for part in (edges, steps))
    shares = (np.diff(cuts) * length / duration).astype(np.float32)
    return csr_array((shares, (step, row)), (length, len(time))) @ values.astype(np.float32)
