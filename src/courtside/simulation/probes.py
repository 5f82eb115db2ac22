"""Draws the pictures of `perception.probes`:  python -m courtside.simulation.probes"""

import cv2
import numpy as np

from courtside.perception.geometry import centres, sizes
from courtside.perception.inference.probes import COUNT, HEIGHT, PROBES, WIDTH
from courtside.simulation.plays import simulate_play
from courtside.simulation.render import render

SEED = 2**31 + 1
"""No play that is tested or trained on has it."""


def draw(number: int) -> np.ndarray:
    play, rng = simulate_play([SEED, number], fps=2), np.random.default_rng([SEED, number])
    [picture] = render(play, WIDTH, HEIGHT, frames=[3], decoys=True)
    if number == 0:
        boxes = play.boxes_xyxy[3]
        nearest = np.argmax(sizes(boxes)[:, 1] - np.abs(centres(boxes) - 0.5).sum(1))
        shift = ((0.5 - centres(boxes[nearest])) * [WIDTH, HEIGHT]).astype(int)
        return np.roll(picture, shift, (1, 0))
    # Real footage is sharper and harsher than drawings, and must not overflow eight bits.
    detail = picture - cv2.GaussianBlur(picture.astype(float), (0, 0), rng.uniform(1, 3))
    harsher = 128 + rng.uniform(1, 1.5) * (picture - 128.0) + rng.uniform(0, 2) * detail
    return harsher.clip(0, 255).astype(np.uint8)


if __name__ == "__main__":
    strip = np.vstack([draw(number) for number in range(COUNT)])
    cv2.imwrite(str(PROBES), strip[..., ::-1], [cv2.IMWRITE_JPEG_QUALITY, 70])
