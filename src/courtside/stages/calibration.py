"""Video and the camera's motion -> `calibration.h5`: where the court lies in each sample."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np
from scipy.spatial.distance import cdist

from courtside.basketball.court import COURTS, Court
from courtside.cache.parts import Parts, provenance_of
from courtside.cache.records import Calibration, CameraMotion, CourtFits
from courtside.cache.store import Cache, stack, write_cache
from courtside.cache.timeline import runs
from courtside.loaded import kept_loaded
from courtside.perception.calibration.homography import normalised
from courtside.perception.calibration.line_finder import LineFinder
from courtside.perception.calibration.maps import HEIGHT, WIDTH
from courtside.perception.calibration.steadying import CameraPath, steady
from courtside.settings.perception import CalibrationSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.stages.passes import PictureStage, Work
from courtside.threads import in_threads
from courtside.video.looks import Chosen, Looks
from courtside.video.picture import letterboxed
from courtside.video.reader import SampledVideo
from courtside.weights.catalog import SHIPPED_LINE_FINDER

SAME_CORNER_METRES = 0.02
NO_FITS = CourtFits(np.zeros((len(COURTS), 3, 3)), np.zeros(len(COURTS)))

_load = kept_loaded(LineFinder)


@PictureStage
def calibration(
    video: Path,
    frames: Path,
    camera: Path,
    output: Path,
    settings: CalibrationSettings = CalibrationSettings(),
    compute: Compute = Compute(),
    breaks: Path | None = None,
) -> Work:
    """Its parts hold each picture's own fits. `camera` is read only at the end, to steady them."""
    source = SampledVideo(video, frames, breaks)
    header = derive(source.header, "calibration", settings=settings)
    parts = Parts(output, header, source.time, [frames, breaks])

    def finish(parts: Parts) -> None:
        fits = stack(row for part in parts.caches() for row in part.samples(CourtFits))
        if not settings.points:
            _steady(fits, source, Cache(camera).read(CameraMotion).camera_affine)
        best = fits.court_homography[:, fits.court_misfit.sum(0).argmin()]
        with write_cache(output, parts.header, source.time) as cache:
            cache.extend(Calibration(best, np.linalg.det(best) > 0))
            cache.extend(fits)
            cache.note(**provenance_of(parts.caches()))
        parts.discard()

    if settings.points:
        given, nothing = _given(np.array(settings.points), len(source.time)), np.zeros(0, int)
        return Work(
            source,
            parts,
            lambda _: source.view_of(nothing),
            lambda _, first: (given[sample] for sample in range(first, len(given))),
            {"backend": "given points"},
            compute.threads,
            finish=finish,
        )
    finder = _load(settings.weights or SHIPPED_LINE_FINDER, compute)
    longest = min(WIDTH, int(HEIGHT * max(source.header.aspect, 1)))
    looks, without_bars = Looks(source, settings.interval), _without_bars(source.size(longest))

    def fit(chosen: Chosen | None) -> CourtFits:
        fits = finder(letterboxed(chosen.picture, (WIDTH, HEIGHT))) if chosen else []
        if not any(fit.holds for fit in fits):
            return NO_FITS
        return CourtFits(
            without_bars @ [fit.homography * fit.holds for fit in fits],
            np.array([fit.misfit for fit in fits]),
        )

    return Work(
        source,
        parts,
        partial(looks.view, longest),
        lambda pictures, first: in_threads(fit, looks.choose(pictures, first), compute.threads),
        {"backend": str(finder)},
        compute.threads,
        finish=finish,
    )


def _without_bars(size: tuple[int, int]) -> np.ndarray:
    """From fractions of the finder's picture, which has black bars, to those of the video's."""
    x, y = np.divide((WIDTH, HEIGHT), size)
    return np.array([[x, 0, (1 - x) / 2], [0, y, (1 - y) / 2], [0, 0, 1]])


def _given(points: np.ndarray, samples: int) -> CourtFits:
    fits = stack([NO_FITS] * samples)
    fits.court_homography[:] = normalised(cv2.findHomography(points[:, 2:], points[:, :2])[0])
    fits.court_misfit[0] = [_misfit(points[:, 2:], court) for court in COURTS.values()]
    return fits


def _misfit(places: np.ndarray, court: Court) -> float:
    """Given places that are all corners of a court's lines tell which court it is."""
    corners = np.vstack([path[[0, -1]] for _, path in court.lines()])
    return float(cdist(places, corners).min(1).max() > SAME_CORNER_METRES)


def _steady(fits: CourtFits, source: SampledVideo, camera_affine: np.ndarray) -> None:
    """In place, from the fits of some samples to a homography in each."""
    for camera_shot in runs(source.index.shot):
        path = CameraPath(camera_affine[camera_shot], source.header.fps)
        for number, court in enumerate(COURTS.values()):
            homographies = fits.court_homography[camera_shot, number]
            holding = np.flatnonzero(homographies.any((1, 2))).tolist()
            homographies[:] = steady(
                {n: homographies[n].astype(float) for n in holding}, path, court
            )
