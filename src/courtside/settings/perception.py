"""Settings of the stages that see players and the ball, and each stack's defaults."""

from typing import Annotated, Any, Literal

from pydantic import (
    Field,
    NonNegativeFloat,
)

from courtside.settings.section import ExistingPath, Section, Side


class DecodeSettings(Section):
    cut_threshold: Annotated[float, Field(gt=0, le=1)] = 0.08


class SegmentSettings(Section):
    backend: Literal["court"] = "court"
    weights: ExistingPath | None = None
    size: Side = 960
    threshold: Annotated[float, Field(gt=0, lt=1)] = 0.3


class FlowSettings(Section):
    backend: Literal["dis"] = "dis"
    model: Literal["ultrafast", "fast", "medium"] = "medium"
    size: Side = 640
    camera: Literal["affine", "mean"] = "affine"


class TrackSettings(Section):
    player_gap: NonNegativeFloat = 0.6
    ball_gap: NonNegativeFloat = 1.2


class PoseSettings(Section):
    backend: Literal["blazepose"] = "blazepose"
    weights: ExistingPath | None = None
    margin: Annotated[float, Field(ge=1, le=3)] = 1.3


class DescriptorSettings(Section):
    min_confidence: Annotated[float, Field(gt=0, lt=1)] = 0.2


class RegionSettings(Section):
    size: Side = 512


Stack = Literal["light"]
STACKS: dict[str, dict[str, dict[str, Any]]] = {"light": {}}
