"""What the jobs of a study are told, once it is known which systems are run."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Role:
    """How a system's predictions differ from those of its model alone."""

    events: Path | None = None
    """The predictions of the system whose learned events it describes."""
    shuffled: bool = False
    train: Path | None = None
    """All that the blind control, which has no model, knows."""
    seed: int = 0


@dataclass(frozen=True)
class Claim:
    measure: str
    higher: str
    lower: str


@dataclass(frozen=True)
class Line:
    setting: str
    values: dict[str, float]
    """Each system's."""
    measures: Sequence[str]


@dataclass(frozen=True)
class Layout:
    rows: dict[str, str]
    """Each system's folder. Systems with the same settings share one."""
    columns: Sequence[str]
    lines: Sequence[Line] = ()
    recall_curves: Sequence[str] = ()
    claims: Sequence[Claim] = ()
