"""The scoreboard against the plays: it confirms, overrules and adds baskets, or disagrees."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import takewhile

from courtside.basketball.actions import Action, Outcome
from courtside.basketball.game import Disagreement, Game, GamePlay, Score, ScoreReading
from courtside.game.matching import SURE_LAG_SECONDS, Shots, worth
from courtside.game.rises import (
    MAX_HIDDEN_SECONDS,
    MAX_LAG_SECONDS,
    USUAL_LAG_SECONDS,
    Rise,
    score_lines,
)
from courtside.game.stretches import stretches

ADDED_SECONDS = -4.0, -1.0
"""From the change, to the start and end of a basket that the picture missed."""
MIN_LINK_VOTES = 0.5


def link_sides(game: Game) -> Game:
    """With the teams in the scoreboard's order, if the shots before its rises tell it."""
    names, shots, votes = [str(team) for team in game.teams], Shots(game), 0.0
    for rise in shots.rises if len(names) == 2 else ():
        for play in (game.plays[n] for n in shots.before(rise, USUAL_LAG_SECONDS)[:1]):
            if play.team in names:
                sureness = 2 * (play.team_probability or 1) - 1
                votes += sureness if play.team == names[rise.side] else -sureness
    if abs(votes) < MIN_LINK_VOTES:
        return game
    return replace(game, teams=game.teams[:: 1 if votes > 0 else -1], is_linked=True)


def follow_scoreboard(game: Game) -> Game:
    """The plays as the scoreboard would have them."""
    plays, shots = list(game.plays), Shots(game)
    rises = shots.rises
    left = {rise: rise.points for rise in rises}

    def confirm(rise: Rise, number: int, points: int, *, is_known: bool = True) -> None:
        plays[number] = _confirmed(plays[number], points * is_known, rise.team(game))
        shots.taken.add(number)
        left[rise] -= points

    for rise in rises:
        for number in shots.trip(rise) or shots.free_throws(rise):
            confirm(rise, number, worth(plays[number]))
    whole = [rise for rise in rises if rise.is_one_basket and left[rise] == rise.points]
    for rise, number in shots.likeliest(whole):
        confirm(rise, number, rise.points)
    several = [rise for rise in rises if left[rise] and not rise.is_one_basket]
    for rise in several:
        made = shots.baskets_for(rise)
        is_whole = sum(worth(plays[number]) for number in made) == rise.points
        for number in made:
            confirm(rise, number, worth(plays[number]), is_known=is_whole)
    # A basket whose kit or value was misread would count beside the points that it explains.
    for rise in several:
        for number in (n for n in shots.before(rise) if plays[n].is_basket):
            if left[rise] >= (1 if plays[number].is_free_throw else 2):
                points = min(worth(plays[number]), left[rise])
                confirm(rise, number, points, is_known=points == left[rise])
    unexplained, scores = [rise for rise in several if left[rise]], stretches(game)
    for number, play in enumerate(plays):
        if play.is_shot and number not in shots.taken and _is_denied(play, scores, unexplained):
            plays[number] = replace(play, outcome=Outcome.MISSED, outcome_probability=None)
    added = [_basket_of(rise, game) for rise in whole if left[rise]]
    return replace(game, plays=sorted([*plays, *added], key=lambda play: play.time))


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


def _basket_of(rise: Rise, game: Game) -> GamePlay:
    """It is put after the team's last play, and before the other team takes the ball."""
    reading, team = rise.reading, rise.team(game)
    hidden = min(rise.time - rise.since, MAX_HIDDEN_SECONDS)
    start, end = (reading.time + seconds for seconds in ADDED_SECONDS)
    # Two that are added at one change must differ in time, by which corrections find them.
    start -= hidden * (hidden > 1) + 0.1 * rise.side
    recent = [
        play
        for play in reversed(game.plays)
        if play.video == reading.video and 0 <= rise.time - play.time <= USUAL_LAG_SECONDS
    ]
    theirs = list(
        takewhile(lambda p: team and p.team not in (None, team) and not p.is_shot, recent)
    )
    if theirs and (early := end - theirs[-1].start) > 0:
        start, end = start - early, end - early
    for own in recent[len(theirs) :][:1]:
        start = max(start, own.end) if own.end < end else start
    return GamePlay(
        round(max(start, 0), 3),
        round(max(end, 0.1), 3),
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
        has_rough_time=True,
    )


def _is_denied(
    shot: GamePlay, scores: Iterable[list[ScoreReading]], unexplained: Iterable[Rise]
) -> bool:
    """Whether the scoreboard showed for long enough round a shot, and has no points for it."""
    lag = SURE_LAG_SECONDS if shot.is_basket else USUAL_LAG_SECONDS
    parts = [[each for each in part if each.video == shot.video] for part in scores]
    is_shown = any(
        part[0].time <= shot.start and shot.middle + lag <= part[-1].until for part in parts if part
    )
    # A graphic whose score never changes may be out of use.
    is_used = sum(map(len, parts)) > 1 or not shot.is_basket
    is_open = shot.outcome is None and any(
        rise.since - MAX_LAG_SECONDS <= shot.time <= rise.time for rise in unexplained
    )
    return bool(is_shown and is_used and not is_open and shot.outcome is not Outcome.MISSED)


def audit(game: Game) -> Game:
    """With the score after each basket, and where the plays and the scoreboard differ."""
    plays = [replace(play, standing=None) if play.standing else play for play in game.plays]
    shots, scores, disagreements = Shots(game), stretches(game), []
    for rise in shots.rises:
        reading = rise.reading
        shots.taken.update(baskets := shots.trip(rise) or shots.baskets_for(rise))
        if missing := rise.points - sum(worth(plays[number]) for number in baskets):
            is_a_trip = any(plays[n].is_free_throw and plays[n].source == "model" for n in baskets)
            is_unseen = rise.is_filmed and (is_a_trip or not rise.is_one_basket)
            disagreements.append(
                Disagreement(reading.video, reading.time, rise.team(game), missing, is_unseen)
            )
        elif rise.is_one_basket:
            plays[max(baskets)] = replace(plays[max(baskets)], standing=reading.score)
    disagreements += [
        Disagreement(play.video, play.start, play.team, -worth(play))
        for number, play in enumerate(plays)
        if play.is_basket and number not in shots.taken and _is_denied(play, scores, ())
    ]
    return replace(game, plays=plays, disagreements=disagreements)


def running_score(game: Game) -> list[tuple[float, Score]]:
    """Over the game's seconds: the scoreboard's without its mistakes, or else the plays'."""
    if game.scores:
        return [change for line in score_lines(game) for change in line]
    names, line = [str(team) for team in game.teams], [(0.0, (0, 0))]
    for play in game.plays if len(names) == 2 else ():
        if play.is_basket and play.team in names:
            (first, second), points = line[-1][1], worth(play)
            scored = (first + points, second) if play.team == names[0] else (first, second + points)
            line.append((play.time, scored))
    return line
