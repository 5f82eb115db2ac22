"""How a game goes on: what is done next with the ball, at random and by where it is."""

from dataclasses import dataclass

import numpy as np

from courtside.basketball.actions import Action, Outcome
from courtside.cache.labels import NONE, PLAYERS
from courtside.simulation import court
from courtside.simulation.ball import CHEST
from courtside.simulation.body import pose
from courtside.simulation.game.ball_handler import BallHandler, TimedAction
from courtside.simulation.game.floor import Floor, Phase
from courtside.simulation.game.waypoints import grips, trace
from courtside.simulation.gestures import gesture
from courtside.simulation.movement import PEOPLE, Movement
from courtside.simulation.runners import unit
from courtside.simulation.script import TICK, Script

FPS = 10
_WARM_UP_SECONDS = 2.0
"""They are played and left out, while defenders find their opponents."""
_BACKCOURT_METRES, _JUMP_SHOT_METRES, _LAYUP_METRES = 11.0, 8.8, 3.3
_MADE_SHARE = {Action.JUMP_SHOT: 0.45, Action.LAYUP: 0.58, Action.DUNK: 0.9, Action.FREE_THROW: 0.7}
_INTERCEPTION_PROBABILITY, _STRIP_PROBABILITY, _STOPPAGE_PROBABILITY = 0.04, 0.02, 0.035


@dataclass(frozen=True)
class Game:
    """T samples of twelve people, in court metres."""

    time: np.ndarray
    bodies: np.ndarray
    """(T, 12, points, 3)"""
    heights: np.ndarray
    present: np.ndarray
    ball: np.ndarray
    holder: np.ndarray
    actions: list[TimedAction]
    side: int
    """The only basket in use, or 0 on a full court."""


def simulate_game(
    seconds: float, rng: np.random.Generator, sizes: tuple[int, int] = (5, 5)
) -> Game:
    """`sizes` are the players of each team: from (1, 0), who practises alone, to (5, 5)."""
    floor = Floor(sizes, rng)
    director = _Director(floor)
    while floor.now < _WARM_UP_SECONDS + seconds:
        director.play_next()
    floor.wait(1.0)
    handler = director.handler
    heights = rng.uniform(1.75, 2.0) + rng.uniform(-0.12, 0.12, PEOPLE)
    script = Script(tuple(part.beat for part in handler.parts), floor.now, floor.side)
    movement = Movement(script, tuple(handler.parts), heights, floor.path())

    time = _WARM_UP_SECONDS + np.arange(round(seconds * FPS)) / FPS
    # At 24 or 25 frames a second, a sample shows a frame that is up to 0.04 s old.
    frame_rate = rng.choice([24, 25, 30, 30, 60])
    shown = np.floor(time * frame_rate + 0.2) / frame_rate
    ball, holder = trace(handler.waypoints, movement, shown)
    guard = np.array(floor.guarding, float)[np.rint(time / TICK).astype(int)]
    gestures = gesture(movement, grips(handler.waypoints), shown, guard * rng.random(PEOPLE) ** 0.5)
    crouch = gestures.crouch * rng.uniform(0, 1.5, PEOPLE) + rng.uniform(0, 0.4, PEOPLE)
    bodies = pose(movement, gestures._replace(crouch=crouch), ball, shown)
    side = 0 if floor.full_court else floor.side
    return Game(time, bodies, heights, floor.present, ball, holder, handler.actions, side)


class _Director:
    def __init__(self, floor: Floor) -> None:
        self.floor, self.rng, self.handler = floor, floor.rng, BallHandler(floor)
        self.last = "catch"

    @property
    def metres(self) -> float:
        return abs(self.floor.place[self.floor.holder] - self.floor.basket)

    def play_next(self) -> None:
        floor = self.floor
        floor.enter(Phase.LIVE)
        mates, others = len(floor.team(floor.attacking)) > 1, floor.team(1 - floor.attacking)
        last, self.last = self.last, "catch"
        dribbling, metres = last in ("dribble", "drive"), self.metres
        if self.rng.random() < _STOPPAGE_PROBABILITY:
            self._stoppage()
            return
        if dribbling and len(others) and self.rng.random() < _STRIP_PROBABILITY:
            self.handler.strip(floor.nearest(others, floor.place[floor.holder]))
            return
        odds = {
            "hold": 0.0 if last == "hold" else 0.5 if dribbling else 2.0,
            "dribble": 6.0 if metres > _BACKCOURT_METRES else 0.9 if dribbling else 2.6,
            "drive": 1.4 * (_LAYUP_METRES < metres < _BACKCOURT_METRES and last != "drive"),
            "pass": mates * (5.0 if dribbling or last == "hold" else 2.8),
            "jump_shot": (2 < metres < _JUMP_SHOT_METRES) * (3.6 if last == "catch" else 1.8),
            "layup": 8.0 * (metres < _LAYUP_METRES),
        }
        weights = np.array(list(odds.values()))
        choice = list(odds)[self.rng.choice(len(odds), p=weights / weights.sum())]
        self.last = choice if choice in ("hold", "dribble", "drive") else "catch"
        if choice == "hold":
            self.handler.hold(self.rng.uniform(*((0.3, 0.9) if dribbling else (0.4, 2.8))))
        elif choice in ("dribble", "drive"):
            self._dribble(drive=choice == "drive")
        elif choice == "pass":
            self._pass(self.rng.random() < _INTERCEPTION_PROBABILITY and len(others) > 0)
        else:
            dunks = choice == "layup" and self.rng.random() < 0.25
            self._shoot(Action.DUNK if dunks else Action(choice))

    def _dribble(self, *, drive: bool) -> None:
        floor, rng, metres = self.floor, self.rng, self.metres
        place = floor.place[floor.holder]
        if drive:
            speed, left = rng.uniform(3, 5.5), rng.uniform(1.5, min(metres - 1, 5))
            aside = np.exp(1j * rng.normal(0, 0.5))
            goal = floor.basket + unit(place - floor.basket) * left * aside
            seconds = np.clip(abs(goal - place) / speed + 0.3, 0.6, 2.4)
            self.handler.dribble(seconds, goal, speed, "drive")
        elif metres > _BACKCOURT_METRES:
            goal = court.spot(floor.side, rng.uniform(6, 9), rng.uniform(-55, 55))
            self.handler.dribble(rng.uniform(1.3, 3.3), goal, rng.uniform(2, 6), "up")
        else:
            distance, degrees = court.bearing(floor.side, place)
            distance = np.clip(distance + rng.normal(0.5, 2), 3, 10.5)
            goal = court.spot(floor.side, distance, np.clip(degrees + rng.normal(0, 45), -85, 85))
            self.handler.dribble(rng.uniform(0.6, 3.1), goal, rng.uniform(0.3, 4.5))

    def _pass(self, stolen: bool) -> None:
        floor = self.floor
        mates = np.setdiff1d(floor.team(floor.attacking), floor.holder)
        receiver = floor.nearest(mates, floor.place[floor.holder], blur=14)
        others = floor.team(1 - floor.attacking)
        thief = floor.nearest(others, floor.place[receiver]) if stolen else NONE
        self.handler.pass_to(receiver, thief)
        ahead = floor.place[floor.holder] + floor.velocity[floor.holder]
        self.handler.hold(self.rng.uniform(0.05, 0.35), ahead, speed=3)

    def _shoot(self, action: Action) -> None:
        floor, rng, handler = self.floor, self.rng, self.handler
        outcome = Outcome.MADE if rng.random() < _MADE_SHARE[action] else Outcome.MISSED
        point = handler.shoot(action, outcome)
        players = np.flatnonzero(floor.present[:PLAYERS])
        others = floor.team(1 - floor.attacking)
        if outcome is Outcome.MISSED and rng.random() < 0.9:
            among = others if len(others) and rng.random() < 0.5 else players
            handler.rebound(floor.nearest(among, floor.basket, blur=3), point)
            return
        fetcher = floor.nearest(others if len(others) else players, floor.basket)
        if outcome is Outcome.MISSED:
            floor.enter(Phase.DEAD)
            away = rng.uniform(2, 4.5) * np.exp(6.3j * rng.random())
            handler.chase(fetcher, point, court.lift(away, rng.uniform(0, 3)))
        elif abs(floor.place[fetcher] - floor.basket) < 2 and rng.random() < 0.5:
            floor.targets[fetcher] = floor.basket, 2.0
            floor.wait(rng.uniform(0.25, 0.45))
            handler.catch(fetcher, np.array(CHEST))
        else:
            velocity = np.array([*rng.normal(0, 0.55, 2), -rng.uniform(0.5, 3)])
            handler.chase(fetcher, point, velocity)
        if floor.full_court:
            self._inbound()

    def _inbound(self) -> None:
        floor, rng = self.floor, self.rng
        floor.enter(Phase.LIVE)
        behind = complex(-floor.side * (court.HALF_LENGTH + 0.4), rng.uniform(-3, 3))
        guard = floor.nearest(np.setdiff1d(floor.team(floor.attacking), floor.holder), behind)
        floor.targets[guard] = behind + floor.side * rng.uniform(3, 7) + 4j * rng.normal(), 2.0
        self.handler.hold(rng.uniform(0.7, 3), behind, rng.uniform(1, 2.5))
        self.handler.pass_to(guard)

    def _stoppage(self) -> None:
        """Nothing happens for a while, and then often a free throw."""
        floor, rng = self.floor, self.rng
        floor.enter(Phase.DEAD)
        floor.targets = {}
        self.handler.hold(rng.uniform(1.5, 6), floor.open_place(), rng.uniform(0, 1.2))
        if self.metres < _BACKCOURT_METRES and rng.random() < 0.6:
            line = complex(floor.side * (court.FREE_THROW_X - 0.25))
            floor.enter(Phase.LINED_UP)
            self.handler.hold(abs(line - floor.place[floor.holder]) / 2 + 2, line, 2.0)
            if rng.random() < 0.7:
                self.handler.dribble(rng.uniform(0.6, 2), line, 0.1)
            self.handler.hold(rng.uniform(0.5, 1.5))
            self._shoot(Action.FREE_THROW)
