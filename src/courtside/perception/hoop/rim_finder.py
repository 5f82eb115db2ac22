"""Candidates for rims, in one picture.

The network is surest of a ring of one width. So it proposes rings in two sizes of the picture, and
checks each in a patch that shows it at that width, whether it is near and blurred or far and tiny.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
import numpy as np

from courtside.cache.records import RimCandidates
from courtside.perception.detector.ball_places import read_places
from courtside.perception.detector.boxes import corners, nms
from courtside.perception.detector.weights import CourtWeights
from courtside.perception.features.maps import whole_cells
from courtside.perception.geometry import box_iou
from courtside.perception.inference.probes import probes
from courtside.perception.inference.runtime import load_network
from courtside.settings.section import Compute
from courtside.video.picture import resized, zoomed

if TYPE_CHECKING:
    from torch import nn

PROPOSALS, CANDIDATES, MIN_CONFIDENCE, SAME_RING_IOU = 4, 6, 0.14, 0.2
TYPICAL_RIM_PIXELS, COARSE_STRIDE = 30, 16
PATCH_SIZE, PATCH_CENTRE, PATCH_RING_PIXELS = (192, 160), np.array([96, 88]), 40
PATCH_WEIGHT = 2.0
"""For a ring's place, against its proposal's if they are equally sure."""
NOT_LOOKED = RimCandidates(np.array(False), np.zeros((CANDIDATES, 3)), np.zeros(CANDIDATES))


class RimFinder:
    def __init__(self, path: Path, compute: Compute) -> None:
        weights = CourtWeights.read(path)

        def make_module() -> "nn.Module":
            from courtside.perception.hoop.rim_network import RimNetwork

            return RimNetwork(weights)

        self._network = load_network("rims", make_module, weights.files, compute, probes())

    def __str__(self) -> str:
        return str(self._network)

    def __call__(self, picture: np.ndarray) -> RimCandidates:
        return self.check(picture, self.propose(picture))

    def propose(self, picture: np.ndarray) -> np.ndarray:
        """(N, 4): x, y and width in pixels, and the confidence. It is most of the work."""
        return _merged([self._rings_in(seen, picture) for seen in (picture, _halved(picture))])

    def check(self, picture: np.ndarray, proposals: np.ndarray) -> RimCandidates:
        half = _halved(picture)
        patches = [_patch(ring, picture, half) for ring in proposals]
        table = _distinct(list(map(_checked, proposals, self._network.each(patches))))
        table = np.pad(table, ((0, CANDIDATES - len(table)), (0, 0)))
        height, width = picture.shape[:2]
        return RimCandidates(np.array(True), table[:, :3] / [width, height, width], table[:, 3])

    def _rings_in(self, seen: np.ndarray, picture: np.ndarray) -> np.ndarray:
        """The rings in a picture as it is `seen` at some size."""
        pixels = whole_cells(seen, COARSE_STRIDE, max(seen.shape))
        x, y = np.divide(picture.shape[1::-1], pixels.shape[1::-1])
        return _rings(self._network(pixels)) * [x, y, x, 1]


def _halved(picture: np.ndarray) -> np.ndarray:
    return resized(picture, max(max(picture.shape[:2]) // 2, 1))


def _rings(outputs: Sequence[np.ndarray]) -> np.ndarray:
    """(N, 4): x, y and width in pixels, and the confidence."""
    heat, offsets = outputs
    return np.column_stack(read_places(heat, offsets, PROPOSALS, TYPICAL_RIM_PIXELS))


def _merged(tables: Sequence[np.ndarray]) -> np.ndarray:
    """The rings of all sizes of the picture, each with its root mean square confidence in them."""
    rings = _distinct(tables)
    scores = [
        (table[:, 3] * (box_iou(_squares(rings), _squares(table)) > SAME_RING_IOU)).max(1)
        for table in tables
    ]
    rings[:, 3] = np.sqrt(np.square(scores).mean(0))
    return rings[rings[:, 3] >= MIN_CONFIDENCE]


def _distinct(tables: Sequence[np.ndarray]) -> np.ndarray:
    """The surest of these rings, each once."""
    rings = np.vstack([np.zeros((0, 4)), *tables])
    rings = rings[rings[:, 3] >= MIN_CONFIDENCE]
    return rings[nms(_squares(rings), rings[:, 3], SAME_RING_IOU)][:CANDIDATES]


def _squares(rings: np.ndarray) -> np.ndarray:
    return corners(rings[:, :2], rings[:, 2:3])


def _patch(ring: np.ndarray, picture: np.ndarray, half: np.ndarray) -> np.ndarray:
    scale = PATCH_RING_PIXELS / ring[2]
    # Shrinking in one step would skip the pixels of a thin ring.
    source = half if scale < 0.6 else picture
    scales = scale * np.divide(picture.shape[1::-1], source.shape[1::-1])
    return zoomed(source, scales, PATCH_CENTRE - scale * ring[:2], PATCH_SIZE, cv2.BORDER_REPLICATE)


def _checked(ring: np.ndarray, outputs: Sequence[np.ndarray]) -> np.ndarray:
    """The ring after a look at its patch, or none. It is sure only if both looks are."""
    found = _rings(outputs) - [*PATCH_CENTRE, 0, 0]
    found = found[np.linalg.norm(found[:, :2], axis=1) < PATCH_RING_PIXELS][:1]
    places, scores = found[:, :3] * ring[2] / PATCH_RING_PIXELS + [*ring[:2], 0], found[:, 3:]
    share = 1 - ring[3] ** 2 / (ring[3] ** 2 + PATCH_WEIGHT * scores**2)
    return np.hstack([ring[:3] + share * (places - ring[:3]), np.sqrt(scores * ring[3])])
