"""Candidates for the ball: the best places of the box head and the spotter, put to a vote.

The box head knows the scene, and the judge looks closely.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import cv2
import numpy as np
from scipy.special import expit, logit

from courtside.cache.labels import Kind
from courtside.perception.court.ball_places import Places, cut_patches, read_places
from courtside.perception.court.grid import STRIDE
from courtside.perception.court.weights import CourtWeights
from courtside.perception.geometry import centres, look_up, sizes
from courtside.perception.interfaces import Boxes
from courtside.perception.probes import probes
from courtside.perception.runtime import load_network
from courtside.settings.section import Compute

if TYPE_CHECKING:
    from torch import nn

PLACES, FROM_BOX_HEAD = 16, 5
BOX_SAY, SHARPNESS, UNDECIDED = 2.0, 0.5, 0.3
"""The three networks' log-odds are summed, the box head's twice. Where they cancel, the score is
UNDECIDED. They err alike too often for the whole sum to be believed."""

UNSEEN = 0.05
"""The box head's score for a place where it has no peak."""

FAINTEST = 0.02
"""Faint candidates are kept, because the ball's path can tell them from noise later."""

SAME_BALL_IOU = 0.1


class BallFinder:
    def __init__(self, weights: CourtWeights, compute: Compute) -> None:
        def make_spotter() -> "nn.Module":
            from courtside.perception.court.ball_networks import BallSpotter, Spotting

            return Spotting(weights.load("spotter", BallSpotter()))

        def make_judge() -> "nn.Module":
            from courtside.perception.court.ball_networks import BallJudge, Judging

            return Judging(weights.load("judge", BallJudge()))

        pictures, files = probes(), [weights.path]
        self._spotter = load_network("ball-spotter-1", make_spotter, files, compute, pictures)
        strips = [
            cut_patches(picture, read_places(heat, offsets, PLACES).centres, PLACES)
            for picture, (heat, offsets) in zip(pictures, self._spotter.each(pictures), strict=True)
        ]
        self._judge = load_network("ball-judge-1", make_judge, files, compute, strips)

    def __call__(self, pictures: Sequence[np.ndarray], seen: Sequence[Boxes]) -> list[Boxes]:
        """Each picture's boxes in pixels, the surest first. `seen` are the box head's balls."""
        padding = 0, -len(pictures[0]) % STRIDE, 0, -pictures[0].shape[1] % STRIDE
        padded = [cv2.copyMakeBorder(own, *padding, cv2.BORDER_CONSTANT) for own in pictures]
        spotted = [
            _with_votes(read_places(heat, offsets, PLACES), heat, own)
            for (heat, offsets), own in zip(self._spotter.each(padded), seen, strict=True)
        ]
        strips = [
            cut_patches(picture, places.centres, PLACES)
            for picture, (places, _) in zip(pictures, spotted, strict=True)
        ]
        verdicts = self._judge.each(strips)
        return [_count_votes(*own, *said) for own, said in zip(spotted, verdicts, strict=True)]


def _count_votes(places: Places, votes: np.ndarray, verdicts: np.ndarray) -> Boxes:
    odds = _odds(places.chances) + verdicts[: len(votes)] + BOX_SAY * votes
    scores = expit(SHARPNESS * odds + _odds(UNDECIDED))
    size = np.column_stack([places.diameters] * 2)
    corner = places.centres - size / 2
    xywh = np.hstack([corner, size]).tolist()
    kept = np.array(cv2.dnn.NMSBoxes(xywh, scores.tolist(), FAINTEST, SAME_BALL_IOU), int)
    boxes = np.hstack([corner, corner + size])
    return Boxes(boxes[kept], np.full(len(kept), Kind.BALL), scores[kept])


def _with_votes(spotted: Places, heat: np.ndarray, seen: Boxes) -> tuple[Places, np.ndarray]:
    """The box head's places, then the spotter's others, and the box head's vote on each."""
    boxes, scores = seen.boxes_xyxy[:FROM_BOX_HEAD], seen.scores[:FROM_BOX_HEAD]
    nearby = cv2.dilate(heat, np.ones((3, 3), np.uint8))
    chances = look_up(nearby, centres(boxes) / STRIDE / heat.shape[::-1])
    apart = (np.linalg.norm(spotted.centres[:, None] - centres(boxes), axis=-1) > STRIDE).all(1)
    both = zip((centres(boxes), sizes(boxes).max(1), chances), spotted, strict=True)
    places = Places(*(np.concatenate([own, others[apart]])[:PLACES] for own, others in both))
    scores = np.pad(scores, (0, len(places.chances) - len(scores)), constant_values=UNSEEN)
    return places, _odds(scores) - _odds(UNDECIDED)


def _odds(chance: np.ndarray | float) -> np.ndarray:
    return logit(np.clip(chance, 1e-4, 1 - 1e-4))
