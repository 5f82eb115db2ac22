"""Pasting people in front of others, since labelled pictures seldom show enough who are hidden."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import cv2
import numpy as np

from courtside.cache.labels import Kind
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.perception.detector.training.augment import Crop
from courtside.perception.geometry import box_iou, centres, sizes

MIN_PIXELS, MAX_PIXELS = 80, 200
"""A cut-out's height."""
MIN_FILL, MAX_FILL, MIN_SPAN = 0.25, 0.7, 0.85
"""A true silhouette fills so much of its box, and reaches across it both ways."""
MAX_NEIGHBOUR_IOU = 0.05
PASTED_PIXELS, MAX_PASTED_IOU = (24, 260), 0.55
ASIDE_HEIGHTS, NEARER_HEIGHTS = (0.08, 0.7), (-0.05, 0.45)
"""From a player's feet to those of the person who is pasted."""


class CutOut(NamedTuple):
    rgba: np.ndarray
    kind: Kind


def cut_out_people(
    picture: LabelledPicture, silhouette: Callable[[np.ndarray, np.ndarray], np.ndarray]
) -> Iterator[CutOut]:
    """Those who stand alone, and whole."""
    is_person = picture.kinds < Kind.BALL
    boxes = picture.boxes_xyxy[is_person]
    is_alone = (box_iou(boxes, boxes) > MAX_NEIGHBOUR_IOU).sum(1) == 1
    is_whole = (boxes[:, :2] > 0.005).all(1) & (boxes[:, 2:] < 0.995).all(1)
    if not (is_alone & is_whole).any():
        return
    pixels = picture.read()
    boxes = np.rint(boxes * np.tile(pixels.shape[1::-1], 2)).astype(int)
    wanted = is_alone & is_whole & (sizes(boxes)[:, 1] >= MIN_PIXELS)
    for box, kind in zip(boxes[wanted], picture.kinds[is_person][wanted], strict=True):
        window = np.s_[box[1] : box[3], box[0] : box[2]]
        mask = silhouette(pixels, box)[window].astype(np.uint8)
        span = cv2.boundingRect(mask)[2:] / sizes(box)
        if MIN_FILL < mask.mean() < MAX_FILL and span.min() > MIN_SPAN:
            scale = min(MAX_PIXELS / len(mask), 1)
            rgba = np.dstack([pixels[window], 255 * mask])
            yield CutOut(cv2.resize(rgba, None, None, scale, scale, cv2.INTER_AREA), Kind(kind))


def paste_person(crop: Crop, person: CutOut, rng: np.random.Generator) -> None:
    """In front of a player or near one, and as tall, unless that would hide a label."""
    players = crop.boxes_xyxy[crop.kinds == Kind.PLAYER]
    if not len(players):
        return
    player = rng.choice(players)
    height = max(sizes(player)[1], np.median(sizes(players)[:, 1])) * rng.uniform(0.85, 1.15)
    size = np.ceil(np.array(person.rgba.shape[1::-1]) * height / len(person.rgba)).astype(int)
    aside = rng.choice([-4, -1, -1, -1, 1, 1, 1, 4]) * rng.uniform(*ASIDE_HEIGHTS)
    feet = np.array([centres(player)[0], player[3]])
    feet += height * np.array([aside, rng.uniform(*NEARER_HEIGHTS)])
    corner = (feet - size * [0.5, 1]).astype(int)
    box = np.r_[corner, corner + size].clip(0, np.tile(crop.pixels.shape[1::-1], 2))
    [overlaps] = box_iou(box[None].astype(float), crop.boxes_xyxy)
    hides = overlaps > np.where(crop.kinds == Kind.RIM, 0, MAX_PASTED_IOU)
    fits = PASTED_PIXELS[0] < height < PASTED_PIXELS[1] and sizes(box).prod() >= size.prod() / 2
    if hides.any() or not fits:
        return
    rgba = cv2.resize(person.rgba, size.tolist(), interpolation=cv2.INTER_AREA)
    left, top, right, bottom = box - np.tile(corner, 2)
    rgba = rgba[:, :: rng.choice([-1, 1])][top:bottom, left:right]
    window, alpha = crop.pixels[box[1] : box[3], box[0] : box[2]], rgba[..., 3:] / 255
    window[:] = window * (1 - alpha) + rgba[..., :3] * alpha
    crop.boxes_xyxy = np.vstack([crop.boxes_xyxy, box])
    crop.kinds = np.append(crop.kinds, person.kind)
