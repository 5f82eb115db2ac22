"""How plays follow from one another: possessions, assists, kinds of rebound and turnovers."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from courtside.basketball.actions import Action, Outcome
from courtside.basketball.game import Game, GamePlay
from courtside.game.identities import is_same_player

ASSIST_SECONDS, REBOUND_SECONDS, TURNOVER_SECONDS = 2.5, 4.0, 3.0
"""From the end of one play to the start of the one that follows from it."""
MAX_PAUSE_SECONDS = 20.0


@dataclass(frozen=True)
class Links:
    """To earlier plays, by their indexes."""

    assist: int | None = None
    """Of a basket: the pass that led to it."""
    miss: int | None = None
    """Of a rebound."""
    turnover: int | None = None
    """Of a steal: the play in which the other team last had the ball."""


def link_plays(plays: Sequence[GamePlay]) -> list[Links]:
    return [_links(plays, number) for number in range(len(plays))]


def _links(plays: Sequence[GamePlay], number: int) -> Links:
    def earlier(back: int, seconds: float) -> GamePlay | None:
        other = plays[number - back] if back <= number else None
        return other if other and _follows(play, other, seconds) else None

    play = plays[number]
    if play.action is Action.REBOUND and (shot := earlier(1, REBOUND_SECONDS)):
        return Links(miss=number - 1 if shot.is_shot and shot.outcome is not Outcome.MADE else None)
    if play.action is Action.STEAL and (lost := earlier(1, TURNOVER_SECONDS)):
        is_opponent = play.team and lost.team and lost.team != play.team
        return Links(turnover=number - 1 if is_opponent and not lost.is_shot else None)
    if play.is_basket and not play.is_free_throw and play.team and not play.has_rough_time:
        back = 2 if (last := earlier(1, ASSIST_SECONDS)) and last.action is Action.DRIBBLE else 1
        given = earlier(back, ASSIST_SECONDS)
        if given and given.action is Action.PASS and given.team == play.team:
            return Links(assist=None if is_same_player(given, play) else number - back)
    return Links()


def _follows(play: GamePlay, other: GamePlay, seconds: float) -> bool:
    return other.video == play.video and play.start - other.end <= seconds


def without_rebounds_of_baskets(game: Game) -> Game:
    """Whoever takes the ball from under the net has no rebound, unless a user says so."""
    plays, gathers = list[GamePlay](), list[GamePlay]()
    for last, play in zip([None, *game.plays], game.plays, strict=False):
        shot = last if last and last.is_shot and _follows(play, last, REBOUND_SECONDS) else None
        if play.action is not Action.REBOUND or play.source == "corrected":
            is_gather = False
        elif shot:
            # An added basket's time is rough, and it may have followed its own team's rebound.
            is_opponent = None not in (shot.team, play.team) and shot.team != play.team
            is_gather = shot.is_basket and (not shot.has_rough_time or is_opponent)
        else:
            is_gather = play in game.gathers
        (gathers if is_gather else plays).append(play)
    return replace(game, plays=plays, gathers=gathers)


def is_offensive(rebound: GamePlay, miss: GamePlay | None) -> bool | None:
    return rebound.team == miss.team if miss and miss.team and rebound.team else None


def possessions(plays: Sequence[GamePlay]) -> list[range]:
    """A team keeps the ball until it scores or loses it. An offensive rebound goes on with it."""
    spans: list[range] = []
    team = None
    for number, play in enumerate(plays):
        last = plays[number - 1]
        goes_on = (
            number
            and play.video == last.video
            and play.action is not Action.STEAL
            and (None in (team, play.team) or play.team == team)
            and (play.is_free_throw or not last.is_basket)
            and (play.is_free_throw or play.time - last.time <= MAX_PAUSE_SECONDS)
        )
        spans.append(range(spans.pop().start if goes_on else number, number + 1))
        team = play.team or (team if goes_on else None)
    return spans
