"""Boxes in YOLO's format: a `data.yaml`, folders of `images`, and a text file under `labels` each.

A picture's group is its split: `train`, `val` or `test`.
"""

from pathlib import Path

import numpy as np
import yaml
from PIL import ExifTags, Image
from pydantic import BaseModel, ConfigDict, ValidationError

from courtside.cache.labels import Kind
from courtside.corpus.labelled_pictures import LabelledPicture, as_boxes, kinds_of
from courtside.errors import CourtsideError

ENDINGS = {".bmp", ".jpeg", ".jpg", ".png", ".tif", ".tiff", ".webp"}
OVERHANG = 0.05
"""Labelling tools let a box pass the picture's edge a little."""


class _DataSet(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)
    names: list[str] | dict[int, str]
    path: str | None = None
    train: str | list[str] | None = None
    val: str | list[str] | None = None
    test: str | list[str] | None = None


def read_yolo(path: Path, square_aspect: float) -> list[LabelledPicture]:
    try:
        data = _DataSet.model_validate(yaml.safe_load(path.read_bytes()))
    except OSError as error:
        raise CourtsideError(f"{path}: {error.strerror}.") from error
    except yaml.YAMLError as error:
        raise CourtsideError(f"{path}: not valid YAML ({error}).") from error
    except ValidationError as error:
        first = error.errors()[0]
        raise CourtsideError(
            f"{path}, {first['loc'][0] if first['loc'] else 'top level'}: {first['msg']}. A YOLO "
            "data.yaml has the classes' `names`, and the pictures under `train`, `val` or `test`."
        ) from error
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
    return [_picture(file, groups[file], kinds, square_aspect) for file in sorted(groups)]


def _pictures(path: Path, root: str, source: str) -> list[Path]:
    source, folder = source.replace("\\", "/"), path.parent / root.replace("\\", "/")
    # Roboflow writes ../train/images for a folder beside the file, and `path` is often stale.
    places = [folder / source, path.parent / source, path.parent / source.removeprefix("../")]
    place = next((place for place in places if place.exists()), None)
    if place is None:
        raise CourtsideError(f"{path}: {places[0]} does not exist. Correct it or remove it.")
    if place.is_file():
        return [place.parent / line.strip() for line in _lines(place) if line.strip()]
    files = place.rglob("[!.]*")
    return [file for file in files if file.suffix.lower() in ENDINGS]


def _label_file(picture: Path) -> Path:
    parts = list(picture.with_suffix(".txt").parts)
    if "images" in parts:
        parts[len(parts) - 1 - parts[::-1].index("images")] = "labels"
    return Path(*parts) if Path(*parts).is_file() else picture.with_suffix(".txt")


def _lines(path: Path) -> list[str]:
    try:
        return path.read_text(encoding="utf-8-sig").splitlines()
    except UnicodeDecodeError as error:
        raise CourtsideError(f"{path}: not UTF-8 text. Save it as UTF-8.") from error


def _picture(file: Path, group: str, kinds: dict[int, Kind], square: float) -> LabelledPicture:
    try:
        with Image.open(file) as picture:
            on_its_side = picture.getexif().get(ExifTags.Base.Orientation, 1) > 4
            width, height = picture.size[::-1] if on_its_side else picture.size
    except OSError as error:
        raise CourtsideError(f"{file}: missing, or not a picture.") from error
    labels, rows = _label_file(file), []
    # By YOLO's convention, a picture without a file has nothing in it.
    for number, line in enumerate(_lines(labels) if labels.is_file() else [], 1):
        try:
            rows += [_row(line, kinds)] if line.strip() else []
        except ValueError as error:
            raise CourtsideError(
                f"{labels}, line {number}: {error}. A line is a class's number, then the centre's "
                "x and y, the width and the height, as fractions of the picture."
            ) from error
    aspect, table = square if width == height else width / height, np.reshape(rows, (-1, 5))
    return LabelledPicture(
        file, group, aspect, *as_boxes(table[:, 1:], table[:, 0].astype(int), aspect)
    )


def _row(line: str, kinds: dict[int, Kind]) -> list[float]:
    """A box or a polygon -> its kind, left, top, width and height."""
    number, *values = map(float, line.split())
    if number not in kinds:
        raise ValueError(f"class {number:g} is not among the names")
    if len(values) < 4 or len(values) % 2:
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
