"""Where the ball is at some moments of some videos."""

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field, TypeAdapter, ValidationError

from courtside.corpus.labelled_pictures import locate
from courtside.errors import CourtsideError
from courtside.files import read_json

Seconds = Annotated[float, Field(ge=0, allow_inf_nan=False)]
Fraction = Annotated[float, Field(ge=0, le=1)]
Diameter = Annotated[float, Field(gt=0, le=1)]


def read_ball_labels(path: Path, videos: Path) -> dict[Path, np.ndarray]:
    """For each video, (N, 4): the time, x and y in fractions, and the diameter in widths."""
    form = TypeAdapter(dict[str, list[tuple[Seconds, Fraction, Fraction, Diameter]]])
    try:
        labels = form.validate_python(read_json(path))
    except ValidationError as error:
        first = error.errors()[0]
        raise CourtsideError(
            f"{path}, at {'.'.join(map(str, first['loc'])) or 'the top'}: {first['msg']}. For each "
            "video's file name, list [seconds, x, y, diameter], in fractions of the picture."
        ) from error
    return {
        locate(name, [videos], path): np.array(balls) for name, balls in labels.items() if balls
    }
