"""Which box shows a play's player in each sample, where tracks break, merge and swap in a crowd.

A hidden Markov model runs from the play into the future and into the past. Its states are that the
player is in a track's box, is hidden behind that box, or is lost. Boxes in the player's kit speak
for a path, and so does having the ball since it last changed hands.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from courtside.cache.labels import NONE
from courtside.cache.records import Entities, Record
from courtside.perception.geometry import centres, sizes

OVERLAP_HEIGHTS, BREAK_FACTOR = (0.25, 0.45), 1.5
"""Across and down, between two boxes that are easily confused. A break is so many times as wide."""
SWAP_ODDS, HIDING_ODDS, SLIPPING_ODDS = 0.02, 0.005, 0.1
"""Against no change, in a sample: two tracks swap players, a track passes between its player and
one in front, and a hidden player goes behind another."""
BEHIND_ODDS, SPLIT_ODDS, LOST_ODDS = 0.5, 0.1, 0.05
"""Against one track continuing another at a break: the player is hidden on one side of it, has a
lasting track on one side of it, or is gone."""
EMERGING_ODDS = 2.0
"""That a track which begins beside a hidden player is theirs."""
COVERED_ODDS = 0.1
"""That the ball is with someone behind the box that seems to have it."""
HIDDEN_LIKELIHOOD, OTHER_KIT_LIKELIHOOD, LOST_LIKELIHOOD = 0.95, 0.8, 0.97
"""Of a sample, beside one in which the player's box shows their kit."""
UNSEEN_PASS_PROBABILITY = 0.01
"""In a sample."""
MIN_HELD, HELD_POWER = 0.1, 0.4
"""The narrator's belief in who has the ball rules nobody out, and errs alike in like samples."""
TINY = 1e-100


@dataclass(frozen=True)
class _Tracks(Record):
    """(T, N): those that have begun and not ended, also where they have no box."""

    name: np.ndarray
    slot: np.ndarray
    body: np.ndarray
    """(T, N, 3): the middle's x and y, and the height."""

    def own(self, values: np.ndarray) -> np.ndarray:
        """(T, slots) -> (T, N), with 0 for a track that has no box."""
        return np.take_along_axis(values, self.slot, 1) * (self.slot != NONE)

    def of_boxes(self, values: np.ndarray) -> np.ndarray:
        """The same, but a track with no box shares in those that cover its place."""
        own = self.own(values)
        covering = (_nearness(self.body, self.body) * own[:, None]).max(-1)
        return np.where(self.slot != NONE, own, covering)


def follow_player(
    people: Entities,
    aspect: float,
    holders: Mapping[int, float],
    sample: int,
    in_kit: np.ndarray,
    held: np.ndarray,
    passed: np.ndarray,
) -> np.ndarray:
    """(T, slots): the probability that each box shows the one who has the ball at `sample`.

    `holders` has each track's share of the belief in that. `held` is the belief in each box, in
    the samples before since the ball last changed hands. `in_kit` is (T, slots), and so is
    `passed`: the belief that each box is passing the ball to the player.
    """
    bodies = np.dstack([centres(people.boxes) * [aspect, 1], sizes(people.boxes)[..., 1]])
    tracks = _lasting_tracks(people.track, bodies)
    lasts, is_seen = tracks.name != NONE, tracks.slot != NONE
    wears = np.where(tracks.own(in_kit), 1, OTHER_KIT_LIKELIHOOD)
    visible = np.where(is_seen, wears, HIDDEN_LIKELIHOOD * lasts)
    visible *= (1 - tracks.own(passed) / (1 + MIN_HELD)) ** HELD_POWER
    looks = _states(visible, HIDDEN_LIKELIHOOD * lasts, LOST_LIKELIHOOD)

    nobody, most = 1 - held.sum(1, keepdims=True), held.max(1, keepdims=True)
    belief = tracks[sample - len(held) : sample].of_boxes(held)
    has_it = (_states(belief, belief, most / 3) + nobody + MIN_HELD) / (most + nobody + MIN_HELD)

    later = _Chain(tracks[sample:], looks[sample:], has_it[:0])
    earlier = _Chain(tracks[sample::-1], looks[sample::-1], has_it[::-1] ** HELD_POWER)
    now = _prior(people.track, bodies, tracks, holders, sample)
    now *= later.likelihood * earlier.likelihood
    states = np.vstack([earlier.posterior(now)[:0:-1], later.posterior(now)])
    is_player = np.zeros(people.track.shape)
    is_player[is_seen.nonzero()[0], tracks.slot[is_seen]] = states[:, : lasts.shape[1]][is_seen]
    return is_player


def _lasting_tracks(track: np.ndarray, bodies: np.ndarray) -> _Tracks:
    names, time = np.setdiff1d(track, [NONE]), np.arange(len(track))
    slots, paths = np.full((len(time), len(names)), NONE), np.zeros((len(time), len(names), 3))
    lasts = np.zeros(slots.shape, bool)
    for column, name in enumerate(names):
        samples, slot = np.nonzero(track == name)
        slots[samples, column], lasts[samples[0] : samples[-1] + 1, column] = slot, True
        paths[:, column] = np.transpose(
            [np.interp(time, samples, v) for v in bodies[samples, slot].T]
        )
    kept = time[:, None], np.argsort(~lasts, 1, kind="stable")[:, : lasts.sum(1).max()]
    return _Tracks(np.where(lasts, names, NONE)[kept], slots[kept], paths[kept])


def _nearness(first: np.ndarray, second: np.ndarray, factor: float = 1) -> np.ndarray:
    """(..., M, 3) and (..., N, 3) bodies -> (..., M, N), from 0 to 1."""
    x, y, height = np.moveaxis(first[..., None], -2, 0)
    other_x, other_y, other_height = np.moveaxis(second[..., None, :, :], -1, 0)
    apart = ((x - other_x) / OVERLAP_HEIGHTS[0]) ** 2 + ((y - other_y) / OVERLAP_HEIGHTS[1]) ** 2
    return np.exp(-2 * apart / (factor * (height + other_height).clip(1e-3)) ** 2)


def _states(visible: np.ndarray, hidden: np.ndarray, lost: np.ndarray | float) -> np.ndarray:
    return np.hstack([visible, hidden, np.broadcast_to(lost, (len(visible), 1))])


def _prior(
    track: np.ndarray,
    bodies: np.ndarray,
    tracks: _Tracks,
    holders: Mapping[int, float],
    sample: int,
) -> np.ndarray:
    """Of the states at this sample. A holder's track may have ended by then, or not begun."""
    now = tracks[sample : sample + 1]
    shares = now.of_boxes(np.array([[holders.get(name, 0) for name in track[sample].tolist()]]))
    shares = np.maximum(shares, [holders.get(name, 0) for name in now.name[0].tolist()])
    shares *= now.name != NONE
    prior = _states(shares, COVERED_ODDS * shares, TINY)[0]
    for name in np.setdiff1d(np.intersect1d(list(holders), track), now.name).tolist():
        samples, slots = np.nonzero(track == name)
        nearest = np.abs(samples - sample).argmin()
        body = bodies[samples[nearest], slots[nearest], None]
        near = _nearness(body, now.body[0], BREAK_FACTOR) * (now.name != NONE)
        odds = _states(SPLIT_ODDS * near, BEHIND_ODDS * near, LOST_ODDS)[0]
        prior += holders[name] * odds / odds.sum()
    return prior


def _transitions(tracks: _Tracks) -> np.ndarray:
    """(T - 1, states, states), from each sample to the next."""
    before, after = tracks[:-1], tracks[1:]
    lasts = (after.name != NONE)[:, None]
    same = (before.name[..., None] == after.name[:, None]) & lasts
    ends, begins = ~same.any(2, keepdims=True), ~same.any(1, keepdims=True)
    touch, near = (
        _nearness(before.body, after.body, factor) * lasts * ~same for factor in (1, BREAK_FACTOR)
    )
    breaks = np.where(ends & begins, near, SPLIT_ODDS * touch * (ends | begins))
    seen = same + SWAP_ODDS * touch + breaks
    hides = HIDING_ODDS * same + BEHIND_ODDS * near * (ends & ~begins)
    emerges = HIDING_ODDS * same + EMERGING_ODDS * near * begins
    hidden, lost = same + np.where(ends, near, SLIPPING_ODDS * touch), LOST_ODDS * ends
    odds = np.pad(
        np.block([[seen, hides, lost], [emerges, hidden, lost]]), ((0, 0), (0, 1), (0, 0))
    )
    odds[:, -1, -1] = 1
    return odds / odds.sum(-1, keepdims=True)


class _Chain:
    """Forward-backward from the first sample. Each state is doubled: with the ball, and without."""

    def __init__(self, tracks: _Tracks, looks: np.ndarray, has_it: np.ndarray) -> None:
        """`has_it` is the likelihood of having the ball in the samples after the first."""
        self._moves = _transitions(tracks) * looks[1:, None]
        self._keeps, self._loses = np.zeros(looks[1:].shape), np.ones(len(self._moves))
        self._keeps[: len(has_it)] = (1 - UNSEEN_PASS_PROBABILITY) * has_it
        self._loses[: len(has_it)] = UNSEEN_PASS_PROBABILITY
        self._rest = rest = np.ones((len(looks), 2, looks.shape[1]))
        for n in reversed(range(len(self._moves))):
            having, free = rest[n + 1]
            rest[n] = [self._keeps[n] * having + self._loses[n] * free, free] @ self._moves[n].T
            rest[n] /= rest[n].max()
        self.likelihood = rest[0, 0]

    def posterior(self, first: np.ndarray) -> np.ndarray:
        """(T, states), given that of the first sample."""
        reached = np.zeros(self._rest.shape)
        reached[0, 0] = first / first.sum() / self.likelihood
        for n, moves in enumerate(self._moves):
            having, free = reached[n] @ moves
            reached[n + 1] = self._keeps[n] * having, self._loses[n] * having + free
        states = (reached * self._rest).sum(1)
        return states / states.sum(1, keepdims=True)
