"""Boxes in COCO's format."""

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field, PositiveInt

from courtside.corpus.labelled_pictures import (
    LabelledPicture,
    as_boxes,
    kinds_of,
    locate,
    stored_shape,
)
from courtside.corpus.validation import Entry, validated
from courtside.errors import CourtsideError
from courtside.files import read_json

Length = Annotated[float, Field(gt=0)]


class _Category(Entry):
    id: int
    name: str


class _Image(Entry):
    id: str
    file_name: str
    width: PositiveInt
    height: PositiveInt
    group: str | None = None
    sequence: str | None = None
    frame: int | None = None


class _Annotation(Entry):
    image_id: str
    category_id: int
    bbox: tuple[float, float, Length, Length]
    iscrowd: bool | None = None


class _Coco(Entry):
    categories: list[_Category]
    images: list[_Image]
    annotations: list[_Annotation]


def read_coco(path: Path, square_aspect: float) -> list[LabelledPicture]:
    coco = validated(_Coco, read_json(path), path, "a COCO file of boxes")
    names = {category.id: category.name for category in coco.categories}
    kinds = dict(zip(names, kinds_of(names.values(), path), strict=True))
    labels: dict[str, list[_Annotation]] = {image.id: [] for image in coco.images}
    if len(labels) < len(coco.images) or len(names) < len(coco.categories):
        raise CourtsideError(f"{path}: two images or two categories share an id. Renumber them.")
    for number, label in enumerate(coco.annotations):
        if label.image_id not in labels or label.category_id not in kinds:
            raise CourtsideError(
                f"{path}, annotations[{number}]: image {label.image_id} or category "
                f"{label.category_id} is not listed in the file. Add it, or delete the annotation."
            )
        if label.iscrowd and kinds[label.category_id]:
            raise CourtsideError(
                f"{path}, annotations[{number}]: with `iscrowd`, its box is around several things. "
                f"Box each of them, or remove image {label.image_id}. If it is one, set it to 0."
            )
        labels[label.image_id].append(label)
    # COCO itself and CVAT keep the pictures of annotations/instances_NAME.json in a folder NAME.
    above, subset = path.absolute().parent.parent, path.stem.partition("_")[2]
    folders = [path.parent, path.parent / "images"]
    folders += [folder / name for name in (subset, "") for folder in (above / "images", above)]
    files = {image.file_name: locate(image.file_name, folders, path) for image in coco.images}
    if len(set(files.values())) < len(files):
        raise CourtsideError(f"{path}: two file names lead to one picture. Correct their folders.")
    return [
        _picture(path, files[image.file_name], image, labels[image.id], kinds, square_aspect)
        for image in coco.images
    ]


def _picture(
    path: Path, file: Path, image: _Image, labels: list[_Annotation], kinds: dict, square: float
) -> LabelledPicture:
    size = [image.width, image.height]
    pixels = np.reshape([label.bbox for label in labels], (-1, 4))
    if (len(pixels) and pixels.max() <= 1) or (pixels[:, :2] >= size).any():
        raise CourtsideError(
            f"{path}: the boxes of {image.file_name} do not fit its {image.width} x {image.height} "
            "pixels. Give each as left, top, width and height, in pixels."
        )
    xywh, aspect = pixels / (size * 2), image.width / image.height
    width, height, orientation = stored_shape(file)
    if orientation > 4 and (aspect - 1) * (width - height) > 0:
        # The stated size is the stored one, so the tool did not turn the photo, as we do.
        xywh, aspect = xywh[:, [1, 0, 3, 2]], 1 / aspect
        for axis in {6: [0], 7: [0, 1], 8: [1]}.get(orientation, []):
            xywh[:, axis] = 1 - xywh[:, axis] - xywh[:, axis + 2]
    elif labels and orientation > 1 and (orientation < 5 or aspect == 1 or width == height):
        raise CourtsideError(
            f"{file}: its EXIF orientation turns it, and {path} cannot say whether it was labelled "
            "turned. Save it as it was labelled, without an orientation."
        )
    aspect = square if aspect == 1 else aspect
    boxes = as_boxes(xywh, np.array([kinds[label.category_id] for label in labels], int), aspect)
    return LabelledPicture(file, image.group or "", aspect, *boxes, image.sequence, image.frame)
