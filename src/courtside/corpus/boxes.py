"""Reading pictures with labelled boxes, and choosing among them."""

from collections.abc import Sequence
from pathlib import Path

from courtside.corpus.coco_boxes import read_coco
from courtside.corpus.labelled_pictures import LabelledPicture
from courtside.corpus.yolo_boxes import read_yolo
from courtside.errors import CourtsideError

READERS = {".json": read_coco} | dict.fromkeys((".yaml", ".yml", ".txt", ".names"), read_yolo)


def read_boxes(paths: Sequence[Path], square_aspect: float = 1.0) -> list[LabelledPicture]:
    pictures = []
    for path in paths:
        if path.suffix.lower() not in READERS:
            raise CourtsideError(
                f"{path}: give a COCO .json file, or YOLO's data.yaml or classes.txt."
            )
        if not (listed := READERS[path.suffix.lower()](path, square_aspect)):
            raise CourtsideError(f"{path}: it lists no pictures.")
        pictures += listed
    return pictures


def select_groups(
    pictures: list[LabelledPicture], groups: Sequence[str]
) -> tuple[list[LabelledPicture], list[LabelledPicture]]:
    """The pictures inside and outside the named groups."""
    known = {picture.group for picture in pictures}
    if unknown := sorted(set(groups) - known):
        raise CourtsideError(
            f"No picture has the group {', '.join(unknown)}. "
            f"Groups: {', '.join(sorted(known - {''})) or 'none'}."
        )
    inside = [picture for picture in pictures if picture.group in groups]
    return inside, [picture for picture in pictures if picture.group not in groups]
