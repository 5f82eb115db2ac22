"""Which plays are exported."""

import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from courtside.basketball.actions import Action, Outcome
from courtside.basketball.events import Play
from courtside.basketball.game import GamePlay, VideoPlays

_WORDS = {
    Outcome.MADE: "made makes baskets",
    Outcome.MISSED: "missed misses",
    Action.PASS: "passes",
    3: "threes 3-pointers",
}


def fact_words(play: Play) -> str:
    """A search's words are sought in these, in the sentence and in the video's name."""
    actions = [f"{action.replace('_', ' ')}s" for action in (play.action, play.family) if action]
    words = [_WORDS.get(fact) for fact in (play.outcome, play.action, play.points)]
    return " ".join(dict.fromkeys(filter(None, (*actions, *words, play.team, play.player))))


def _plain(text: str | None) -> str:
    """Without capitals or accents."""
    letters = unicodedata.normalize("NFD", text or "")
    return "".join(c for c in letters if unicodedata.category(c) != "Mn").lower()


@dataclass(frozen=True)
class Search:
    """The report's `search.js` does the same."""

    words: str = ""
    action: Action | None = None
    outcome: Outcome | None = None
    team: str | None = None
    player: str | None = None
    """A number, or a part of a name."""
    points: int | None = None

    def finds(self, video: VideoPlays, play: Play) -> bool:
        text = _plain(f"{play.sentence} {video.name} {fact_words(play)}")
        player = _plain(self.player).removeprefix("#")
        number = player.lstrip("0") or player
        return (
            self.action in (None, play.action, play.family)
            and self.outcome in (None, play.outcome)
            and (self.team is None or _plain(self.team) == _plain(play.team))
            and self.points in (None, play.points)
            and (number == play.number if player.isdigit() else player in _plain(play.player))
            and all(word in text for word in _plain(self.words).split())
        )


@dataclass(frozen=True)
class Selection:
    """What each format is written from."""

    videos: Sequence[VideoPlays]
    search: Search
    copies: Mapping[str, Path]
    """By each video's id, the report's copy of it. It begins at the video's `start`."""
    margin: float = 0.0
    """Seconds of video around each play."""

    @property
    def chosen(self) -> list[tuple[VideoPlays, GamePlay]]:
        pairs = ((video, play) for video in self.videos for play in video.plays)
        return [pair for pair in pairs if self.search.finds(*pair)]
