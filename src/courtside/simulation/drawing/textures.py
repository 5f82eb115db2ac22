"""The wood and the crowd, made once and shared by all plays."""

from functools import cache

import cv2
import numpy as np

CROWD_PIXELS_PER_METRE = 60
_CLOTHES = (
    (24, 24, 28), (24, 24, 28), (40, 42, 50), (58, 60, 66), (30, 40, 72), (84, 88, 100),
    (58, 48, 92), (44, 62, 108), (40, 72, 70),
)  # fmt: skip
_FACES = ((112, 98, 98), (88, 76, 78), (60, 54, 56))
"""Under cold light: a detector takes warm, round blobs for the ball."""


@cache
def wood_grain(rows: int, columns: int) -> np.ndarray:
    """(rows, columns, 3) uint8: the brightness of planks and their grain, with 128 for average."""
    rng = np.random.default_rng(0)
    plank_rows, plank_length = 5, 70
    planks = rng.normal(0, 4.0, (rows // plank_rows + 1, columns // plank_length + 2))
    row = np.arange(rows)[:, None] // plank_rows
    stagger = rng.integers(plank_length, size=len(planks))
    grain = planks[row, (np.arange(columns) + stagger[row]) // plank_length]
    for across, along, strength in ((2, 14, 2.5), (9, 9, 2.0), (120, 160, 2.5)):
        noise = rng.normal(0, strength, (rows // across + 2, columns // along + 2))
        grain += cv2.resize(noise, (columns, rows), interpolation=cv2.INTER_CUBIC)
    return cv2.cvtColor(np.clip(128 + grain, 0, 255).astype(np.uint8), cv2.COLOR_GRAY2RGB)


@cache
def crowd() -> np.ndarray:
    """Rows of seated spectators, in dim light."""
    rng = np.random.default_rng(0)
    rows, columns, seat, tier = 600, 1100, 25, 23
    picture = np.full((rows, columns, 3), (16, 15, 19), np.uint8)
    for level in range(0, rows + tier, tier):
        for place in range(0, columns + seat, seat):
            if rng.random() < 0.12:
                continue
            x, y = (np.array([place, level]) + rng.integers(-7, 8, 2)).tolist()
            light = rng.uniform(0.45, 1.0)
            clothes, face = light * rng.choice(_CLOTHES), light * rng.choice(_FACES)
            tilt = rng.uniform(-20, 20)
            cv2.ellipse(picture, (x, y + 20), (11, 16), tilt, 0, 360, clothes.tolist(), -1)
            arm = (np.array([x, y + 22]) + rng.integers(-9, 10, (2, 2))).tolist()
            cv2.line(picture, arm[0], arm[1], (0.7 * face).tolist(), 3)
            cv2.circle(picture, (x, y - 2), 5, (0.3 * face).tolist(), -1)
            cv2.ellipse(picture, (x + 1, y + 1), (4, 5), tilt, 0, 360, face.tolist(), -1)
    mottle = cv2.resize(rng.uniform(0.5, 1.3, (rows // 3, columns // 3)), (columns, rows))
    return cv2.GaussianBlur((picture * mottle[..., None]).astype(np.uint8), (0, 0), 0.7)
