"""Choosing the quickest precision that still agrees with fp32."""

import logging
from collections.abc import Callable, Sequence

import numpy as np

log = logging.getLogger(__name__)

EXACT = "f32"
MAX_HALF_ERROR, MAX_INT8_ERROR = 0.05, 0.25
"""The relative error of any output up to which a network stands in for the 32-bit one."""


def choose_precision(quicker: Sequence[str], probe: Callable[[str], Sequence[np.ndarray]]) -> str:
    """The first of `quicker` that passes. `probe` gives a network's outputs in a precision."""
    exact = probe(EXACT) if quicker else []
    for precision in quicker:
        try:
            error = max(map(_relative_error, probe(precision), exact))
        except RuntimeError as failure:
            # A device may lack an operation in 16 bits, and a network may assume fp32's layout.
            log.info("%s fails here, and is not used: %s", precision, failure)
            continue
        if error <= (MAX_INT8_ERROR if precision == "int8" else MAX_HALF_ERROR):
            return precision
        log.info("%s is off by %.0f%% here, and is not used.", precision, 100 * error)
    return EXACT


def _relative_error(output: np.ndarray, exact: np.ndarray) -> float:
    # Outputs near zero, such as the heat map of an empty court, are compared absolutely.
    error = np.linalg.norm(output - exact) / max(float(np.linalg.norm(exact)), 1.0)
    return float(error) if np.isfinite(error) else np.inf
