"""A picture with labelled boxes, whatever format it came in."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from PIL import ExifTags, Image

from courtside.cache.labels import Kind
from courtside.errors import CourtsideError

log = logging.getLogger(__name__)

NAMES = {
    Kind.PLAYER: ("player",),
    Kind.REFEREE: ("referee", "ref"),
    Kind.BALL: ("ball", "basketball"),
    Kind.RIM: ("rim", "hoop", "basket"),
}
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
    sequence: str | None = None
    """Names the camera shot that it is from."""
    frame: int | None = None
    """Its number in that shot's video."""

    def read(self) -> np.ndarray:
        """RGB pixels, with the aspect restored."""
        picture = read_picture(self.path)
        return cv2.resize(picture, (round(len(picture) * self.aspect), len(picture)))


def read_picture(path: Path) -> np.ndarray:
    try:
        picture = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_COLOR_RGB)
    except (OSError, cv2.error):
        picture = None
    if picture is None:
        raise CourtsideError(f"{path}: missing, or not a picture.")
    return picture


def locate(name: str, folders: Sequence[Path], source: Path) -> Path:
    """Labelling tools write paths as they were on their server, so leading folders may be stale."""
    parts = name.replace("\\", "/").rstrip("/").split("/")
    places = (folder / "/".join(parts[n:]) for n in range(len(parts)) for folder in folders)
    # Unlike Path.exists, this does not raise for a folder that is another user's.
    if place := next(filter(os.path.exists, places), None):
        return place
    raise CourtsideError(f"{source}: {name} is not in {folders[0]}. Correct it or remove it.")


def stored_shape(path: Path) -> tuple[int, int, int]:
    """The width and height before any turning, and the EXIF orientation, 1 to 8."""
    try:
        with Image.open(path) as picture:
            return *picture.size, picture.getexif().get(ExifTags.Base.Orientation) or 1
    except (OSError, Image.DecompressionBombError) as error:
        raise CourtsideError(f"{path}: missing, or not a picture ({error}).") from error


def kinds_of(names: Iterable[str], source: Path) -> list[Kind]:
    """The kind that each class name stands for: EMPTY for a class that is left out."""
    known = {name: kind for kind, spellings in NAMES.items() for name in spellings}
    pairs = [(n, known.get(n.strip().lower().removesuffix("s"), Kind.EMPTY)) for n in names]
    if not any(kind for _, kind in pairs):
        raise CourtsideError(
            f"{source}: no class is named player, referee, ball or rim. Rename them."
        )
    if others := [name for name, kind in pairs if not kind]:
        log.warning("%s: these classes count as background: %s.", source, ", ".join(others))
    return [kind for _, kind in pairs]


def as_boxes(xywh: np.ndarray, kinds: np.ndarray, aspect: float) -> tuple[np.ndarray, np.ndarray]:
    """Corners and sizes, in fractions -> the xyxy boxes and kinds of the classes that are used."""
    xywh, kinds = xywh[kinds != Kind.EMPTY], kinds[kinds != Kind.EMPTY]
    rims = kinds == Kind.RIM
    xywh[rims, 3] = xywh[rims, 2] * aspect * RING_ASPECT
    return np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]]), kinds
