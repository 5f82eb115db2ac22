"""Settings of the narrators, and of training and captioning with any model."""

from typing import Annotated, Literal, Self, get_args

from pydantic import (
    AfterValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from courtside.settings.section import Section

Colour = Literal[
    "white", "grey", "black", "red", "orange", "yellow", "green", "blue", "purple", "pink"
]
Cue = Literal["rim", "hands", "possession"]
TeamName = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]
GEOMETRY_FPS = 10
"""The geometry narrator reads this many samples a second, and thins out any more."""
UNTIMED = (
    "The geometry narrator learns when things happen, and these annotations have no times. "
    "Use model=narrator or model=dense."
)


class NarratorSettings(Section):
    """The network's shape. The defaults are the `compact` recipe."""

    branches: Literal["both", "action", "relation"] = "both"
    flow: bool = True
    team_flag: bool = True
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


def _in_order(cues: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(cue for cue in get_args(Cue) if cue in cues)


class GeometrySettings(Section):
    """The shape of the narrator that reads only positions. The defaults are the shipped one's."""

    pretrained: bool = True
    cues: Annotated[tuple[Cue, ...], AfterValidator(_in_order)] = get_args(Cue)
    skeletons: Annotated[int, Field(ge=0, le=10)] = 1
    size: PositiveInt = 96
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.05

    @model_validator(mode="after")
    def _fits_the_shipped_weights(self) -> Self:
        fields = type(self).model_fields
        for name in ("cues", "skeletons", "size"):
            if self.pretrained and getattr(self, name) != fields[name].default:
                raise ValueError(
                    f"the shipped weights do not fit another `{name}`. Add pretrained: false"
                )
        return self


class TrainingSettings(Section):
    """The defaults are the narrator's `compact` recipe."""

    epochs: PositiveInt = 60
    steps: PositiveInt | None = None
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
    threshold: Annotated[float, Field(ge=0, le=1.2)] | None = None
    needs_ball: bool = True
    split: Literal["all", "test"] = "all"
    teams: dict[TeamName, Colour] = Field(default_factory=dict)

    @field_validator("teams")
    @classmethod
    def _one_team_for_each_colour(cls, teams: dict[str, Colour]) -> dict[str, Colour]:
        if len(set(teams.values())) < len(teams):
            raise ValueError("two teams have the same colour, and could not be told apart")
        return teams
