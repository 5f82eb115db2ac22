"""The change channel of training tiles. Most labelled pictures are stills, so it is made up."""

import cv2
import numpy as np

from courtside.cache.labels import Kind
from courtside.perception.detector.change import LEVELS, difference
from courtside.perception.detector.training.stills import Still
from courtside.perception.geometry import centres, sizes

UNKNOWN_SHARES = {True: 0.08, False: 0.3}
"""Of the tiles with and without a real change, those that are shown with none."""
HELD_SHARE = 0.25
"""Of balls: they move no more than the people do."""


def training_change(tile: Still, rng: np.random.Generator) -> np.ndarray | None:
    if rng.random() < UNKNOWN_SHARES[tile.change is not None]:
        return None
    return _imagined(tile, rng) if tile.change is None else tile.change


def show_pasted(tile: Still, behind: np.ndarray, rng: np.random.Generator) -> None:
    """A ball that is pasted into a video's frame differs from what was `behind` it."""
    if tile.change is not None and rng.random() > HELD_SHARE:
        contrast = cv2.GaussianBlur(difference(tile.pixels, behind), (0, 0), 1.1)
        faded = cv2.convertScaleAbs(contrast, alpha=rng.uniform(0.5, 1))
        tile.change = cv2.max(tile.change, cv2.LUT(faded, LEVELS))


def _imagined(tile: Still, rng: np.random.Generator) -> np.ndarray:
    """Its neighbours are the tile itself, with people and balls shifted one way and the other."""
    half = cv2.pyrDown(tile.pixels)
    size = half.shape[1::-1]
    shifts = np.full((*half.shape[:2], 2), rng.normal(0, 0.2 * rng.random(), 2), np.float32)
    limbs = cv2.resize(rng.normal(0, 0.6, (5, 5, 2)).astype(np.float32), size)
    is_person = np.isin(tile.kinds, (Kind.PLAYER, Kind.REFEREE))
    for box in tile.boxes_xyxy[is_person] / 2:
        left, top, right, bottom = box.clip(0).astype(int)
        inside, pace = np.s_[top:bottom, left:right], rng.exponential(0.05) * sizes(box)[1]
        shifts[inside] = pace * (rng.normal(0, [1, 0.4]) + limbs[inside])
    for box in tile.boxes_xyxy[tile.kinds == Kind.BALL] / 2:
        if rng.random() > HELD_SHARE:
            diameter = sizes(box).max()
            way = diameter * rng.uniform(0.4, 2.5) * np.exp(2j * np.pi * rng.random())
            middle = np.rint(centres(box) - 0.5).astype(int).tolist()
            cv2.circle(shifts, middle, round(0.55 * diameter), (way.real, way.imag), cv2.FILLED)
    grid = np.dstack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in size)))
    before, after = (
        difference(half, cv2.remap(half, way, None, cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE))  # type: ignore[call-overload]
        for way in (grid - shifts, grid + shifts)
    )
    noise = rng.integers(rng.integers(1, 5), size=before.shape, dtype=np.uint8)
    return cv2.LUT(cv2.add(cv2.min(before, after), noise), LEVELS)
