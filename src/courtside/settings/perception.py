"""Settings of the stages that see players and the ball, and each stack's defaults."""

from collections.abc import Sequence
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, model_validator

from courtside.settings.section import ExistingPath, Section, Side
from courtside.weights.catalog import SHIPPED_COURT_HEAD, SHIPPED_PRUNED_COURT_HEAD

Name = Annotated[str, Field(pattern=r"^[A-Za-z0-9_.+-]+$")]
Share = Annotated[float, Field(gt=0, lt=1)]
Fraction = Annotated[float, Field(ge=0, le=1)]
CourtPoint = tuple[Fraction, Fraction, float, float]
Role = Literal["player", "referee", "ball", "rim"]
DIS_PRESETS = ("lean", "ultrafast", "fast", "medium")


class BackendSection(Section):
    """The settings of a stage that has a choice of backends."""

    ONLY_FOR: ClassVar[dict[str, tuple[str, ...]]]
    """The settings that one backend alone reads."""

    backend: str

    @property
    def backend_is_known(self) -> bool:
        """Settings are first checked before the stack has filled in its backends."""
        return "backend" in self.model_fields_set

    @model_validator(mode="after")
    def _nothing_is_ignored(self) -> Self:
        for owner, names in self.ONLY_FOR.items():
            for name in names:
                changed = getattr(self, name) != type(self).model_fields[name].default
                if changed and self.backend_is_known and self.backend != owner:
                    raise ValueError(
                        f"`{name}` is for the {owner} backend, and the backend is {self.backend}"
                    )
        return self


class DecodeSettings(Section):
    cut_threshold: Annotated[float, Field(gt=0, le=1)] = 0.08
    crop_bars: bool = True


class BreakSettings(Section):
    skip: bool = True


class SegmentSettings(BackendSection):
    ONLY_FOR: ClassVar = {
        "court": ("pruned", "people_size", "interval"),
        "ultralytics": ("classes", "drop_spectators"),
    }

    backend: Literal["court", "ultralytics"] = "court"
    weights: ExistingPath | None = None
    pruned: bool = True
    size: Side = 960
    people_size: Side = 576
    interval: Annotated[float, Field(ge=0, le=1)] = 0.3
    threshold: Annotated[float, Field(gt=0, lt=1)] | None = None
    classes: dict[str, Role] | None = None
    drop_spectators: bool = True
    batch_size: PositiveInt = 8

    @property
    def court_weights(self) -> Path:
        return self.weights or (SHIPPED_PRUNED_COURT_HEAD if self.pruned else SHIPPED_COURT_HEAD)

    @property
    def key_interval(self) -> float:
        return self.interval if self.backend == "court" else 0

    @property
    def least_score(self) -> float:
        return self.threshold or {"court": 0.4, "ultralytics": 0.3}[self.backend]


class FlowSettings(BackendSection):
    ONLY_FOR: ClassVar = {"ptlflow": ("weights", "pretrained")}

    backend: Literal["dis", "ptlflow"] = "dis"
    model: Name | None = None
    weights: ExistingPath | None = None
    pretrained: Name = "things"
    size: Side = 640
    camera: Literal["affine", "mean"] = "affine"
    batch_size: PositiveInt = 4

    @property
    def model_name(self) -> str:
        return self.model or {"dis": "lean", "ptlflow": "raft_small"}[self.backend]

    @model_validator(mode="after")
    def _dis_has_a_preset(self) -> Self:
        if self.backend_is_known and self.backend == "dis" and self.model_name not in DIS_PRESETS:
            raise ValueError(
                f"the models of dis are {', '.join(DIS_PRESETS)}. For others, set backend: ptlflow"
            )
        return self


class RimSettings(Section):
    weights: ExistingPath | None = None
    size: Side = 960
    interval: Annotated[float, Field(ge=0, le=1)] = 0.5


class HoopSettings(Section):
    weights: ExistingPath | None = None


class NumberSettings(Section):
    weights: ExistingPath | None = None


class CalibrationSettings(Section):
    weights: ExistingPath | None = None
    interval: Annotated[float, Field(ge=0, le=2)] = 0.5
    points: Annotated[tuple[CourtPoint, ...], Field(min_length=4)] | None = None

    @model_validator(mode="after")
    def _points_fix_the_floor(self) -> Self:
        """Each three of some four points must turn the same way in the picture as on the court."""

        def turn(points: Sequence[CourtPoint], first: int) -> float:
            (ax, ay), (bx, by), (cx, cy) = (point[first : first + 2] for point in points)
            return (bx - ax) * (cy - ay) - (by - ay) * (cx - ax)

        if self.points and not any(
            all(turn(three, 0) * turn(three, 2) > 1e-3 for three in combinations(four, 3))
            for four in combinations(self.points, 4)
        ):
            raise ValueError(
                "these `points` lie on one line, or show the court mirrored. Each is [x, y] in the "
                "picture, then metres from the left baseline and from the far sideline"
            )
        return self


class TrackSettings(Section):
    player_gap: NonNegativeFloat = 0.6
    ball_gap: NonNegativeFloat = 1.2
    rim: Annotated[tuple[Share, ...], Field(min_length=2, max_length=3)] | None = None


class PoseSettings(BackendSection):
    ONLY_FOR: ClassVar = {"blazepose": ("margin",), "mmpose": ("model", "config")}

    backend: Literal["blazepose", "mmpose"] = "blazepose"
    weights: ExistingPath | None = None
    margin: Annotated[float, Field(ge=1, le=3)] = 1.3
    model: Name = "rtmpose-s"
    config: ExistingPath | None = None
    interval: Annotated[float, Field(ge=0, le=2)] = 1.0
    near_ball: NonNegativeInt = 2
    batch_size: PositiveInt = 8

    @model_validator(mode="after")
    def _custom_config_has_weights(self) -> Self:
        if self.config and not self.weights:
            raise ValueError("a `config` of your own needs `weights` too")
        return self


class DescriptorSettings(Section):
    min_confidence: Annotated[float, Field(gt=0, lt=1)] = 0.2


class RegionSettings(Section):
    size: Side = 256


Stack = Literal["light", "full"]
STACKS: dict[str, dict[str, dict[str, Any]]] = {
    "light": {
        "segment": {"backend": "court"},
        "flow": {"backend": "dis"},
        "pose": {"backend": "blazepose"},
    },
    "full": {
        "segment": {"backend": "ultralytics"},
        "flow": {"backend": "ptlflow"},
        "pose": {"backend": "mmpose", "interval": 0},
    },
}

Preset = Literal["fast", "thorough"]
THOROUGH: dict[tuple[str, str | None], dict[str, Any]] = {
    ("breaks", None): {"skip": False},
    ("segment", "court"): {"pruned": False, "people_size": 960, "interval": 0},
    ("flow", "dis"): {"model": "medium"},
    ("pose", None): {"interval": 0},
    ("regions", None): {"size": 512},
}
"""What that preset changes: in a section, for one backend or for any. The defaults are `fast`."""
