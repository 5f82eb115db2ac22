"""What a study's report shows, once it is known which systems are run."""

from collections.abc import Sequence
from dataclasses import dataclass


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
