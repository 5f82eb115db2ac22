"""Small training tiles around balls, and around what looks like them."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from courtside.cache.labels import Kind
from courtside.perception.detector.ball_places import TYPICAL_DIAMETER_PIXELS, patch_scale
from courtside.perception.detector.change import with_change
from courtside.perception.detector.training.augment import (
    Crop,
    degrade,
    letter,
    paste_disc,
    picture_probabilities,
    recolour,
)
from courtside.perception.detector.training.imagined_change import show_pasted, training_change
from courtside.perception.detector.training.stills import Still
from courtside.perception.geometry import centres, sizes

DRAWN_BALLS = 100
VIDEO_ODDS = 0.7
"""Tiles from videos, for each one from a picture."""


class Place(NamedTuple):
    still: int
    centre: np.ndarray
    diameter: float = TYPICAL_DIAMETER_PIXELS
    reddened: bool = False
    """It looked like a ball once the kits and the paint had been turned red."""


class TileSampler:
    """Tiles are `side` pixels wide, with their subject up to `jitter` pixels off the middle.

    They have four channels. With `evens_sizes`, each subject is about as large as a typical ball.
    """

    def __init__(
        self,
        stills: Sequence[Still],
        cut_outs: Sequence[np.ndarray],
        side: int,
        jitter: float,
        *,
        evens_sizes: bool = False,
    ) -> None:
        self._stills, self._side, self._jitter = stills, side, jitter
        self._evens_sizes = evens_sizes
        weights = picture_probabilities([still.group for still in stills])
        moving = np.array([still.change is not None for still in stills])
        if moving.any() and not moving.all():
            weights[moving] *= VIDEO_ODDS * weights[~moving].sum() / weights[moving].sum()
        self.probabilities = weights / weights.sum()
        self._cumulative = np.cumsum(self.probabilities)[:-1]
        rng = np.random.default_rng(0)
        self._balls = [*cut_outs, *(_draw_ball(rng) for _ in range(DRAWN_BALLS))]

    def real_ball(self, rng: np.random.Generator) -> Crop:
        number = self._any_still(rng)
        still = self._stills[number]
        ball = rng.choice(still.boxes_xyxy[still.kinds == Kind.BALL])
        return _finish(self._cut(Place(number, centres(ball), sizes(ball).max()), rng)[0], rng)

    def pasted_ball(self, rng: np.random.Generator) -> Crop:
        tile, spot = self._cut(self.anywhere(rng), rng)
        diameter, behind = self._diameter(tile, rng), tile.pixels.copy()
        paste_disc(tile, self._balls[rng.integers(len(self._balls))], spot, diameter, rng)
        if rng.random() < 0.3:
            # Part of it goes behind whatever is there.
            edge = np.exp(2j * np.pi * rng.random()) * diameter * rng.uniform(0.5, 0.8)
            cover = np.zeros(behind.shape[:2], np.uint8)
            middle = np.rint(spot + np.array([edge.real, edge.imag])).astype(int).tolist()
            cv2.circle(cover, middle, round(diameter / 2), 1, cv2.FILLED)
            tile.pixels[cover > 0] = behind[cover > 0]
        tile.label_ball(spot, diameter)
        show_pasted(tile, behind, rng)
        return _finish(tile, rng)

    def decoy(self, place: Place, rng: np.random.Generator) -> Crop:
        return _finish(self._cut(place, rng)[0], rng, place.reddened)

    def pasted_decoy(self, looks: Place, rng: np.random.Generator) -> Crop:
        """A logo or a round cut of `looks`, so that being pasted is no sign of being a ball."""
        tile, spot = self._cut(self.anywhere(rng), rng)
        if rng.random() < 0.5:
            patch = _draw_logo(rng)
        else:
            pixels = self._stills[looks.still].pixels
            patch = cv2.resize(cv2.getRectSubPix(pixels, (20, 20), looks.centre.tolist()), (32, 32))
        paste_disc(tile, patch, spot, self._diameter(tile, rng), rng)
        return _finish(tile, rng)

    def anywhere(self, rng: np.random.Generator) -> Place:
        """On or beside a player, as the ball mostly is, or else anywhere in a picture."""
        number = self._any_still(rng)
        still = self._stills[number]
        players = still.boxes_xyxy[still.kinds == Kind.PLAYER]
        if len(players) and rng.random() < 0.6:
            box = rng.choice(players)
            return Place(number, box[:2] + rng.uniform(-0.15, [1.15, 1]) * sizes(box))
        return Place(number, rng.random(2) * still.pixels.shape[1::-1])

    def _any_still(self, rng: np.random.Generator) -> int:
        return int(np.searchsorted(self._cumulative, rng.random(), "right"))

    def _diameter(self, tile: Crop, rng: np.random.Generator) -> float:
        if self._evens_sizes:
            return rng.uniform(9, 18)
        heights = sizes(tile.boxes_xyxy[tile.kinds == Kind.PLAYER])[:, 1]
        if not len(heights):
            return float(np.exp(rng.triangular(*np.log([7, 12, 60]))))
        return float(np.clip(heights.max() * rng.uniform(0.12, 0.17), 7, 60))

    def _cut(self, place: Place, rng: np.random.Generator) -> tuple[Still, np.ndarray]:
        """The tile, and where in it the place lies."""
        still, size = self._stills[place.still], (self._side, self._side)
        if self._evens_sizes:
            scale = patch_scale(place.diameter) * np.exp(rng.uniform(-0.3, 0.2))
        else:
            scale = np.exp(rng.uniform(np.log(0.55), np.log(1.3)))
        turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(-12, 12), scale)[:, :2]
        turn = turn * [rng.choice([-1, 1]), rng.uniform(0.9, 1.1)]
        spot = self._side / 2 + rng.uniform(-self._jitter, self._jitter, 2)
        # OpenCV counts from the centres of pixels, and boxes from their corners.
        matrix = np.column_stack([turn, spot - 0.5 - turn @ (place.centre - 0.5)])
        pixels = cv2.warpAffine(still.pixels, matrix, size)
        change = None if still.change is None else cv2.warpAffine(still.change, matrix, size)
        middles = (centres(still.boxes_xyxy) - place.centre) @ turn.T + spot
        half = sizes(still.boxes_xyxy) * scale / 2
        boxes = np.hstack([middles - half, middles + half])
        seen = ((boxes[:, 2:] > 0) & (boxes[:, :2] < self._side)).all(1)
        return Still(pixels, boxes[seen], still.kinds[seen], still.group, change), spot


def redden(crop: Crop, rng: np.random.Generator) -> None:
    """Red and orange kits and paint. Few are labelled, and they are what is taken for the ball."""
    hue, saturation, value = cv2.split(cv2.cvtColor(crop.pixels, cv2.COLOR_RGB2HSV))
    cold = (hue > 30) & (hue < 170) & (saturation > 70)
    if rng.random() < 0.7:
        white = (saturation < 45) & (value > 120)
        kits = np.zeros_like(white)
        for x0, y0, x1, y1 in crop.boxes_xyxy[crop.kinds == Kind.PLAYER].astype(int):
            rows = slice(max(y0 + (y1 - y0) // 7, 0), max(y1 - (y1 - y0) // 3, 0))
            kits[rows, max(x0, 0) : max(x1, 0)] = True
        kits &= white
        saturation[kits], value[kits] = rng.integers(140, 240), value[kits] * rng.uniform(0.5, 1)
        cold |= kits
    hue[cold] = rng.integers(-7, 13) % 180
    crop.pixels = cv2.cvtColor(cv2.merge([hue, saturation, value]), cv2.COLOR_HSV2RGB)


def _finish(tile: Still, rng: np.random.Generator, reddened: bool = False) -> Crop:
    change = training_change(tile, rng)
    inside = Crop(tile.pixels, tile.boxes_xyxy.clip(0), tile.kinds)
    # Balls are reddened about as often as decoys are, or redness would speak against a ball.
    if reddened or rng.random() < (0.35 if Kind.BALL in tile.kinds else 0.05):
        redden(tile, rng)
        inside.pixels = tile.pixels
    elif rng.random() < 0.4:
        recolour(inside, rng)
    if rng.random() < 0.1:
        letter(inside, rng)
    hsv = cv2.cvtColor(inside.pixels, cv2.COLOR_RGB2HSV)
    hsv[..., 0] = (hsv[..., 0].astype(np.int16) + round(rng.normal(1.5, 3.5))) % 180
    pixels = degrade(cv2.cvtColor(hsv, cv2.COLOR_HSV2RGB), rng)
    return Crop(with_change(pixels, change), tile.boxes_xyxy, tile.kinds)


def _draw_ball(rng: np.random.Generator) -> np.ndarray:
    """The labelled balls are all American. Elsewhere they are brighter, and have cream panels."""
    y, x = np.mgrid[-1.1:1.1:32j, -1.1:1.1:32j]
    normals = np.stack([x, y, np.sqrt(np.maximum(1 - x**2 - y**2, 0))], -1)
    a, b, c = np.moveaxis(np.abs(normals @ Rotation.random(None, rng).as_matrix()), -1, 0)
    green = rng.uniform(0.36, 0.56)
    leather = rng.uniform(150, 225) * np.r_[1, green, green * rng.uniform(0.3, 0.8)]
    colour = np.tile(leather, (32, 32, 1))
    arc = np.abs(a - 0.72 + 0.25 * c**2)
    if rng.random() < 0.5:
        colour[arc < rng.uniform(0.05, 0.1)] = 215, 190, 150
    colour[(np.minimum(a, b) < 0.04) | (arc < 0.02)] *= rng.uniform(0.5, 0.9)
    light = 0.55 + 0.5 * np.maximum(normals @ [rng.uniform(-0.3, 0.3), -0.7, 0.65], 0)
    return (colour * light[..., None]).clip(0, 255).astype(np.uint8)


def _draw_logo(rng: np.random.Generator) -> np.ndarray:
    """A flat badge with a letter on it, as on scoreboards and advertising boards."""
    warm = [rng.integers(170, 256), rng.integers(150), rng.integers(70)]
    logo = np.full((32, 32, 3), warm if rng.random() < 0.6 else rng.integers(256, size=3), np.uint8)
    ink = (255, 255, 255) if rng.random() < 0.6 else rng.integers(256, size=3).tolist()
    cv2.putText(logo, chr(rng.integers(48, 91)), (7, 25), int(rng.integers(5)), 0.9, ink, 3)
    return logo
