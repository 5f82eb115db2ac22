"""Video and players' boxes -> `regions.h5`: features of ten players and their 45 pairs."""

from pathlib import Path

from courtside.cache.records import ClassMap, Entities
from courtside.cache.store import Cache, write_cache
from courtside.perception.features import FeatureMaps
from courtside.perception.regions import pool_regions
from courtside.settings.perception import RegionSettings
from courtside.settings.section import Compute
from courtside.stages.identity import derive
from courtside.video.reader import SampledVideo


def regions(
    video: Path,
    frames: Path,
    detections: Path,
    entities: Path,
    output: Path,
    settings: RegionSettings = RegionSettings(),
    compute: Compute = Compute(),
) -> None:
    # Layer 3 has the stride, 16, at which the paper's Faster R-CNN pools.
    source, features = SampledVideo(video, frames), FeatureMaps(3, compute)
    samples = zip(
        source.pictures(settings.size, compute.threads),
        Cache(entities).samples(Entities),
        Cache(detections).samples(ClassMap),
        strict=True,
    )
    with write_cache(
        output, derive(source.header, "regions", settings=settings), source.time
    ) as cache:
        cache.stream(
            pool_regions(features(picture), people, classes.class_map)
            for picture, people, classes in samples
        )
        cache.note(backend=str(features))
