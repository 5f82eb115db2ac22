"""Detections and the camera's motion -> `entities.h5`: tracks, teams, the ball and its holder."""

from pathlib import Path

from courtside.cache.records import CameraMotion, Detections, Frames, Specks
from courtside.cache.store import Cache, write_cache
from courtside.cache.timeline import runs
from courtside.perception.entities import follow_shot
from courtside.perception.kits import Teams
from courtside.settings.perception import TrackSettings
from courtside.stages.identity import derive


def track(
    frames: Path,
    detections: Path,
    flow: Path,
    output: Path,
    settings: TrackSettings = TrackSettings(),
) -> None:
    index = Cache(frames)
    found, motion = Cache(detections).read(Detections), Cache(flow).read(CameraMotion)
    samples, specks = index.read(Frames), Cache(flow).read(Specks)
    teams, next_track = Teams.fit(found), 0
    with write_cache(output, derive(index.header, "track", settings=settings), index.time) as cache:
        for shot in runs(samples.shot):
            entities = follow_shot(
                found[shot],
                motion.camera_affine[shot],
                teams,
                next_track,
                fps=index.header.fps,
                aspect=index.header.aspect,
                settings=settings,
                specks=specks[shot],
                shown=samples.source_time[shot],
            )
            cache.extend(entities)
            next_track = max(next_track, entities.track.max() + 1)
