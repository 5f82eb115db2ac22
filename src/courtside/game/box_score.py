"""The box score. Each figure is a list of plays, so that it can be checked by watching them."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from courtside.basketball.actions import Action
from courtside.basketball.game import Game, GamePlay
from courtside.game.matching import worth
from courtside.game.possessions import Links, is_offensive, link_plays, possessions

UNKNOWN = "unknown"
COUNTS = (
    *(
        "made",
        "attempts",
        "threes_made",
        "threes_attempts",
        "free_throws_made",
        "free_throws_attempts",
    ),
    *("offensive_rebounds", "defensive_rebounds", "rebounds", "assists", "steals", "turnovers"),
    *("shots_of_unknown_outcome", "baskets_of_unknown_value"),
)
"""`made` and `attempts` are field goals."""


@dataclass
class Row:
    name: str | None = None
    points: int = 0
    plays: dict[str, list[int]] = field(default_factory=lambda: defaultdict(list))
    """For `points` and each of `COUNTS`, the indexes of the plays."""

    def figures(self) -> dict[str, int]:
        return {"points": self.points} | {name: len(self.plays.get(name, ())) for name in COUNTS}


@dataclass
class TeamRows:
    total: Row = field(default_factory=Row)
    players: dict[str, Row] = field(default_factory=lambda: defaultdict(Row))
    """By number, or by name where there is none. What has no known player is under `UNKNOWN`."""
    possessions: int = 0


def box_score(game: Game) -> dict[str, TeamRows]:
    """By team. What has no known team is under `UNKNOWN`."""
    box = defaultdict(TeamRows, {str(team): TeamRows() for team in game.teams})
    names = list(box)

    def add(
        team: str | None, player: GamePlay | None, figure: str, number: int | None, points: int = 0
    ) -> None:
        rows = box[team or UNKNOWN]
        row = rows.players[(player and (player.number or player.player)) or UNKNOWN]
        row.name = row.name or (player.player if player else None)
        for each in (row, rows.total):
            each.points += points
            each.plays[figure] += [] if number is None else [number]

    for number, (play, links) in enumerate(zip(game.plays, link_plays(game.plays), strict=True)):
        for figure in _figures(play, links, game.plays):
            add(play.team, play, figure, number, worth(play) if figure == "points" else 0)
        if links.assist is not None:
            add(play.team, game.plays[links.assist], "assists", number)
        if play.action is Action.STEAL:
            lost = None if links.turnover is None else game.plays[links.turnover]
            others = [name for name in names if name != play.team]
            other = others[0] if play.team and len(others) == 1 else None
            add(lost.team if lost else other, lost, "turnovers", number)
    for gap in game.disagreements:
        if gap.is_unseen:
            add(gap.team, None, "points", None, gap.points)
    for span in possessions(game.plays):
        if team := next(filter(None, (game.plays[number].team for number in span)), None):
            box[team].possessions += 1
    for rows in box.values():
        order = sorted(rows.players, key=lambda key: (key == UNKNOWN, len(key), key))
        rows.players = {key: rows.players[key] for key in order}
    return dict(box)


def _figures(play: GamePlay, links: Links, plays: Sequence[GamePlay]) -> Iterator[str]:
    if play.action is Action.STEAL:
        yield "steals"
    elif play.action is Action.REBOUND:
        yield "rebounds"
        offensive = is_offensive(play, None if links.miss is None else plays[links.miss])
        if offensive is not None:
            yield "offensive_rebounds" if offensive else "defensive_rebounds"
    elif play.is_shot and play.outcome is None:
        yield "shots_of_unknown_outcome"
    elif play.is_shot:
        for kind in (
            ["free_throws_"]
            if play.is_free_throw
            else ["", "threes_"]
            if play.points == 3
            else [""]
        ):
            yield f"{kind}attempts"
            if play.is_basket:
                yield f"{kind}made"
        if play.is_basket:
            yield "points"
            if not (play.points or play.is_free_throw):
                yield "baskets_of_unknown_value"
