"""Settings of the clip encoder."""

from typing import Annotated, Any

from pydantic import (
    Field,
    PositiveFloat,
)

from courtside.settings.section import ExistingPath, Section, Side


class ClipSettings(Section):
    encoder: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]+$")] = "resnet18"
    weights: ExistingPath | None = None
    size: Side = 256
    length: PositiveFloat = 0.4
    stride: PositiveFloat = 0.2


def encoder_defaults(encoder: str, fps: float) -> dict[str, Any]:
    """C3D and P3D read 16 samples, every 8."""
    return {"length": 16 / fps, "stride": 8 / fps} if encoder in ("c3d", "p3d") else {}
