"""The plays that are part of the game: no replays, and nothing with a dead ball."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import pairwise, zip_longest
from typing import NamedTuple

from courtside.basketball.actions import Action
from courtside.basketball.court import CourtName
from courtside.basketball.game import Game, GamePlay, Team
from courtside.game.identities import identified
from courtside.game.numbers import choose_numbers
from courtside.game.places import placed
from courtside.game.sightings import Narration, Place
from courtside.game.timing import Timing

ROUTINE_SECONDS, PAUSE_SECONDS = 3.0, 20.0
"""To a free throw: from the last bounce at the line, and from the free throw before."""
RESTART_SECONDS = 3.0
"""The clock starts once the rebound of a last free throw is touched, and may be so much late."""


class Seen(NamedTuple):
    play: GamePlay
    end: int | None
    """The one that it attacks."""
    camera_shot: tuple[float, float]
    must_score: bool
    """A shot while the clock stands may be for fun, unless the scoreboard counts it."""


def live_plays(
    timing: Timing,
    narration: Narration,
    kits: Sequence[Team],
    teams: Sequence[Team],
    courts: Sequence[CourtName],
) -> list[Seen]:
    seen = list(_in_play(timing, narration, kits, teams, courts))
    return list(_without_routines(_without_pauses(seen)))


def without_dead_shots(game: Game, seen: Iterable[Seen]) -> Game:
    """Once the scoreboard has had its say."""
    unsure = {(each.play.video, each.play.start) for each in seen if each.must_score}
    plays = [p for p in game.plays if p.is_basket or (p.video, p.start) not in unsure]
    return replace(game, plays=plays)


def _in_play(
    timing: Timing,
    narration: Narration,
    kits: Sequence[Team],
    teams: Sequence[Team],
    courts: Sequence[CourtName],
) -> Iterator[Seen]:
    video = timing.video
    replays = {
        shot for shot in {s.camera_shot for s in narration.sightings} if timing.is_replay(shot)
    }
    sightings = [
        sighting for sighting in narration.sightings if sighting.camera_shot not in replays
    ]
    last = None
    for sighting, number in zip(sightings, choose_numbers(sightings, kits, teams), strict=True):
        team = kits[sighting.kit] if kits and sighting.kit is not None else None
        period, clock = timing.at(sighting.play.middle)
        play = replace(
            GamePlay(**vars(sighting.play), video=video.id, offset=video.offset),
            team=str(team) if team else None,
            number=number,
            period=period,
            clock=clock,
            source="model",
            has_users_words=narration.has_users_words,
        )
        is_stopped = timing.is_stopped(play)
        play = placed(identified(play, teams), sighting, courts, is_stopped=is_stopped)
        follows_a_miss = (
            play.action is Action.REBOUND and last and last.is_shot and not last.is_basket
        )
        is_rebound = follows_a_miss and not timing.is_stopped(play, RESTART_SECONDS)
        if play.is_free_throw or is_rebound or not is_stopped:
            # A shot with a position is a free throw only at the line.
            is_a_jump = sighting.play.action is Action.JUMP_SHOT and not play.position
            is_doubtful = play.is_basket or is_a_jump or timing.is_between_periods(clock)
            must_score = is_stopped and play.is_shot and is_doubtful
            end = sighting.places.get(courts[0], Place()).end
            yield Seen(last := play, end, sighting.camera_shot, must_score)


def _without_pauses(seen: Sequence[Seen]) -> list[Seen]:
    """Between two free throws of one trip to the line, the ball is only handed back."""
    shots, dead = [number for number, each in enumerate(seen) if each.play.is_shot], set[int]()
    for first, second in pairwise(shots):
        one, other = seen[first].play, seen[second].play
        is_one_trip = one.team == other.team and other.start - one.end <= PAUSE_SECONDS
        if one.is_free_throw and other.is_free_throw and is_one_trip:
            dead.update(range(first + 1, second))
    return [each for number, each in enumerate(seen) if number not in dead]


def _without_routines(seen: Sequence[Seen]) -> Iterator[Seen]:
    """Bounces before a free throw are no dribble."""
    for each, after in zip_longest(seen, (each.play for each in seen[1:])):
        play = each.play
        leads_to_one = after and after.is_free_throw and after.start - play.end <= ROUTINE_SECONDS
        if not (leads_to_one and play.action is Action.DRIBBLE):
            yield each
