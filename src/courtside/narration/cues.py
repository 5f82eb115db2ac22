"""A scene as the network's inputs. Lengths are in body heights, so zoom and format drop out.

Places and velocities are complex, x + iy, with y downward.
"""

from collections.abc import Collection, Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.ndimage import gaussian_filter1d

from courtside.cache.labels import JOINTS, NONE, Kind
from courtside.cache.timeline import hold
from courtside.perception.geometry import USUAL_BODY
from courtside.perception.scene import Scene

NEIGHBOURS = 6
"""The players nearest to the ball, whose relations are read."""
RIM_MEMORY_SECONDS = 3.0
"""For so long, an unseen rim is carried along with the camera."""
MAX_HANDOVER_SECONDS = 2.5
"""Two holders with no more between them count as following each other."""
WRISTS = [JOINTS.index("left_wrist"), JOINTS.index("right_wrist")]

PLAY_VALUES = {"": 24, "rim": 17, "bodies": 8, "hands": 13, "possession": 8}
PLAYER_VALUES = {"": 13, "rim": 2, "bodies": 0, "hands": 3, "possession": 2}
"""How many values each cue adds. Those under "" are always there."""


class Inputs(NamedTuple):
    play: np.ndarray
    """(T, values)"""
    players: np.ndarray
    """(T, NEIGHBOURS, values). The first are x and y from the ball, the team, and 1 if present."""
    skeletons: np.ndarray
    """(T, skeletons, 17, 10), as a broadcast camera would see them."""
    slot: np.ndarray
    """(T, NEIGHBOURS): each player's slot in the entities."""


def width(values: dict[str, int], cues: Collection[str]) -> int:
    return sum(values[name] for name in ("", *cues))


def read_scene(scene: Scene, cues: Collection[str], skeletons: int) -> Inputs:
    layout = _Layout(scene)
    readers = {"rim": _rim, "bodies": _bodies, "hands": _hands, "possession": _possession}
    chosen = _basics, *(read for name, read in readers.items() if name in cues)
    play, players = zip(*(read(layout) for read in chosen), strict=True)
    return Inputs(
        _columns(chain(*play)),
        _columns(chain(*players)) * layout.present[..., None],
        _in_the_usual_view(scene.skeletons[:, :skeletons], layout.body, scene.aspect),
        np.where(layout.present, layout.order, NONE),
    )


class _Layout:
    """The nearest players are (T, NEIGHBOURS), and everything else is (T,)."""

    def __init__(self, scene: Scene) -> None:
        self.scene, entities, xy = scene, scene.entities, np.array([scene.aspect, 1j])
        self.playing = playing = entities.role == Kind.PLAYER
        low, high = entities.boxes[..., :2] @ xy, entities.boxes[..., 2:] @ xy
        centre, size = (low + high) / 2, high - low
        count = playing.sum(1)
        typical = np.where(count > 0, (size.imag * playing).sum(1) / count.clip(1), USUAL_BODY)
        self.body = gaussian_filter1d(typical[hold(count > 0)], scene.fps / 2, mode="nearest")
        self.camera = scene.camera @ xy
        self.pan = np.append(0, self.camera[:-1].cumsum()) / scene.fps
        self.crowd = (centre * playing).sum(1) / count.clip(1)

        self.known = entities.ball_seen | entities.ball_filled
        self.ball = np.where(self.known, entities.ball @ xy, self.crowd)
        both = self.known[1:] & self.known[:-1]
        steps = np.diff(self.ball - self.pan) * scene.fps / self.body[1:] * both
        self.came, self.goes = np.append(0, steps), np.append(steps, 0)
        self.velocity = (self.came + self.goes) / (np.append(0, both) + np.append(both, 0)).clip(1)

        ball = self.ball[:, None]
        inside = ball.real.clip(low.real, high.real) + 1j * ball.imag.clip(low.imag, high.imag)
        outside, height = np.abs(ball - inside), size.imag.clip(1e-3)
        away = np.where(playing, (2 * outside + np.abs(ball - centre)) / height, np.inf)
        self.order = np.argsort(away, 1, kind="stable")[:, :NEIGHBOURS]
        self.running = _velocities(centre - self.pan[:, None], entities.track, scene.fps) * playing
        self.running /= self.body[:, None]
        self.present, self.height = self.nearest(playing), self.nearest(height)
        self.centre, self.size = self.nearest(centre), self.nearest(size)
        self.outside = self.nearest(outside) / self.height

    def nearest(self, values: np.ndarray) -> np.ndarray:
        return np.take_along_axis(values, self.order, 1)


Values = tuple[list[np.ndarray], list[np.ndarray]]
"""About the play, and about each of the nearest players."""


def _basics(at: _Layout) -> Values:
    entities, known = at.scene.entities, at.known[:, None]
    count = at.playing.sum(1)
    play = [
        entities.ball_seen,
        entities.ball_filled,
        ~at.known,
        _soft(at.came, 1.5),
        _soft(at.goes, 1.5),
        _soft(np.abs(at.velocity), 1.5),
        _soft(np.abs(at.velocity.real), 1.5),
        _soft((at.goes - at.came) * (at.goes * at.came != 0), 1.5),
        _soft(np.abs(at.goes - at.came) * (at.goes * at.came != 0), 1.0),
        _soft((at.ball - at.crowd) / at.body * (count > 0), 1.0),
        (2 * entities.ball - 1) @ [1, 1j] * at.known,
        _soft(at.camera / at.body, 1.0),
        _soft(at.running.sum(1) / count.clip(1), 0.5),
        _soft(np.abs(at.running).sum(1) / count.clip(1), 0.5),
        count / 5,
        np.log(at.body / USUAL_BODY),
        np.ones(len(count)),
    ]
    to_ball, running = (at.ball[:, None] - at.centre) / at.height, at.nearest(at.running)
    players = [
        to_ball / 2,
        2.0 * at.nearest(entities.team) - 1,
        at.present,
        _soft(to_ball, 0.3) * known,
        _soft(at.outside, 0.15) * known,
        _soft(running, 0.7),
        _soft(at.velocity[:, None] - running, 1.5) * known,
        3 * (at.size.real / at.height - 0.45),
        2 * np.log(at.height / at.body[:, None]).clip(-1, 1),
    ]
    return play, players


def _rim(at: _Layout) -> Values:
    scene, seen = at.scene, at.scene.entities.rim_seen
    samples = np.arange(len(seen))
    before, after = hold(seen), _upcoming(seen)
    sighting = np.where(np.abs(samples - before) <= np.abs(after - samples), before, after)
    known = seen[sighting] & (np.abs(samples - sighting) <= RIM_MEMORY_SECONDS * scene.fps)
    rim = (scene.entities.rim @ [scene.aspect, 1j] - at.pan)[sighting] + at.pan
    offset, both = (at.ball - rim) / at.body, known & at.known
    # Toward the middle of the court is positive at either basket.
    inward = np.sign(gaussian_filter1d((at.crowd - rim).real * known, scene.fps, mode="nearest"))
    turned = inward * offset.real + 1j * offset.imag
    of_the_ball = [
        _soft(turned, 0.12) / 2,
        _soft(turned, 1.0),
        _soft(np.abs(offset), 0.2) / 2,
        _soft(np.abs(offset.real), 0.1) / 2,
        2 * np.exp(-((np.abs(offset) / 0.25) ** 2)),
        2 * np.exp(-((offset.real / 0.15) ** 2)) * np.tanh(4 * offset.imag),
        _soft(inward * at.velocity.real, 1.0),
        _soft((at.velocity * offset.conj()).real / np.abs(offset).clip(0.05), 1.0),
    ]
    crowd = (at.crowd - rim) / at.body
    of_the_players = [
        _soft(inward * crowd.real + 1j * crowd.imag, 1.0),
        _soft(inward * at.running.real.sum(1) / at.playing.sum(1).clip(1), 0.5),
        _soft(inward * at.camera.real / at.body, 1.0),
        inward,
    ]
    play = [seen, known, *(v * both for v in of_the_ball), *(v * known for v in of_the_players)]
    from_rim = (at.centre - rim[:, None]) / at.body[:, None]
    from_rim = inward[:, None] * from_rim.real + 1j * from_rim.imag
    return play, [_soft(from_rim, 1.0) * known[:, None]]


def _bodies(at: _Layout) -> Values:
    near = at.present & at.known[:, None]
    to_ball = (at.ball - at.centre[:, 0]) / at.height[:, 0]
    running = at.nearest(at.running)[:, 0]
    nearest = [
        _soft(to_ball, 0.3),
        _soft(np.abs(to_ball.real), 0.3),
        _soft(at.outside[:, 0], 0.1),
        _soft(at.velocity - running, 1.5),
        _soft(np.abs(running), 0.7),
    ]
    second = _soft(at.outside[:, 1], 0.1) * near[:, 1]
    return [*(value * near[:, 0] for value in nearest), second], []


def _hands(at: _Layout) -> Values:
    """The bodies, and their wrists."""
    scene = at.scene
    match = scene.slot[:, None] == at.order[..., None]
    wrists = scene.skeletons[:, :, WRISTS][np.arange(len(scene))[:, None], match.argmax(-1)]
    seen = (wrists[..., 8] > 0) & (match.any(-1) & at.present)[..., None]
    places, height = wrists[..., :2] @ [scene.aspect, 1j], at.height[..., None]
    reach = np.where(seen, np.abs(places - at.ball[:, None, None]) / height, np.inf).min(-1)
    touch = 2 * np.exp(-reach / 0.25) * at.known[:, None]
    raised = np.where(seen, (at.centre[..., None] - places).imag / height, 0)
    highest, lowest = 3 * raised.max(-1), 3 * raised.min(-1)
    (*nearest, second), is_near = _bodies(at)[0], at.present[:, 0] & at.known
    play = [*nearest, highest[:, 0] * is_near, lowest[:, 0] * is_near]
    play += [touch.max(1), second, highest.max(1), lowest.max(1)]
    return play, [touch, highest, lowest]


def _possession(at: _Layout) -> Values:
    entities, samples = at.scene.entities, np.arange(len(at.scene))
    held = entities.holder != NONE
    # From the holder before each sample to the holder after it.
    before, after = hold(held), _upcoming(held)
    before = np.where(held, before[(samples - 1).clip(0)], before)
    track, team = entities.track[samples, entities.holder], entities.team[samples, entities.holder]
    between = held[before] & held[after] & (after - before <= MAX_HANDOVER_SECONDS * at.scene.fps)
    changes = between & (track[before] != track[after])
    way = np.abs((at.ball - at.pan)[after] - (at.ball - at.pan)[before]) / at.body
    running = at.running[samples, entities.holder] * held
    play = [
        held,
        2.0 * changes,
        2.0 * (between & ~changes & ~held),
        2.0 * (changes & (team[before] != team[after])),
        _soft(way, 0.5) * changes,
        _soft(running, 0.7),
        _soft(np.abs(running), 0.7),
    ]
    attacking = entities.attacking[:, None]
    attacks = np.where(at.nearest(entities.team) == attacking, 1.0, -1.0) * (attacking != NONE)
    return play, [at.order == entities.holder[:, None], attacks]


def _upcoming(known: np.ndarray) -> np.ndarray:
    return len(known) - 1 - hold(known[::-1])[::-1]


def _velocities(places: np.ndarray, track: np.ndarray, fps: float) -> np.ndarray:
    """(T, slots), from where the same track is one sample earlier and later."""
    same = (track[1:, :, None] == track[:-1, None]) & (track[1:, :, None] != NONE)
    steps = (places[1:, :, None] - places[:-1, None]) * same * fps
    total, count = np.zeros(places.shape, complex), np.zeros(places.shape)
    for samples, axis in ((np.s_[1:], 2), (np.s_[:-1], 1)):
        total[samples] += steps.sum(axis)
        count[samples] += same.sum(axis)
    return total / count.clip(1)


def _in_the_usual_view(skeletons: np.ndarray, body: np.ndarray, aspect: float) -> np.ndarray:
    scale = (USUAL_BODY / body[:, None] * [aspect * 9 / 16, 1])[:, None, None]
    joint, centre, flow, ball, rest = np.split(skeletons, 5, -1)
    joint, centre, ball = ((points - 0.5) * scale + 0.5 for points in (joint, centre, ball))
    values = np.concatenate([joint, centre, flow * scale, ball, rest], -1)
    return (values * (rest[..., :1] > 0)).astype(np.float32)


def _soft(values: np.ndarray, typical: float) -> np.ndarray:
    """About linear up to `typical`, and logarithmic beyond, so that one wild value does no harm."""
    if np.iscomplexobj(values):
        return np.arcsinh(values.real / typical) + 1j * np.arcsinh(values.imag / typical)
    return np.arcsinh(values / typical)


def _columns(values: Iterable[np.ndarray]) -> np.ndarray:
    parts = ((v.real, v.imag) if np.iscomplexobj(v) else (v,) for v in values)
    return np.stack([part for pair in parts for part in pair], -1, dtype=np.float32)
