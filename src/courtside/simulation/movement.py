"""Who plays each beat of a script, and where everybody runs."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from courtside.basketball.actions import SHOTS, Action
from courtside.cache.labels import NONE, PLAYERS, Kind
from courtside.simulation import court
from courtside.simulation.runners import JOG, RUN, SPRINT, Runners, unit
from courtside.simulation.script import TICK, Beat, Script

TEAM_SIZE = PLAYERS // 2
TEAM = np.array([0] * TEAM_SIZE + [1] * TEAM_SIZE + [NONE] * 2)
ROLE = np.where(TEAM == NONE, Kind.REFEREE, Kind.PLAYER)
PEOPLE = len(TEAM)
LEFT, RIGHT = 0, 1

_MIN_PASS_METRES, _USUAL_PASS_METRES = 3.0, 5.5


class Part(NamedTuple):
    """A beat with the people who play it."""

    beat: Beat
    actor: int
    receiver: int = NONE


class Stance(NamedTuple):
    """Where people are at some times. Each field is (times, people); complex ones are x + iy."""

    place: np.ndarray
    velocity: np.ndarray
    facing: np.ndarray
    stride: np.ndarray
    """The phase of the legs, in radians."""


@dataclass(frozen=True)
class Movement:
    script: Script
    parts: tuple[Part, ...]
    heights: np.ndarray
    """(people,) metres."""
    path: CubicSpline
    """Time -> (3, people): the place, the angle faced and the phase of the legs."""

    def at(self, time: np.ndarray) -> Stance:
        place, angle, stride = self.path(time).swapaxes(0, 1)
        return Stance(place, self.path(time, 1)[:, 0], np.exp(1j * angle.real), stride.real)

    def jumps(self, time: np.ndarray) -> np.ndarray:
        """(times, people): how far each is off the floor. A jump peaks as the ball is played."""
        heights = np.zeros((len(time), PEOPLE))
        for beat, actor, _ in self.parts:
            if beat.action in (*SHOTS, Action.REBOUND):
                usual = 0.4 if beat.action is Action.JUMP_SHOT else 0.6
                peak = usual if beat.leap is None else beat.leap
                arc = peak - court.GRAVITY / 2 * (time - beat.contact) ** 2
                heights[:, actor] = np.maximum(heights[:, actor], arc)
        return heights

    def beside(
        self, holders: int | np.ndarray, time: np.ndarray, offsets: np.ndarray
    ) -> np.ndarray:
        """(times, 3) offsets from the feet, in body heights: ahead, left and up -> points."""
        stance, index = self.at(time), (np.arange(len(time)), holders)
        ahead, left, up = offsets.T * self.heights[holders]
        place = stance.place[index] + stance.facing[index] * (ahead + 1j * left)
        return court.lift(place, up + self.jumps(time)[index])

    def dribbling_hand(self, part: Part) -> int:
        """The hand nearer the camera, so that the dribbler does not hide the ball."""
        facing = self.at(np.linspace(part.beat.start, part.beat.end, 5)).facing[:, part.actor]
        return RIGHT if facing.real.sum() > 0 else LEFT


def opponent(player: int) -> int:
    """The player who guards, or is guarded by, this one."""
    return (player + TEAM_SIZE) % PLAYERS


def move(script: Script, rng: np.random.Generator) -> Movement:
    """Play a script tick by tick, so that the result does not depend on any frame rate."""
    floor = _Floor(script.side, rng)
    parts = []
    for index, beat in enumerate(script.beats):
        later = script.beats[index + 1 :]
        parts.append(floor.cast(beat, later))
        floor.run(parts[-1], until=beat.end if later else script.duration)
    heights = np.where(ROLE == Kind.PLAYER, 1.98, 1.84) + rng.uniform(-0.1, 0.1, PEOPLE)
    return Movement(script, tuple(parts), heights, floor.path())


class _Floor(Runners):
    """Twelve people who play a script."""

    def __init__(self, side: int, rng: np.random.Generator) -> None:
        self.side, self.rng = side, rng
        self.attackers = np.flatnonzero(rng.integers(2) == TEAM)
        self.defenders = (self.attackers + TEAM_SIZE) % PLAYERS
        self.basket = complex(side * court.RIM_X)
        gaps, angles = rng.uniform(1.5, 2.4, TEAM_SIZE), rng.uniform(-0.4, 0.4, TEAM_SIZE)
        self.slack = gaps * np.exp(1j * angles)

        degrees = np.array([-72, -36, 0, 36, 72]) + rng.uniform(-9, 9, TEAM_SIZE)
        distances = rng.uniform(6.2, 7.9, TEAM_SIZE) - 0.8 * (np.abs(degrees) > 55)
        post, handler = rng.choice([0, 4]), rng.integers(1, 4)
        distances[post] = rng.uniform(3.2, 5.5)
        self.holder = int(self.attackers[handler])
        self.rebounder = NONE

        self.place = np.zeros(PEOPLE, complex)
        self.place[self.attackers] = [
            court.spot(side, *bearing) for bearing in zip(distances, degrees, strict=True)
        ]
        self.place[PLAYERS:] = (
            complex(side * (court.HALF_LENGTH + 0.5), rng.uniform(6, 7)),
            complex(side * rng.uniform(2, 5), court.HALF_WIDTH - 0.4),
        )
        self.place[self.defenders] = self._guarding()
        self.home = self.place.copy()
        self.target = self.place.copy()
        angle = np.angle(self._watching(self.holder))
        super().__init__(self.place, angle, rng.uniform(0, 2 * np.pi, PEOPLE))

    def cast(self, beat: Beat, later: tuple[Beat, ...]) -> Part:
        """Choose who plays a beat, and give everybody somewhere to go."""
        upcoming = later[0].action if later else None
        # A pass to a cutter needs a passer who stays away from the basket.
        keep_out = [b.action for b in later[:2]] == [Action.PASS, Action.LAYUP]
        actor = self.rebounder if beat.action is Action.REBOUND else self.holder
        receiver = NONE
        if beat.action is Action.REBOUND and beat.by_defence:
            self.attackers, self.defenders = self.defenders, self.attackers
            self.basket = -self.basket
            self.home = self.place - self.side * self.rng.uniform(6, 11, PEOPLE)
        self.target = self.home + self.rng.normal(0, 0.8, (PEOPLE, 2)) @ [1, 1j]
        self.top_speed[:] = RUN if beat.by_defence and beat.action is not Action.REBOUND else JOG
        self.top_speed[self.defenders] = RUN
        self.target[actor] = self.place[actor]

        if beat.action is Action.DRIBBLE:
            self._send(actor, *self._dribble_goal(actor, beat, upcoming, keep_out))
        elif beat.action is Action.PASS:
            receiver = self._choose_receiver(actor, upcoming, keep_out)
            if upcoming is Action.LAYUP:
                self._send(receiver, self._toward_basket(receiver, 2.5), SPRINT)
        elif beat.action is Action.LAYUP:
            self._send(actor, self._toward_basket(actor, 1.0), SPRINT)
        if upcoming is Action.REBOUND:
            team = self.defenders if later[0].by_defence else self.attackers
            team = team[team != actor]
            self.rebounder = int(team[np.abs(self.place[team] - self.basket).argmin()])
            self._send(self.rebounder, self._toward_basket(self.rebounder, 1.9), SPRINT)
        self.holder = actor if receiver == NONE else receiver
        return Part(beat, actor, receiver)

    def run(self, part: Part, until: float) -> None:
        beat, actor, receiver = part
        while (len(self.history) - 0.5) * TICK < until:
            thrown = receiver != NONE and len(self.history) * TICK > beat.contact
            target = self.target.copy()
            target[self.defenders] = self._guarding()
            if beat.action in SHOTS and self.rebounder != NONE:
                target[self.rebounder] = self.target[self.rebounder]
            self.steer(target, steady=actor)

            look = self._watching(receiver if thrown else actor)
            if beat.action is Action.REBOUND:
                look[actor] = self.side * court.RIM_X - self.place[actor]
            look = np.where(np.abs(self.velocity) > 1.2 * JOG, self.velocity, look)
            if beat.action in SHOTS:
                look[actor] = self.basket - self.place[actor]
            elif beat.action is Action.PASS:
                look[actor] = self.place[receiver] - self.place[actor]
                look[receiver] = -look[actor]
            elif beat.action is Action.DRIBBLE:
                look[actor] = unit(look[actor]) + 2 * self.velocity[actor]
            self.turn(look)

    def _send(self, player: int, target: complex, speed: float) -> None:
        self.home[player] = self.target[player] = target
        self.top_speed[player] = speed

    def _guarding(self) -> np.ndarray:
        """The defenders' places: between their opponents and the basket, and close to the ball."""
        marked = self.place[self.attackers]
        slack = np.where(self.attackers == self.holder, 1.35 * unit(self.slack), self.slack)
        return marked + unit(self.basket - marked) * slack

    def _watching(self, holder: int) -> np.ndarray:
        look = self.place[holder] - self.place
        to_opponent = unit(self.place[self.attackers] - self.place[self.defenders])
        look[self.defenders] = unit(look[self.defenders]) + 1.5 * to_opponent
        look[holder] = self.basket - self.place[holder]
        return look

    def _toward_basket(self, player: int, distance: float) -> complex:
        _, degrees = court.bearing(self.side, self.place[player])
        return court.spot(self.side, distance, np.clip(degrees, -55, 55))

    def _dribble_goal(
        self, player: int, beat: Beat, upcoming: Action | None, keep_out: bool
    ) -> tuple[complex, float]:
        if beat.by_defence:
            return self.place[player] - 12 * self.side, RUN
        distance, degrees = court.bearing(self.side, self.place[player])
        pace = 1.2 / (beat.end - beat.start)
        may_drive = upcoming is not Action.JUMP_SHOT and not keep_out and distance > 6
        if upcoming is Action.LAYUP or (may_drive and self.rng.random() < 0.3):
            return self._toward_basket(player, 2.3), max(JOG, pace * (distance - 2.3))
        turn = self.rng.uniform(22, 34) * (-1 if degrees > self.rng.uniform(-25, 25) else 1)
        goal = court.spot(self.side, self.rng.uniform(5.8, 7.9), np.clip(degrees + turn, -60, 60))
        return goal, min(pace * abs(goal - self.place[player]), RUN)

    def _choose_receiver(self, passer: int, upcoming: Action | None, keep_out: bool) -> int:
        mates = self.attackers[self.attackers != passer]
        from_basket = np.abs(self.place[mates] - self.basket)
        length = np.abs([self.place[mates], self.target[mates]] - self.place[passer]).min(0)
        cost = np.abs(length - _USUAL_PASS_METRES) + self.rng.uniform(0, 2.5, len(mates))
        cost += 20 * (length < _MIN_PASS_METRES)
        if upcoming is Action.LAYUP:
            cost += 3 * from_basket
        elif upcoming is Action.JUMP_SHOT or keep_out:
            cost += 10 * (from_basket < 5.5)
        return int(mates[cost.argmin()])
