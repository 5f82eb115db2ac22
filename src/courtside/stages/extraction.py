"""All caches of one video, in this process and without Snakemake."""

from pathlib import Path

from courtside.cache.store import Cache
from courtside.settings.run import Settings
from courtside.stages.clips import clips
from courtside.stages.decode import decode
from courtside.stages.descriptors import descriptors
from courtside.stages.flow import flow, flow_during
from courtside.stages.passes import make_pass
from courtside.stages.pose import pose
from courtside.stages.regions import regions
from courtside.stages.segment import segment
from courtside.stages.track import track

CACHES = ("frames", "detections", "flow", "entities", "poses", "descriptors", "regions", "clips")


def extract(video: Path, folder: Path, settings: Settings = Settings()) -> dict[str, Cache]:
    """As in the workflow, stages share their decoding."""
    paths, compute = [folder / f"{name}.h5" for name in CACHES], settings.compute
    frames, found, motion, people, joints, described, pooled, embedded = paths
    decode(video, frames, settings.fps, settings.decode, compute, settings.start, settings.end)
    embedding = clips.plan(video, frames, embedded, settings.clips, compute)
    if settings.reads_only_clips:
        make_pass(embedding)
        return {"frames": Cache(frames), "clips": Cache(embedded)}
    segmenting, companions = (
        segment.plan(video, frames, found, settings.segment, compute),
        [embedding],
    )
    if settings.flow_joins_segment:
        segmenting, moving = flow_during(segmenting, motion, settings.flow, compute)
        companions.append(moving)
    make_pass(segmenting, companions)
    make_pass(embedding)
    flow(video, frames, found, motion, settings.flow, compute)
    track(frames, found, motion, people, settings.track)
    pooling = regions.plan(video, frames, found, people, pooled, settings.regions, compute)
    make_pass(pose.plan(video, frames, people, joints, settings.pose, compute), [pooling])
    make_pass(pooling)
    descriptors(frames, found, motion, people, joints, described, settings.descriptors)
    return dict(zip(CACHES, map(Cache, paths), strict=True))
