"""Every setting, validated, in one model per stage. `config.yaml` explains them to users."""

import difflib
from collections.abc import Iterator, Mapping
from functools import reduce
from pathlib import Path
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from courtside.errors import CourtsideError
from courtside.files import read_json


def _as_typed(value: Any) -> Any:
    # On the command line, a folder named 2024_01 reaches us as the number 202401.
    if isinstance(value, int | float):
        raise ValueError("Snakemake read this name as a number. Put ./ before it")
    return value


def _existing(path: Path) -> Path:
    path = path.expanduser()
    if not path.exists():
        raise ValueError(f"{path.absolute()} does not exist")
    return path


def _model_folder(path: Path) -> Path:
    if not (path / "settings.json").exists():
        raise ValueError("not a trained model's folder, such as results/models/narrator")
    return path


ExistingPath = Annotated[Path, BeforeValidator(_as_typed), AfterValidator(_existing)]
Share = Annotated[float, Field(ge=0, le=1)]
Side = Annotated[int, Field(ge=64, le=4096)]


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _null_as_text(cls, values: Any) -> Any:
        # Snakemake hands over nested --config values as text.
        if isinstance(values, Mapping):
            return {k: None if v in ("null", "None", "") else v for k, v in values.items()}
        return values


class Compute(Section):
    """Where and how networks run. Changing it redoes no cache."""

    device: Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")] = "auto"
    precision: Literal["auto", "fp32"] = "auto"
    threads: PositiveInt = 1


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


class ClipSettings(Section):
    size: Side = 256
    length: PositiveFloat = 0.4
    stride: PositiveFloat = 0.2


class SplitSettings(Section):
    validation: Annotated[float, Field(ge=0, lt=0.5)] = 0.15
    test: Annotated[float, Field(ge=0, lt=0.5)] = 0.2
    seed: NonNegativeInt | None = None


class NarratorSettings(Section):
    """The network's shape. The defaults are the `compact` recipe."""

    skeletons: Annotated[int, Field(ge=1, le=10)] = 3
    action_mlp: Annotated[tuple[PositiveInt, ...], Field(min_length=1)] = (128, 64)
    branch_size: PositiveInt = 48
    encoder_size: PositiveInt = 48
    decoder_size: PositiveInt = 96
    word_size: PositiveInt = 48
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.2
    init_std: PositiveFloat | None = None
    relative_inputs: bool = True
    shortcuts: bool = True
    proposal_inputs: Literal["clips", "clips+encoder"] = "clips+encoder"
    clip_size: PositiveInt = 8
    proposal_size: PositiveInt = 64
    proposal_window: PositiveFloat | None = None
    anchors: PositiveInt = 8


class TrainingSettings(Section):
    """The defaults are the `compact` recipe."""

    epochs: PositiveInt = 60
    batch_size: PositiveInt = 4
    learning_rate: PositiveFloat = 3e-3
    schedule: Literal["constant", "cosine"] = "cosine"
    weight_decay: NonNegativeFloat = 0.01
    gradient_clip: PositiveFloat | None = 2.0
    augment: bool = True
    min_word_count: PositiveInt = 1


class CaptionSettings(Section):
    beam: Annotated[int, Field(ge=1, le=50)] = 3
    max_words: PositiveInt = 30
    threshold: Share | None = None
    needs_ball: bool = True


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


RECIPES: dict[str, dict[str, dict[str, Any]]] = {
    "compact": {},
    "paper": {
        "narrator": {
            "skeletons": 10,
            "action_mlp": (2048, 1024, 512),
            "branch_size": 1024,
            "encoder_size": 512,
            "decoder_size": 1024,
            "word_size": 512,
            "dropout": 0,
            "init_std": 0.01,
            "relative_inputs": False,
            "shortcuts": False,
            "proposal_inputs": "clips",
            "clip_size": 500,
            "proposal_size": 256,
            "anchors": 64,
        },
        "training": {
            "epochs": 300,
            "batch_size": 1,
            "learning_rate": 1e-3,
            "schedule": "constant",
            "weight_decay": 0,
            "gradient_clip": None,
            "augment": False,
        },
    },
}


class Settings(Compute):
    videos: ExistingPath | None = None
    annotations: ExistingPath | SplitFiles | None = None
    stack: Literal["light"] = "light"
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


def load_settings(config: Mapping[str, Any]) -> Settings:
    """Lay `config` over its recipe and validate it, reporting every mistake at once."""
    # A section with all its lines commented out is null.
    values = {k: v for k, v in config.items() if v is not None or k not in Settings.model_fields}
    for name, section in RECIPES.get(str(values.get("recipe")), {}).items():
        if isinstance(own := values.get(name, {}), Mapping):
            values[name] = {**section, **own}
    try:
        return Settings.model_validate(values)
    except ValidationError as error:
        # A value that fits neither side of a union fails twice; its own side says more.
        problems = [p for p in error.errors() if not _is_other_side_of_union(p)]
        raise CourtsideError("\n".join(map(_explain, problems))) from None


def _is_other_side_of_union(problem: Mapping[str, Any]) -> bool:
    return problem["loc"][:1] == ("annotations",) and (
        problem["type"] == "model_type"
        or (problem["type"] == "path_type" and isinstance(problem["input"], Mapping))
    )


def _explain(problem: Mapping[str, Any]) -> str:
    known = list(setting_names())
    parts = [str(part) for part in problem["loc"]]
    if parts[:1] == ["annotations"]:
        del parts[1:2]
    name = ".".join(parts)
    if problem["type"] == "extra_forbidden":
        last = name.split(".")[-1].lower()
        # The name alone counts too, so that `epochs` at the top leads to `training.epochs`.
        nearest = max(known, key=lambda k: _alike(name, k) + 2 * _alike(last, k.split(".")[-1]))
        section, _, key = nearest.partition(".")
        usage = f" On the command line: --config '{section}={{{key}: VALUE}}'" if key else ""
        return f"There is no setting `{name}`. Did you mean `{nearest}`?{usage}"
    cause = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "model_type":
        keys = ", ".join(k.split(".")[1] for k in known if k.startswith(f"{name}."))
        cause = f"this is a section, which holds {keys}"
    return f"Setting `{name}` is {problem['input']!r}: {cause}." if name else f"Settings: {cause}."


def _alike(first: str, second: str) -> float:
    return difflib.SequenceMatcher(None, first, second).ratio()


def setting_names(section: type[Section] = Settings) -> Iterator[str]:
    """Every setting's dotted name."""
    for name, field in section.model_fields.items():
        yield name
        for kind in (field.annotation, *get_args(field.annotation)):
            if isinstance(kind, type) and issubclass(kind, Section):
                yield from (f"{name}.{key}" for key in setting_names(kind))
