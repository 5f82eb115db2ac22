"""All settings of one run, and what must hold between them."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    create_model,
    model_validator,
)

from courtside.files import read_json
from courtside.settings.clips import ClipSettings
from courtside.settings.data import (
    INSTANT,
    ImportedFeatures,
    ImportSettings,
    Patterns,
    SplitFiles,
    SplitSettings,
)
from courtside.settings.experiments import ExperimentSettings
from courtside.settings.models import CaptionSettings, RankingSettings, TrainingSettings
from courtside.settings.perception import (
    BreakSettings,
    CalibrationSettings,
    DecodeSettings,
    DescriptorSettings,
    FlowSettings,
    HoopSettings,
    NumberSettings,
    PoseSettings,
    Preset,
    RegionSettings,
    RimSettings,
    SegmentSettings,
    Stack,
    TrackSettings,
)
from courtside.settings.registry import SECTIONS, ModelName, spec_of
from courtside.settings.section import (
    Compute,
    Device,
    ExistingPath,
    Moment,
    Precision,
    Section,
    Side,
    as_typed,
)
from courtside.settings.spec import ModelSpec
from courtside.weights.catalog import SHIPPED_NARRATOR


def _or_shipped(checkpoint: Any) -> Any:
    return SHIPPED_NARRATOR if checkpoint == "shipped" else checkpoint


def _model_folder(path: Path) -> Path:
    if not (path / "settings.json").exists():
        raise ValueError("not a trained model's folder, such as results/models/narrator")
    return path


ModelFolder = Annotated[ExistingPath, BeforeValidator(_or_shipped), AfterValidator(_model_folder)]


class EvaluateSettings(Section):
    protocol: Annotated[Literal[2017, 2018, 2019], BeforeValidator(int)] = 2019
    bootstrap: NonNegativeInt = 0
    verbs: ExistingPath | None = None


class OverlaySettings(Section):
    size: Side = 960


class ReportSettings(Section):
    title: Annotated[str, Field(coerce_numbers_to_str=True)] = "Play-by-play"
    size: Side | None = None
    sound: bool = False


class SimulationSettings(Section):
    clips: Annotated[int, Field(ge=1, le=2000)] = 16
    seed: NonNegativeInt = 0


if TYPE_CHECKING:
    ModelSections = Section
else:
    _fields = {name: (kind, kind()) for name, kind in SECTIONS.items()}
    ModelSections = create_model("ModelSections", __base__=Section, **_fields)


class Settings(ModelSections):
    videos: ExistingPath | None = None
    features: Patterns | None = None
    annotations: ExistingPath | SplitFiles | None = None
    instant: PositiveFloat = INSTANT
    categories: ExistingPath | None = None
    corrections: Annotated[Path, BeforeValidator(as_typed)] = Path("corrections.csv")
    stack: Stack = "light"
    preset: Preset = "fast"
    start: Moment = 0.0
    end: Moment | None = None
    fps: Annotated[float, Field(ge=1, le=60)] = 10
    model: ModelName = "narrator"
    recipe: Literal["compact", "paper"] = "compact"
    checkpoint: ModelFolder | None = None
    seed: NonNegativeInt = 0
    device: Device = "auto"
    precision: Precision = "auto"
    threads: PositiveInt | None = None
    warm: bool = True

    decode: DecodeSettings = DecodeSettings()
    breaks: BreakSettings = BreakSettings()
    segment: SegmentSettings = SegmentSettings()
    flow: FlowSettings = FlowSettings()
    rims: RimSettings = RimSettings()
    calibration: CalibrationSettings = CalibrationSettings()
    track: TrackSettings = TrackSettings()
    hoop: HoopSettings = HoopSettings()
    numbers: NumberSettings = NumberSettings()
    pose: PoseSettings = PoseSettings()
    descriptors: DescriptorSettings = DescriptorSettings()
    regions: RegionSettings = RegionSettings()
    clips: ClipSettings = ClipSettings()
    imported: ImportSettings = ImportSettings()
    splits: SplitSettings = SplitSettings()
    training: TrainingSettings = TrainingSettings()
    captions: CaptionSettings = CaptionSettings()
    ranking: RankingSettings = RankingSettings()
    evaluate: EvaluateSettings = EvaluateSettings()
    experiments: ExperimentSettings = ExperimentSettings()
    overlay: OverlaySettings = OverlaySettings()
    report: ReportSettings = ReportSettings()
    simulation: SimulationSettings = SimulationSettings()

    @model_validator(mode="before")
    @classmethod
    def _annotations_are_by_split(cls, values: Any) -> Any:
        if isinstance(values.get("annotations"), list):
            raise ValueError(
                "several annotation files each need their split, as in "
                "'annotations={train: train.json, validation: [val_1.json, val_2.json]}'"
            )
        return values

    @model_validator(mode="after")
    def _has_one_input(self) -> Self:
        if self.videos and self.features:
            raise ValueError("features take the place of videos. Set only one of the two")
        if self.annotations and not (self.videos or self.features):
            raise ValueError(
                "annotations are set but videos are not. Add videos=FOLDER or features=PATH"
            )
        if self.features and len(self.imported.rate or [0]) not in (1, len(self.features)):
            raise ValueError("imported.rate takes one number, or one for each pattern in features")
        return self

    @model_validator(mode="after")
    def _excerpt_is_of_videos(self) -> Self:
        if self.end is not None and self.end <= self.start:
            raise ValueError(f"end ({self.end:g} s) is not after start ({self.start:g} s)")
        if (self.start or self.end) and (self.annotations or not self.videos):
            raise ValueError(
                "start and end are for videos without annotations. Models are trained and "
                "scored on whole videos"
            )
        return self

    @property
    def imported_features(self) -> ImportedFeatures | None:
        patterns = self.features
        return ImportedFeatures(patterns=patterns, **dict(self.imported)) if patterns else None

    @property
    def split_seed(self) -> int:
        return self.seed if self.splits.seed is None else self.splits.seed

    @property
    def uses_shipped_narrator(self) -> bool:
        return self.checkpoint == SHIPPED_NARRATOR

    @property
    def spec(self) -> ModelSpec:
        return spec_of(self.model)

    @property
    def reads_only_clips(self) -> bool:
        return self.spec.reads_only_clips

    @property
    def network(self) -> Section:
        """The section that shapes a network that is trained."""
        return getattr(self, next(iter(self.spec.sections)))

    @property
    def model_caches(self) -> list[str]:
        """Those that the checkpoint reads, or else the model that is trained."""
        network = dict(self.network)
        if self.checkpoint:
            network |= read_json(self.checkpoint / "settings.json").get("network", {})
        return [name for name in self.spec.caches if name not in self.spec.unread(network)]

    @property
    def training_arguments(self) -> dict[str, Any]:
        """All that decides a trained model besides its name and its data."""
        shared = {"network": self.network, "training": self.training, "seed": self.seed}
        return shared | self.spec.options(self)

    @property
    def starting_weights(self) -> Path | None:
        """The model that training goes on from."""
        return self.spec.options(self).get("start")

    @property
    def compute(self) -> Compute:
        return Compute(device=self.device, precision=self.precision, threads=self.threads or 1)
