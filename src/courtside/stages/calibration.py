"""Video and the camera's motion -> `calibration.h5`: where the court lies in each sample."""

from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from courtside.basketball.court import COURTS, Court
from courtside.cache.records import Calibration, CameraMotion, CourtFits
from courtside.cache.store import Cache, write_cache
from courtside.cache.timeline import runs
from courtside.loaded import kept_loaded
from courtside.perception.calibration.homography import normalised
from courtside.perception.calibration.line_finder import LineFinder
from courtside.perception.calibration.maps import HEIGHT, WIDTH
from courtside.perception.calibration.steadying import CameraPath, steady
from courtside.progress import Progress
from courtside.settings.perception import CalibrationSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.threads import in_threads
from courtside.video.picture import PictureMaker
from courtside.video.reader import SampledVideo
from courtside.weights.catalog import SHIPPED_LINE_FINDER

SAME_CORNER_METRES = 0.02

_load = kept_loaded(LineFinder)


def calibration(
    video: Path,
    frames: Path,
    flow: Path,
    output: Path,
    settings: CalibrationSettings = CalibrationSettings(),
    compute: Compute = Compute(),
) -> None:
    source = SampledVideo(video, frames)
    shape = len(source.time), len(COURTS)
    fits, backend = CourtFits(np.zeros((*shape, 3, 3)), np.zeros(shape)), "given points"
    if settings.points:
        points = np.array(settings.points)
        fits.court_homography[:] = normalised(cv2.findHomography(points[:, 2:], points[:, :2])[0])
        fits.court_misfit[0] = [_misfit(points[:, 2:], court) for court in COURTS.values()]
    else:
        backend = str(finder := _load(settings.weights or SHIPPED_LINE_FINDER, compute))
        motion = Cache(flow).read(CameraMotion).camera_affine
        _find(fits, source, motion, finder, settings.interval, compute.threads)
    best = fits.court_homography[:, fits.court_misfit.sum(0).argmin()]
    header = derive(source.header, "calibration", settings=settings)
    with write_cache(output, header, source.time) as cache:
        cache.extend(Calibration(best, np.linalg.det(best) > 0))
        cache.extend(fits)
        cache.note(backend=backend)


def _misfit(places: np.ndarray, court: Court) -> float:
    """Given places that are all corners of a court's lines tell which court it is."""
    corners = np.vstack([path[[0, -1]] for _, path in court.lines()])
    return float(cdist(places, corners).min(1).max() > SAME_CORNER_METRES)


def _find(
    into: CourtFits,
    source: SampledVideo,
    motion: np.ndarray,
    finder: LineFinder,
    interval: float,
    threads: int,
) -> None:
    camera_shots = runs(source.index.shot)
    paths = [CameraPath(motion[shot], source.header.fps) for shot in camera_shots]
    looks = [path.looks(interval) for path in paths]
    samples = np.concatenate(
        [shot.start + np.array(s) for shot, s in zip(camera_shots, looks, strict=True)]
    )
    pictures = map(
        PictureMaker(WIDTH, HEIGHT).undistorted, source.frames_at(source.time[samples], threads)
    )
    found = in_threads(finder, pictures, threads)
    progress = Progress(f"calibration of {source.path.name}", len(source.time))
    for camera_shot, path, looked in zip(camera_shots, paths, looks, strict=True):
        holding: list[dict[int, np.ndarray]] = [{} for _ in COURTS]
        for sample, fits in zip(looked, found, strict=False):
            progress.reach(camera_shot.start + sample)
            if any(fit.holds for fit in fits):
                into.court_misfit[camera_shot.start + sample] = [fit.misfit for fit in fits]
            for homographies, fit in zip(holding, fits, strict=True):
                if fit.holds:
                    homographies[sample] = fit.homography
        for number, court in enumerate(COURTS.values()):
            into.court_homography[camera_shot, number] = steady(holding[number], path, court)
