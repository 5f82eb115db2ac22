"""Who plays, and what a video shows of their game."""

from collections.abc import Sequence
from dataclasses import dataclass

from courtside.basketball.events import Play


@dataclass(frozen=True)
class Team:
    kit: str
    """Its colour."""
    name: str | None = None

    def __str__(self) -> str:
        return self.name or self.kit


@dataclass(frozen=True)
class Player:
    """Each field is None where it is unsure."""

    track: int | None = None
    team: Team | None = None


@dataclass(frozen=True)
class Game:
    """One video, from `start` on. The plays are in time order, on the video's own clock."""

    id: str
    name: str
    start: float
    duration: float
    plays: Sequence[Play]
    part_of: str | None = None
    """The name of a game that several videos share."""
