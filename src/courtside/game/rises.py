"""From the scores that a scoreboard showed to those that counted.

The table keys a basket in steps, gives it to the wrong side, takes it back or makes a three a two.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import attrgetter, sub

from courtside.basketball.game import Game, GamePlay, Score, ScoreReading
from courtside.game.stretches import UNFILMED_SECONDS, stretches

USUAL_LAG_SECONDS, MAX_LAG_SECONDS = 7.0, 20.0
"""From the middle of a shot until the graphic changes. The longer needs a basket that was seen."""
MAX_HIDDEN_SECONDS = 10.0
"""While the graphic is off for longer, two points may be two free throws."""
KEYING_SECONDS, REVIEW_SECONDS = 4.0, 300.0
"""Between the steps of one entry, and until officials change a basket's value."""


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
    last_edit: float
    """In the game's seconds. No earlier shot explains it."""

    @property
    def is_one_basket(self) -> bool:
        is_brief = self.time - self.since <= MAX_HIDDEN_SECONDS
        return self.is_filmed and (self.points == 1 or (self.points <= 3 and is_brief))

    def earliest(self, lag: float) -> float:
        """For a shot that shows on the scoreboard at most so late."""
        return max(self.since - lag, self.last_edit)

    def team(self, game: Game) -> str | None:
        return str(game.teams[self.side]) if game.is_linked else None

    def may_follow(self, play: GamePlay, game: Game, lag: float = MAX_LAG_SECONDS) -> bool:
        """Whether this is a shot of its side, as far as is known, and at the right time."""
        is_due = play.is_shot and self.earliest(lag) <= play.time <= self.time
        return is_due and (None in (team := self.team(game), play.team) or play.team == team)


def find_rises(game: Game) -> list[Rise]:
    """Each reading's score is as it should have been."""
    return [rise for readings in stretches(game) for rise in _settled(readings, game)[1]]


def score_lines(game: Game) -> Iterator[list[tuple[float, Score]]]:
    """For each stretch, its first score and each change, over the game's seconds."""
    offsets = {video.id: video.offset for video in game.videos}
    for readings in stretches(game):
        first, rises = _settled(readings, game)
        changes = dict.fromkeys((rise.time, rise.reading.score) for rise in rises)
        yield [(offsets[readings[0].video] + readings[0].time, first), *changes]


def _settled(readings: Sequence[ScoreReading], game: Game) -> tuple[Score, list[Rise]]:
    """One stretch's first score, without what was taken back later, and its rises."""
    rises = list[Rise]()
    for step in _moved_to_their_sides(_as_entries(_steps(readings, game))):
        earlier = [n for n in reversed(range(len(rises))) if rises[n].side == step.side]
        if step.points < 0:
            _take_back(step, rises, earlier)
        elif (number := _reviewed(step, rises, earlier, game)) is None:
            rises.append(step)
        else:
            rises[number] = replace(rises[number], points=rises[number].points + step.points)
    rises, settled, first = [rise for rise in rises if rise.points], [], readings[-1].score
    for rise in rises:
        first = _plus(first, rise.side, -rise.points)
    score = first
    for reading, group in groupby(rises, attrgetter("reading")):
        for rise in (together := list(group)):
            score = _plus(score, rise.side, rise.points)
        settled += [replace(rise, reading=replace(reading, score=score)) for rise in together]
    return first, settled


def _plus(score: Score, side: int, points: int) -> Score:
    return (score[0], score[1] + points) if side else (score[0] + points, score[1])


def _steps(readings: Sequence[ScoreReading], game: Game) -> Iterator[Rise]:
    """Each change of each side's score. A fall has negative points."""
    videos = {video.id: video for video in game.videos}
    for old, new in pairwise(readings):
        video = videos[new.video]
        since, time = videos[old.video].offset + old.until, video.offset + new.time
        is_filmed = old.video == new.video and new.time - video.start > UNFILMED_SECONDS
        edit = video.offset + video.last_edit(new.time)
        for side, points in enumerate(map(sub, new.score, old.score)):
            if points:
                yield Rise(side, points, since, time, new, is_filmed, edit)


def _as_entries(steps: Iterable[Rise]) -> list[Rise]:
    """Quick steps of one side that one basket can make are one rise."""
    entries = list[Rise]()
    for step in steps:
        last = entries[-1] if entries and entries[-1].side == step.side else None
        is_quick = last and step.is_one_basket and step.time - last.time <= KEYING_SECONDS
        if last and is_quick and step.points > 0 and 0 < last.points <= 3 - step.points:
            entries[-1] = replace(
                step, points=last.points + step.points, since=last.since, is_filmed=last.is_filmed
            )
        else:
            entries.append(step)
    return entries


def _moved_to_their_sides(steps: list[Rise]) -> list[Rise]:
    """Points that pass from one side to the other were scored when they first showed."""
    for fall in [step for step in steps if step.points < 0]:
        alike = [step for step in steps if step.points == -fall.points]
        given = [
            s for s in alike if s.side != fall.side and abs(s.time - fall.time) <= KEYING_SECONDS
        ]
        first = [
            s for s in alike if s.side == fall.side and 0 < fall.time - s.time <= REVIEW_SECONDS
        ]
        if given and first:
            steps[steps.index(first[-1])] = replace(first[-1], side=1 - fall.side)
            steps = [step for step in steps if step not in (fall, given[0])]
    return steps


def _take_back(fall: Rise, rises: list[Rise], earlier: Sequence[int]) -> None:
    """From a rise of its size or, for one point, a three. Else from the latest ones."""
    fitting = (-fall.points, 3) if fall.points == -1 else (-fall.points,)
    recent = (number for number in earlier if fall.time - rises[number].time <= REVIEW_SECONDS)
    left = -fall.points
    for number in [*(number for number in recent if rises[number].points in fitting), *earlier]:
        taken = min(left, rises[number].points)
        rises[number], left = (
            replace(rises[number], points=rises[number].points - taken),
            left - taken,
        )


def _reviewed(step: Rise, rises: Sequence[Rise], earlier: Sequence[int], game: Game) -> int | None:
    """For a point that no shot explains, an earlier two that was seen to be taken as a three."""
    if step.points != 1 or not (earlier and step.is_one_basket):
        return None
    since = rises[earlier[0]].time
    if any(play.time > since and step.may_follow(play, game) for play in game.plays):
        return None
    threes = [play for play in game.plays if play.is_basket and play.points == 3]
    for number in earlier:
        two = rises[number]
        is_recent = two.points == 2 and step.time - two.time <= REVIEW_SECONDS
        if is_recent and any(two.may_follow(three, game, USUAL_LAG_SECONDS) for three in threes):
            return number
    return None
