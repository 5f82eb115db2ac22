"""The scoreboard against the plays: it confirms, overrules and adds baskets, or disagrees."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import itemgetter, sub

from courtside.basketball.actions import Action, Outcome
from courtside.basketball.game import Disagreement, Game, GamePlay, Score, ScoreReading

USUAL_LAG_SECONDS, MAX_LAG_SECONDS = 7.0, 20.0
"""From the middle of a shot until the graphic changes. The longer needs a basket that was seen."""
SURE_LAG_SECONDS = 12.0
"""A basket that has not shown after so long did not count."""
MAX_HIDDEN_SECONDS = 10.0
"""While the graphic is off for longer, two points may be two free throws."""
ADDED_SECONDS = -4.0, -1.0
"""From the change, to the start and end of a basket that the picture missed."""
MIN_LINK_VOTES = 0.5


@dataclass(frozen=True)
class Rise:
    side: int
    points: int
    since: float
    time: float
    """When the old score last showed and the new one first, in the game's seconds."""
    reading: ScoreReading
    is_filmed: bool
    """It was not scored before its video began."""

    @property
    def is_one_basket(self) -> bool:
        is_brief = self.time - self.since <= MAX_HIDDEN_SECONDS
        return self.is_filmed and (self.points == 1 or (self.points <= 3 and is_brief))


def rising(readings: Sequence[ScoreReading]) -> list[ScoreReading]:
    """Without the videos' scores that fall from one video to the next, by the most time shown."""
    chains: list[tuple[float, list[ScoreReading]]] = [(0, [])]
    for _, group in groupby(readings, key=lambda reading: reading.video):
        video = list(group)
        fitting = (
            c for c in chains if not c[1] or min(map(sub, video[0].score, c[1][-1].score)) >= 0
        )
        seconds, chain = max(fitting, key=itemgetter(0))
        chains.append((seconds + sum(r.until - r.time + 1 for r in video), chain + video))
    return max(chains, key=itemgetter(0))[1]


def find_rises(game: Game) -> list[Rise]:
    videos, rises = {video.id: video for video in game.videos}, list[Rise]()
    for old, new in pairwise(game.scores):
        video = videos[new.video]
        since, time = videos[old.video].offset + old.until, video.offset + new.time
        steps = [after - before for before, after in zip(old.score, new.score, strict=True)]
        for side, points in enumerate(steps) if min(steps) >= -3 else ():
            is_filmed = old.video == new.video and new.time - video.start > -ADDED_SECONDS[1] + 1.5
            if points > 0:
                rises.append(Rise(side, points, since, time, new, is_filmed))
            # The table takes back a basket, or makes a three a two.
            elif points and (earlier := [n for n, r in enumerate(rises) if r.side == side]):
                rises[earlier[-1]] = replace(
                    last := rises[earlier[-1]], points=last.points + points
                )
    return [rise for rise in rises if rise.points > 0]


class _Shots:
    """Each can explain one rise."""

    def __init__(self, plays: Sequence[GamePlay]) -> None:
        self._plays, self.taken = plays, set[int]()
        self._times = [play.time for play in plays]

    def before(self, rise: Rise, lag: float) -> list[int]:
        """Their indexes, the latest first."""
        span = range(
            bisect_left(self._times, rise.since - lag), bisect_right(self._times, rise.time)
        )
        return [n for n in reversed(span) if self._plays[n].is_shot and n not in self.taken]

    def baskets_for(self, rise: Rise, team: str | None) -> list[int]:
        """The baskets that make up the rise, or as much of it as they can."""
        made = [n for n in self.before(rise, MAX_LAG_SECONDS) if self._plays[n].is_basket]
        made = [
            n for n in made if None in (team, self._plays[n].team) or self._plays[n].team == team
        ]
        chosen, left = [n for n in made if self._plays[n].points == rise.points][:1], rise.points
        for number in made if not chosen else ():
            if worth(self._plays[number]) <= left:
                chosen.append(number)
                left -= worth(self._plays[number])
        return chosen


def worth(basket: GamePlay) -> int:
    """A field goal of unknown value counts the two that it is sure of."""
    return basket.points or (1 if basket.is_free_throw else 2)


def link_sides(game: Game) -> Game:
    """With the teams in the scoreboard's order, if the shots before its rises tell it."""
    names, shots, votes = [str(team) for team in game.teams], _Shots(game.plays), 0.0
    for rise in find_rises(game) if len(names) == 2 else ():
        for play in (game.plays[n] for n in shots.before(rise, USUAL_LAG_SECONDS)[:1]):
            if play.team in names:
                sureness = 2 * (play.team_probability or 1) - 1
                votes += sureness if play.team == names[rise.side] else -sureness
    if abs(votes) < MIN_LINK_VOTES:
        return game
    return replace(game, teams=game.teams[:: 1 if votes > 0 else -1], is_linked=True)


def follow_scoreboard(game: Game) -> Game:
    """The plays as the scoreboard would have them."""
    plays, shots, added, unexplained = list(game.plays), _Shots(game.plays), [], []
    for rise in find_rises(game):
        team = _team_of(rise, game)
        if rise.is_one_basket:
            chosen = dict.fromkeys(_likeliest(rise, team, shots, plays), rise.points)
            added += [] if chosen else [_basket_of(rise, team)]
        else:
            chosen = {n: worth(plays[n]) for n in shots.baskets_for(rise, team)}
            if sum(chosen.values()) < rise.points:
                unexplained.append(rise)
                chosen = dict.fromkeys(chosen, 0)
        for number, points in chosen.items():
            plays[number] = _confirmed(plays[number], points, team)
        shots.taken |= chosen.keys()
    for number, play in enumerate(plays):
        if play.is_shot and number not in shots.taken and _is_denied(play, game, unexplained):
            plays[number] = replace(play, outcome=Outcome.MISSED, outcome_probability=None)
    return replace(game, plays=sorted([*plays, *added], key=lambda play: play.time))


def _team_of(rise: Rise, game: Game) -> str | None:
    return str(game.teams[rise.side]) if game.is_linked else None


def _likeliest(rise: Rise, team: str | None, shots: _Shots, plays: Sequence[GamePlay]) -> list[int]:
    """The one shot that scored, or none."""

    def cost(number: int) -> float:
        play = plays[number]
        late = max(rise.since - play.time, 0) / USUAL_LAG_SECONDS
        against = (play.outcome is Outcome.MISSED) + (
            None not in (team, play.team) and play.team != team
        )
        against += bool(play.points) and play.is_free_throw != (rise.points == 1)
        return (late / 3 - 0.3 if play.is_basket else late if late <= 1 else 9) + 0.75 * against

    best = min(shots.before(rise, MAX_LAG_SECONDS), key=cost, default=None)
    return [best] if best is not None and cost(best) < 1.5 else []


def _confirmed(play: GamePlay, points: int, team: str | None) -> GamePlay:
    """`points` is 0 where the scoreboard does not tell them."""
    if None not in (team, play.team) and play.team != team:
        play = replace(play, track=None, number=None, player=None, position=None)
    if points == 1:
        play = replace(play, action=Action.FREE_THROW)
    elif points and (
        play.is_free_throw or (points == 3 and play.action in (Action.LAYUP, Action.DUNK))
    ):
        play = replace(play, action=Action.SHOT)
    return replace(
        play,
        outcome=Outcome.MADE,
        outcome_probability=None,
        points=points or play.points,
        team=team or play.team,
        team_probability=play.team_probability if team in (None, play.team) else None,
    )


def _basket_of(rise: Rise, team: str | None) -> GamePlay:
    reading = rise.reading
    hidden = min(rise.time - rise.since, MAX_HIDDEN_SECONDS)
    start, end = (round(reading.time + seconds, 3) for seconds in ADDED_SECONDS)
    return GamePlay(
        round(max(start - hidden * (hidden > 1), 0), 3),
        end,
        "",
        action=Action.FREE_THROW if rise.points == 1 else Action.SHOT,
        outcome=Outcome.MADE,
        team=team,
        points=rise.points,
        period=reading.period,
        clock=reading.clock,
        source="scoreboard",
        video=reading.video,
        offset=rise.time - reading.time,
    )


def _is_denied(shot: GamePlay, game: Game, unexplained: Iterable[Rise]) -> bool:
    """Whether the scoreboard showed for long enough round a shot, and has no points for it."""
    lag = SURE_LAG_SECONDS if shot.is_basket else USUAL_LAG_SECONDS
    readings = [reading for reading in game.scores if reading.video == shot.video]
    is_shown = (
        readings and readings[0].time <= shot.start and shot.middle + lag <= readings[-1].until
    )
    # A graphic whose score never changes may be out of use.
    is_used = len(readings) > 1 or not shot.is_basket
    is_open = any(rise.since - MAX_LAG_SECONDS <= shot.time <= rise.time for rise in unexplained)
    return bool(is_shown and is_used and not is_open and shot.outcome is not Outcome.MISSED)


def audit(game: Game) -> Game:
    """With the score after each basket, and where the plays and the scoreboard differ."""
    plays = [replace(play, standing=None) if play.standing else play for play in game.plays]
    shots, disagreements = _Shots(plays), []
    for rise in find_rises(game):
        team, reading = _team_of(rise, game), rise.reading
        shots.taken.update(baskets := shots.baskets_for(rise, team))
        if missing := rise.points - sum(worth(plays[number]) for number in baskets):
            is_unseen = rise.is_filmed and not rise.is_one_basket
            disagreements.append(
                Disagreement(reading.video, reading.time, team, missing, is_unseen)
            )
        elif rise.is_one_basket:
            plays[baskets[0]] = replace(plays[baskets[0]], standing=reading.score)
    disagreements += [
        Disagreement(play.video, play.start, play.team, -worth(play))
        for number, play in enumerate(plays)
        if play.is_basket and number not in shots.taken and _is_denied(play, game, ())
    ]
    return replace(game, plays=plays, disagreements=disagreements)


def running_score(game: Game) -> list[tuple[float, Score]]:
    """Over the game's seconds: the scoreboard's, or else counted from the plays."""
    if game.scores:
        offsets = {video.id: video.offset for video in game.videos}
        return [(offsets[reading.video] + reading.time, reading.score) for reading in game.scores]
    names, line = [str(team) for team in game.teams], [(0.0, (0, 0))]
    for play in game.plays if len(names) == 2 else ():
        if play.is_basket and play.team in names:
            (first, second), points = line[-1][1], worth(play)
            scored = (first + points, second) if play.team == names[0] else (first, second + points)
            line.append((play.time, scored))
    return line
