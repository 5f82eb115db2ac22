"""Boxes in YOLO's format: a `data.yaml`, folders of `images`, and a text file under `labels` each.

A picture's group is its split: `train`, `val` or `test`.
"""

from pathlib import Path

import numpy as np
from pydantic import AliasChoices, Field

from courtside.cache.labels import Kind
from courtside.corpus.labelled_pictures import (
    LabelledPicture,
    as_boxes,
    kinds_of,
    locate,
    stored_shape,
)
from courtside.corpus.validation import Entry, validated
from courtside.errors import CourtsideError
from courtside.files import read_text, read_yaml

ENDINGS = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
OVERHANG = 0.05
"""Labelling tools let a box pass the picture's edge a little."""

Sources = str | list[str] | None


class _DataSet(Entry):
    names: list[str] | dict[int, str]
    path: str | None = None
    kpt_shape: tuple[int, int] = (0, 0)
    # CVAT names the keys after its subsets.
    train: Sources = Field(None, validation_alias=AliasChoices("train", "Train", "default"))
    val: Sources = Field(None, validation_alias=AliasChoices("val", "valid", "Validation"))
    test: Sources = Field(None, validation_alias=AliasChoices("test", "Test"))


def read_yolo(path: Path, square_aspect: float) -> list[LabelledPicture]:
    """A `data.yaml`, or the list of classes that Label Studio and CVAT put beside the pictures."""
    if path.suffix.lower() in (".txt", ".names"):
        content = {"names": read_text(path).strip().splitlines(), "train": "."}
    else:
        content = read_yaml(path)
    data = validated(
        _DataSet, content, path, "`names`, and pictures under `train`, `val` or `test`"
    )
    names = data.names if isinstance(data.names, dict) else dict(enumerate(data.names))
    kinds = dict(zip(names, kinds_of(names.values(), path), strict=True))

    groups: dict[Path, str] = {}
    for split, sources in (("train", data.train), ("val", data.val), ("test", data.test)):
        for source in [sources] if isinstance(sources, str) else sources or []:
            # A picture that is listed twice stays in the first split, so it cannot be held out.
            groups = dict.fromkeys(_pictures(path, data.path or ".", source), split) | groups
    if not any(_label_file(file).is_file() for file in groups):
        raise CourtsideError(
            f"{path}: none of its {len(groups)} pictures has labels. "
            "Those of images/a.jpg belong in labels/a.txt."
        )
    keypoints = data.kpt_shape[0] * data.kpt_shape[1]
    return [_picture(f, groups[f], kinds, keypoints, square_aspect) for f in sorted(groups)]


def _pictures(path: Path, root: str, source: str) -> list[Path]:
    folders = [path.parent / root.replace("\\", "/"), path.parent]
    if (place := locate(source, folders, path)).is_dir():
        return [file for file in place.rglob("[!.]*") if file.suffix.lower() in ENDINGS]
    names = filter(None, map(str.strip, read_text(place).splitlines()))
    return [locate(name, [place.parent, *folders], place) for name in names]


def _label_file(picture: Path) -> Path:
    parts = list(picture.with_suffix(".txt").parts)
    if "images" in parts:
        parts[len(parts) - 1 - parts[::-1].index("images")] = "labels"
    return Path(*parts) if Path(*parts).is_file() else picture.with_suffix(".txt")


def _picture(
    file: Path, group: str, kinds: dict[int, Kind], keypoints: int, square: float
) -> LabelledPicture:
    width, height, orientation = stored_shape(file)
    # The format's boxes are on the upright picture.
    aspect = square if width == height else height / width if orientation > 4 else width / height
    labels, rows = _label_file(file), []
    # By YOLO's convention, a picture without a file has nothing in it.
    for number, line in enumerate(read_text(labels).splitlines() if labels.is_file() else [], 1):
        try:
            rows += [_row(line, kinds, keypoints)] if line.strip() else []
        except ValueError as error:
            raise CourtsideError(
                f"{labels}, line {number}: {error}. A line is a class's number, then the centre's "
                "x and y, the width and the height, as fractions of the picture."
            ) from error
    table = np.reshape(rows, (-1, 5))
    return LabelledPicture(
        file, group, aspect, *as_boxes(table[:, 1:], table[:, 0].astype(int), aspect)
    )


def _row(line: str, kinds: dict[int, Kind], keypoints: int) -> list[float]:
    """A polygon, or a box and its `keypoints` numbers -> kind, left, top, width and height."""
    number, *values = map(float, line.split())
    if number not in kinds:
        raise ValueError(f"class {number:g} is not among the names")
    if keypoints and len(values) == 4 + keypoints:
        values = values[:4]
    if len(values) < 4 or len(values) % 2 or (keypoints and len(values) > 4):
        raise ValueError(f"it has {len(values) + 1} numbers")
    if not all(-OVERHANG <= value <= 1 + OVERHANG for value in values):
        raise ValueError("its numbers are not between 0 and 1")
    points = np.reshape(values, (-1, 2))
    if len(points) == 2:
        corner, size = points[0] - points[1] / 2, points[1]
    else:
        corner, size = points.min(0), np.ptp(points, axis=0)
    if size.min() <= 0:
        raise ValueError("its box is empty")
    return [kinds[int(number)], *corner, *size]
