"""Tight, upright crops of shirt numbers, in a folder for each number."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from courtside.corpus.labelled_pictures import read_picture
from courtside.corpus.sheets import read_number
from courtside.errors import CourtsideError

ENDINGS = (".jpg", ".jpeg", ".png")


class NumberCrop(NamedTuple):
    pixels: np.ndarray
    number: str


def read_number_crops(folder: Path) -> list[NumberCrop]:
    crops = []
    for path in sorted(folder.glob("[!._]*/[!.]*")):
        if path.suffix.lower() in ENDINGS:
            try:
                crops.append(NumberCrop(read_picture(path), read_number(path.parent.name)))
            except ValueError as error:
                raise CourtsideError(f"{path.parent}: {error}. Rename the folder.") from error
    if not crops:
        raise CourtsideError(f"{folder}: it has no crops. Keep them by number, as in 23/a.jpg.")
    return crops
