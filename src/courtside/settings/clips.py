"""Settings of the clip encoder."""

from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, PositiveFloat, model_validator

from courtside.settings.section import ExistingPath, Section, Side

DEFAULT_ENCODER = "resnet18"
DEFAULT_SIZE = 256
VIDEO_ENCODERS = {
    "c3d": "c3d.pickle from https://github.com/DavideA/c3d-pytorch, or MMAction2's C3D checkpoint",
    "p3d": "p3d_rgb_199.checkpoint.pth.tar from https://github.com/qijiezhao/pseudo-3d-pytorch",
}
"""The 3D networks, and where their users get weights."""


def _file(path: Path) -> Path:
    if path.is_dir():
        raise ValueError("this is a folder. Name the checkpoint file in it")
    return path


class ClipSettings(Section):
    encoder: Annotated[str, Field(pattern=r"^[A-Za-z0-9_.-]+$")] = DEFAULT_ENCODER
    weights: Annotated[ExistingPath, AfterValidator(_file)] | None = None
    size: Side = DEFAULT_SIZE
    length: PositiveFloat = 0.4
    stride: PositiveFloat = 0.2

    @model_validator(mode="after")
    def _fits_the_encoder(self) -> Self:
        if self.encoder in VIDEO_ENCODERS and not self.weights:
            raise ValueError(
                f"{self.encoder} needs a checkpoint. "
                f"Set clips.weights to {VIDEO_ENCODERS[self.encoder]}"
            )
        if self.encoder != DEFAULT_ENCODER and self.size != DEFAULT_SIZE:
            raise ValueError(
                f"{self.encoder} sees the size that it was trained at. "
                f"Remove clips.size, which is for {DEFAULT_ENCODER}"
            )
        return self

    @property
    def names_timm_model(self) -> bool:
        return self.encoder not in (DEFAULT_ENCODER, *VIDEO_ENCODERS)

    @property
    def needs_download(self) -> bool:
        """Whether the encoder has weights of its own to fetch."""
        return self.names_timm_model and not self.weights


def encoder_defaults(encoder: str, fps: float) -> dict[str, Any]:
    """C3D and P3D read 16 samples, every 8."""
    return {"length": 16 / fps, "stride": 8 / fps} if encoder in VIDEO_ENCODERS else {}
