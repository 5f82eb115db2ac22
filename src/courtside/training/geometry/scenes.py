"""A video's caches as scenes, at the rate that the geometry narrator reads."""

from pathlib import Path

import numpy as np

from courtside.cache.records import CameraMotion, Descriptors, Entities, Frames
from courtside.cache.store import Cache
from courtside.cache.timeline import runs
from courtside.captioning.geometry.scene import Scene
from courtside.errors import CourtsideError
from courtside.settings.models import GEOMETRY_FPS as FPS

CACHES = ("frames", "flow", "entities", "descriptors")


class VideoScenes:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.caches = {name: Cache(folder / f"{name}.h5") for name in CACHES}
        self.header = header = self.caches["frames"].header
        if header.fps < FPS:
            raise CourtsideError(
                f"{folder} has {header.fps:g} samples a second, and a pass is over too soon for "
                f"that. The geometry narrator needs fps: {FPS} or more."
            )
        shot = self.caches["frames"].read(Frames).shot
        wanted = np.arange(0, len(shot) - 1e-6, header.fps / FPS)
        self._rows = np.rint(wanted).astype(int).clip(max=len(shot) - 1)
        self.shots = runs(shot[self._rows])

    def read(self, samples: slice) -> Scene:
        """Samples are counted at FPS."""
        rows = self._rows[samples]
        span, own = slice(rows[0], rows[-1] + 1), rows - rows[0]
        descriptors = self.caches["descriptors"].read(Descriptors, span)[own]
        return Scene(
            self.caches["entities"].read(Entities, span)[own],
            descriptors.skeletons,
            descriptors.slot,
            self.caches["flow"].read(CameraMotion, span).camera_affine[own] @ [0.5, 0.5, 1],
            self.header.aspect,
            FPS,
        )
