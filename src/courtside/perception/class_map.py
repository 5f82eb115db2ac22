"""The paper's four-class map (background, two teams, ball), painted from boxes and kits,
or taken from a segmenter and given the video's order of teams."""

import cv2
import numpy as np

from courtside.cache.labels import Kind, MapClass
from courtside.cache.records import Detections
from courtside.perception.geometry import cell_centres, centres, coverage, sizes
from courtside.perception.kits import Teams

LONGEST_SIDE = 128
"""Of the stored map and flow field, in cells."""

LEVELS = 15
"""Stored probabilities are whole fifteenths. Finer steps would double the cache's size."""

INSIDE_A_BOX = 0.9
"""The foreground's probability. The rest is the floor between a player's limbs."""


def paint_class_map(detections: Detections, teams: Teams, rows: int, columns: int) -> np.ndarray:
    """One sample's detections -> (rows, columns, 4) probabilities. Referees are background."""
    chance = np.zeros((rows, columns, len(MapClass)), np.float32)
    players = detections.kind == Kind.PLAYER
    if players.any():
        boxes = detections.boxes[players]
        down, across = coverage(boxes, rows, columns)
        inside = down[:, :, None] * across[:, None, :]
        # Where boxes overlap, a cell mostly belongs to the player on whose axis it lies.
        x = cell_centres(1, columns)[0, :, 0]
        off_axis = (x - centres(boxes)[:, :1]) / sizes(boxes)[:, :1]
        claim = inside * np.exp(-8 * off_axis.clip(-1, 1) ** 2)[:, None, :]
        second = np.tensordot(teams.chance_of_second(detections.kit[players]), claim, 1)
        second /= claim.sum(0).clip(1e-9)
        foreground = INSIDE_A_BOX * inside.max(0)
        chance[..., MapClass.TEAM_0] = foreground * (1 - second)
        chance[..., MapClass.TEAM_1] = foreground * second

    ball_scores = detections.score * (detections.kind == Kind.BALL)
    best = ball_scores.argmax()
    down, across = coverage(detections.boxes[best, None], rows, columns)
    ball = ball_scores[best] * np.outer(down, across)
    chance *= 1 - ball[..., None]
    chance[..., MapClass.BALL] = ball
    chance[..., MapClass.BACKGROUND] = 1 - chance.sum(-1)
    return chance.clip(0, 1)


def as_bytes(chance: np.ndarray) -> np.ndarray:
    return np.rint(LEVELS * chance).astype(np.uint8) * np.uint8(255 // LEVELS)


def shrink_map(chance: np.ndarray | None, rows: int, columns: int) -> np.ndarray:
    """A segmenter's probabilities -> (rows, columns, 4) bytes, which are 0 if there are none."""
    if chance is None:
        return np.zeros((rows, columns, len(MapClass)), np.uint8)
    how = cv2.INTER_AREA if len(chance) > rows else cv2.INTER_LINEAR
    return as_bytes(cv2.resize(chance, (columns, rows), interpolation=how))


def align_teams(segmented: np.ndarray, detections: Detections, teams: Teams) -> np.ndarray:
    """Eq. 2 does not say which team is which, so the two take the order of the video's kits."""
    players = detections.kind == Kind.PLAYER
    down, across = coverage(detections.boxes[players], *segmented.shape[:2])
    second = segmented[..., MapClass.TEAM_1] - segmented[..., MapClass.TEAM_0].astype(np.float32)
    in_each_box = (down @ second * across).sum(1)
    if in_each_box @ (2 * teams.chance_of_second(detections.kit[players]) - 1) >= 0:
        return segmented
    return segmented[..., [MapClass.BACKGROUND, MapClass.TEAM_1, MapClass.TEAM_0, MapClass.BALL]]
