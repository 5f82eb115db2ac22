"""Detections and the camera's motion -> `entities.h5`: tracks, teams, the ball and its holder."""

from pathlib import Path

import numpy as np

from courtside.basketball.court import COURTS
from courtside.cache.records import (
    Calibration,
    CameraMotion,
    CourtFits,
    Detections,
    Frames,
    RimCandidates,
)
from courtside.cache.store import Cache, write_cache
from courtside.cache.timeline import runs
from courtside.perception.calibration.homography import feet_on_the_floor
from courtside.perception.tracking.entities import follow_camera_shot
from courtside.perception.tracking.kits import Teams
from courtside.settings.perception import TrackSettings
from courtside.stages.identity import derive


def track(
    frames: Path,
    detections: Path,
    camera: Path,
    output: Path,
    settings: TrackSettings = TrackSettings(),
    rims: Path | None = None,
    calibration: Path | None = None,
) -> None:
    """Without `rims`, the rim is only what the detector saw. `calibration` clears the benches."""
    candidates = Cache(rims).read(RimCandidates) if rims else None
    index = Cache(frames)
    boxes, motion = Cache(detections).read(Detections), Cache(camera).read(CameraMotion)
    samples = index.read(Frames)
    outside = _outside(Cache(calibration), boxes) if calibration else None
    teams, next_track = Teams.fit(boxes), 0
    with write_cache(output, derive(index.header, "track", settings=settings), index.time) as cache:
        for camera_shot in runs(samples.shot):
            entities, hoops = follow_camera_shot(
                boxes[camera_shot],
                motion.camera_affine[camera_shot],
                teams,
                next_track,
                fps=index.header.fps,
                aspect=index.header.aspect,
                settings=settings,
                shown=samples.source_time[camera_shot],
                rims=None if candidates is None else candidates[camera_shot],
                outside=None if outside is None else outside[camera_shot],
            )
            cache.extend(entities)
            cache.extend(hoops)
            next_track = max(next_track, entities.track.max() + 1)


def _outside(calibration: Cache, detections: Detections) -> np.ndarray:
    """Metres from the court that fits best, and of equals the longest."""
    court = list(COURTS.values())[calibration.read(CourtFits).court_misfit.sum(0).argmin()]
    homographies = calibration.read(Calibration).homography
    return court.outside(feet_on_the_floor(homographies, detections.boxes))
