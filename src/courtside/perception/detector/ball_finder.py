"""Candidates for the ball: the spotter's best places, each weighed again by the judge."""

from collections.abc import Sequence
from itertools import repeat
from typing import TYPE_CHECKING

import cv2
import numpy as np
from scipy.special import expit, logit

from courtside.cache.labels import Kind
from courtside.perception.detector.ball_places import Places, cut_patches, padded, read_places
from courtside.perception.detector.boxes import corners, nms
from courtside.perception.detector.change import LEVELS, difference, with_change
from courtside.perception.detector.moving_part import Part, cells_of, moving_part, piece_with
from courtside.perception.detector.weights import CourtWeights
from courtside.perception.geometry import WHOLE_PICTURE
from courtside.perception.inference.probes import probes
from courtside.perception.inference.runtime import load_network
from courtside.perception.interfaces import Boxes
from courtside.settings.section import Compute

if TYPE_CHECKING:
    from torch import nn

PLACES = 5
NOWHERE = Places(np.zeros((0, 2)), np.zeros(0), np.zeros(0))
SPOTTER_WEIGHT, JUDGE_WEIGHT = 0.8, 0.6
"""Of their log-odds. They err alike too often for the whole sum to be believed."""
NMS_IOU = 0.1
MIN_CONFIDENCE = 0.02
"""Faint candidates are kept, because the ball's path can tell them from noise later."""


class BallFinder:
    def __init__(self, weights: CourtWeights, compute: Compute) -> None:
        def make_spotter() -> "nn.Module":
            from courtside.perception.detector.ball_networks import Spotting, load_ball_network

            return load_ball_network(weights, "spotter", Spotting())

        def make_judge() -> "nn.Module":
            from courtside.perception.detector.ball_networks import Judging, load_ball_network

            return load_ball_network(weights, "judge", Judging())

        pictures, files = _moving_probes(), [weights.path]
        self._spotter = load_network("ball-spotter", make_spotter, files, compute, pictures)
        strips = [cut_patches(picture, self._spot([picture])[0], PLACES) for picture in pictures]
        self._judge = load_network("ball-judge", make_judge, files, compute, strips)

    def __call__(
        self, pictures: Sequence[np.ndarray], windows: Sequence[np.ndarray] = ()
    ) -> list[Boxes]:
        """Pictures of one size, `with_change` -> each one's boxes in pixels, the surest first.

        With `windows`, which are boxes in fractions, little outside them is searched.
        """
        spotted = self._spot(pictures, windows)
        strips = [cut_patches(*pair, PLACES) for pair in zip(pictures, spotted, strict=True)]
        return list(map(_weighed, spotted, self._judge.each(strips)))

    def _spot(
        self, pictures: Sequence[np.ndarray], windows: Sequence[np.ndarray] = ()
    ) -> list[Places]:
        """A batch is read in one piece, but a picture's places are in its own moving part."""
        parts = list(map(moving_part, pictures, windows or repeat(WHOLE_PICTURE)))
        if not any(parts):
            return [NOWHERE] * len(pictures)
        piece = piece_with([part for part in parts if part], *pictures[0].shape[:2])
        grids = self._spotter.each([padded(picture[piece]) for picture in pictures])
        return [
            _places_in(part, piece, heat, offsets) if part else NOWHERE
            for part, (heat, offsets) in zip(parts, grids, strict=True)
        ]


def _places_in(part: Part, piece: Part, heat: np.ndarray, offsets: np.ndarray) -> Places:
    rows, columns = map(cells_of, part, piece)
    places = read_places(heat[rows, columns], offsets[:, rows, columns], PLACES)
    return places._replace(centres=places.centres + np.array([part[1].start, part[0].start]))


def _weighed(places: Places, judged: list[np.ndarray]) -> Boxes:
    verdicts = judged[0][: len(places.scores)]
    spotted = logit(places.scores.clip(1e-4, 1 - 1e-4))
    scores = expit(SPOTTER_WEIGHT * spotted + JUDGE_WEIGHT * verdicts)
    boxes = corners(places.centres, places.diameters[:, None])
    balls = Boxes(boxes, np.full(len(boxes), Kind.BALL), scores).only(nms(boxes, scores, NMS_IOU))
    return balls.only(balls.scores > MIN_CONFIDENCE)


def _moving_probes() -> list[np.ndarray]:
    """In every other one, everything has moved, so that int8's ranges hold for video too."""
    return [
        with_change(probe, None if number % 2 else _change_of_a_shift(cv2.pyrDown(probe)))
        for number, probe in enumerate(probes())
    ]


def _change_of_a_shift(half: np.ndarray) -> np.ndarray:
    before, after = (difference(half, np.roll(half, pixels, 1)) for pixels in (-8, 8))
    return cv2.LUT(cv2.min(before, after), LEVELS)
