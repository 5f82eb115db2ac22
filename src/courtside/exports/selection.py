"""Which plays are exported."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from courtside.basketball.actions import Action, Outcome
from courtside.basketball.events import Play
from courtside.basketball.game import Game


@dataclass(frozen=True)
class Search:
    """The report's `search.js` does the same."""

    words: str = ""
    action: Action | None = None
    outcome: Outcome | None = None
    team: str | None = None

    def finds(self, game: Game, play: Play) -> bool:
        text = f"{play.sentence} {game.name}".lower()
        return (
            self.action in (None, play.action, play.action and play.action.family)
            and self.outcome in (None, play.outcome)
            and self.team in (None, play.team)
            and all(word in text for word in self.words.lower().split())
        )


@dataclass(frozen=True)
class Selection:
    """What each format is written from."""

    games: Sequence[Game]
    search: Search
    copies: Mapping[str, Path]
    """By each game's id, the report's copy of its video. It begins at the game's `start`."""
    margin: float = 0.0
    """Seconds of video around each play."""

    @property
    def chosen(self) -> list[tuple[Game, Play]]:
        pairs = ((game, play) for game in self.games for play in game.plays)
        return [pair for pair in pairs if self.search.finds(*pair)]
