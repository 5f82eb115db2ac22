"""A video's caches as scenes, at the rate that the geometry narrator reads."""

from pathlib import Path

import numpy as np

from courtside.cache.records import (
    CameraMotion,
    Descriptors,
    Entities,
    Frames,
    HoopEvents,
    Hoops,
)
from courtside.cache.store import Cache
from courtside.cache.timeline import runs
from courtside.errors import CourtsideError
from courtside.narration.settings import FPS
from courtside.perception.scene import Scene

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
        camera_shot = self.caches["frames"].read(Frames).shot
        wanted = np.arange(0, len(camera_shot) - 1e-6, header.fps / FPS)
        self._rows = np.rint(wanted).astype(int).clip(max=len(camera_shot) - 1)
        self.camera_shots = runs(camera_shot[self._rows])

    def read(self, samples: slice) -> Scene:
        """Samples are counted at FPS."""
        span, kept = self._locate(samples)
        descriptors = self.caches["descriptors"].read(Descriptors, span)[kept]
        return Scene(
            self.caches["entities"].read(Entities, span)[kept],
            descriptors.skeletons,
            descriptors.slot,
            self.caches["flow"].read(CameraMotion, span).camera_affine[kept] @ [0.5, 0.5, 1],
            self.header.aspect,
            FPS,
        )

    def hoop(self, samples: slice) -> tuple[Hoops, HoopEvents]:
        """Caches of the first release have neither: any rim is sure, and none was watched."""
        (span, kept), entities = self._locate(samples), self.caches["entities"]
        if not entities.holds(Hoops):
            seen, zeros = entities.read(Entities, span).rim_seen[kept, None], np.zeros(len(kept))
            hoops = Hoops(np.ones((len(kept), 1, 3)), seen, seen - 1)
            return hoops, HoopEvents(zeros > 0, zeros, zeros)
        events = Cache(self.folder / "hoop.h5").read(HoopEvents, span)
        return entities.read(Hoops, span)[kept], events[kept]

    def _locate(self, samples: slice) -> tuple[slice, np.ndarray]:
        """The rows of a cache that span these samples, and which of them to keep."""
        rows = self._rows[samples]
        return slice(rows[0], rows[-1] + 1), rows - rows[0]
