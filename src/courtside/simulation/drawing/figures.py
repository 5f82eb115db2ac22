"""People, drawn far limb first as shaded, tapering capsules around their skeletons."""

from functools import cache
from itertools import groupby, product
from typing import NamedTuple

import cv2
import numpy as np

from courtside.cache.labels import Kind
from courtside.simulation.body import POINTS
from courtside.simulation.drawing import pen
from courtside.simulation.plays import Play

_SHADES = ((1.0, 0.66), (0.72, 0.88), (0.36, 1.04))
"""From a limb's edge to its highlight: the share of its width, and its brightness."""
_LIGHT = -0.45 - 0.55j
"""Where on a limb the highlight lies, in radii."""
_CAP = np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, 5))
_HAIR, _REFEREE_SHIRT, _TROUSERS, _SOCKS = (30, 24, 22), (132, 132, 138), (22, 22, 26), (225,) * 3


class _Capsule(NamedTuple):
    """Ends are weights over `POINTS`, and radii are in body heights."""

    start: np.ndarray
    end: np.ndarray
    radii: tuple[float, float]
    player_wears: str
    referee_wears: str


def _at(name: str, toward: str | None = None, share: float = 0.0) -> np.ndarray:
    weights = np.zeros(len(POINTS))
    weights[POINTS.index(name)] += 1 - share
    weights[POINTS.index(toward or name)] += share
    return weights


def _arm(side: str) -> list[_Capsule]:
    shoulder, elbow, wrist = (f"{side}_{name}" for name in ("shoulder", "elbow", "wrist"))
    return [
        _Capsule(_at(shoulder), _at(elbow), (0.034, 0.023), "skin", "kit"),
        _Capsule(_at(elbow), _at(wrist), (0.024, 0.014), "skin", "skin"),
        _Capsule(_at(wrist), _at(f"{side}_hand"), (0.016, 0.016), "skin", "skin"),
    ]


def _leg(side: str) -> list[_Capsule]:
    hip, knee, ankle = (f"{side}_{name}" for name in ("hip", "knee", "ankle"))
    calf = _at(knee, ankle, 0.3)
    return [
        _Capsule(calf, _at(ankle), (0.032, 0.018), "skin", "trousers"),
        _Capsule(_at(knee), calf, (0.028, 0.032), "skin", "trousers"),
        _Capsule(_at(hip, knee, 0.6), _at(knee), (0.04, 0.029), "skin", "trousers"),
        _Capsule(_at(knee, ankle, 0.75), _at(ankle), (0.022, 0.02), "socks", "trousers"),
        _Capsule(_at(ankle), _at(f"{side}_toe"), (0.026, 0.017), "shoes", "trousers"),
        _Capsule(_at(hip), _at(hip, knee, 0.66), (0.055, 0.05), "kit", "trousers"),
    ]


def _trunk() -> list[_Capsule]:
    def flank(side: str) -> _Capsule:
        chest = _at(f"{side}_shoulder", "neck", 0.55) - 0.12 * spine
        waist = 0.55 * _at(f"{side}_hip") + 0.45 * pelvis + 0.15 * spine
        return _Capsule(chest, waist, (0.056, 0.056), "kit", "kit")

    pelvis = _at("left_hip", "right_hip", 0.5)
    spine = _at("neck") - pelvis
    return [flank("left"), flank("right")]


def _head() -> list[_Capsule]:
    up = _at("head") - _at("neck")
    back = _at("head", "nose", -0.16)
    jaw = _at("head", "nose", 0.35) - 0.24 * up
    return [
        _Capsule(_at("neck", "head", 0.12), _at("head"), (0.028, 0.025), "skin", "skin"),
        _Capsule(back + 0.1 * up, back, (0.048, 0.046), "hair", "hair"),
        _Capsule(_at("head", "nose", 0.22) - 0.04 * up, jaw, (0.04, 0.03), "skin", "skin"),
    ]


_GROUPS = (_leg("left"), _leg("right"), _trunk(), _head(), _arm("left"), _arm("right"))
_LEGS, _TRUNK, _HEAD, _ARMS = (0, 1), 2, 3, (4, 5)
_CAPSULES = [capsule for group in _GROUPS for capsule in group]
_MEMBERS = np.split(np.arange(len(_CAPSULES)), np.cumsum([len(group) for group in _GROUPS[:-1]]))
_ENDS = np.array([(capsule.start, capsule.end) for capsule in _CAPSULES])
_RADII = np.array([capsule.radii for capsule in _CAPSULES])
_NECK, _NOSE, _SKULL = (POINTS.index(name) for name in ("neck", "nose", "head"))
_EYES, _ELBOWS, _KNEES, _ANKLES, _HIPS = (
    [POINTS.index(f"left_{name}"), POINTS.index(f"right_{name}")]
    for name in ("eye", "elbow", "knee", "ankle", "hip")
)


@cache
def _shadow() -> np.ndarray:
    y, x = np.mgrid[-1:1:16j, -1:1:32j]
    sprite = np.zeros((*x.shape, 4), np.float32)
    sprite[..., 3] = 0.35 * np.maximum(1 - x**2 - y**2, 0) ** 2
    return sprite


class Figures:
    def __init__(self, play: Play, size: np.ndarray) -> None:
        self._play = play
        bodies = play.world.bodies
        points, scale = play.camera.project(bodies)
        self._points = points * size
        self._tall = scale[..., _NECK] * size[0] * play.world.heights
        self._nearness = -np.linalg.norm((bodies - play.camera.position)[..., :2], axis=-1)
        self._soles = play.camera.project(bodies[:, :, _ANKLES].mean(2) * [1, 1, 0])[0] * size
        self._colours = [self._dress(person) for person in range(len(play.role))]
        self.nearness = self._nearness[..., _NECK]
        """(T, N): minus the distance from the camera, along the floor."""

    def draw_shadow(self, picture: np.ndarray, frame: int, person: int) -> None:
        size = self._tall[frame, person] * np.array([0.7, 0.2])
        pen.paste(picture, _shadow(), self._soles[frame, person], size)

    def draw(self, picture: np.ndarray, frame: int, person: int) -> None:
        points, tall = self._points[frame, person], self._tall[frame, person]
        near = self._nearness[frame, person]
        outlines, colours = _outlines(points, tall), self._colours[person]
        legs = [_LEGS[side] for side in near[_KNEES].argsort()]
        in_front = near[_ELBOWS] > near[_NECK] - 0.06
        arms = [(_ARMS[side], in_front[side]) for side in near[_ELBOWS].argsort()]
        order = [arm for arm, front in arms if not front]
        order += [*legs, _TRUNK, _HEAD, *(arm for arm, front in arms if front)]
        facing_us = (near[_NOSE] - near[_SKULL]) / (0.058 * self._play.world.heights[person])
        for group in order:
            members = _MEMBERS[group].tolist()
            if group == _HEAD and facing_us < -0.45:
                members = [members[0], members[2], members[1]]
            # Neighbours of one colour are shaded together, so that no seam shows between them.
            for _, run in groupby(members, colours.__getitem__):
                for shade, capsule in product(range(len(_SHADES)), run):
                    outline, colour = outlines[shade, capsule], colours[capsule][shade]
                    cv2.fillConvexPoly(picture, outline, colour, cv2.LINE_8, pen.SHIFT)
            if group == _TRUNK and abs(facing_us) > 0.4 and self._play.role[person] == Kind.PLAYER:
                chest = 0.62 * points[_NECK] + 0.38 * points[_HIPS].mean(0)
                ink = self._play.kits[1 - self._play.team[person]].tolist()
                looks = self._play.looks
                pen.write(
                    picture, str(looks.numbers[person]), chest, looks.number_height * tall, ink
                )
            if group == _HEAD:
                for eye in _EYES:
                    if near[eye] > near[_SKULL]:
                        pen.stroke(picture, points[eye] + np.array([[-0.5, 0], [0.5, 0]]), _HAIR)

    def _dress(self, person: int) -> list[list[list[float]]]:
        """Each capsule's colour in each shade."""
        play = self._play
        referee = play.role[person] == Kind.REFEREE
        wardrobe = {
            "kit": _REFEREE_SHIRT if referee else play.kits[play.team[person]],
            "skin": play.looks.skins[person],
            "shoes": play.looks.shoes[person],
            "socks": _SOCKS,
            "hair": _HAIR,
            "trousers": _TROUSERS,
        }
        worn = [wardrobe[c.referee_wears if referee else c.player_wears] for c in _CAPSULES]
        return (np.array(worn)[:, None] * np.array(_SHADES)[:, 1:]).tolist()


def _outlines(points: np.ndarray, tall: float) -> np.ndarray:
    """(shades, capsules, corners, 2) in OpenCV's fixed point."""
    ends = _ENDS @ (points[:, 0] + 1j * points[:, 1])
    axis = np.exp(1j * np.angle(ends[:, 1] - ends[:, 0]))
    caps = axis[:, None, None] * np.array([-_CAP, _CAP])
    share = np.array(_SHADES)[:, 0, None, None, None]
    corners = ends[..., None] + tall * _RADII[..., None] * (share * caps + (1 - share) * _LIGHT)
    return pen.fixed(pen.xy(corners.reshape(len(_SHADES), len(_CAPSULES), -1)))
