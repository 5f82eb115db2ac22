"""Where everybody goes during a game, apart from what the player with the ball does."""

from enum import Enum, auto

import numpy as np

from courtside.cache.labels import NONE, PLAYERS
from courtside.simulation import court
from courtside.simulation.movement import PEOPLE, TEAM, TEAM_SIZE
from courtside.simulation.runners import JOG, RUN, SPRINT, WALK, Runners, unit
from courtside.simulation.script import TICK

_CUTS_PER_SECOND = 0.4
"""How often in a second an attacker looks for a new place."""
_BENCH_PLACES = 60.0 + 3 * np.arange(PEOPLE)
"""Those who do not play wait far away, where they are in nobody's way."""


class Phase(Enum):
    LIVE = auto()
    SHOT = auto()
    """Whoever is near goes for the rebound."""
    DEAD = auto()
    LINED_UP = auto()


class Floor(Runners):
    """`sizes` are the numbers of players in the two teams. Fewer than ten use one basket."""

    def __init__(self, sizes: tuple[int, int], rng: np.random.Generator) -> None:
        self.rng, self.full_court = rng, sum(sizes) == PLAYERS
        numbers = np.arange(PEOPLE) % TEAM_SIZE
        self.present = np.where(TEAM == NONE, self.full_court, numbers < np.take(sizes, TEAM))
        self.side, self.attacking, self.phase = int(rng.choice([-1, 1])), 0, Phase.LIVE
        self.now, self.holder = 0.0, 0
        self.targets: dict[int, tuple[complex, float]] = {}
        """Those who have something to do with the ball: where they go, and how fast."""
        self.facing: dict[int, complex] = {}
        self.guarding: list[np.ndarray] = []
        self._slack = rng.uniform(0.9, 2.6, PEOPLE) * np.exp(1j * rng.uniform(-0.6, 0.6, PEOPLE))
        self._pace = np.full(PEOPLE, JOG)
        self._goal = np.array([self.open_place() for _ in range(PEOPLE)])
        place = np.where(self.present, self._goal, _BENCH_PLACES)
        super().__init__(place, rng.uniform(-3, 3, PEOPLE), rng.uniform(0, 2 * np.pi, PEOPLE))

    @property
    def basket(self) -> complex:
        return complex(self.side * court.RIM_X)

    def team(self, team: int) -> np.ndarray:
        return np.flatnonzero(self.present & (team == TEAM))

    def nearest(self, among: np.ndarray, place: complex, blur: float = 0.0) -> int:
        away = np.abs(self.place[among] - place) + self.rng.uniform(0, blur, len(among))
        return int(among[away.argmin()])

    def open_place(self) -> complex:
        """Mostly around the three-point line, and otherwise near the basket."""
        far = self.rng.random() < 0.72
        distance = self.rng.uniform(6.5, 9.5) if far else self.rng.uniform(1.5, 5.5)
        return court.spot(self.side, distance, self.rng.uniform(-92, 92))

    def give(self, player: int) -> None:
        """If the ball changes teams on a full court, everybody heads for the other basket."""
        self.holder = player
        if TEAM[player] != self.attacking:
            self.attacking = int(TEAM[player])
            self.side *= -1 if self.full_court else 1
            self._goal = np.array([self.open_place() for _ in range(PEOPLE)])
            self._pace = self.rng.uniform(JOG, SPRINT) * self.rng.uniform(0.8, 1.1, PEOPLE)

    def enter(self, phase: Phase) -> None:
        self.phase, rng = phase, self.rng
        if phase is Phase.SHOT:
            near = np.abs(self.place - self.basket) < 6
            under = self.basket + unit(self.place - self.basket) * rng.uniform(1, 3.5, PEOPLE)
            self._goal = np.where(near, under, self.place - self.side * rng.uniform(-1, 5, PEOPLE))
        elif phase is Phase.DEAD:
            self._goal = self.place + rng.normal(0, 3, (PEOPLE, 2)) @ [1, 1j]
            self._pace = rng.uniform(0.2, 1.4, PEOPLE)
        elif phase is Phase.LINED_UP:
            angles = rng.uniform(-50, 50, PEOPLE)
            self._goal = np.array([court.spot(self.side, 8, degrees) for degrees in angles])
            along = self.side * np.array([12.0, 12.0, 11.1, 11.1, 10.1])
            self._goal[rng.permutation(PLAYERS)[:5]] = along + 2.8j * (-1) ** np.arange(5)
            self._pace = np.full(PEOPLE, 2 * WALK)

    def wait(self, seconds: float) -> float:
        """Let time pass, and return the time."""
        self.now += seconds
        while (len(self.history) - 1) * TICK < self.now:
            self._tick()
        return self.now

    def _tick(self) -> None:
        defends = (1 - self.attacking == TEAM) & (self.phase is Phase.LIVE)
        if self.phase is Phase.LIVE:
            self._move_off_the_ball()
        target, self.top_speed = self._goal.copy(), self._pace.copy()
        marked = self.place[(np.arange(PEOPLE) + TEAM_SIZE) % PLAYERS]
        far = np.abs(marked - self.basket)
        slack = self._slack * np.where(marked == self.place[self.holder], 0.65, 1)
        slack += 0.5 * (far - 10).clip(0)
        defends &= far < 40
        target[defends] = (marked + unit(self.basket - marked) * slack)[defends]
        self.top_speed[defends] = 1.2 * RUN
        target[PLAYERS:] = self.side * np.array([court.HALF_LENGTH + 0.5, 5]) + [4j, -7j]
        for player, (place, speed) in self.targets.items():
            target[player], self.top_speed[player] = place, speed
        self.steer(np.where(self.present, target, _BENCH_PLACES), self.holder, spacing_metres=0.75)

        look = self.place[self.holder] - self.place
        look[self.holder] = self.basket - self.place[self.holder]
        look = np.where(np.abs(self.velocity) > 1.2 * JOG, self.velocity, look)
        for player, place in self.facing.items():
            look[player] = place - self.place[player]
        self.turn(look)
        self.guarding.append(defends & (far < 12))

    def _move_off_the_ball(self) -> None:
        arrived = np.abs(self._goal - self.place) < 5
        for player in np.flatnonzero(arrived & (self.rng.random(PEOPLE) < _CUTS_PER_SECOND * TICK)):
            self._goal[player] = self.open_place()
            self._pace[player] = self.rng.choice([0.4, WALK, JOG, RUN], p=[0.3, 0.3, 0.25, 0.15])
