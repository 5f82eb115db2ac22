"""The rim in play through a camera shot. A hoop stands still, so the camera alone moves it."""

from dataclasses import dataclass, field

import numpy as np
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from courtside.cache.labels import NONE, Kind
from courtside.cache.records import Detections, Hoops, RimCandidates
from courtside.perception.ball.path import BallPath
from courtside.perception.geometry import body_heights, centres, distance, sizes
from courtside.perception.tracking.ring_path import DETECTOR_WEIGHT, around, ring_motion, ring_path

HOOPS = 2
SAME_RIM_WIDTHS = 0.9
"""A candidate this near to where the camera has carried a hoop is that hoop."""
MEMORY_SECONDS, BRIEF_MEMORY_SECONDS = 4.0, 1.1
"""A hoop is followed for so long unseen. One that was seen only once is given up sooner."""
EVIDENCE_SECONDS = 1.5
"""Sightings this near in time vouch for each other."""
MIN_CONFIDENCE, MIN_DETECTOR_CONFIDENCE = 0.2, 0.3
"""The least mean score. Something that flickers up once is no rim."""
LOW_RING_COST = 3.0
PAINTED_RING_WIDTHS, MIN_LOW_RING_CONFIDENCE = 1.5, 0.4
"""A low ring so much wider than usual must be surer. A ball can seem to drop through a circle."""
RING_WIDTH_HEIGHTS = 0.25
"""Of a player who stands under it."""


@dataclass
class _Hoop:
    ring: np.ndarray
    """Its x, y and the logarithm of its width, now."""
    sightings: list[tuple[float, ...]] = field(default_factory=list)
    """Sample, x, y, log width, and the scores of the finder and of the detector."""


def find_hoops(
    detections: Detections,
    candidates: RimCandidates | None,
    ball: BallPath,
    camera_affine: np.ndarray,
    fps: float,
    aspect: float,
) -> Hoops:
    """Of several in view, first the one that the ball goes to, or else the nearest and surest."""
    steps, looked = camera_affine / fps, np.zeros(len(detections), bool)
    if candidates is not None:
        looked = candidates.looked
    # Merit, x, y, width, confidence and number.
    table = np.tile([-np.inf, 0, 0, 0, 0, NONE], (len(detections), HOOPS, 1))
    for number, hoop in enumerate(_follow(detections, candidates, steps, fps, aspect)):
        span, path, confidence = _settle(hoop, steps, looked, fps)
        if not confidence.any():
            continue
        widths = distance(ball.position[span], path[:, :2], aspect) / (path[:, 2] * aspect)
        visits = maximum_filter1d(ball.seen[span] / (1 + (widths / 3) ** 2), round(3 * fps) + 1)
        merit = 3 * visits + 2 * np.log(confidence.clip(0.1))
        plausibility, may_be_painted = _plausibility(path, detections[span], aspect)
        merit += plausibility
        is_kept = confidence > MIN_LOW_RING_CONFIDENCE * may_be_painted
        merit = np.where(is_kept, gaussian_filter1d(merit, fps, mode="nearest"), -np.inf)
        rows = np.column_stack([merit, path, confidence, np.full(len(path), number)])
        rivals = np.concatenate([table[span], rows[:, None]], 1)
        order = np.argsort(-rivals[..., :1], 1, kind="stable")[:, :HOOPS]
        table[span] = np.take_along_axis(rivals, order, 1)
    return Hoops(table[..., 1:4], table[..., 4], table[..., 5].astype(int))


def _plausibility(
    rings: np.ndarray, detections: Detections, aspect: float
) -> tuple[np.ndarray, bool]:
    """A nearer hoop is likelier in play. A large ring at the players' feet is a floor logo.

    Also returns whether it mostly lies so, and could be one.
    """
    middles = np.ma.array(centres(detections.boxes)[..., 1], mask=detections.kind != Kind.PLAYER)
    is_low = np.ma.filled(rings[:, 1] > np.ma.median(middles, 1), False)
    usual, widths = RING_WIDTH_HEIGHTS * body_heights(detections) / aspect, rings[:, 2]
    cost = LOW_RING_COST * (is_low & (widths > 2 * usual))
    may_be_painted = np.mean(is_low & (widths > PAINTED_RING_WIDTHS * usual)) > 0.5
    return np.log(np.minimum(widths, 2 * usual)) - cost, bool(may_be_painted)


def given_hoop(
    place: tuple[float, ...],
    detections: Detections,
    candidates: RimCandidates | None,
    aspect: float,
) -> Hoops:
    """A user's x, y and perhaps width, for a fixed camera. Else the width is measured there."""
    widths = np.array(place[2:])
    if not len(widths) and candidates is not None:
        rings = candidates.rings[candidates.ring_score > 0]
        widths = rings[distance(rings[:, :2], np.array(place), aspect) < rings[:, 2] * aspect, 2]
    if not len(widths):
        widths = RING_WIDTH_HEIGHTS * body_heights(detections) / aspect
    is_first = np.tile(np.arange(HOOPS) == 0, (len(detections), 1))
    rings = is_first[..., None] * np.append(place[:2], np.median(widths))
    return Hoops(rings, is_first * 1.0, np.where(is_first, 0, NONE))


def _follow(
    detections: Detections,
    candidates: RimCandidates | None,
    steps: np.ndarray,
    fps: float,
    aspect: float,
) -> list[_Hoop]:
    hoops: list[_Hoop] = []
    live: list[_Hoop] = []
    for sample in range(len(detections)):
        for ring, scores in _sightings(detections, candidates, sample):
            apart = [
                distance(hoop.ring[:2], ring[:2], aspect)
                / np.exp(max(hoop.ring[2], ring[2]))
                / aspect
                for hoop in live
            ]
            if min(apart, default=np.inf) < SAME_RIM_WIDTHS:
                hoop = live[int(np.argmin(apart))]
                hoop.ring = hoop.ring + (scores[0] or DETECTOR_WEIGHT * 3 * scores[1]) * (
                    ring - hoop.ring
                )
            else:
                hoops.append(hoop := _Hoop(ring))
                live.append(hoop)
            hoop.sightings.append((sample, *ring, *scores))
        for hoop in live:
            hoop.ring = hoop.ring + ring_motion(steps[sample], hoop.ring)
        live = [
            hoop
            for hoop in live
            if (sample - hoop.sightings[-1][0]) / fps
            < (MEMORY_SECONDS if len(hoop.sightings) > 1 else BRIEF_MEMORY_SECONDS)
        ]
    return hoops


def _sightings(
    detections: Detections, candidates: RimCandidates | None, sample: int
) -> list[tuple[np.ndarray, tuple[float, float]]]:
    is_rim = detections.kind[sample] == Kind.RIM
    boxes, scores = detections.boxes[sample, is_rim], detections.score[sample, is_rim]
    rows = [
        (*centres(box), sizes(box)[0], 0, score) for box, score in zip(boxes, scores, strict=True)
    ]
    if candidates is not None:
        pairs = zip(candidates.rings[sample], candidates.ring_score[sample], strict=True)
        rows = [(*ring, score, 0) for ring, score in pairs if score] + rows
    return [(np.array([x, y, np.log(width)]), (a, b)) for x, y, width, a, b in rows if width > 0]


def _settle(
    hoop: _Hoop, steps: np.ndarray, looked: np.ndarray, fps: float
) -> tuple[slice, np.ndarray, np.ndarray]:
    """Its samples, its x, y and width in each, and the confidence, or 0 where there is none."""
    table = np.array(hoop.sightings)
    at, rings, scores = table[:, 0].astype(int), table[:, 1:4], table[:, 4:]
    reach = round(EVIDENCE_SECONDS * fps)
    span = slice(max(at[0] - reach, 0), min(at[-1] + reach + 1, len(steps)))
    path = ring_path(steps[span], at := at - span.start, rings, scores, fps)
    best = np.zeros((len(path), 2))
    np.maximum.at(best, at, scores)

    in_view = np.abs(path[:, :2] - 0.5).max(1) < 0.52
    tries = np.column_stack([looked[span], np.ones(len(path))]) * in_view[:, None]
    finder, detector = (around(best, reach) / around(tries, reach).clip(0.02)).T
    is_sure = (finder >= MIN_CONFIDENCE) | (detector >= MIN_DETECTOR_CONFIDENCE)
    is_sure |= best.any(1) & maximum_filter1d(is_sure, reach)
    return span, path, np.maximum(finder, detector).clip(max=1) * is_sure * in_view
