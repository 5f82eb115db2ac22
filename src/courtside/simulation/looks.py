"""The colours of one play: kits, people and paint. All are RGB from 0 to 255."""

from dataclasses import dataclass

import numpy as np

from courtside.simulation.movement import PEOPLE

_LIGHT_KITS = ((240, 240, 238), (232, 234, 242), (244, 238, 222), (245, 208, 50), (170, 208, 240))
_DARK_KITS = ((28, 60, 160), (180, 26, 44), (18, 105, 62), (84, 42, 140), (26, 36, 84))
_PAINTS = ((30, 62, 130), (135, 36, 44), (36, 92, 74), (70, 48, 116), (48, 52, 62))
_SKINS = ((78, 58, 52), (100, 74, 64), (128, 98, 84), (172, 138, 122), (198, 162, 146))
_SHOES = ((236, 236, 236), (236, 236, 236), (30, 30, 34), (190, 220, 120), (70, 130, 200))
_WOODS = ((222, 184, 136), (230, 198, 158), (212, 170, 120))


@dataclass(frozen=True)
class Looks:
    kits: np.ndarray
    """(2, 3): team 0 wears a light kit and team 1 a dark one."""
    skins: np.ndarray
    shoes: np.ndarray
    numbers: np.ndarray
    paint: np.ndarray
    wood: np.ndarray
    score: np.ndarray | None
    """None for no scoreboard."""
    number_height: float = 0.08
    """In body heights."""


def dress(rng: np.random.Generator) -> Looks:
    dark = int(rng.integers(len(_DARK_KITS)))
    # Paint in the kit's own colour would hide a team.
    paint = (dark + int(rng.integers(1, len(_PAINTS)))) % len(_PAINTS)
    kits = np.array([rng.choice(_LIGHT_KITS), _DARK_KITS[dark]]) + rng.integers(-8, 9, (2, 3))
    return Looks(
        kits=kits.astype(np.uint8),
        skins=rng.choice(_SKINS, PEOPLE),
        shoes=rng.choice(_SHOES, PEOPLE),
        numbers=rng.permutation(np.arange(1, 46))[:PEOPLE],
        paint=np.array(_PAINTS[paint]),
        wood=rng.choice(_WOODS),
        score=rng.integers(20, 90) + rng.integers(0, 10, 2),
    )
