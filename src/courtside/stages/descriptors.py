"""Poses, flow, the map and the ball -> `descriptors.h5`: 10 players x 17 joints x 10 values."""

from pathlib import Path

import numpy as np

from courtside.cache.records import ClassMap, Entities, FlowField, Frames, Poses
from courtside.cache.store import Cache, write_cache
from courtside.cache.timeline import runs
from courtside.perception.pose.descriptors import describe, first_in_possession
from courtside.settings.perception import DescriptorSettings
from courtside.stages.identity import derive


def descriptors(
    frames: Path,
    detections: Path,
    flow: Path,
    entities: Path,
    poses: Path,
    output: Path,
    settings: DescriptorSettings = DescriptorSettings(),
) -> None:
    index, people = Cache(frames), Cache(entities).read(Entities)
    first_team = np.zeros(len(people), int)
    for camera_shot in runs(index.read(Frames).shot):
        first_team[camera_shot] = first_in_possession(people.attacking[camera_shot])

    samples = zip(
        Cache(poses).samples(Poses),
        Cache(detections).samples(ClassMap),
        Cache(flow).samples(FlowField),
        strict=True,
    )
    with write_cache(
        output, derive(index.header, "descriptors", settings=settings), index.time
    ) as cache:
        cache.stream(
            describe(
                skeletons.joints,
                people[n],
                classes.class_map,
                motion.field,
                first_team=first_team[n],
                aspect=index.header.aspect,
                min_confidence=settings.min_confidence,
            )
            for n, (skeletons, classes, motion) in enumerate(samples)
        )
