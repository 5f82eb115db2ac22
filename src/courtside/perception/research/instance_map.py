"""The paper's four-class map, from an instance segmenter's masks."""

import cv2
import numpy as np

from courtside.cache.labels import Kind, MapClass
from courtside.cache.records import Detections
from courtside.perception.class_map import LONGEST_SIDE
from courtside.perception.interfaces import Boxes
from courtside.perception.kits import Teams, kit_colours
from courtside.video.picture import fit


def map_from_masks(picture: np.ndarray, found: Boxes, masks: np.ndarray) -> np.ndarray:
    """Boxes and their (N, height, width) masks -> (rows, columns, 4) probabilities.

    As in the paper, the teams are told apart within the one picture. Referees are background.
    """
    size = fit(picture.shape[1], len(picture), LONGEST_SIDE)
    kits = kit_colours(picture, found.boxes_xyxy)
    teams = Teams.fit(Detections(found.boxes_xyxy, found.kinds, found.scores, kits))
    second = teams.chance_of_second(kits)

    def cover(number: np.intp) -> np.ndarray:
        return cv2.resize(masks[number].astype(np.float32), size, interpolation=cv2.INTER_AREA)

    chance = np.zeros((*size[::-1], len(MapClass)), np.float32)
    for player in np.flatnonzero(found.kinds == Kind.PLAYER):
        shares = [1 - second[player], second[player]]
        chance[..., [MapClass.TEAM_0, MapClass.TEAM_1]] += cover(player)[..., None] * shares
    chance /= chance.sum(-1, keepdims=True).clip(1)
    for best in np.flatnonzero(found.kinds == Kind.BALL)[:1]:
        ball = found.scores[best] * cover(best)
        chance *= 1 - ball[..., None]
        chance[..., MapClass.BALL] = ball
    chance[..., MapClass.BACKGROUND] = 1 - chance.sum(-1)
    return chance.clip(0, 1)
