"""Settings of the narrator of Yu et al."""

from typing import Annotated, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from courtside.settings.section import Section
from courtside.settings.spec import PLAIN_ADAM, ModelSpec, Sections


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


PAPER: Sections = {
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
    "training": PLAIN_ADAM | {"epochs": 300, "learning_rate": 1e-3},
}
SPECS = {
    "narrator": ModelSpec(
        package=__package__,
        sections={"narrator": NarratorSettings},
        caches=("descriptors", "regions", "clips"),
        recipes={"paper": PAPER},
    )
}
