"""A video's caches as scenes, at the rate that the geometry narrator reads."""

from bisect import bisect_right
from functools import cached_property
from pathlib import Path

import numpy as np

from courtside.basketball.events import Event
from courtside.cache.labels import DESCRIPTOR_VALUES, JOINTS
from courtside.cache.records import (
    Breaks,
    CameraMotion,
    Descriptors,
    Detections,
    Entities,
    Frames,
    HoopEvents,
    Hoops,
)
from courtside.cache.store import Cache, R
from courtside.cache.timeline import runs
from courtside.errors import CourtsideError
from courtside.narration.settings import FPS, GeometrySettings, reads_poses
from courtside.perception.scene import Scene
from courtside.perception.tracking.kits import Teams


class VideoScenes:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.caches = {name: Cache(folder / f"{name}.h5") for name in ("frames", "entities")}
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

    @cached_property
    def kits(self) -> Teams | None:
        """None unless two are clearly worn."""
        detections = Cache(self.folder / "detections.h5").read(Detections)
        return kits if (kits := Teams.fit(detections)).are_worn(detections) else None

    @property
    def skipped_seconds(self) -> float:
        """Caches of the first release have no breaks."""
        if not (path := self.folder / "breaks.h5").exists():
            return 0.0
        return np.count_nonzero(Cache(path).read(Breaks).is_break) / self.header.fps

    def camera_shot_at(self, time: float) -> slice:
        after = bisect_right(self.camera_shots, time * FPS, key=lambda samples: samples.start)
        return self.camera_shots[after - 1]

    def samples(self, play: Event, first: float, last: float) -> slice:
        """Between these seconds from a play's start, and within its camera shot."""
        within = self.camera_shot_at(play.middle)
        ends = np.rint((play.start + np.array([first, last])) * FPS).clip(
            within.start, within.stop - 1
        )
        return slice(int(ends[0]), int(ends[1]) + 1)

    def record(self, cache: str, kind: type[R], samples: slice) -> R:
        span, kept = self._locate(samples)
        if cache not in self.caches:
            self.caches[cache] = Cache(self.folder / f"{cache}.h5")
        return self.caches[cache].read(kind, span)[kept]

    def read(self, samples: slice, network: GeometrySettings) -> Scene:
        """All that this network needs. Samples are counted at FPS."""
        entities = self.record("entities", Entities, samples)
        skeletons = np.zeros((len(entities), 0, len(JOINTS), len(DESCRIPTOR_VALUES)))
        slot = np.zeros((len(entities), 0), int)
        if reads_poses(dict(network)):
            descriptors = self.record("descriptors", Descriptors, samples)
            skeletons, slot = descriptors.skeletons, descriptors.slot
        camera = self.camera_affine(samples) @ [0.5, 0.5, 1]
        return Scene(entities, skeletons, slot, camera, self.header.aspect, FPS)

    def camera_affine(self, samples: slice) -> np.ndarray:
        """Caches of the first release have it only beside their flow."""
        cache = "camera" if (self.folder / "camera.h5").exists() else "flow"
        return self.record(cache, CameraMotion, samples).camera_affine

    def hoop(self, samples: slice) -> tuple[Hoops, HoopEvents]:
        """Caches of the first release have neither: any rim is sure, and none was watched."""
        (span, kept), entities = self._locate(samples), self.caches["entities"]
        if not entities.holds(Hoops):
            seen, zeros = entities.read(Entities, span).rim_seen[kept, None], np.zeros(len(kept))
            hoops = Hoops(np.ones((len(kept), 1, 3)), seen, seen - 1)
            return hoops, HoopEvents(zeros > 0, zeros, zeros)
        return entities.read(Hoops, span)[kept], self.record("hoop", HoopEvents, samples)

    def _locate(self, samples: slice) -> tuple[slice, np.ndarray]:
        """The rows of a cache that span these samples, and which of them to keep."""
        rows = self._rows[samples]
        return slice(rows[0], rows[-1] + 1), rows - rows[0]
