"""Simulated pictures on which reduced precision is set up and checked.

They are the same for every video, so a result never depends on which job came first.
"""

from functools import cache
from pathlib import Path

import cv2
import numpy as np

PROBES = Path(__file__).parents[2] / "weights" / "probes.jpg"
"""The pictures, one above another. `python -m courtside.simulation.probes` draws them."""
COUNT, WIDTH, HEIGHT = 8, 960, 544
PLAYER_BOX = np.array([0.45, 0.36, 0.55, 0.64])
"""A box round a player of the first picture."""


@cache
def _whole() -> np.ndarray:
    strip = cv2.imdecode(np.fromfile(PROBES, np.uint8), cv2.IMREAD_COLOR_RGB)
    return np.asarray(strip).reshape(COUNT, HEIGHT, WIDTH, 3)


def probes(width: int = WIDTH, height: int = HEIGHT) -> list[np.ndarray]:
    """The first is for checks."""
    return [cv2.resize(probe, (width, height), interpolation=cv2.INTER_AREA) for probe in _whole()]
