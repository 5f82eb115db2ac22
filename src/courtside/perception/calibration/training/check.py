"""How far off a calibration is, on frames that are kept for measuring."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from courtside.basketball.court import COURTS
from courtside.corpus.court_frames import CourtFrame
from courtside.corpus.labelled_pictures import read_picture
from courtside.errors import CourtsideError
from courtside.perception.calibration.homography import normalised, on_the_floor, visible_floor
from courtside.perception.calibration.line_finder import LineFinder
from courtside.settings.section import Compute

CLOSE_METRES, FAR_METRES = 0.5, 2.0


def check_calibration(frames: Sequence[CourtFrame], weights: Path) -> dict[str, float]:
    """Each frame alone, and with no word of its court. Its error is the median over its floor."""
    if not (frames := [frame for frame in frames if frame.only_to_measure]):
        raise CourtsideError("No frame has the `use` measure.")
    finder, errors, right_courts = LineFinder(weights, Compute()), [], 0
    for frame in frames:
        fits = dict(zip(COURTS, finder(read_picture(frame.path)), strict=True))
        if (fit := fits[court := min(fits, key=lambda name: fits[name].misfit)]).holds:
            points, places = visible_floor(normalised(frame.homography), COURTS[frame.court])
            off = np.linalg.norm(on_the_floor(fit.homography, points) - places, axis=1)
            errors.append(float(np.median(np.nan_to_num(off, nan=1e3))))
            right_courts += court == frame.court
    return {
        "frames": len(frames),
        "calibrated": len(errors),
        "within_half_a_metre": sum(error < CLOSE_METRES for error in errors),
        "off_by_two_metres": sum(error > FAR_METRES for error in errors),
        "right_court": right_courts,
        "median_metres": round(float(np.median(errors)), 2) if errors else 0,
    }
