"""OpenCV's drawing at fractions of a pixel, so that slow motion does not jitter."""

from collections.abc import Sequence

import cv2
import numpy as np

Colour = Sequence[float]
SHIFT = 4
"""Bits after the binary point."""


def fixed(pixels: np.ndarray) -> np.ndarray:
    """Positions measured from the picture's corner -> OpenCV's, from the first pixel's centre."""
    return np.rint((pixels - 0.5) * (1 << SHIFT)).astype(np.int32, order="C")


def xy(places: np.ndarray) -> np.ndarray:
    return np.stack([places.real, places.imag], -1)


def fill(picture: np.ndarray, corners: np.ndarray, colour: Colour) -> None:
    """A convex polygon of (n, 2) pixels."""
    cv2.fillConvexPoly(picture, fixed(corners), colour, cv2.LINE_AA, SHIFT)


def stroke(picture: np.ndarray, paths: np.ndarray, colour: Colour, width: float = 1) -> None:
    """One (n, 2) path of pixels, or (m, n, 2) of them."""
    lines = list(fixed(paths).reshape(-1, *paths.shape[-2:]))
    cv2.polylines(picture, lines, False, colour, max(round(width), 1), cv2.LINE_AA, SHIFT)


def write(picture: np.ndarray, text: str, centre: Colour, height: float, colour: Colour) -> None:
    font, weight = cv2.FONT_HERSHEY_DUPLEX, max(round(height / 9), 1)
    size = cv2.getFontScaleFromHeight(font, max(round(height), 3), weight)
    (width, _), _ = cv2.getTextSize(text, font, size, weight)
    origin = round(centre[0] - width / 2), round(centre[1] + height / 2)
    cv2.putText(picture, text, origin, font, size, colour, weight, cv2.LINE_AA)


def paste(picture: np.ndarray, sprite: np.ndarray, centre: np.ndarray, size: np.ndarray) -> None:
    """Blend in a float sprite of premultiplied RGB and alpha, scaled to (width, height) pixels."""
    low = np.maximum(np.floor(centre - size / 2).astype(int) - 1, 0)
    high = np.minimum(np.ceil(centre + size / 2).astype(int) + 1, picture.shape[1::-1])
    if (high <= low).any():
        return
    scale = size / sprite.shape[1::-1]
    matrix = np.column_stack([np.diag(scale), centre - size / 2 - low + (scale - 1) / 2])
    patch = cv2.warpAffine(sprite, matrix, (high - low).tolist())
    behind = picture[low[1] : high[1], low[0] : high[0]]
    behind[:] = behind * (1 - patch[..., 3:]) + patch[..., :3]
