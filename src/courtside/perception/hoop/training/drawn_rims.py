"""Drawn hoops, and drawn things that are none.

Photos show a hoop from the front and below. From the stands, it is side on and before the floor.
"""

import cv2
import numpy as np

from courtside.corpus.labelled_pictures import RING_ASPECT
from courtside.simulation.hoop.physics import BOARD_Y, Net
from courtside.simulation.hoop.view import FAR_AWAY, Camera, HoopView

DRAWN_RING_PIXELS, DRAWN_SIDE = 36, 224
"""A hoop is drawn so large, and then scaled."""


def draw_hoop(
    pixels: np.ndarray, place: np.ndarray, width: float, rng: np.random.Generator
) -> np.ndarray:
    """In place. Returns its ring's x, y and width, as a box in a photo would give them."""
    middle = np.full(2, DRAWN_SIDE / 2)
    camera = Camera.random(rng, DRAWN_RING_PIXELS, middle)
    view, scale = HoopView(camera, Net.random(rng), rng), width / DRAWN_RING_PIXELS
    foot = rng.uniform([0, 0.6, -3], [0, 2.5, -3])
    stand = camera.project(np.array([[0, BOARD_Y, 0.1], foot * [0, 1, rng.normal(0, 0.1)], foot]))
    style = rng.uniform(0, 230, 3).tolist(), int(rng.integers(3, 14))
    # The same on black and on white tells how much of each pixel is covered.
    layers = [np.full((DRAWN_SIDE, DRAWN_SIDE, 3), level, np.uint8) for level in (0, 255)]
    for layer in layers:
        cv2.polylines(layer, [stand[0].astype(np.int32)], False, *style)
        view.draw_board(layer)
        view.draw(layer, FAR_AWAY, np.zeros(3), np.zeros(3), 0)
    both = np.dstack([layers[0], 255 - (layers[1][..., 0] - layers[0][..., 0].astype(np.float32))])
    both = cv2.GaussianBlur(both, (0, 0), rng.uniform(0.35, 0.7) / min(scale, 1))
    matrix = np.column_stack([scale * np.eye(2), place - scale * middle])
    both = cv2.warpAffine(both, matrix, pixels.shape[1::-1])
    pixels[:] = (pixels * (1 - both[..., 3:] / 255) + both[..., :3]).clip(0, 255)
    top = place[1] + scale * (view.ring_top - middle[1])
    return np.array([place[0], top + RING_ASPECT / 2 * width, width])


def draw_clutter(pixels: np.ndarray, rng: np.random.Generator) -> None:
    """In place: a row of beams, window frames or signs. Few photos show a gym's walls and roof."""
    layer, kind = pixels.copy(), rng.integers(3)
    colour = rng.uniform(0, 255) * rng.uniform([0.8, 0.3, 0.2], 1) ** rng.integers(2)
    style = colour.tolist(), int(rng.integers(1, 4))
    corner, size = rng.uniform(0, len(pixels), 2), np.exp(rng.uniform(2, 4.5, 2))
    step, slant = size * [rng.uniform(1, 1.6), rng.normal(0, 0.1)], rng.normal(0, 0.2)
    outline = np.array([[0, 0], [1, slant], [1, 1 + slant], [0, 1]]) * size
    for number in range(-rng.integers(3), rng.integers(1, 4)):
        points = (corner + number * step + outline).astype(np.int32)
        if kind == 0:
            cv2.fillPoly(layer, [points], style[0], cv2.LINE_AA)
        else:
            crossed = points[[0, 2, 1, 3]] if kind == 1 else points
            cv2.polylines(layer, [crossed], True, *style, cv2.LINE_AA)
    opacity = rng.uniform(0.5, 1)
    cv2.addWeighted(layer, opacity, pixels, 1 - opacity, 0, pixels)
