"""All settings of one run, and what must hold between them."""

from functools import reduce
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    model_validator,
)

from courtside.files import read_json
from courtside.settings.clips import ClipSettings
from courtside.settings.models import CaptionSettings, NarratorSettings, TrainingSettings
from courtside.settings.perception import (
    DecodeSettings,
    DescriptorSettings,
    FlowSettings,
    PoseSettings,
    RegionSettings,
    SegmentSettings,
    Stack,
    TrackSettings,
)
from courtside.settings.section import Compute, ExistingPath, Section, Side


def _model_folder(path: Path) -> Path:
    if not (path / "settings.json").exists():
        raise ValueError("not a trained model's folder, such as results/models/narrator")
    return path


class SplitSettings(Section):
    validation: Annotated[float, Field(ge=0, lt=0.5)] = 0.15
    test: Annotated[float, Field(ge=0, lt=0.5)] = 0.2
    seed: NonNegativeInt | None = None


class EvaluateSettings(Section):
    protocol: Annotated[Literal[2017, 2018, 2019], BeforeValidator(int)] = 2019
    bootstrap: NonNegativeInt = 0
    verbs: ExistingPath | None = None


class OverlaySettings(Section):
    size: Side = 960


class SimulationSettings(Section):
    clips: Annotated[int, Field(ge=1, le=2000)] = 16
    seed: NonNegativeInt = 0


class SplitFiles(Section):
    train: ExistingPath | None = None
    validation: ExistingPath | None = None
    test: ExistingPath | None = None


class Settings(Compute):
    videos: ExistingPath | None = None
    annotations: ExistingPath | SplitFiles | None = None
    stack: Stack = "light"
    fps: Annotated[float, Field(ge=1, le=60)] = 10
    model: Literal["narrator"] = "narrator"
    recipe: Literal["compact", "paper"] = "compact"
    checkpoint: Annotated[ExistingPath, AfterValidator(_model_folder)] | None = None
    seed: NonNegativeInt = 0

    decode: DecodeSettings = DecodeSettings()
    segment: SegmentSettings = SegmentSettings()
    flow: FlowSettings = FlowSettings()
    track: TrackSettings = TrackSettings()
    pose: PoseSettings = PoseSettings()
    descriptors: DescriptorSettings = DescriptorSettings()
    regions: RegionSettings = RegionSettings()
    clips: ClipSettings = ClipSettings()
    splits: SplitSettings = SplitSettings()
    narrator: NarratorSettings = NarratorSettings()
    training: TrainingSettings = TrainingSettings()
    captions: CaptionSettings = CaptionSettings()
    evaluate: EvaluateSettings = EvaluateSettings()
    overlay: OverlaySettings = OverlaySettings()
    simulation: SimulationSettings = SimulationSettings()

    @model_validator(mode="after")
    def _annotations_have_videos(self) -> Self:
        if self.annotations and not self.videos:
            raise ValueError("annotations are set but videos are not. Add videos=FOLDER")
        return self

    @model_validator(mode="after")
    def _checkpoint_fits(self) -> Self:
        if self.checkpoint:
            for name, trained in (
                read_json(self.checkpoint / "settings.json").get("layout", {}).items()
            ):
                if reduce(getattr, name.split("."), self) != trained:
                    raise ValueError(
                        f"the checkpoint needs {name} = {trained:g}, as in its training"
                    )
        return self

    @property
    def compute(self) -> Compute:
        return Compute(device=self.device, precision=self.precision, threads=self.threads)
