"""Who plays, and the record of their game."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields

from courtside.basketball.court import CourtName
from courtside.basketball.events import Play

Score = tuple[int, int]
"""In the order in which the scoreboard shows it."""


@dataclass(frozen=True)
class Team:
    kit: str | None
    """Its colour."""
    name: str | None = None
    roster: Mapping[str, str] = field(default_factory=dict)
    """Each number's player."""

    def __str__(self) -> str:
        return self.name or self.kit or ""


@dataclass(frozen=True)
class Player:
    """Each field is None where it is unsure."""

    track: int | None = None
    team: Team | None = None


@dataclass(frozen=True)
class GameSetup:
    """What a user states in `game.yaml`."""

    teams: Sequence[Team] = ()
    court: CourtName | None = None
    scoreboard: Sequence[str] = ()
    """The teams' names, in the order in which it shows them."""


@dataclass(frozen=True)
class GamePlay(Play):
    """A play in its game. Its times stay on the clock of its video."""

    video: str = ""
    offset: float = 0.0
    """Adding it to a time gives seconds since the game's first video began."""
    key: str = ""
    """Names it for corrections, by where the model saw it."""
    line: int | None = None
    """Of the corrections, if one made it what it is."""
    standing: Score | None = None
    """After a basket, where it is known."""
    has_users_words: bool = False
    has_rough_time: bool = False
    """Its time is guessed from the scoreboard, so the plays beside it need not have led to it."""

    @property
    def time(self) -> float:
        return self.offset + self.middle

    def as_play(self) -> Play:
        return Play(*(getattr(self, column.name) for column in fields(Play)))


@dataclass(frozen=True)
class GameVideo:
    id: str
    name: str
    start: float
    duration: float
    offset: float
    warnings: Sequence[str] = field(default_factory=list)
    edits: Sequence[float] = field(default_factory=list)
    """The times at which part of the game was cut out."""

    def last_edit(self, time: float) -> float:
        return max((edit for edit in self.edits if edit <= time), default=-math.inf)


@dataclass(frozen=True)
class ScoreReading:
    """A score, from when a video's scoreboard first showed it until it last did."""

    video: str
    time: float
    until: float
    period: int | None
    clock: float | None
    score: Score


@dataclass(frozen=True)
class Disagreement:
    video: str
    time: float
    team: str | None
    points: int
    """How many more the scoreboard has than the plays."""
    is_unseen: bool = False
    """They were scored while no scoreboard showed, and count without a play."""


@dataclass(frozen=True)
class Game:
    id: str
    videos: Sequence[GameVideo]
    plays: Sequence[GamePlay]
    teams: Sequence[Team] = ()
    """In the scoreboard's order, if `is_linked`."""
    is_linked: bool = False
    """Whether it is known which team is which on the scoreboard."""
    court: CourtName | None = None
    scores: Sequence[ScoreReading] = ()
    disagreements: Sequence[Disagreement] = ()
    unmatched: Sequence[tuple[str, str]] = field(default_factory=list)
    """For each correction whose play is no longer found: its video, and a sentence about it."""
    gathers: Sequence[GamePlay] = field(default=(), compare=False)
    """Takings of the ball after a basket. One is a rebound if its shot is corrected to a miss."""

    def videos_plays(self) -> list["VideoPlays"]:
        plays: dict[str, list[GamePlay]] = {video.id: [] for video in self.videos}
        for play in self.plays:
            plays[play.video].append(play)
        return [
            VideoPlays(v.id, v.name, v.start, v.duration, plays[v.id], self.id) for v in self.videos
        ]

    def team_named(self, name: str | None) -> Team | None:
        return next((team for team in self.teams if str(team) == name), None)


@dataclass(frozen=True)
class VideoPlays:
    """One video, from `start` on. The plays are in time order, on the video's own clock."""

    id: str
    name: str
    start: float
    duration: float
    plays: Sequence[GamePlay]
    part_of: str | None = None
    """The name of a game that several videos share."""
