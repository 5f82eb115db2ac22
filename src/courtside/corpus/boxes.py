"""Pictures with labelled boxes, in COCO's format."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from courtside.cache.labels import Kind
from courtside.errors import CourtsideError
from courtside.files import read_json

KINDS = {kind.name.lower(): kind for kind in Kind if kind != Kind.EMPTY}
RING_ASPECT = 0.4
"""The ring's height over its width. Some sets box the net too, so every rim is cut to this."""


@dataclass(frozen=True)
class LabelledPicture:
    path: Path
    group: str
    aspect: float
    boxes_xyxy: np.ndarray
    """(N, 4), in fractions of the picture."""
    kinds: np.ndarray

    def read(self) -> np.ndarray:
        """RGB pixels, with the aspect restored."""
        picture = cv2.imread(str(self.path), cv2.IMREAD_COLOR_RGB)
        if picture is None:
            raise CourtsideError(f"{self.path}: missing, or not a picture.")
        return cv2.resize(picture, (round(len(picture) * self.aspect), len(picture)))


def read_boxes(paths: Sequence[Path], square_aspect: float = 1.0) -> list[LabelledPicture]:
    pictures = []
    for path in paths:
        try:
            pictures += _read_coco(path, square_aspect)
        except (KeyError, TypeError, ValueError) as error:
            raise CourtsideError(f"{path}: not a COCO file of boxes ({error!r}).") from error
    return pictures


def _read_coco(path: Path, square_aspect: float) -> list[LabelledPicture]:
    coco = read_json(path)
    kinds = {c["id"]: KINDS.get(c["name"].lower()) for c in coco["categories"]}
    if not any(kinds.values()):
        raise CourtsideError(f"{path}: no category is named {', '.join(KINDS)}. Rename them.")
    labels = defaultdict(list)
    for label in coco["annotations"]:
        if kinds[label["category_id"]]:
            labels[label["image_id"]].append(label)

    pictures = []
    for image in coco["images"]:
        width, height = image["width"], image["height"]
        aspect = square_aspect if width == height else width / height
        own = labels[image["id"]]
        kind = np.array([kinds[label["category_id"]] for label in own], int)
        xywh = np.reshape([label["bbox"] for label in own], (-1, 4)) / ([width, height] * 2)
        rims = kind == Kind.RIM
        xywh[rims, 3] = xywh[rims, 2] * aspect * RING_ASPECT
        xyxy = np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]])
        file = path.parent / image["file_name"]
        pictures.append(LabelledPicture(file, image.get("group", ""), aspect, xyxy, kind))
    return pictures


def select_groups(
    pictures: list[LabelledPicture], groups: Sequence[str]
) -> tuple[list[LabelledPicture], list[LabelledPicture]]:
    """The pictures inside and outside the named groups."""
    known = {picture.group for picture in pictures}
    if unknown := sorted(set(groups) - known):
        raise CourtsideError(
            f"No picture has the group {', '.join(unknown)}. Groups: {', '.join(sorted(known))}."
        )
    return [p for p in pictures if p.group in groups], [
        p for p in pictures if p.group not in groups
    ]
