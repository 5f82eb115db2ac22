"""Scoring a detector against labelled pictures, frame by frame and along the ball's path."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from scipy.optimize import linear_sum_assignment

from courtside.cache.labels import Kind
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.perception.geometry import box_iou, centres, distance, sizes
from courtside.perception.interfaces import Boxes


def score_boxes(
    pictures: Sequence[LabelledPicture], found: Sequence[Boxes], threshold: float
) -> dict[str, float | None]:
    """People: F1 at IoU 0.5. Ball and rim: the best box must be within one labelled width.

    `*_found` takes the best box whatever its score; `*_recall` and `*_precision` take only those
    above `threshold`. A figure is None where there was nothing to count.
    """
    counts: Counter[tuple[Kind, str]] = Counter()
    for picture, boxes in zip(pictures, found, strict=True):
        for kind in (Kind.PLAYER, Kind.REFEREE, Kind.BALL, Kind.RIM):
            true = picture.boxes_xyxy[picture.kinds == kind]
            said, scores = boxes.boxes_xyxy[boxes.kinds == kind], boxes.scores[boxes.kinds == kind]
            if kind in (Kind.PLAYER, Kind.REFEREE):
                overlaps = box_iou(true, said) >= 0.5
                counts[kind, "right"] += int(overlaps[linear_sum_assignment(overlaps, True)].sum())
                counts[kind, "all"] += len(true) + len(said)
                continue
            counts[kind, "labelled"] += len(true) > 0
            if len(said):
                right = _hits(picture, kind, centres(said[scores.argmax()]))
                sure = bool(scores.max() >= threshold)
                counts[kind, "right"] += right
                counts[kind, "sure"] += sure
                counts[kind, "sure and right"] += sure and right

    def share(kind: Kind, part: str, whole: str, factor: int = 1) -> float | None:
        return _share(factor * counts[kind, part], counts[kind, whole])

    return {
        "pictures": len(pictures),
        "player_f1": share(Kind.PLAYER, "right", "all", 2),
        "referee_f1": share(Kind.REFEREE, "right", "all", 2),
        "balls": counts[Kind.BALL, "labelled"],
        "ball_found": share(Kind.BALL, "right", "labelled"),
        "ball_recall": share(Kind.BALL, "sure and right", "labelled"),
        "ball_precision": share(Kind.BALL, "sure and right", "sure"),
        "rim_found": share(Kind.RIM, "right", "labelled"),
        "rim_precision": share(Kind.RIM, "sure and right", "sure"),
    }


def score_ball_path(
    pictures: Sequence[LabelledPicture], path: np.ndarray
) -> dict[str, float | None]:
    """`path` is (T, 2), and NaN where it has no ball. A ball where none is labelled is wrong."""
    right = sum(_hits(p, Kind.BALL, point) for p, point in zip(pictures, path, strict=True))
    return {
        "pictures": len(pictures),
        "ball_recall": _share(right, sum(Kind.BALL in picture.kinds for picture in pictures)),
        "ball_precision": _share(right, int(np.isfinite(path[:, 0]).sum())),
    }


def _hits(picture: LabelledPicture, kind: Kind, point: np.ndarray) -> bool:
    true = picture.boxes_xyxy[picture.kinds == kind]
    away = distance(centres(true), point, picture.aspect)
    return bool((away <= sizes(true)[:, 0] * picture.aspect).any())


def _share(part: int, whole: int) -> float | None:
    return round(part / whole, 3) if whole else None
