"""Video and its background -> `flow.h5`: the camera's motion, and all other motion without it."""

from pathlib import Path

import cv2
import numpy as np

from courtside.cache.labels import MapClass
from courtside.cache.records import CameraMotion, ClassMap, FlowField
from courtside.cache.store import Cache, write_cache
from courtside.perception import camera
from courtside.perception.backends import load_flow_estimator
from courtside.perception.flow import velocities
from courtside.perception.geometry import cell_centres
from courtside.settings.perception import FlowSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.video.reader import SampledVideo

FIELD_STEP = 1 / 1024
"""The field is rounded to this many picture sizes a second: below its noise, and it packs well."""


def flow(
    video: Path,
    frames: Path,
    detections: Path,
    output: Path,
    settings: FlowSettings = FlowSettings(),
    compute: Compute = Compute(),
) -> None:
    source, estimator = SampledVideo(video, frames), load_flow_estimator(settings, compute)
    moving = velocities(source.pictures(settings.size, compute.threads), source.index, estimator)
    maps = Cache(detections).samples(ClassMap)
    with write_cache(
        output, derive(source.header, "flow", settings=settings), source.time
    ) as cache:
        cache.stream(
            _separate(picture, velocity, classes.class_map, settings)
            for (picture, velocity), classes in zip(moving, maps, strict=True)
        )
        cache.note(backend=str(estimator))


def _separate(
    picture: np.ndarray, velocity: np.ndarray, class_map: np.ndarray, settings: FlowSettings
) -> tuple[CameraMotion, FlowField]:
    background = class_map.argmax(-1) == MapClass.BACKGROUND
    rows, columns = background.shape
    velocity = cv2.resize(velocity, (columns, rows), interpolation=cv2.INTER_AREA)
    if settings.camera == "mean":
        affine = camera.mean_motion(velocity, background)
    else:
        affine = camera.robust_motion(
            velocity, background, camera.textured_cells(picture, rows, columns)
        )
    middle = (
        cell_centres(rows, columns)[background].mean(0) if background.any() else np.full(2, 0.5)
    )
    field = np.rint(camera.compensate(velocity, affine) / FIELD_STEP) * FIELD_STEP
    return CameraMotion(camera.camera_velocity(affine, middle), affine), FlowField(field)
