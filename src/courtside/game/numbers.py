"""Each play's number: by the votes for it, by the roster, and by the teammates' numbers."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from courtside.basketball.game import Team
from courtside.game.identities import name_of
from courtside.game.sightings import Sighting

MIN_NUMBER_VOTES, MIN_LISTED_VOTES, MIN_LEAD = 0.7, 0.4, 2.5
"""A misreading seldom hits a number on the roster. The lead is over the next number's votes."""
MIN_GLIMPSE_VOTES = 0.1
OFF_ROSTER_WEIGHT = 0.25
"""Most numbers that a roster lacks are misread, but it may be incomplete."""
HALF_SEEN_WEIGHT = 0.5
TEAMMATES, LINEUP_SECONDS = 4, 60.0
"""A team's five are known from its plays for so long before and after."""
REGULAR_PLAYS = 6
"""Beside a number that shows in so many, one that shows once is taken for an opponent's."""

Roster = Mapping[str, str]


class _Shirts(NamedTuple):
    """The numbers that show during a play."""

    time: float
    player: str | None
    teammates: set[str]

    @property
    def together(self) -> set[str]:
        return self.teammates | {self.player} if self.player else self.teammates


def choose_numbers(
    sightings: Sequence[Sighting], kits: Sequence[Team], teams: Sequence[Team]
) -> list[str | None]:
    """For one video's plays, in order. `kits` has the team in each of the video's kits."""
    numbers: dict[int, str | None] = {}
    for kit in {sighting.kit for sighting in sightings}:
        rosters = [team.roster for team in ([kits[kit]] if kits and kit is not None else teams)]
        plays = {index: sighting for index, sighting in enumerate(sightings) if sighting.kit == kit}
        seconds = 0 if kit is None else LINEUP_SECONDS
        numbers.update(zip(plays, _in_one_kit([*plays.values()], rosters, seconds), strict=True))
    return [numbers[index] for index in range(len(sightings))]


def _in_one_kit(
    sightings: Sequence[Sighting], rosters: Sequence[Roster], seconds: float
) -> Iterator[str | None]:
    """Each play is helped by those within so many seconds."""
    times = [sighting.play.middle for sighting in sightings]
    spans = [
        slice(bisect_left(times, t - seconds), bisect_right(times, t + seconds)) for t in times
    ]
    as_read = [_read(sighting, (), ()) for sighting in sightings]
    plays = [_read(s, rosters, as_read[span]) for s, span in zip(sightings, spans, strict=True)]
    for sighting, shirts, span in zip(sightings, plays, spans, strict=True):
        yield (
            _fifth_player(shirts, sighting.numbers, plays[span])
            or _whole_number(shirts, sighting.numbers, plays[span])
            or shirts.player
            or _glimpsed_regular(shirts, sighting.numbers, plays[span])
        )


def _read(sighting: Sighting, rosters: Sequence[Roster], near: Sequence[_Shirts]) -> _Shirts:
    player = _elect(sighting.numbers, rosters, near)
    teammates = {n for votes in sighting.teammates if (n := _elect(votes, rosters, near))}
    # Two tracks that show one number have swapped players, and it may be either's.
    return _Shirts(
        sighting.play.middle, None if player in teammates else player, teammates - {player}
    )


def _fifth_player(shirts: _Shirts, glimpsed: Container[str], near: Sequence[_Shirts]) -> str | None:
    """The one number that shows beside each of the four teammates' in the team's plays near by.

    A misreading of one of the four never shows beside that one. Since players are substituted, the
    fifth must show both before and after, unless it or one of its digits was read here.
    """
    if len(shirts.teammates) != TEAMMATES:
        return None
    others = _rest_of_lineup(shirts, near)
    fifths = [n for n in others if not any(n in whole for whole in {*others} - _beside(n, near))]
    if any(others[number] >= REGULAR_PLAYS for number in fifths):
        fifths = [number for number in fifths if others[number] > 1]
    if len(fifths) != 1:
        return None
    [fifth] = fifths
    if shirts.player:
        return fifth if shirts.player in fifth else None
    times = [play.time for play in near if fifth in play.together]
    return fifth if fifth in glimpsed or times[0] < shirts.time < times[-1] else None


def _glimpsed_regular(
    shirts: _Shirts, votes: Mapping[str, float], near: Sequence[_Shirts]
) -> str | None:
    """With three teammates known, a misreading seldom hits one of the two numbers that are left."""
    if len(shirts.teammates) < TEAMMATES - 1:
        return None
    regulars = (n for n, plays in _rest_of_lineup(shirts, near).items() if plays >= REGULAR_PLAYS)
    glimpsed = [number for number in regulars if votes.get(number, 0) >= MIN_GLIMPSE_VOTES]
    is_clear = len(glimpsed) == 1 and max(votes, key=votes.__getitem__) in glimpsed[0]
    return glimpsed[0] if is_clear else None


def _rest_of_lineup(shirts: _Shirts, near: Sequence[_Shirts]) -> dict[str, int]:
    """The numbers that show beside each of the teammates', and in how many plays each shows."""
    plays = Counter(number for play in near for number in play.together - shirts.teammates)
    return {n: count for n, count in plays.items() if _beside(n, near) >= shirts.teammates}


def _whole_number(shirts: _Shirts, glimpsed: Iterable[str], near: Sequence[_Shirts]) -> str | None:
    """A lone digit is half of a glimpsed number that shows near by, but never beside it."""
    if not (digit := shirts.player) or len(digit) > 1:
        return None
    shown = {number for play in near for number in play.together} - _beside(digit, near)
    wholes = [number for number in glimpsed if digit in number and number in shown]
    return wholes[0] if len(wholes) == 1 else None


def _beside(number: str, plays: Iterable[_Shirts]) -> set[str]:
    """All that show in a play with it, and itself."""
    return {other for play in plays if number in play.together for other in play.together}


def _elect(
    votes: Mapping[str, float], rosters: Sequence[Roster], near: Sequence[_Shirts]
) -> str | None:
    """`rosters` are those of the teams that the player may be in."""
    unsure_digits = set()
    if has_rosters := bool(rosters) and all(rosters):
        listed = {number for roster in rosters for number in roster}
        # A shirt that is turned away shows only one of its digits.
        counts = defaultdict(float, votes)
        for digit in [number for number in votes if len(number) == 1 and number not in listed]:
            fitting = [number for number in listed - _beside(digit, near) if digit in number]
            if len(fitting := [number for number in fitting if number in votes] or fitting) == 1:
                counts[fitting[0]] += HALF_SEEN_WEIGHT * counts.pop(digit)
            elif fitting:
                unsure_digits.add(digit)
        votes = {
            number: count * (1 if any(name_of(number, r) for r in rosters) else OFF_ROSTER_WEIGHT)
            for number, count in counts.items()
        }
    best = max(votes, key=votes.__getitem__, default=None)
    if not best or best in unsure_digits:
        return None
    if len(best) == 2:
        halves = set(best) & votes.keys()
        whole = votes[best] + HALF_SEEN_WEIGHT * sum(votes[digit] for digit in halves)
        votes = {number: votes[number] for number in votes.keys() - halves} | {best: whole}
    is_listed = has_rosters and any(name_of(best, roster) for roster in rosters)
    rival = max((count for number, count in votes.items() if number != best), default=0)
    needed = max(MIN_LISTED_VOTES if is_listed else MIN_NUMBER_VOTES, MIN_LEAD * rival)
    return best if votes[best] >= needed else None
