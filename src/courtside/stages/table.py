"""Each stage, once. Rules, cluster requests, `estimate`, `check` and the Python API follow from it.

A stage is the function `courtside.stages.<name>.<name>`. Snakemake does not see imported code, so
raise a stage's version when its results change. Every run imports this module: keep it light.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from courtside.cache import records
from courtside.cache.records import Record
from courtside.perception.backends import downloads
from courtside.settings.run import Settings
from courtside.weights.catalog import (
    SHIPPED_HOOP_JUDGE,
    SHIPPED_LINE_FINDER,
    SHIPPED_NUMBER_READER,
    SHIPPED_RIM_FINDER,
)


class Cost(NamedTuple):
    megabytes: int
    """At the peak, by benchmarks/extraction.py with `precision=fp32 warm=false`."""
    cpu_seconds: float
    """For a second of 720p video with the default settings, by benchmarks/stage_costs.py."""


@dataclass(frozen=True)
class Stage:
    name: str
    version: int
    gpu: bool = False
    """Whether it runs on `device`."""
    warm: bool = False
    """Whether its worker goes on to other jobs, with its libraries and models loaded."""
    cost: Cost | None = None
    """None for a stage over all videos, which gets what the cluster's profile says."""


class Backend(NamedTuple):
    """Where a backend differs from its stage's row."""

    cost: Cost
    version: int | None = None


@dataclass(frozen=True, kw_only=True)
class VideoStage(Stage):
    """A stage with one job for each video. Its rule is made from this row."""

    warm: bool = True
    cache: str | None = None
    """It writes features/<id>/<cache>.h5, through its argument `output`."""
    records: Mapping[str, type[Record]] = field(default_factory=dict)
    """What that cache holds, by the names that the Python API gives."""
    files: Mapping[str, str] = field(default_factory=dict)
    """Or it writes these under results/, by argument."""
    target: str = "features"
    caches: tuple[str, ...] = ()
    """The caches that it reads, each through the argument of that name."""
    video: bool = False
    """Whether it reads the video, through the arguments `video` and `compute`."""
    other_inputs: Callable[[Settings], dict[str, str]] = lambda _: {}
    """Files under results/ that it reads in a workflow, by argument."""
    weights: Callable[[Settings], list[str]] = lambda _: []
    """The downloads that it needs."""
    shipped: Path | None = None
    """What it runs where its settings name no `weights`."""
    settings: Callable[[Settings], dict[str, Any]] | None = None
    """The arguments that decide its output. None: the section of its name, as `settings`."""
    backends: Mapping[str, Backend] = field(default_factory=dict)
    """Besides the default one. These run in torch, on `device`, in the full environment."""
    shares_decoding: tuple[str, ...] = ()
    """The stages that its job starts too, while it has the video open."""
    group: str = "extraction"
    """On a cluster, the jobs of short videos run together in groups of this name."""

    def arguments(self, settings: Settings) -> dict[str, Any]:
        if self.settings:
            return self.settings(settings)
        return {"settings": getattr(settings, self.name)}

    def backend(self, settings: Settings) -> str | None:
        """The chosen one of `backends`, if any."""
        name = getattr(getattr(settings, self.name, None), "backend", None)
        return name if name in self.backends else None


def _excerpt(settings: Settings) -> dict[str, Any]:
    return {"start": settings.start, "end": settings.end}


VIDEO_STAGES = (
    VideoStage(
        "decode",
        version=2,
        video=True,
        cache="frames",
        records={"frames": records.Frames},
        settings=lambda run: {"fps": run.fps, "settings": run.decode, **_excerpt(run)},
        cost=Cost(160, 0.07),
        group="indexing",
    ),
    VideoStage(
        "breaks",
        version=3,
        video=True,
        caches=("frames",),
        cache="breaks",
        records={"breaks": records.Breaks},
        gpu=True,
        cost=Cost(630, 0.05),
    ),
    VideoStage(
        "segment",
        version=18,
        video=True,
        caches=("frames", "breaks"),
        cache="detections",
        records={"detections": records.Detections, "class_map": records.ClassMap},
        weights=lambda run: downloads(run.segment),
        gpu=True,
        cost=Cost(500, 0.63),
        backends={"ultralytics": Backend(Cost(1950, 7.9), version=16)},
        shares_decoding=("clips", "camera", "flow", "rims", "scoreboard", "calibration"),
    ),
    VideoStage(
        "camera",
        version=2,
        video=True,
        caches=("frames", "breaks"),
        cache="camera",
        records={"camera_motion": records.CameraMotion},
        settings=lambda _: {},
        cost=Cost(140, 0.11),
    ),
    VideoStage(
        "flow",
        version=4,
        video=True,
        caches=("frames", "detections"),
        cache="flow",
        records={"camera": records.CameraMotion, "flow": records.FlowField},
        weights=lambda run: downloads(run.flow),
        cost=Cost(240, 0.22),
        backends={"ptlflow": Backend(Cost(1500, 37))},
    ),
    VideoStage(
        "rims",
        version=8,
        video=True,
        caches=("frames", "breaks"),
        cache="rims",
        records={"rim_candidates": records.RimCandidates},
        weights=lambda run: ["resnet18"] if run.rims.weights else [],
        shipped=SHIPPED_RIM_FINDER,
        gpu=True,
        cost=Cost(500, 0.23),
    ),
    VideoStage(
        "scoreboard",
        version=6,
        video=True,
        caches=("frames", "breaks"),
        cache="scoreboard",
        records={"scoreboard": records.Scoreboard, "graphic": records.Graphic},
        settings=lambda _: {},
        cost=Cost(480, 0.17),
    ),
    VideoStage(
        "calibration",
        version=5,
        video=True,
        caches=("frames", "breaks", "camera"),
        cache="calibration",
        records={"calibration": records.Calibration, "court_fits": records.CourtFits},
        shipped=SHIPPED_LINE_FINDER,
        cost=Cost(350, 0.11),
    ),
    VideoStage(
        "track",
        version=11,
        caches=("frames", "detections", "camera", "rims", "calibration"),
        cache="entities",
        records={"entities": records.Entities, "hoops": records.Hoops},
        cost=Cost(220, 0.02),
    ),
    VideoStage(
        "numbers",
        version=6,
        video=True,
        caches=("frames", "entities", "scoreboard"),
        cache="numbers",
        records={"numbers": records.Numbers},
        shipped=SHIPPED_NUMBER_READER,
        cost=Cost(250, 0.12),
        shares_decoding=("hoop", "pose", "regions", "preview"),
    ),
    VideoStage(
        "hoop",
        version=7,
        video=True,
        caches=("frames", "entities"),
        cache="hoop",
        records={"hoop_events": records.HoopEvents},
        shipped=SHIPPED_HOOP_JUDGE,
        cost=Cost(1600, 0.16),
    ),
    VideoStage(
        "pose",
        version=2,
        video=True,
        caches=("frames", "entities"),
        cache="poses",
        records={"poses": records.Poses},
        weights=lambda run: downloads(run.pose),
        cost=Cost(320, 0.28),
        backends={"mmpose": Backend(Cost(1500, 10))},
        shares_decoding=("regions",),
    ),
    VideoStage(
        "descriptors",
        version=2,
        caches=("frames", "detections", "flow", "entities", "poses"),
        cache="descriptors",
        records={"descriptors": records.Descriptors},
        cost=Cost(160, 0.01),
    ),
    VideoStage(
        "regions",
        version=2,
        video=True,
        caches=("frames", "detections", "entities"),
        cache="regions",
        records={"regions": records.Regions},
        weights=lambda _: ["resnet18"],
        gpu=True,
        cost=Cost(290, 0.2),
    ),
    VideoStage(
        "clips",
        version=2,
        video=True,
        caches=("frames",),
        # Should a timm name come to stand for other weights, every video is embedded again.
        other_inputs=lambda run: (
            {"receipt": f"weights/timm/{run.clips.encoder}.json"}
            if run.clips.needs_download
            else {}
        ),
        cache="clips",
        records={"clips": records.Clips},
        weights=lambda run: [] if run.clips.weights or run.clips.names_timm_model else ["resnet18"],
        gpu=True,
        cost=Cost(330, 0.21),
    ),
    VideoStage(
        "overlay",
        version=2,
        video=True,
        caches=("frames", "entities", "poses"),
        other_inputs=lambda run: (
            {"captions": "captions/{video}.json"}
            if run.annotations or run.checkpoint or not run.videos
            else {}
        ),
        files={"output": "overlays/{video}.mp4"},
        target="overlays",
        settings=lambda run: {"settings": run.overlay, "descriptors": run.descriptors},
        cost=Cost(300, 0.28),
        # In one job with the narrator, it would wait for captions that wait for that job.
        group="drawing",
    ),
    VideoStage(
        "preview",
        version=4,
        video=True,
        caches=("frames",),
        files={"output": "report/media/{video}.mp4", "poster": "report/media/{video}.jpg"},
        target="report",
        settings=lambda run: {"size": run.report.size, "sound": run.report.sound, **_excerpt(run)},
        cost=Cost(300, 0.5),
        group="telling",
    ),
    VideoStage(
        "page_tracks",
        version=1,
        caches=("entities",),
        files={"output": "report/media/{video}.tracks.js"},
        target="report",
        settings=lambda _: {},
        cost=Cost(150, 0.01),
        group="telling",
    ),
    VideoStage(
        "export_tracks",
        version=2,
        caches=("frames", "entities", "calibration"),
        files={"output": "tracks/{video}.txt"},
        target="tracks",
        settings=lambda _: {},
        cost=Cost(100, 0.01),
        group="telling",
    ),
)
"""Each comes after those that it reads, and after the one whose decoding it shares."""

STAGES: dict[str, Stage] = {
    stage.name: stage
    for stage in (
        *VIDEO_STAGES,
        Stage("simulate", version=1, warm=True, cost=Cost(200, 2)),
        Stage("import_features", version=1),
        Stage("splits", version=2),
        Stage("train", version=3, gpu=True, warm=True),
        Stage("predict", version=16, gpu=True, warm=True, cost=Cost(900, 0.03)),
        Stage("game", version=11, warm=True),
        Stage("caption", version=1, warm=True),
        Stage("score", version=2, warm=True),
        Stage("tables", version=1),
        Stage("report", version=6),
    )
}
WRITER = {stage.cache: stage for stage in VIDEO_STAGES if stage.cache}
"""Each cache's stage."""


def stages_for(caches: list[str]) -> list[VideoStage]:
    """Those that write these caches, and all that they read, in order."""
    needed = set(caches)
    for stage in reversed(VIDEO_STAGES):
        if stage.cache in needed:
            needed.update(stage.caches)
    return [stage for stage in VIDEO_STAGES if stage.cache in needed]


def feature_caches(settings: Settings) -> list[str]:
    """What the target `features` makes."""
    return ["frames", "clips"] if settings.reads_only_clips else list(WRITER)


def narration_caches(settings: Settings) -> list[str]:
    """What the model reads, and the game that is made from its plays."""
    spec = settings.spec
    return [
        *settings.model_caches,
        *spec.game_caches,
        *(["scoreboard"] if spec.game_caches else []),
    ]


def sharing_decoding(stage: VideoStage, settings: Settings) -> list[VideoStage]:
    """Other backends may need other software, and decoding is a small part of their cost."""
    followers = [other for other in VIDEO_STAGES if other.name in stage.shares_decoding]
    return [
        other for other in followers if not (stage.backend(settings) or other.backend(settings))
    ]
