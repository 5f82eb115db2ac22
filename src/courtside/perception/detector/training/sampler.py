"""Random training crops for the boxes, from wide views and from close photos."""

from collections.abc import Sequence

import cv2
import numpy as np

from courtside.cache.labels import Kind
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.perception.detector.training.augment import (
    CROP_HEIGHT,
    CROP_WIDTH,
    NOMINAL_WIDTH,
    Crop,
    add_scoreboard,
    cut_out_balls,
    degrade,
    letter,
    paste_ball,
    picture_probabilities,
    recolour,
)
from courtside.perception.detector.training.crowding import CutOut, paste_person
from courtside.perception.geometry import sizes

USUAL_ASPECT = 16 / 9
SCALES = 0.38, 1.05
"""The range of a crop's scale. People may be sought in a smaller picture than the ball is."""
CLOSE_HEIGHT, CLOSE_SHARE, COLLAGE_SHARE = 0.45, 0.3, 0.65
"""A picture whose players are so tall is a close one. Those get this share of the crops at most,
and most are shrunk and tiled: they show bodies in contact, which wide views seldom label well."""
COLLAGE_PLAYER_HEIGHTS = 0.16, 0.5
"""Of the crop's."""
MAX_PASTED_PEOPLE = 4


def player_height(picture: LabelledPicture) -> float:
    """The usual one, as a share of the picture's height. 0 without players."""
    heights = sizes(picture.boxes_xyxy[picture.kinds == Kind.PLAYER])[:, 1]
    return float(np.median(heights)) if len(heights) else 0.0


class CropSampler:
    def __init__(self, pictures: Sequence[LabelledPicture], people: Sequence[CutOut]) -> None:
        self.people = people
        self.close = [picture for picture in pictures if player_height(picture) > CLOSE_HEIGHT]
        self.wide = [picture for picture in pictures if player_height(picture) <= CLOSE_HEIGHT]
        self.close_share = min(len(self.close) / len(pictures), CLOSE_SHARE) if self.wide else 1
        self.probabilities = picture_probabilities([picture.group for picture in self.wide])
        self.balls = [ball for picture in pictures for ball in cut_out_balls(picture)]

    def sample(self, rng: np.random.Generator) -> Crop:
        if rng.random() >= self.close_share:
            crop = _cut(self.wide[rng.choice(len(self.wide), p=self.probabilities)], rng)
            for _ in range(rng.integers(MAX_PASTED_PEOPLE + 1) if self.people else 0):
                paste_person(crop, self.people[int(rng.integers(len(self.people)))], rng)
        elif rng.random() < COLLAGE_SHARE:
            crop = _collage(self.close, rng)
        else:
            crop = _cut(self.close[rng.integers(len(self.close))], rng)
        if rng.random() < 0.6:
            recolour(crop, rng)
        for _ in range(rng.integers(3)):
            letter(crop, rng)
        for _ in range(rng.integers(3) if self.balls else 0):
            paste_ball(crop, self.balls[rng.integers(len(self.balls))], rng)
        if rng.random() < 0.25:
            add_scoreboard(crop, rng)
        crop.pixels = degrade(crop.pixels, rng)
        return crop


def _cut(picture: LabelledPicture, rng: np.random.Generator) -> Crop:
    width = NOMINAL_WIDTH * np.exp(rng.uniform(*np.log(SCALES)))
    whole = _scaled(picture, width / max(picture.aspect, USUAL_ASPECT), rng)
    pixels, boxes, size = whole.pixels, whole.boxes_xyxy, np.array(whole.pixels.shape[1::-1])
    window = np.array([CROP_WIDTH, CROP_HEIGHT])
    corner = rng.uniform(0, 1, 2) * (size - window)
    small = boxes[picture.kinds >= Kind.BALL]
    if len(small) and rng.random() < 0.6:
        corner = rng.choice(small)[:2] - rng.uniform(0.05, 0.9, 2) * window
    corner = corner.clip(np.minimum(size - window, 0), np.maximum(size - window, 0)).astype(int)
    shift = np.hstack([np.eye(2), -corner[:, None]])
    pixels = cv2.warpAffine(pixels, shift, window.tolist(), flags=cv2.INTER_NEAREST)
    return _clipped(Crop(pixels, boxes - np.tile(corner, 2), picture.kinds))


def _collage(pictures: Sequence[LabelledPicture], rng: np.random.Generator) -> Crop:
    """Columns of whole pictures, in each of which the players have about one height."""
    pixels, left = np.zeros((CROP_HEIGHT, CROP_WIDTH, 3), np.uint8), 0
    boxes, kinds = [], []
    while left < CROP_WIDTH:
        tall = CROP_HEIGHT * np.exp(rng.uniform(*np.log(COLLAGE_PLAYER_HEIGHTS)))
        top, widest = 0, 0
        while top < CROP_HEIGHT:
            picture = pictures[int(rng.integers(len(pictures)))]
            tile = _scaled(picture, tall / player_height(picture), rng)
            height, width = tile.pixels.shape[:2]
            place = pixels[top : top + height, left : left + width]
            place[:] = tile.pixels[: len(place), : place.shape[1]]
            boxes.append(tile.boxes_xyxy + [left, top] * 2)
            kinds.append(tile.kinds)
            top, widest = top + height, max(widest, width)
        left += widest
    return _clipped(Crop(pixels, np.vstack(boxes), np.concatenate(kinds)))


def _scaled(picture: LabelledPicture, height: float, rng: np.random.Generator) -> Crop:
    """All of it, a little stretched, and perhaps mirrored."""
    size = np.ceil([height * picture.aspect, height * rng.uniform(0.9, 1.1)]).astype(int)
    pixels = cv2.resize(picture.read(), size.tolist(), interpolation=cv2.INTER_AREA)
    boxes = picture.boxes_xyxy * np.tile(size, 2)
    if rng.random() < 0.5:
        pixels = cv2.flip(pixels, 1)
        boxes[:, [0, 2]] = size[0] - boxes[:, [2, 0]]
    return Crop(pixels, boxes, picture.kinds)


def _clipped(crop: Crop) -> Crop:
    """What lies mostly outside the crop is no longer labelled."""
    inside = crop.boxes_xyxy.clip(0, [CROP_WIDTH, CROP_HEIGHT] * 2)
    seen = sizes(inside).prod(1) > 0.3 * sizes(crop.boxes_xyxy).prod(1)
    return Crop(crop.pixels, inside[seen], crop.kinds[seen])
