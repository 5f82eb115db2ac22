"""Derived masks for the four-class map. Nobody drew them: they come from boxes and a pose model."""

import cv2
import numpy as np

from courtside.cache.labels import Kind, MapClass
from courtside.perception.detector.training.augment import Crop
from courtside.perception.detector.training.map_loss import EITHER_TEAM, TEAMS, UNKNOWN
from courtside.perception.geometry import centres, sizes
from courtside.perception.inference.graphs import core, openvino
from courtside.perception.inference.runtime import on_openvino
from courtside.perception.pose.blazepose import CROP, probe_crop
from courtside.perception.tracking.kits import Teams, colour_distance, kit_colours
from courtside.settings.section import Compute
from courtside.weights.catalog import BLAZEPOSE

CROP_MARGIN = 1.3
MIN_SILHOUETTE_SHARE = 0.15
"""A silhouette that fills less of its box has missed the player."""

MIN_KIT_DISTANCE, MAX_TEAM_DOUBT = 25.0, 0.15
"""Teams are labelled if their kits are this far apart, for players with at most this doubt."""


class Silhouettes:
    """BlazePose's mask of the person in a box."""

    def __init__(self) -> None:
        ov = openvino()
        whole = core().read_model(BLAZEPOSE.fetch())
        masks = ov.Model([whole.output("Identity_2")], whole.get_parameters())
        self._network = on_openvino(masks, Compute(), probe_crop())

    def __call__(self, pixels: np.ndarray, box: np.ndarray) -> np.ndarray:
        """(height, width) booleans."""
        scale = CROP / (CROP_MARGIN * max(sizes(box).max(), 1))
        matrix = np.column_stack([np.eye(2) * scale, CROP / 2 - centres(box) * scale])
        crop = cv2.warpAffine(pixels, matrix, (CROP, CROP))
        [logits] = self._network(crop.astype(np.float32) / 255)
        back = cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR
        return cv2.warpAffine(logits, matrix, pixels.shape[1::-1], flags=back) > 0


def derive_mask(still: Crop, silhouettes: Silhouettes) -> np.ndarray:
    """(height, width): a `MapClass`, EITHER_TEAM or UNKNOWN for each pixel."""
    mask = np.zeros(still.pixels.shape[:2], np.uint8)
    players = still.boxes_xyxy[still.kinds == Kind.PLAYER]
    # Whoever stands lower in the picture is nearer, and is drawn later.
    players = players[players[:, 3].argsort()]
    for box, team in zip(players, _teams(still.pixels, players), strict=True):
        x0, y0, x1, y1 = np.rint(box).astype(int).clip(0)
        window, body = mask[y0:y1, x0:x1], silhouettes(still.pixels, box)[y0:y1, x0:x1]
        if body.sum() > MIN_SILHOUETTE_SHARE * body.size:
            contested = body & np.isin(window, TEAMS) & (window != team)
            window[body] = team
            window[contested] = EITHER_TEAM
        else:
            window[window == MapClass.BACKGROUND] = UNKNOWN
            rows, columns = window.shape
            window[rows // 5 : rows // 2, columns // 3 : 2 * columns // 3] = team
    for ball in still.boxes_xyxy[still.kinds == Kind.BALL]:
        centre, radius = np.rint(centres(ball)).astype(int).tolist(), round(sizes(ball).max() / 2)
        cv2.circle(mask, centre, radius, int(MapClass.BALL), cv2.FILLED)
    return mask


def _teams(pixels: np.ndarray, players: np.ndarray) -> np.ndarray:
    kits = kit_colours(pixels, players / np.tile(pixels.shape[1::-1], 2))
    teams = Teams.of_kits(kits)
    second = teams.team_1_probability(kits)
    clear = np.minimum(second, 1 - second) < MAX_TEAM_DOUBT
    clear &= colour_distance(*teams.colours) > MIN_KIT_DISTANCE
    return np.where(clear, MapClass.TEAM_0 + (second > 0.5), EITHER_TEAM)
