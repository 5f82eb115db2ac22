"""What a model states about itself, in the `settings.py` of its folder."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from courtside.errors import CourtsideError
from courtside.settings.section import Section

Sections = Mapping[str, Mapping[str, Any]]

CUSTOM = "module:Class"
"""The name of the spec that users' own classes have."""
PLAIN_ADAM = {
    "batch_size": 1,
    "schedule": "constant",
    "weight_decay": 0,
    "gradient_clip": None,
    "augment": False,
}
"""How both papers train."""


@dataclass(frozen=True, kw_only=True)
class ModelSpec:
    """All that the workflow needs to know of a model before torch is imported."""

    package: str
    """Its folder, whose `model.py` has `MODEL`."""
    sections: Mapping[str, type[Section]]
    """Its sections of the settings. The first shapes the network."""
    caches: tuple[str, ...]
    """Those that it reads. With only `clips`, imported features will do too."""
    unread: Callable[[Mapping[str, Any]], tuple[str, ...]] = lambda _: ()
    """A network's settings -> those of the `caches` that it does without."""
    game_caches: tuple[str, ...] = ()
    """If its plays have facts, and so make a game: those that it reads for players and places."""
    recipes: Mapping[str, Sections] = field(default_factory=dict)
    """Where each recipe departs from the defaults of its sections, and of `training`."""
    options: Callable[[Any], dict[str, Any]] = lambda _: {}
    """A run's settings -> more arguments for its `fit`. `start` is a model to go on from."""
    check: Callable[[Any], None] = lambda _: None
    """Refuses a run's settings that it cannot be trained with."""
    unstated: Mapping[str, Any] = field(default_factory=dict)
    """Settings of the network as they were before checkpoints stated them."""
    ranks: bool = False
    """Whether it gives long, ranked lists of events."""
    needs_times: bool = False
    min_fps: float = 1
    portable: bool = False
    """Whether it reads only positions, which mean the same from any backend and at any rate."""

    @property
    def reads_only_clips(self) -> bool:
        return self.caches == ("clips",)

    def check_times(self, name: str, timed: bool) -> None:
        if self.needs_times and not timed:
            raise CourtsideError(
                f"model={name} learns when things happen, and these annotations have no times. "
                "Use model=narrator or model=dense."
            )
