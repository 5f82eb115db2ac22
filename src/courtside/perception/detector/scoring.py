"""Scoring a detector against labelled pictures, frame by frame and along the ball's path."""

from collections import Counter
from collections.abc import Sequence
from contextlib import redirect_stdout

import numpy as np
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from courtside.cache.labels import Kind
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.perception.detector.boxes import match
from courtside.perception.detector.grid import KINDS
from courtside.perception.geometry import centres, distance, sizes
from courtside.perception.interfaces import Boxes

Scores = dict[str, float | None]


def score_boxes(
    pictures: Sequence[LabelledPicture], detections: Sequence[Boxes], threshold: float
) -> Scores:
    """People: F1 at IoU 0.5. Ball and rim: the best box must be within one labelled width.

    `*_found` takes the best box whatever its score; `*_recall` and `*_precision` take only those
    above `threshold`. A figure is None where there was nothing to count.
    """
    counts: Counter[tuple[Kind, str]] = Counter()
    for picture, boxes in zip(pictures, detections, strict=True):
        for kind in KINDS:
            true = picture.boxes_xyxy[picture.kinds == kind]
            xyxy, scores = boxes.boxes_xyxy[boxes.kinds == kind], boxes.scores[boxes.kinds == kind]
            if kind in (Kind.PLAYER, Kind.REFEREE):
                counts[kind, "right"] += match(true, xyxy, 0.5).shape[1]
                counts[kind, "all"] += len(true) + len(xyxy)
                continue
            counts[kind, "labelled"] += len(true) > 0
            if len(xyxy):
                right = _hits(picture, kind, centres(xyxy[scores.argmax()]))
                confident = bool(scores.max() >= threshold)
                counts[kind, "right"] += right
                counts[kind, "confident"] += confident
                counts[kind, "confident and right"] += confident and right

    def share(kind: Kind, part: str, whole: str, factor: int = 1) -> float | None:
        return _share(factor * counts[kind, part], counts[kind, whole])

    return {
        "pictures": len(pictures),
        "player_f1": share(Kind.PLAYER, "right", "all", 2),
        "referee_f1": share(Kind.REFEREE, "right", "all", 2),
        "balls": counts[Kind.BALL, "labelled"],
        "ball_found": share(Kind.BALL, "right", "labelled"),
        "ball_recall": share(Kind.BALL, "confident and right", "labelled"),
        "ball_precision": share(Kind.BALL, "confident and right", "confident"),
        "rim_found": share(Kind.RIM, "right", "labelled"),
        "rim_precision": share(Kind.RIM, "confident and right", "confident"),
    }


def coco_map(pictures: Sequence[LabelledPicture], detections: Sequence[Boxes]) -> Scores:
    """COCO's mAP at IoU 0.5 to 0.95, and at 0.5, over the labelled classes."""
    labels = [Boxes(p.boxes_xyxy, p.kinds, np.ones(len(p.kinds))) for p in pictures]
    with redirect_stdout(None):
        evaluation = COCOeval(_as_coco(labels), _as_coco(detections), "bbox")
        evaluation.evaluate()
        evaluation.accumulate()
        evaluation.summarize()
    means = [round(float(mean), 3) if mean >= 0 else None for mean in evaluation.stats]
    return {"coco_map": means[0], "coco_map_50": means[1]}


def _as_coco(pictures: Sequence[Boxes]) -> COCO:
    """IoU is the same in fractions as in pixels. Figures by size are not, and are not given."""
    coco, annotations = COCO(), list[dict]()
    for image, boxes in enumerate(pictures):
        for box, kind, score in zip(boxes.boxes_xyxy, boxes.kinds, boxes.scores, strict=True):
            ids = {"id": len(annotations) + 1, "image_id": image, "category_id": int(kind)}
            shape = {"bbox": [*box[:2], *sizes(box)], "area": 1, "iscrowd": 0}
            annotations.append(ids | shape | {"score": score})
    images, categories = ([{"id": int(n)} for n in ids] for ids in (range(len(pictures)), KINDS))
    coco.dataset = {"images": images, "categories": categories, "annotations": annotations}
    coco.createIndex()
    return coco


def score_ball_path(pictures: Sequence[LabelledPicture], path: np.ndarray) -> Scores:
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
