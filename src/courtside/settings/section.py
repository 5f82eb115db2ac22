"""What all settings share: their strictness, and the kinds of value."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveInt,
    model_validator,
)


def as_typed(value: Any) -> Any:
    # On the command line, a folder named 2024_01 reaches us as the number 202401.
    if isinstance(value, int | float):
        raise ValueError("Snakemake read this name as a number. Put ./ before it")
    return value


def existing(path: Path) -> Path:
    path = path.expanduser()
    if not path.exists():
        raise ValueError(f"{path.absolute()} does not exist")
    return path


def as_seconds(value: Any) -> Any:
    if not (isinstance(value, str) and ":" in value):
        return value
    if not re.fullmatch(r"\d+(:[0-5]\d){1,2}(\.\d+)?", value.strip()):
        raise ValueError("give seconds, or a time such as 12:30 or 1:05:00")
    return sum(float(part) * 60**place for place, part in enumerate(value.split(":")[::-1]))


ExistingPath = Annotated[Path, BeforeValidator(as_typed), AfterValidator(existing)]
Share = Annotated[float, Field(ge=0, le=1)]
Side = Annotated[int, Field(ge=64, le=4096)]
Moment = Annotated[float, BeforeValidator(as_seconds), Field(ge=0)]
Device = Annotated[str, Field(pattern=r"^(auto|cpu|mps|cuda(:\d+)?)$")]
Precision = Literal["auto", "half", "fp32"]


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

    device: Device = "auto"
    precision: Precision = "auto"
    threads: PositiveInt = 1


def shown(value: Any) -> str:
    """A setting's value as users write it."""
    return "null" if value is None else f"{value:g}" if isinstance(value, float) else str(value)
