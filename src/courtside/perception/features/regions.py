"""Features of ten players and their 45 pairs (Yu et al., section 3.3)."""

import numpy as np

from courtside.cache.labels import NONE, PLAYERS, Kind, MapClass
from courtside.cache.records import Entities, Regions
from courtside.perception.geometry import box_means


def pool_regions(features: np.ndarray, entities: Entities, class_map: np.ndarray) -> Regions:
    """One sample's (rows, columns, C) feature map -> its mean in each of the 55 regions."""
    players = np.flatnonzero(entities.role == Kind.PLAYER)
    on_a_team = class_map[..., [MapClass.TEAM_0, MapClass.TEAM_1]].astype(np.float32)
    # A painted map is equally sure of every box, so the detector's score has a say too.
    confidence = box_means(on_a_team, entities.boxes[players]).sum(1) * entities.score[players]
    chosen = players[np.argsort(-confidence, kind="stable")[:PLAYERS]]
    slot = np.pad(chosen, (0, PLAYERS - len(chosen)), constant_values=NONE)
    present, boxes = slot != NONE, entities.boxes[slot]

    i, j = np.triu_indices(PLAYERS, 1)
    low, high = np.minimum(boxes[i], boxes[j]), np.maximum(boxes[i], boxes[j])
    unions = np.hstack([low[:, :2], high[:, 2:]])
    exists = np.concatenate([present, present[i] & present[j]])
    return Regions(box_means(features, np.vstack([boxes, unions])) * exists[:, None], present, slot)
