"""Boxes in COCO's format."""

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, PositiveInt, ValidationError

from courtside.corpus.labelled_pictures import LabelledPicture, as_boxes, kinds_of
from courtside.errors import CourtsideError
from courtside.files import read_json

Length = Annotated[float, Field(gt=0)]


class _Entry(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)


class _Category(_Entry):
    id: int
    name: str


class _Image(_Entry):
    id: str
    file_name: str
    width: PositiveInt
    height: PositiveInt
    group: str | None = None
    sequence: str | None = None
    frame: int | None = None


class _Annotation(_Entry):
    image_id: str
    category_id: int
    bbox: tuple[float, float, Length, Length]


class _Coco(_Entry):
    categories: list[_Category]
    images: list[_Image]
    annotations: list[_Annotation]


def read_coco(path: Path, square_aspect: float) -> list[LabelledPicture]:
    try:
        coco = _Coco.model_validate(read_json(path))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"])) or "top level"
        raise CourtsideError(
            f"{path}, {place}: {first['msg']}. It must be a COCO file of boxes."
        ) from error
    names = {category.id: category.name for category in coco.categories}
    kinds = dict(zip(names, kinds_of(names.values(), path), strict=True))
    labels: dict[str, list[_Annotation]] = {image.id: [] for image in coco.images}
    if len(labels) < len(coco.images) or len(names) < len(coco.categories):
        raise CourtsideError(f"{path}: two images or two categories share an id. Renumber them.")
    for number, label in enumerate(coco.annotations):
        if label.image_id not in labels or label.category_id not in kinds:
            raise CourtsideError(
                f"{path}, annotations.{number}: image {label.image_id} or category "
                f"{label.category_id} is not listed in the file. Add it, or delete the annotation."
            )
        labels[label.image_id].append(label)
    return [_picture(path, image, labels[image.id], kinds, square_aspect) for image in coco.images]


def _picture(
    path: Path, image: _Image, labels: list[_Annotation], kinds: dict, square_aspect: float
) -> LabelledPicture:
    size = [image.width, image.height]
    pixels = np.reshape([label.bbox for label in labels], (-1, 4))
    if (len(pixels) and pixels.max() <= 1) or (pixels[:, :2] >= size).any():
        raise CourtsideError(
            f"{path}: the boxes of {image.file_name} do not fit its {image.width} x {image.height} "
            "pixels. Give each as left, top, width and height, in pixels."
        )
    name = image.file_name.replace("\\", "/")
    places = [path.parent / name, path.parent / "images" / name]
    file = next((place for place in places if place.is_file()), None)
    if file is None:
        raise CourtsideError(f"{path}: its picture {name} is neither beside it nor under images/.")
    aspect = square_aspect if image.width == image.height else image.width / image.height
    kind = np.array([kinds[label.category_id] for label in labels], int)
    boxes = as_boxes(pixels / (size * 2), kind, aspect)
    return LabelledPicture(file, image.group or "", aspect, *boxes, image.sequence, image.frame)
