"""Video and players' boxes -> `poses.h5`: 17 joints for each player."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import numpy as np

from courtside.cache.labels import JOINTS, Kind
from courtside.cache.records import Entities, Poses
from courtside.cache.store import Cache, write_cache
from courtside.perception.backends import load_pose_estimator
from courtside.perception.interfaces import batches
from courtside.settings.perception import PoseSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.video.reader import SampledVideo

LARGEST_PICTURE = 1920
"""Beyond this, a player has more pixels than a pose model takes."""


def pose(
    video: Path,
    frames: Path,
    entities: Path,
    output: Path,
    settings: PoseSettings = PoseSettings(),
    compute: Compute = Compute(),
) -> None:
    source, estimator = SampledVideo(video, frames), load_pose_estimator(settings, compute)

    def poses(batch: list[tuple[np.ndarray, Entities]]) -> Iterator[Poses]:
        pictures, entities = zip(*batch, strict=True)
        boxes = [people.boxes[people.role == Kind.PLAYER] for people in entities]
        for people, found in zip(entities, estimator.estimate(pictures, boxes), strict=True):
            joints = np.zeros((len(people.role), len(JOINTS), 3))
            joints[people.role == Kind.PLAYER] = found
            yield Poses(joints)

    longest = min(max(source.header.width, source.header.height), LARGEST_PICTURE)
    samples = zip(
        source.pictures(longest, compute.threads), Cache(entities).samples(Entities), strict=True
    )
    with write_cache(
        output, derive(source.header, "pose", settings=settings), source.time
    ) as cache:
        cache.stream(chain.from_iterable(map(poses, batches(samples, estimator.batch_size))))
        cache.note(backend=str(estimator))
