"""From settings to loaded backends. A backend's libraries are imported only when it is chosen."""

from importlib.util import find_spec
from typing import TYPE_CHECKING

from courtside.errors import CourtsideError
from courtside.loaded import kept_loaded
from courtside.perception.interfaces import Detector, FlowEstimator, PoseEstimator
from courtside.settings.loading import load_settings
from courtside.settings.perception import FlowSettings, PoseSettings, SegmentSettings
from courtside.settings.run import Settings
from courtside.settings.section import Compute
from courtside.weights.catalog import (
    BLAZEPOSE,
    PRETRAINED,
    SHIPPED_COURT_HEAD,
    YOLO11N_SEG,
    Pretrained,
)

if TYPE_CHECKING:
    from courtside.perception.features import FeatureMaps

RESEARCH = ("ultralytics", "mmpose", "ptlflow")
"""The backends that `pip install` leaves out. Each is named after its library."""


@kept_loaded
def load_detector(settings: SegmentSettings, compute: Compute) -> Detector:
    require_installed(settings.backend)
    if settings.backend == "ultralytics":
        weights = settings.weights or YOLO11N_SEG.checked()
        from courtside.perception.research.yolo import YoloDetector

        return YoloDetector(weights, settings, compute)

    from courtside.perception.court.detector import CourtDetector

    head = settings.weights or SHIPPED_COURT_HEAD
    return CourtDetector(head, settings, compute)


@kept_loaded
def load_pose_estimator(settings: PoseSettings, compute: Compute) -> PoseEstimator:
    require_installed(settings.backend)
    if settings.backend == "mmpose":
        from courtside.perception.research import mmpose_zoo

        config = settings.config or mmpose_zoo.config_file(settings.model)
        weights = settings.weights or mmpose_zoo.pretrained(settings.model).checked()
        from courtside.perception.research.top_down import TopDownPose

        return TopDownPose(config, weights, settings.batch_size, compute)

    from courtside.perception.blazepose import BlazePose

    return BlazePose(settings.weights or BLAZEPOSE.checked(), settings.margin, compute)


@kept_loaded
def load_flow_estimator(settings: FlowSettings, compute: Compute) -> FlowEstimator:
    require_installed(settings.backend)
    model = settings.model_name
    if settings.backend == "ptlflow":
        from courtside.perception.research.learned_flow import LearnedFlow, pretrained

        weights = settings.weights or pretrained(model, settings.pretrained).checked()
        return LearnedFlow(model, weights, settings.batch_size, compute)

    from courtside.perception.flow import DisFlow

    return DisFlow(model)


@kept_loaded
def load_feature_maps(layer: int, compute: Compute) -> "FeatureMaps":
    from courtside.perception.features import FeatureMaps

    return FeatureMaps(layer, compute)


def require_installed(backend: str) -> None:
    if backend in RESEARCH and not find_spec(backend):
        raise CourtsideError(
            f"The {backend} backend is not installed, as `pip install` brings only the light "
            "stack. In courtside's checkout, run `make install` and use its .venv, or run "
            "`pip install --no-deps -r envs/requirements.txt`. Or give Snakemake `--sdm conda`."
        )


def downloads(settings: SegmentSettings | FlowSettings | PoseSettings) -> list[str]:
    """The names of the pretrained files that a stage needs with these settings."""
    if settings.backend == "court":
        return ["resnet18"]
    if settings.weights:
        return []
    match settings:
        case SegmentSettings():
            return ["yolo11n-seg"]
        case PoseSettings(backend="mmpose"):
            return [f"mmpose.{settings.model}"]
        case PoseSettings():
            return ["blazepose"]
        case FlowSettings(backend="ptlflow"):
            return [f"ptlflow.{settings.model_name}.{settings.pretrained}"]
    return []


def needed_downloads(settings: Settings) -> list[str]:
    """Every stack needs ResNet-18, for region and clip features."""
    names = [*downloads(settings.segment), *downloads(settings.flow), *downloads(settings.pose)]
    return list(dict.fromkeys(["resnet18", *names]))


def stack_downloads(stack: str) -> list[str]:
    return needed_downloads(load_settings({"stack": stack}))


def find_pretrained(name: str) -> Pretrained:
    """mmpose and ptlflow keep their own lists of checkpoints, so those libraries are asked."""
    library, _, model = name.partition(".")
    require_installed(library)
    if library == "mmpose":
        from courtside.perception.research import mmpose_zoo

        return mmpose_zoo.pretrained(model)
    if library == "ptlflow":
        from courtside.perception.research.learned_flow import pretrained

        model, _, data = model.partition(".")
        return pretrained(model, data)
    if name not in PRETRAINED:
        raise CourtsideError(
            f"No weights are named {name}. Names: {', '.join(PRETRAINED)}, mmpose.MODEL and "
            "ptlflow.MODEL.PRETRAINED."
        )
    return PRETRAINED[name]
