"""Where the ball is at some moments of some videos."""

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field, TypeAdapter

from courtside.corpus.labelled_pictures import locate
from courtside.corpus.validation import read_validated

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Diameter = Annotated[float, Field(gt=0, le=1)]


def read_ball_labels(path: Path, videos: Path) -> dict[Path, np.ndarray]:
    """For each video, (N, 4): the time, x and y in fractions, and the diameter in widths."""
    form = TypeAdapter(dict[str, list[tuple[Seconds, Fraction, Fraction, Diameter]]])
    remedy = "For each file name, list [seconds, x, y, diameter], in fractions of the picture."
    labels = read_validated(path, form, remedy)
    return {
        locate(name, [videos], path): np.array(balls) for name, balls in labels.items() if balls
    }
