"""From settings to loaded backends. A backend's libraries are imported only when it is chosen."""

from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, cast

from courtside.errors import CourtsideError
from courtside.loaded import kept_loaded
from courtside.perception.interfaces import Detector, FlowEstimator, PoseEstimator
from courtside.settings.loading import load_settings
from courtside.settings.perception import FlowSettings, PoseSettings, SegmentSettings
from courtside.settings.section import Compute
from courtside.weights.catalog import PRETRAINED, SHIPPED_RIM_FINDER, Pretrained

if TYPE_CHECKING:
    from courtside.perception.detector.detector import CourtDetector
    from courtside.perception.features.maps import FeatureMaps
    from courtside.perception.hoop.rim_finder import RimFinder

RESEARCH = ("ultralytics", "mmpose", "ptlflow")
"""The backends that `pip install` leaves out. Each is named after its library."""


@kept_loaded
def load_detector(settings: SegmentSettings, compute: Compute) -> Detector:
    require_installed(settings.backend)
    if settings.backend == "ultralytics":
        from courtside.perception.detector.yolo import YoloDetector

        return YoloDetector(_weights(settings), settings, compute)

    from courtside.perception.detector.detector import CourtDetector

    return CourtDetector(settings.court_weights, settings, compute)


def load_shipped_detector(compute: Compute) -> "CourtDetector":
    return cast("CourtDetector", load_detector(SegmentSettings(), compute))


@kept_loaded
def load_rim_finder(weights: Path | None, compute: Compute) -> "RimFinder":
    from courtside.perception.hoop.rim_finder import RimFinder

    return RimFinder(weights or SHIPPED_RIM_FINDER, compute)


@kept_loaded
def load_pose_estimator(settings: PoseSettings, compute: Compute) -> PoseEstimator:
    require_installed(settings.backend)
    if settings.backend == "mmpose":
        from courtside.perception.pose.mmpose_zoo import config_file
        from courtside.perception.pose.top_down import TopDownPose

        config = settings.config or config_file(settings.model)
        return TopDownPose(config, _weights(settings), settings.batch_size, compute)

    from courtside.perception.pose.blazepose import BlazePose

    return BlazePose(_weights(settings), settings.margin, compute)


@kept_loaded
def load_flow_estimator(settings: FlowSettings, compute: Compute) -> FlowEstimator:
    require_installed(settings.backend)
    if settings.backend == "ptlflow":
        from courtside.perception.motion.learned_flow import LearnedFlow

        return LearnedFlow(settings.model_name, _weights(settings), settings.batch_size, compute)

    from courtside.perception.motion.flow import DisFlow

    return DisFlow(settings.model_name)


@kept_loaded
def load_feature_maps(layer: int, compute: Compute) -> "FeatureMaps":
    from courtside.perception.features.maps import FeatureMaps

    return FeatureMaps(layer, compute)


def _weights(settings: SegmentSettings | FlowSettings | PoseSettings) -> Path:
    return settings.weights or find_pretrained(downloads(settings)[-1]).checked()


def require_installed(backend: str) -> None:
    if backend in RESEARCH and not find_spec(backend):
        raise CourtsideError(
            f"The {backend} backend is not installed, as `pip install` brings only the light "
            "stack. In courtside's checkout, run `make install` and use its .venv, or run "
            "`pip install --no-deps -r envs/requirements.txt`. Or give Snakemake `--sdm conda`."
        )


def downloads(settings: SegmentSettings | FlowSettings | PoseSettings) -> list[str]:
    """The pretrained files that a stage needs with these settings, its backend's last."""
    match settings:
        case SegmentSettings(backend="ultralytics", weights=None):
            return ["resnet18", "yolo11n-seg"]
        case SegmentSettings(weights=None, pruned=True):
            return []
        case SegmentSettings():
            return ["resnet18"]
        case PoseSettings(backend="mmpose", weights=None):
            return [f"mmpose.{settings.model}"]
        case PoseSettings(weights=None):
            return ["blazepose"]
        case FlowSettings(backend="ptlflow", weights=None):
            return [f"ptlflow.{settings.model_name}.{settings.pretrained}"]
    return []


def stack_downloads(stack: str) -> list[str]:
    """With ResNet-18, which region and clip features need."""
    settings = load_settings({"stack": stack})
    names = "resnet18", *downloads(settings.segment), *downloads(settings.flow)
    return list(dict.fromkeys([*names, *downloads(settings.pose)]))


def find_pretrained(name: str) -> Pretrained:
    """mmpose and ptlflow keep their own lists of checkpoints, so those libraries are asked."""
    library, _, model = name.partition(".")
    require_installed(library)
    if library == "mmpose":
        from courtside.perception.pose import mmpose_zoo

        return mmpose_zoo.pretrained(model)
    if library == "ptlflow":
        from courtside.perception.motion.learned_flow import pretrained

        model, _, data = model.partition(".")
        return pretrained(model, data)
    if name not in PRETRAINED:
        raise CourtsideError(
            f"No weights are named {name}. Names: {', '.join(PRETRAINED)}, mmpose.MODEL and "
            "ptlflow.MODEL.PRETRAINED."
        )
    return PRETRAINED[name]
