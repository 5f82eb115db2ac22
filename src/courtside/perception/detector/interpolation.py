"""Detections and the map between two key samples, in which the whole detector ran."""

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from courtside.cache.labels import Kind, MapClass
from courtside.cache.records import ClassMap, Detections
from courtside.perception.detector.boxes import in_fractions, joined
from courtside.perception.detector.class_map import as_bytes, paint_ball
from courtside.perception.detector.detections import record_detections
from courtside.perception.geometry import cell_centres, centres, distance, sizes
from courtside.perception.interfaces import Boxes
from courtside.perception.tracking.kits import colour_distance

MAX_COST = 1.0
"""A pair's cost is its distance in body heights, and the differences of its sizes and its kits."""
SIZE_COST, KIT_COST, MAX_KIT_COST = 1.0, 0.008, 0.4
RIM_REACH_WIDTHS = 4.0
"""A rim is matched as if it were a person so many times as tall as it is wide."""


Detected = tuple[Detections, ClassMap]


def between_keys(
    picture: np.ndarray, balls: Boxes, before: Detected, after: Detected, share: float
) -> Detected:
    """People and rims move little in so short a time. The ball bounces, and was sought."""
    moves = Interpolation(before[0], after[0], picture.shape[1] / len(picture))
    detections = record_detections(picture, joined(in_fractions(moves.boxes(share)), balls))
    teams = moves.class_map((before[1].class_map, after[1].class_map), share)
    return detections, ClassMap(as_bytes(paint_ball(teams, detections)))


class Interpolation:
    def __init__(self, before: Detections, after: Detections, aspect: float) -> None:
        self._aspect = aspect
        self._keys = first, second = [
            key[(key.kind > 0) & (key.kind != Kind.BALL)] for key in (before, after)
        ]
        # A fast pan moves everyone by more than their distance from a neighbour.
        self._shift = np.zeros(4)
        for _ in range(2):
            self._pairs = _match(first, second, self._shift, aspect)
            if self._pairs.size:
                moves = centres(second.boxes[self._pairs[1]] - first.boxes[self._pairs[0]])
                self._shift = np.tile(np.median(moves, 0), 2)

    def boxes(self, share: float) -> Boxes:
        """The nearer key's, so far from the first key to the second."""
        side = round(share)
        key, other, pairs = self._keys[side], self._keys[1 - side], self._pairs
        way, scores = abs(share - side), key.score.copy()
        mine, theirs = pairs[side], pairs[1 - side]
        boxes = key.boxes + (share - side) * self._shift
        boxes[mine] = key.boxes[mine] + way * (other.boxes[theirs] - key.boxes[mine])
        scores[mine] += way * (other.score[theirs] - scores[mine])
        return Boxes(boxes, key.kind, scores)

    def class_map(self, maps: tuple[np.ndarray, np.ndarray], share: float) -> np.ndarray:
        """Only the teams of the nearer key's map, in which each cell moves with the nearest box."""
        class_map = maps[round(share)].astype(np.float32) / 255
        class_map[..., [MapClass.BACKGROUND, MapClass.BALL]] = 0
        if not len(boxes := self.boxes(share).boxes_xyxy):
            return class_map
        cells, size = cell_centres(*class_map.shape[:2]), class_map.shape[1::-1]
        across, down = (
            ((axis - centres(boxes)[:, n, None]) / sizes(boxes)[:, n, None]) ** 2
            for n, axis in enumerate((cells[0, :, 0], cells[:, 0, 1]))
        )
        nearest = (down[:, :, None] + across[:, None]).argmin(0)
        sources = (cells + centres(self._keys[round(share)].boxes - boxes)[nearest]) * size - 0.5
        x, y = np.moveaxis(sources.astype(np.float32), -1, 0)
        return cv2.remap(class_map, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)


def _match(first: Detections, second: Detections, shift: np.ndarray, aspect: float) -> np.ndarray:
    """(2, pairs) indices, if everything in the first has moved by `shift`."""
    heights, others = (
        np.where(
            key.kind == Kind.RIM,
            RIM_REACH_WIDTHS * aspect * sizes(key.boxes)[:, 0],
            sizes(key.boxes)[:, 1],
        )
        for key in (first, second)
    )
    apart = distance(centres(first.boxes + shift)[:, None], centres(second.boxes), aspect)
    cost = 2 * apart / (heights[:, None] + others)
    cost += SIZE_COST * np.abs(np.log(heights[:, None] / others))
    cost += (KIT_COST * colour_distance(first.kit[:, None], second.kit)).clip(max=MAX_KIT_COST)
    cost[(first.kind == Kind.RIM)[:, None] != (second.kind == Kind.RIM)] = MAX_COST
    pairs = np.array(linear_sum_assignment(cost.clip(max=MAX_COST)))
    return pairs[:, cost[*pairs] < MAX_COST]
