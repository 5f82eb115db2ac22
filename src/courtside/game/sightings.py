"""What a video shows, kept with its doubts so that a roster or a scoreboard can settle them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from pydantic import TypeAdapter, ValidationError

from courtside.basketball.court import CourtName, Position
from courtside.basketball.events import Play
from courtside.errors import CourtsideError
from courtside.files import read_text, write_text

Lab = tuple[float, float, float]


@dataclass(frozen=True)
class Place:
    """Where a play's player stood, if the court is of one kind."""

    position: Position | None = None
    three_probability: float | None = None
    end: int | None = None
    """The basket that a shot went to: 0 on the left, 1 on the right."""


@dataclass(frozen=True)
class Range:
    """How far a shooter may have stood from the hoop."""

    metres: Sequence[float]
    """Rising, and equally likely."""

    @property
    def near(self) -> float:
        return self.metres[0]


@dataclass(frozen=True)
class Sighting:
    play: Play
    camera_shot: tuple[float, float]
    """Its start and end, on the video's clock."""
    kit: int | None = None
    """The index in the video's `kits`."""
    numbers: Mapping[str, float] = field(default_factory=dict)
    """The votes for the number on the player's shirt."""
    places: Mapping[CourtName, Place] = field(default_factory=dict)
    range: Range | None = None
    teammates: Sequence[Mapping[str, float]] = ()
    """The votes for each teammate whose number is plain, if the player is surely none of them."""


@dataclass(frozen=True)
class Narration:
    sightings: Sequence[Sighting]
    kits: Sequence[Lab] = ()
    """Two colours, or none where there are no teams."""
    court_misfit: Mapping[CourtName, float] = field(default_factory=dict)
    """Summed over the pictures in which the lines were found."""
    has_users_words: bool = False
    """The sentences are in words learned from a user's, and stay as they are."""
    warnings: Sequence[str] = ()
    is_basketball: bool = True


_FORMAT = TypeAdapter(Narration)


def write_narration(path: Path, narration: Narration) -> None:
    write_text(path, _FORMAT.dump_json(narration).decode())


def read_narration(path: Path) -> Narration:
    try:
        return _FORMAT.validate_json(read_text(path))
    except ValidationError as error:
        raise CourtsideError(f"{path} is damaged. Delete it to have it remade.") from error
