"""Settings of the shipped narrator, whose name as a model is `geometry`."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

from pydantic import AfterValidator, Field, PositiveInt

from courtside.errors import CourtsideError
from courtside.settings.section import Section
from courtside.settings.spec import PLAIN_ADAM, ModelSpec
from courtside.weights.catalog import SHIPPED_NARRATOR

NAME = "geometry"
FPS = 10
"""It reads this many samples a second, and thins out any more."""
Cue = Literal["rim", "bodies", "hands", "possession"]


def _in_order(cues: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(cue for cue in get_args(Cue) if cue in cues)


def reads_poses(network: Mapping[str, Any]) -> bool:
    return bool(network["skeletons"]) or "hands" in network["cues"]


class GeometrySettings(Section):
    """The shape of the narrator that reads only positions. The defaults are the shipped one's."""

    pretrained: bool = True
    cues: Annotated[tuple[Cue, ...], AfterValidator(_in_order)] = ("rim", "bodies", "possession")
    skeletons: Annotated[int, Field(ge=0, le=10)] = 0
    size: PositiveInt = 96
    dropout: Annotated[float, Field(ge=0, lt=1)] = 0.05


def _check_shape(run: Any) -> None:
    """Only for training. A checkpoint has the shape of the weights that were shipped with it."""
    stated, shipped = run.geometry, GeometrySettings()
    for name in ("cues", "skeletons", "size"):
        if stated.pretrained and getattr(stated, name) != getattr(shipped, name):
            raise CourtsideError(
                f"The shipped weights do not fit another `geometry.{name}`. Leave it out, or add "
                "`pretrained: false`."
            )


SPECS = {
    NAME: ModelSpec(
        package=__package__,
        sections={"geometry": GeometrySettings},
        caches=("frames", "detections", "camera", "entities", "hoop", "descriptors"),
        unread=lambda network: () if reads_poses(network) else ("descriptors",),
        game_caches=("calibration", "numbers"),
        recipes={
            "compact": {"training": {"epochs": 40, "learning_rate": 1e-3}},
            "paper": {
                "geometry": {"pretrained": False, "cues": (), "skeletons": 1},
                "training": PLAIN_ADAM | {"epochs": 300, "learning_rate": 1e-3},
            },
        },
        options=lambda run: {"start": SHIPPED_NARRATOR if run.geometry.pretrained else None},
        check=_check_shape,
        needs_times=True,
        min_fps=FPS,
        portable=True,
    )
}
