"""Pictures in which the court's place is labelled."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, TypeAdapter

from courtside.basketball.court import CourtName
from courtside.corpus.labelled_pictures import locate
from courtside.corpus.validation import read_validated

Row = tuple[float, float, float]


class _Entry(BaseModel):
    file: str
    court: CourtName
    homography: tuple[Row, Row, Row]
    group: str = ""
    use: Literal["any", "measure"] = "any"


@dataclass(frozen=True)
class CourtFrame:
    path: Path
    court: CourtName
    homography: np.ndarray
    group: str
    only_to_measure: bool


def read_court_frames(paths: Sequence[Path]) -> list[CourtFrame]:
    frames = []
    for path in paths:
        remedy = "Give a list, each entry with a `file`, its `court` and a 3 x 3 `homography`."
        entries = read_validated(path, TypeAdapter(list[_Entry]), remedy)
        frames += [
            CourtFrame(
                locate(entry.file, [path.parent], path),
                entry.court,
                np.array(entry.homography),
                entry.group,
                entry.use == "measure",
            )
            for entry in entries
        ]
    return frames
