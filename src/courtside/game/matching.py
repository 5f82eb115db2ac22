"""Which shots a rise of the score comes from."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, takewhile

import numpy as np
from scipy.optimize import linear_sum_assignment

from courtside.basketball.actions import Action, Outcome
from courtside.basketball.game import Game, GamePlay
from courtside.game.rises import MAX_LAG_SECONDS, Rise, find_rises

SURE_LAG_SECONDS = 12.0
"""A basket that has not shown after so long did not count."""
TRIP_SECONDS = 90.0
"""From a foul to its last free throw."""
DOUBT_COST, MAX_COST = 0.75, 1.5
"""Of a shot for a rise: each fact that speaks against it, and the most that may."""
OTHER_VALUE_DOUBT = 0.2
"""A two is easily taken for a three."""


class Shots:
    """Each can explain one rise."""

    def __init__(self, game: Game) -> None:
        self._game, self._plays, self.taken = game, game.plays, set[int]()
        self._times, self.rises = [play.time for play in game.plays], find_rises(game)

    def _previous(self, rise: Rise) -> float:
        """When its side's score last rose."""
        times = (r.time for r in self.rises if r.side == rise.side and r.time < rise.time)
        return max(times, default=0)

    def between(self, start: float, end: float) -> range:
        """The indexes of all plays."""
        return range(bisect_left(self._times, start), bisect_right(self._times, end))

    def before(self, rise: Rise, lag: float = MAX_LAG_SECONDS) -> list[int]:
        """Their indexes, the latest first."""
        span = reversed(self.between(rise.earliest(lag), rise.time))
        return [n for n in span if self._plays[n].is_shot and n not in self.taken]

    def baskets(self, rise: Rise, lag: float = MAX_LAG_SECONDS) -> list[int]:
        """Of those, the ones that its side may have made."""
        made = (n for n in self.before(rise, lag) if self._plays[n].is_basket)
        return [n for n in made if rise.may_follow(self._plays[n], self._game, lag)]

    def trip(self, rise: Rise) -> list[int]:
        """Baskets with free throws among them that add up to it, as keyed once after a foul."""
        last = self._previous(rise)
        made = [n for n in self.baskets(rise, TRIP_SECONDS) if self._times[n] > last]
        totals = list(accumulate(worth(self._plays[n]) for n in made))
        if rise.points not in totals[1:] or self._times[made[0]] < rise.since - MAX_LAG_SECONDS:
            return []
        made = made[: totals.index(rise.points) + 1]
        return made if any(self._plays[n].is_free_throw for n in made) else []

    def free_throws(self, rise: Rise) -> list[int]:
        """Those that a rise of several points must come from, whatever was seen of their outcomes.

        The likeliest come first. One alone may be a field goal from the line, if the clock runs.
        """
        last = self._previous(rise)
        span = self.between(max(last, rise.earliest(TRIP_SECONDS)), rise.time)
        own = [n for n in span if rise.may_follow(self._plays[n], self._game, TRIP_SECONDS)]
        line = list(takewhile(lambda n: self._plays[n].is_free_throw, reversed(own)))
        if not (line and rise.points in (2, 3) and line[0] in self.before(rise, SURE_LAG_SECONDS)):
            return []
        clock = self._plays[line[0]].clock
        is_stopped = clock is not None and clock == rise.reading.clock
        plays_on = any(self._plays[n].action is Action.REBOUND for n in span if n > line[0])
        if plays_on or any(self._plays[n].is_basket for n in own if n not in line):
            return []
        ranks = {Outcome.MADE: 0, None: 1, Outcome.MISSED: 2}
        line.sort(key=lambda n: ranks[self._plays[n].outcome])
        return line[: rise.points] if is_stopped or len(line) > 1 else []

    def baskets_for(self, rise: Rise) -> list[int]:
        """The baskets that make up the rise, or as much of it as they can. The earliest are due."""
        made = self.baskets(rise)[::-1]
        chosen, left = [n for n in made if self._plays[n].points == rise.points][:1], rise.points
        for number in made if not chosen else ():
            if worth(self._plays[number]) <= left:
                chosen.append(number)
                left -= worth(self._plays[number])
        return chosen

    def cost(self, rise: Rise, number: int) -> float:
        """Of this shot as the one that scored."""
        play, team = self._plays[number], rise.team(self._game)
        longest = MAX_LAG_SECONDS if play.is_basket else SURE_LAG_SECONDS
        if (late := max(rise.since - play.time, 0) / longest) > 1:
            return MAX_COST
        later = (self._plays[n] for n in self.between(play.time, rise.time)[1:])
        plays_on = any(team and p.team == team and not p.is_shot for p in later)
        doubts = (
            play.outcome is Outcome.MISSED,
            plays_on and not play.is_basket,
            None not in (team, play.team) and play.team != team,
            bool(play.points) and play.is_free_throw != (rise.points == 1),
            OTHER_VALUE_DOUBT * (play.points not in (None, rise.points)),
        )
        # The square keeps two quick baskets in the order of their rises.
        lateness = (late - 0.3 if play.is_basket else late / 2) + late**2 / 20
        return lateness + DOUBT_COST * sum(doubts)

    def likeliest(self, rises: Sequence[Rise]) -> Iterator[tuple[Rise, int]]:
        """For those that have one, the shot that scored."""
        costs = np.full((len(rises), len(self._plays)), MAX_COST)
        for row, rise in zip(costs, rises, strict=True):
            for number in self.before(rise):
                row[number] = self.cost(rise, number)
        for row, number in zip(*linear_sum_assignment(costs.clip(max=MAX_COST)), strict=True):
            if costs[row, number] < MAX_COST:
                yield rises[row], int(number)


def worth(basket: GamePlay) -> int:
    """A field goal of unknown value counts the two that it is sure of."""
    return basket.points or (1 if basket.is_free_throw else 2)
