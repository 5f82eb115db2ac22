"""A study's file: the systems to compare, the table's columns, the plots and the claims."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import AfterValidator, Field, ValidationError, model_validator

from courtside.errors import CourtsideError
from courtside.metrics.table import SCORES
from courtside.settings.section import Section

BLIND, SHUFFLED = "Blind", "Shuffled features"
CONTROLS = (BLIND, SHUFFLED)

_OF_SENTENCES = [name for name in SCORES if name not in ("SPICE", "AUC")]
MEASURES = (
    *(f"true.{name}" for name in _OF_SENTENCES if name not in ("SODA_c", "Precision", "Recall")),
    "true.FCE_change",
    *(f"learned.{name}" for name in _OF_SENTENCES),
    "proposals.AUC",
    "model.parameters",
)


def _known(measure: str) -> str:
    if measure not in MEASURES:
        raise ValueError(f"{measure} is none of {', '.join(MEASURES)}")
    return measure


Measure = Annotated[str, AfterValidator(_known)]
Name = Annotated[str, Field(min_length=1, coerce_numbers_to_str=True)]
Changes = dict[str, Any] | None


class System(Section):
    """Laid over the run's settings. None may change a cache, since all systems share them."""

    events: Name | None = None
    """The system whose learned events it describes. None: its own."""
    only: Literal["compact", "paper"] | None = None
    """The recipe without which it is left out."""
    model: str | None = None
    recipe: str | None = None
    narrator: Changes = None
    geometry: Changes = None
    dense: Changes = None
    baseline: Changes = None
    training: Changes = None
    phases: Changes = None
    captions: Changes = None

    @property
    def changes(self) -> dict[str, Any]:
        return self.model_dump(exclude={"events", "only"}, exclude_none=True)


class Sweep(Section):
    """A plot of some measures against a setting, such as narrator.skeletons."""

    setting: str
    systems: tuple[Name, ...]
    measures: Annotated[tuple[Measure, ...], Field(min_length=1)]


class Ordering(Section):
    """The claim that each system is above the next."""

    measures: tuple[Measure, ...]
    best_first: Annotated[tuple[Name, ...], Field(min_length=2)]


class Study(Section):
    main: Name
    """The system that is also run on shuffled features. The others take its model by default."""
    systems: dict[Name, System]
    columns: Annotated[tuple[Measure, ...], Field(min_length=1)]
    sweeps: tuple[Sweep, ...] = ()
    recall_curves: tuple[Name, ...] = ()
    orderings: tuple[Ordering, ...] = ()

    @model_validator(mode="after")
    def _names_are_declared(self) -> Self:
        if taken := [name for name in CONTROLS if name in self.systems]:
            raise ValueError(f"`{taken[0]}` is a control that every study has. Take another name")
        donors = [own.events for own in self.systems.values() if own.events]
        named = [self.main, *donors, *self.recall_curves]
        named += [name for sweep in self.sweeps for name in sweep.systems]
        named += [n for own in self.orderings for n in own.best_first if n not in CONTROLS]
        if unknown := [name for name in named if name not in self.systems]:
            raise ValueError(f"`{unknown[0]}` is not among the systems: {', '.join(self.systems)}")
        for name in (self.main, *donors):
            if self.systems[name].events or self.systems[name].only:
                raise ValueError(f"others rest on `{name}`, so it can have no `events` or `only`")
        return self


class _UniqueKeys(yaml.SafeLoader):
    """YAML keeps the last of two equal keys, which would lose a system in silence."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        names = [key.value for key, _ in node.value]
        for number, (key, _) in enumerate(node.value):
            if key.value in names[:number]:
                raise yaml.MarkedYAMLError(None, None, f"`{key.value}` twice", key.start_mark)
        return super().construct_mapping(node, deep)


def read_study(path: Path) -> Study:
    try:
        with path.open("rb") as file:
            return Study.model_validate(yaml.load(file, _UniqueKeys))
    except OSError as error:
        raise CourtsideError(f"{path}: {error.strerror}.") from error
    except yaml.YAMLError as error:
        cause = re.sub(r"\s+", " ", str(error))
        raise CourtsideError(f"{path}: not valid YAML: {cause}.") from error
    except ValidationError as error:
        first = error.errors()[0]
        cause = first["msg"].removeprefix("Value error, ")
        if first["type"] == "extra_forbidden" and first["loc"][0] == "systems":
            cause = f"a system can set only {', '.join(System.model_fields)}"
        raise CourtsideError(f"{', '.join(map(str, (path, *first['loc'])))}: {cause}.") from error
